"""What a fraud model's alerts catch and cost, at its thresholds and within alert budgets."""

from dataclasses import replace

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.sections.credit import portfolio
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc.gains import value_detected, value_within_budget
from rocaudit.stats.roc.operating_points import OperatingPoint
from rocaudit.study import Rule, Study

# The classification section gives these at every rule but a budget's.
_IN_CLASSIFICATION = ("sensitivity", "ppv")


def compute(study: Study) -> Part:
    part = Part(details={"rules": []})
    for model in study.plan.models:
        cuts = _budgets(study, model)
        budgeted = [_budget_rule(study, model, at, cut) for at, cut in cuts.items()]
        rules = [rule for rule in study.rules(model) if not (rule.exploratory and budgeted)] + budgeted
        for rule in rules:
            found = _measures(study, rule, cuts.get(rule.at))
            for metric, estimates in found.items():
                if rule in budgeted or metric not in _IN_CLASSIFICATION:
                    part.add(estimates, **rule.tags)
            if rule in budgeted:
                part.add(rule.threshold_estimate)
            part.details["rules"].append(rule.tags)
            if model is study.plan.models[0] and rule is rules[0] and not rule.exploratory:
                _describe(part, rule, {key: estimates[0] for key, estimates in found.items()})
    return part


def _budgets(study: Study, model: Model) -> dict[str, OperatingPoint]:
    budgets = study.plan.fraud.alert_budgets if study.plan.fraud and model.score else ()
    return {
        f"alert_budget={formats.spelled(budget)}": OperatingPoint(
            study.rankings[model.name], "alert_rate", budget, study.level
        )
        for budget in budgets
    }


def _budget_rule(study: Study, model: Model, at: str, cut: OperatingPoint) -> Rule:
    """The budget is pre-specified and its threshold is found without the labels, so it is not exploratory."""
    # Without weights, a share of a case-control sample is no share of the population.
    return replace(study.chosen_rule(model, at, cut.point), exploratory=bool(study.prevalence_obstacle))


def _measures(study: Study, rule: Rule, cut: OperatingPoint | None) -> dict[str, list[Estimate]]:
    confusion = cut.table if cut else study.confusion(rule)
    found = {metric: portfolio.measure(study, confusion, metric) for metric in ("alert_rate", "ppv", "sensitivity")}
    if cut:
        found |= {metric: [cut.measure(metric)] for metric in found if found[metric][0].value is not None}
    if column := study.plan.fraud and study.plan.fraud.amount:
        amounts = study.sample.numbers[column] * study.positive
        found["value_detected"] = [
            value_within_budget(cut, amounts)
            if cut
            else value_detected(rule.calls(study.sample), amounts, study.design, study.level)
        ]
    return {metric: rule.reported(estimates) for metric, estimates in found.items()}


def _describe(part: Part, rule: Rule, found: dict[str, Estimate]) -> None:
    if found["alert_rate"].value is None:
        return
    shown = {metric: formats.shown(estimate).value for metric, estimate in found.items() if estimate.value is not None}
    text = (
        f"At {formats.where(rule.at)}, " * bool(rule.at) + f"{rule.model.name} alerts on {shown['alert_rate']} of cases"
    )
    clauses = {
        "ppv": "a precision of {}",
        "sensitivity": "a recall of {}",
        "value_detected": "{} of the value detected",
    }
    results = [clause.format(shown[metric]) for metric, clause in clauses.items() if metric in shown]
    part.conclude(f"{text}, with {formats.listed(results)}." if results else f"{text}.")


SECTION = Section("alerts", "Alerts", compute, lambda study: study.binary and study.plan.fraud is not None)
