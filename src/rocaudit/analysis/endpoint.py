"""Running the analyses of one outcome, and judging its criteria. A plan without endpoints has one, with no name."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from rocaudit.analysis.analysis import Analysis
from rocaudit.analysis.credit.outcomes import check_criteria_can_be_judged
from rocaudit.analysis.findings import final_findings
from rocaudit.analysis.kinds import analyses_of
from rocaudit.analysis.preparation import check_absent_results, prepared, with_defaults_from_data
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study, is_binary
from rocaudit.analysis.verdict import judge_all
from rocaudit.data.baseline import Baseline
from rocaudit.data.sample import Dataset
from rocaudit.model.curve import Curve
from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement
from rocaudit.model.messages import Finding
from rocaudit.model.provenance import Source
from rocaudit.model.results import EndpointFacts
from rocaudit.plan import Plan
from rocaudit.progress import Progress
from rocaudit.stats.bootstrap.resampling import Resampling

_TRIAL_ROWS, _TRIAL_RESAMPLES = 200, 32
# With less work than this (rows times resamples) the analysis is quicker than a trial run would be.
_LONG_WORK = 100_000_000


@dataclass(frozen=True)
class AnalysedEndpoint:
    facts: EndpointFacts
    # With what it left to the data filled in.
    plan: Plan
    inputs: dict[str, Source]
    store: Store
    judgements: tuple[Judgement, ...]

    def estimates(self) -> Iterable[Estimate]:
        name = self.facts.name
        return (estimate.with_(endpoint=name) for estimate in self.store.estimates) if name else self.store.estimates

    def curves(self) -> Iterator[Curve]:
        return (replace(curve, endpoint=self.facts.name) for curve in self.store.curves)

    def findings(self, judgements: Sequence[Judgement]) -> Iterator[Finding]:
        """`judgements` are those of the whole plan, since its order of testing decides what may be claimed."""
        own = [judgement for judgement in judgements if judgement.estimate.endpoint == self.facts.name]
        return (
            replace(found, endpoint=self.facts.name)
            for found in final_findings(self.store, own, bool(judgements), self.plan)
        )


def analyse_endpoint(
    name: str,
    plan: Plan,
    dataset: Dataset,
    baseline: Baseline | None,
    progress: Progress,
    jobs: int | None,
    wanted_pairs: Collection[tuple[str, str]],
) -> AnalysedEndpoint:
    plan = with_defaults_from_data(plan, dataset)
    check_absent_results(plan, dataset, ())
    progress.stage("Sorting")
    sample = prepared(dataset, plan)
    if is_binary(plan, sample):
        sample = replace(sample, design=sample.design.sampled_by(sample.label.codes == 1))
    resampling = Resampling(plan.analysis.n_resamples, plan.analysis.seed, jobs, progress.advance)
    study = Study(
        plan,
        sample,
        dataset.account,
        resampling,
        dataset.labelled,
        dataset.scored,
        baseline,
        (),
        dataset.others,
        dataset.features,
        wanted_pairs,
    )

    if plan.criteria and not plan.readers and study.design.rows * resampling.n_resamples > _LONG_WORK:
        check_absent_results(plan, dataset, _judged(trial_of(study), Progress())[1])
    store, judgements = _judged(study, progress)
    check_absent_results(plan, dataset, judgements)
    return AnalysedEndpoint(
        EndpointFacts(name, dataset.account, sample.label.levels, tuple(each.name for each in analyses_of(study))),
        plan,
        {"data": dataset.source} | dataset.joined | ({"baseline": baseline.source} if baseline else {}),
        store,
        tuple(replace(judgement, estimate=judgement.estimate.with_(endpoint=name)) for judgement in judgements),
    )


def trial_of(study: Study) -> Study:
    """A study of a few rows. It gives estimates of the same keys, so a faulty criterion is refused at once."""
    rows = np.unique(np.linspace(0, study.design.rows - 1, _TRIAL_ROWS).astype(np.int64))
    labelled = study.labelled and study.labelled.take(np.arange(min(_TRIAL_ROWS, study.labelled.design.rows)))
    resampling = Resampling(_TRIAL_RESAMPLES, seed=0)
    return replace(study, sample=study.sample.take(rows), labelled=labelled, resampling=resampling)


def _judged(study: Study, progress: Progress) -> tuple[Store, tuple[Judgement, ...]]:
    analyses = analyses_of(study)
    store = _run(study, analyses, progress)
    check_criteria_can_be_judged(study, store)

    @cache
    def at_level(name: str, level: float) -> Store:
        wanted = [analysis for analysis in analyses if analysis.name == name]
        return store if level == study.level else _run(study.at_level(level), wanted, progress)

    return store, judge_all(study.plan, store, at_level)


def _run(study: Study, analyses: Iterable[Analysis], progress: Progress) -> Store:
    store = Store(study.plan)
    for analysis in analyses:
        progress.stage(f"Computing: {analysis.name.replace('_', ' ')}")
        store.section, earlier = analysis.name, len(store.estimates)
        analysis.run(study, store)
        if red := [estimate for estimate in store.estimates[earlier:] if estimate.light == "red"]:
            store.conclude("red_light", *red)
    return store
