"""Development, test and out-of-time rows side by side, and the change from each sample to the next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, pairwise

import numpy as np

from rocaudit.analysis.binary import comparison
from rocaudit.analysis.binary import subgroups as two_classes
from rocaudit.analysis.binary.calibration import probabilities
from rocaudit.analysis.leads import explained
from rocaudit.analysis.multiclass import comparison as class_comparison
from rocaudit.analysis.multiclass import subgroups as many_classes
from rocaudit.analysis.multiclass.classes import Classes, classes_of
from rocaudit.analysis.preparation import prepared
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study, rule_pairs
from rocaudit.data.samples import stage_of
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Key, Subset, at, level
from rocaudit.model.messages import Finding
from rocaudit.plan.credit import Credit
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.periods import has_fallen
from rocaudit.stats.probabilities.calibration import brier
from rocaudit.stats.probabilities.forecasts import Forecasts
from rocaudit.stats.probabilities.recalibration import intercept_and_slope
from rocaudit.stats.subgroups import Level, contrast


def applies(study: Study) -> bool:
    return study.plan.data.sample is not None


def analyse(study: Study, store: Store) -> None:
    series: dict[Key, list[Level]] = defaultdict(list)
    for view in _views(study):
        _add_sizes(view, store)
        for found in _two_classes(view, study, store) if study.binary else _many_classes(view, study, store):
            if not found.estimate.exploratory:
                series[found.estimate.key._replace(subset=())].append(found)

    steps = [pair for levels in series.values() for pair in pairwise(levels)]
    changes = store.add(with_holm([_change(*pair, store, study.level) for pair in steps]))
    falls = [pair for pair, change in zip(steps, changes, strict=True) if has_fallen(change, study.level)]
    if falls:
        store.warn("falls_between_samples", *(each.estimate for pair in falls for each in pair))
    if _is_development(study, _main(study)):
        store.warn("main_sample_is_development")
    # A lender's later samples hold the same borrowers as a matter of course.
    if study.account.shared_subjects and study.plan.profile != "credit":
        store.warn("samples_share_subjects")
    store.findings[:] = [_held_out(found, study, store) if found.code == "ahead" else found for found in store.findings]


def _main(study: Study) -> str:
    return next(name for name in study.account.samples if name not in study.account.set_aside)


def _subset(study: Study, name: str) -> Subset:
    return level(study.plan.data.sample or "", name)


def _views(study: Study) -> Iterator[Study]:
    """A study of each sample, in order. Only the models are judged, and not a column of PDs beside them."""
    plan = study.plan.model_copy(update={"credit": Credit()})
    for name in study.account.samples:
        view = replace(study.silent(), plan=plan, labelled=None, scored_rows=None, subset=_subset(study, name))
        if dataset := study.other_samples.get(name):
            sample = prepared(dataset, plan)
            design = sample.design.sampled_by(sample.label.codes == 1) if study.binary else sample.design
            yield replace(view, sample=replace(sample, design=design), account=dataset.account)
        else:
            vars(view).update({done: vars(study)[done] for done in ("rankings", "paired") if done in vars(study)})
            yield view


def _add_sizes(view: Study, store: Store) -> None:
    sizes = [Estimate("n", value=view.account.analysed), Estimate("excluded", value=view.account.excluded)]
    if view.design.cluster is not None:
        sizes.append(Estimate("clusters", value=view.design.units()))
    store.add(sizes, subset=view.subset)


def _two_classes(view: Study, main: Study, store: Store) -> Iterator[Level]:
    """A threshold that was chosen from the main sample would favour it, so only the plan's own are applied."""
    rules = main.planned_rules()
    yield from two_classes.measure_level(view, store, list(chain(*rules)), combinations(view.scored, 2))
    for first, second in rule_pairs(rules):
        for metric in ("sensitivity", "specificity"):
            difference = comparison.call_difference(view, f"{metric}_difference", first, second)
            store.add(explained(difference, view.level), subset=view.subset)
    for name, probability in () if view.why_no_prevalence else probabilities(view).items():
        if view.design.rows:
            forecasts = Forecasts.of(view.positive, probability, view.design, view.rankings[name].order)
            found = [
                *intercept_and_slope(forecasts, view.level),
                brier(view.positive, probability, view.design, view.level),
            ]
            store.add(found, model=name, subset=view.subset)


def _many_classes(view: Study, main: Study, store: Store) -> Iterator[Level]:
    within, whole = Classes(view), classes_of(main)
    if view.sample is main.sample:
        # The same draws, so that the main sample has one interval throughout the report.
        vars(within)["call_summaries"] = whole.call_summaries
    yield from many_classes.measure_level(within, whole, store)
    for model, summaries in () if within.agreement_only else within.call_summaries.items():
        average = within.summary("macro_sensitivity", summaries["macro_sensitivity"])
        store.add(average, model=model, subset=view.subset)
    every_row = np.ones(view.design.rows, np.bool_)
    for pair in combinations(within.calls, 2):
        difference = explained(class_comparison.share_right(within, "accuracy", *pair, every_row), view.level)
        store.add(within.as_sampled([difference]), subset=view.subset)


def _change(earlier: Level, later: Level, store: Store, confidence_level: float) -> Estimate:
    """The later estimate minus the earlier, by MOVER."""
    before, now = earlier.estimate, later.estimate
    metric = f"{now.metric}_sample_change"
    if before.interval and now.interval:
        levels = [replace(each, estimate=_exact(each.estimate, store)) for each in (earlier, later)]
        change = contrast(metric, levels, np.array([-1.0, 1.0]), confidence_level)
    else:
        value = None if now.value is None or before.value is None else now.value - before.value
        change = Estimate(metric, method="mover_levels", value=value)
        change = change.noted("sample_has_no_estimate" if value is None else "sample_has_no_interval")
    return change.with_(model=now.model, subset=now.subset, at=now.at + at(against=before.subset[0][1] or ""))


def _exact(estimate: Estimate, store: Store) -> Estimate:
    """MOVER holds its error rate for a rate of independent rows only on the exact interval."""
    return store.find(**estimate.key._asdict(), method="clopper_pearson") or estimate


def _is_development(study: Study, name: str) -> bool:
    """By its name, or by its place where the plan gives the order."""
    samples = study.account.samples
    is_first = bool(study.plan.data.sample_order) and len(samples) > 1 and name == samples[0]
    return stage_of(name) == 0 or (is_first and stage_of(name) is None)


def _held_out(lead: Finding, study: Study, store: Store) -> Finding:
    """A lead stands only if it is not on the development sample, and the other held-out samples do not reverse it."""
    leads = [key for key in lead.evidence if key.versus in lead.arguments["over"]]
    if _is_development(study, _main(study)):
        return Finding("warning", "lead_on_development", store.section, tuple(leads))
    held_out = [_subset(study, name) for name in study.other_samples if not _is_development(study, name)]
    if reversed_leads := [key for key in leads if _is_reversed(key, held_out, store)]:
        return Finding("warning", "lead_not_held", store.section, tuple(reversed_leads))
    return lead


def _is_reversed(lead: Key, samples: Sequence[Subset], store: Store) -> bool:
    """Whether the leader is behind in all of these samples, or is shown to be in any."""
    measure, gaps = lead.metric.removesuffix("_difference"), []
    for subset in samples:
        paired = store.find(**lead._replace(subset=subset)._asdict())
        if paired and paired.upper is not None and paired.upper < 0:
            return True
        ours = store.get(measure, lead.model, subset=subset, at=lead.at).value
        theirs = store.get(measure, lead.versus, subset=subset, at=lead.versus_at).value
        if ours is not None and theirs is not None:
            gaps.append(ours - theirs)
    return bool(gaps) and max(gaps) < 0
