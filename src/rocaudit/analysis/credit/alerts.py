"""What a fraud model's alerts catch and cost, at its thresholds and within alert budgets."""

from dataclasses import replace

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study
from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.plan import Model
from rocaudit.stats.credit.disclosure import ShareGuard
from rocaudit.stats.roc.gains import value_detected, value_within_budget
from rocaudit.stats.roc.operating_points import OperatingPoint

MEASURES = ("alert_rate", "ppv", "sensitivity")


def analyse(study: Study, store: Store) -> None:
    column = study.plan.fraud and study.plan.fraud.amount
    amounts = study.sample.numbers[column] * study.positive if column else None
    guard = None if amounts is None else ShareGuard(amounts, study.design)
    rules = [pair for model in study.plan.models for pair in _rules(study, model)]
    for position, (rule, cut) in enumerate(rules):
        found = _measures(study, rule, cut)
        if guard and amounts is not None:
            found.append(guard.checked(_value(study, rule, cut, amounts), rule.calls(study.sample)))
        # Except within a budget, precision and recall are stored with the classification.
        store.add((e for e in found if cut or e.metric not in ("ppv", "sensitivity")), **rule.tags)
        if cut:
            store.add(rule.threshold_estimate)
        if position == 0 and not rule.exploratory and found[0].value is not None:
            known = (e for e in found if e.primary and e.value is not None)
            store.conclude("alerts", *(e.with_(**rule.tags) for e in known))


def _rules(study: Study, model: Model) -> list[tuple[Rule, OperatingPoint | None]]:
    """The model's own rules, and one for each budget with its cut. Budgets take the place of Youden's point."""
    budgets = study.plan.fraud.alert_budgets if study.plan.fraud and model.score else ()
    rules: list[tuple[Rule, OperatingPoint | None]] = [
        (rule, None) for rule in study.rules(model) if not (rule.exploratory and budgets)
    ]
    for budget in dict.fromkeys(budgets):
        cut = OperatingPoint(study.rankings[model.name], "alert_rate", budget, study.level)
        # A budget is pre-specified and its threshold is found without the labels, so it is not exploratory,
        # unless the sampling makes a share of these rows no share of the population.
        rule = study.chosen_rule(model, at(alert_budget=budget), cut.point)
        rules.append((replace(rule, exploratory=bool(study.why_no_prevalence)), cut))
    return rules


def _measures(study: Study, rule: Rule, cut: OperatingPoint | None) -> list[Estimate]:
    confusion, found = cut.table if cut else study.confusion(rule), []
    for metric in MEASURES:
        estimates = study.measure(confusion, metric)
        found += [cut.measure(metric)] if cut and estimates[0].value is not None else rule.reported(estimates)
    return found


def _value(study: Study, rule: Rule, cut: OperatingPoint | None, amounts: Floats) -> Estimate:
    if cut:
        return value_within_budget(cut, amounts)
    return rule.reported([value_detected(rule.calls(study.sample), amounts, study.design, study.level)])[0]
