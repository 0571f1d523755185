"""Ranking, the rate of positives, calibration and drift, period by period."""

from collections import defaultdict
from itertools import chain

from rocaudit.analysis.binary.calibration import probabilities
from rocaudit.analysis.credit import alerts, drift, portfolio
from rocaudit.analysis.credit.scale import scale_of
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.data.sample import EMPTY
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Key
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.intervals.proportions import class_rate, for_comparing
from rocaudit.stats.periods import has_fallen, latest_change
from rocaudit.stats.probabilities.calibration import brier, observed_over_expected
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.subgroups import Level

# Each measure's results, one for each period in the order of time.
_Series = dict[Key, list[Level]]
_RATES = ("sensitivity", "specificity")


def analyse(study: Study, store: Store) -> None:
    plan = study.plan
    column = plan.data.period or ""
    if column in plan.data.groups:
        raise InputError(
            f"The column {quoted([column])} is both the period and a group.",
            "Remove it from data.groups: periods have a section of their own.",
        )
    rules = list(chain(*study.planned_rules())) if study.binary else []
    has_calls = any(rule.model.prediction for rule in rules)
    slim = study if has_calls else portfolio.narrowed(study, plan.credit.grade, *(m.score for m in study.scored))
    scale = scale_of(study) if plan.credit.grade else None
    periods = portfolio.all_periods(study)
    series: _Series = defaultdict(list)
    for _, view in slim.views(column, periods):
        store.add(Estimate("n", value=view.design.observations()), subset=view.subset)
        # Default rates are the back-test's.
        if study.binary and not portfolio.is_about_defaults(study):
            store.add(class_rate("prevalence", view.positive, view.design, view.level), subset=view.subset)
        if not study.has_outcomes or study.has_no_defaults:
            continue
        _add_scores(view, store, series)
        if scale and scale.ordered_by:
            ranking = scale.ranking(portfolio.performing(view))
            auc = Auc.of(ranking)
            series[Key("grade_auc")].append(Level.of_auc(ranking, auc, auc.primary(view.level)))
        for rule in rules:
            confusion = view.confusion(rule)
            for metric in alerts.MEASURES if plan.fraud else _RATES:
                store.add(view.measure(confusion, metric), **rule.tags, subset=view.subset)
            for metric in _RATES:
                compared = confusion.as_level(for_comparing(confusion.measure(metric)))
                series[Key(metric, rule.model.name, at=rule.at)].append(compared)
    _add_latest_changes(study, store, series, periods.levels)
    _add_drift(study, store, column)
    if portfolio.borrowers_recur(study) and study.design.cluster is None:
        store.warn("id_recurs")


def _add_scores(view: Study, store: Store, series: _Series) -> None:
    for model, auc in zip(view.scored, view.paired.aucs if view.scored else (), strict=True):
        aucs = auc.closed_forms(view.level)
        store.add([*aucs, aucs[0].rescaled("gini", 2, -1)], model=model.name, subset=view.subset)
        series[Key("auc", model.name)].append(Level.of_auc(view.rankings[model.name], auc, aucs[0]))
    for name, probability in probabilities(view).items():
        for metric, measure in (("observed_over_expected", observed_over_expected), ("brier", brier)):
            if view.why_no_prevalence:
                estimate = Estimate(metric).noted(view.why_no_prevalence)
            else:
                estimate = measure(view.positive, probability, view.design, view.level)
            store.add(estimate, model=name, subset=view.subset)


def _add_latest_changes(study: Study, store: Store, series: _Series, names: tuple[str, ...]) -> None:
    """Which period is the latest with enough outcomes depends on the rows, so it is in a note and not in the key."""
    changes, latest = [], {}
    for key, periods in series.items():
        position, change = latest_change(f"{store.reported_as(key.metric)}_latest_change", periods, study.level)
        change = change.with_(model=key.model, at=key.at)
        if position is not None:
            latest[change.key] = names[position]
            change = change.noted("latest_period", period=names[position])
        changes.append(change)
    if falls := [change for change in store.add(with_holm(changes)) if has_fallen(change, study.level)]:
        store.warn("latest_period_worse", *falls, periods=[latest[change.key] for change in falls])


def _add_drift(study: Study, store: Store, column: str) -> None:
    rows = portfolio.narrowed(portfolio.population(study), study.plan.credit.grade, *(m.score for m in study.scored))
    references = drift.from_baseline(study) if study.baseline else None
    compared: list[Estimate] = []
    for name, view in rows.views(column, portfolio.all_periods(study, rows)):
        if name == EMPTY:
            continue
        store.add(Estimate("n_scored", value=view.design.observations()), subset=view.subset)
        if references is None:
            references = drift.from_period(study, view)
            own = (Estimate(r.metric, r.model, subset=view.subset, method="psi_chi_square") for r in references)
            compared += [index.noted("is_reference") for index in own]
        else:
            compared += [found for r in references for found in r.compare(view, r.spread_of(view))]
    estimated = [index for index in compared if index.primary and index.value is not None]
    if estimated and not study.has_outcomes:
        latest = next(index for index in estimated if index.subset == estimated[-1].subset)
        store.conclude("psi", latest, beyond_chance=portfolio.rejects(latest, study))
    drift.add_shifts(study, store, compared)
