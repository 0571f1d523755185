"""Each protected group against its reference: favourable calls, error rates and calibration.

Only the plan's own rules are measured: nobody is refused at a threshold that the report chose.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from rocaudit import limits
from rocaudit.analysis.binary.calibration import probabilities
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study, absent
from rocaudit.data.sample import EMPTY, Factor
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model.estimate import Estimate
from rocaudit.stats import fairness
from rocaudit.stats.multiplicity import confirmed
from rocaudit.stats.subgroups import Level


def analyse(study: Study, store: Store) -> None:
    plan = study.plan
    assert plan.fairness
    scored = replace(study, sample=study.scored_rows) if study.scored_rows else study
    of_calls: list[Estimate] = []
    of_errors: list[Estimate] = []
    for column, reference in plan.fairness.reference.items():
        levels = _levels(study, scored, column, reference)
        views = _views(scored, column, levels)
        for rule in chain(*study.planned_rules()):
            rates = {name: _selection_rate(view, rule, store) for name, view in views.items()}
            for name, found in rates.items():
                if name != reference:
                    ratios = fairness.impact_ratio(found, rates[reference], study.level)
                    store.add(ratios, **rule.tags, subset=found.estimate.subset)
            of_calls += _gaps(rates, reference, study.level)
        if study.sample.label.levels:
            views = _views(study, column, levels) if study.scored_rows else views
            for results in _against_outcomes(study, views, store):
                of_errors += _gaps(results, reference, study.level)

    def clearest_first(gap: Estimate) -> tuple[int, float]:
        return plan.place_of(gap.model), -abs(gap.statistic or 0)

    gaps = store.add(fairness.adjusted(of_calls, of_errors))
    of_calls, of_errors = (sorted(own, key=clearest_first) for own in (gaps[: len(of_calls)], gaps[len(of_calls) :]))
    if fewer := [gap for gap in of_calls if confirmed(gap, study.level) and (gap.value or 0) < 0]:
        ratios = [store.get("adverse_impact_ratio", gap.model, subset=gap.subset, at=gap.at) for gap in fewer]
        store.warn("adverse_impact", *ratios)
    if unequal := [gap for gap in of_errors if confirmed(gap, study.level)]:
        store.warn("unequal_errors", *unequal)


def _levels(study: Study, scored: Study, column: str, reference: str) -> list[str]:
    """Those of the rows with a score or with an outcome, the reference first and EMPTY last."""
    found = list(dict.fromkeys((*scored.sample.factors[column].levels, *study.sample.factors[column].levels)))
    if reference not in found:
        raise InputError(
            f"fairness.reference names the level {quoted([reference])}, which the column {quoted([column])} lacks.",
            suggest(reference, found),
        )
    if not 1 < len(found) <= limits.GROUP_LEVELS:
        raise InputError(
            f"[fairness] compares 2 to {limits.GROUP_LEVELS} levels, and {quoted([column])} has {len(found):,}.",
            "Merge levels, cut a numeric column with data.breaks, or remove it from fairness.reference.",
        )
    return sorted(found, key=lambda name: (name != reference, name == EMPTY))


def _views(rows: Study, column: str, levels: list[str]) -> dict[str, Study]:
    own = rows.sample.factors[column]
    places = np.array([levels.index(name) for name in own.levels], np.int16)
    return dict(rows.views(column, Factor(tuple(levels), places[own.codes])))


def _selection_rate(view: Study, rule: Rule, store: Store) -> Level:
    assert view.plan.fairness
    called = ~absent(rule.model, view.sample)
    favoured = rule.calls(view.sample) == (view.plan.fairness.favourable == "positive")
    design = view.design.take(called)
    methods, compared = fairness.rate("selection_rate", favoured[called], design, view.level, "no_rows")
    return _kept(store, methods, compared, "case_control" if view.mix_is_fixed else "", **rule.tags, subset=view.subset)


def _against_outcomes(study: Study, views: Mapping[str, Study], store: Store) -> Iterator[dict[str, Level]]:
    """For each measure that needs the label, its result in every level."""
    for rule in chain(*study.planned_rules()):
        withheld = _why_no_error_rates(study, rule)
        for metric in ("fpr", "fnr"):
            yield {name: _error_rate(metric, view, rule, withheld, store) for name, view in views.items()}
    for model in probabilities(study):
        yield {name: _excess_rate(model, view, store) for name, view in views.items()}


def _why_no_error_rates(study: Study, rule: Rule) -> str:
    if study.plan.data.reference == "comparator":
        return "comparator"
    # As at a cut-off that was in force. The rates would be 0 and 1 in every group, whatever the model.
    if study.scored_rows and rule.calls(study.scored_rows).any() and not rule.calls(study.sample).any():
        return "calls_have_no_outcome"
    return ""


def _error_rate(metric: str, view: Study, rule: Rule, withheld: str, store: Store) -> Level:
    among, empty = (view.positive, "no_positives") if metric == "fnr" else (~view.positive, "no_negatives")
    wrong = rule.calls(view.sample) != view.positive
    methods, compared = fairness.rate(metric, wrong[among], view.design.take(among), view.level, empty)
    return _kept(store, methods, compared, withheld, **rule.tags, subset=view.subset)


def _excess_rate(model: str, view: Study, store: Store) -> Level:
    compared = fairness.excess_rate(view.positive, probabilities(view)[model], view.design, view.level)
    return _kept(store, [compared.estimate], compared, view.why_no_prevalence, model=model, subset=view.subset)


def _kept(store: Store, methods: list[Estimate], compared: Level, withheld: str, **tags: object) -> Level:
    """Store one level's result or, if the study's design gives it no meaning, the code of the note that says why."""
    if withheld:
        methods = [Estimate(methods[0].metric).noted(withheld)]
        compared = replace(compared, estimate=methods[0])
    store.add(methods, **tags)
    return replace(compared, estimate=compared.estimate.with_(**tags))


def _gaps(results: Mapping[str, Level], reference: str, level: float) -> Iterator[Estimate]:
    for name, found in results.items():
        if name != reference:
            own = found.estimate
            metric = "calibration_gap" if own.metric == "excess_rate" else f"{own.metric}_gap"
            yield fairness.gap(metric, found, results[reference], level).with_(
                model=own.model, subset=own.subset, at=own.at
            )
