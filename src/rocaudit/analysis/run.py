"""From a plan and a table to Results."""

import hashlib
import os
import platform
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

import rocaudit
from rocaudit import limits
from rocaudit.analysis.analysis import Analysis
from rocaudit.analysis.assets import read_assets
from rocaudit.analysis.findings import final_findings
from rocaudit.analysis.kinds import analyses_of
from rocaudit.analysis.preparation import check_absent_results, prepared, with_defaults_from_data
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.analysis.verdict import judge_all
from rocaudit.data.baseline import read_baseline
from rocaudit.data.dataset import read_dataset
from rocaudit.errors import InputError
from rocaudit.model.judgement import Judgement, verdict_of
from rocaudit.model.results import Assets, Results
from rocaudit.plan.build import BuiltPlan
from rocaudit.plan.stored import as_toml, results_in_place_of, without_paths
from rocaudit.progress import Progress
from rocaudit.stats.bootstrap.resampling import Resampling

_LIBRARIES = ("numpy", "scipy", "numba", "polars", "matplotlib", "jinja2", "weasyprint")
_TRIAL_ROWS, _TRIAL_RESAMPLES = 200, 32
# With less work than this (rows times resamples) the analysis is quicker than a trial run would be.
_LONG_WORK = 100_000_000


def analyse(
    source: object, built: BuiltPlan, progress: Progress, jobs: int | None = None, assets: Assets | None = None
) -> Results:
    """`source` is a path or a table; None is the plan's own file. `assets` stands in for the style's files.

    The findings have no text yet: `report.wording` gives it.
    """
    plan = built.plan
    source = plan.data.file if source is None else source
    if source is None:
        raise InputError("No data are named.", "Give a data file, or file under [data] in the plan.")
    assets, date = assets or read_assets(plan.style), report_date()
    progress.stage("Reading the data")
    dataset = read_dataset(source, plan)
    baseline = read_baseline(_baseline_path(plan.credit.baseline, source), plan) if plan.credit.baseline else None
    plan = with_defaults_from_data(plan, dataset)
    check_absent_results(plan, dataset, ())

    progress.stage("Sorting")
    dataset = replace(dataset, sample=prepared(dataset, plan))
    resampling = Resampling(plan.analysis.n_resamples, plan.analysis.seed, jobs, progress.advance)
    study = Study(plan, dataset.sample, dataset.account, resampling, dataset.labelled, dataset.scored, baseline)
    if plan.criteria and study.design.rows * resampling.n_resamples > _LONG_WORK:
        check_absent_results(plan, dataset, _judged(trial_of(study), Progress())[1])
    store, judgements = _judged(study, progress)
    check_absent_results(plan, dataset, judgements)

    named = isinstance(source, str | os.PathLike) and str(source) != "-"
    data = plan.data.model_copy(update={"file": dataset.source.name if named else None})
    stored = without_paths(plan.model_copy(update={"data": data}))
    plan_sha256 = hashlib.sha256(as_toml(stored, built.protocol_sha256).encode()).hexdigest()
    serial = hashlib.sha256((plan_sha256 + dataset.source.sha256).encode()).hexdigest()[:10].upper()
    return Results(
        verdict=verdict_of(judgements),
        date=date,
        document_id=plan.style.document_id or f"RA-{serial}",
        software=software(),
        plan=stored,
        plan_sha256=plan_sha256,
        protocol_sha256=built.protocol_sha256,
        plan_file_sha256=built.plan_file_sha256,
        completed_by_flags=built.completed_by_flags,
        inputs={"data": dataset.source} | ({"baseline": baseline.source} if baseline else {}),
        rows=dataset.account,
        classes=dataset.sample.label.levels,
        analyses=tuple(analysis.name for analysis in analyses_of(study)),
        criteria=judgements,
        findings=tuple(final_findings(store, judgements, bool(built.completed_by_flags))),
        estimates=tuple(store.estimates),
        curves=tuple(store.curves),
        assets=assets,
    )


def with_fewest_resamples(built: BuiltPlan) -> BuiltPlan:
    """For a run that is made only to see whether anything is refused."""
    quick = built.plan.analysis.model_copy(update={"n_resamples": limits.MIN_RESAMPLES})
    return built._replace(plan=built.plan.model_copy(update={"analysis": quick}))


def trial_of(study: Study) -> Study:
    """A study of a few rows. It gives estimates of the same keys, so a faulty criterion is refused at once."""
    rows = np.unique(np.linspace(0, study.design.rows - 1, _TRIAL_ROWS).astype(np.int64))
    labelled = study.labelled and study.labelled.take(np.arange(min(_TRIAL_ROWS, study.labelled.design.rows)))
    resampling = Resampling(_TRIAL_RESAMPLES, seed=0)
    return replace(study, sample=study.sample.take(rows), labelled=labelled, resampling=resampling)


def software() -> dict[str, str]:
    versions = {name: version(name) for name in _LIBRARIES}
    return {"rocaudit": rocaudit.__version__, "python": platform.python_version(), **versions}


def report_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return (datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)).date().isoformat()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH cannot be {epoch!r}.", "Give seconds since 1970, or unset it.") from None


def _judged(study: Study, progress: Progress) -> tuple[Store, tuple[Judgement, ...]]:
    analyses = analyses_of(study)
    store = _run(study, analyses, progress)

    @cache
    def at_level(name: str, level: float) -> Store:
        wanted = [analysis for analysis in analyses if analysis.name == name]
        return store if level == study.level else _run(study.at_level(level), wanted, progress)

    return store, judge_all(study.plan, store, at_level)


def _run(study: Study, analyses: Iterable[Analysis], progress: Progress) -> Store:
    store = Store(study.plan)
    for analysis in analyses:
        progress.stage(f"Computing: {analysis.name.replace('_', ' ')}")
        store.section = analysis.name
        analysis.run(study, store)
    return store


def _baseline_path(named: str, source: object) -> str:
    """A report folder's plan has only the baseline's name, so the file is looked for beside the data."""
    if isinstance(source, str | os.PathLike) and results_in_place_of(Path(named), "credit", "baseline"):
        return str(Path(source).parent / Path(named).name)
    return named
