"""What a fraud model's alerts catch and cost, at its thresholds and within alert budgets."""

from dataclasses import replace

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.sections.credit import portfolio
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc.gains import point_within_budget, share_of_value
from rocaudit.study import Rule, Study

# The classification section gives these at every rule but a budget's.
_IN_CLASSIFICATION = ("sensitivity", "ppv")


def compute(study: Study) -> Part:
    part = Part(details={"rules": []})
    for model in study.plan.models:
        budgeted = _budget_rules(study, model)
        rules = [rule for rule in study.rules(model) if not (rule.exploratory and budgeted)] + budgeted
        for rule in rules:
            found = _measures(study, rule)
            for metric, estimates in found.items():
                if rule in budgeted or metric not in _IN_CLASSIFICATION:
                    part.add(estimates, **rule.tags)
            if rule in budgeted:
                part.add(rule.threshold_estimate)
            part.details["rules"].append(rule.tags)
            if model is study.plan.models[0] and rule is rules[0] and not rule.exploratory:
                _describe(part, rule, {key: estimates[0] for key, estimates in found.items()})
    return part


def _budget_rules(study: Study, model: Model) -> list[Rule]:
    """The budget is pre-specified and its threshold is found without the labels, so it is not exploratory."""
    budgets = study.plan.fraud.alert_budgets if study.plan.fraud and model.score else ()
    return [
        replace(
            study.chosen_rule(
                model,
                f"alert_budget={formats.spelled(budget)}",
                point_within_budget(study.rankings[model.name], budget),
            ),
            # Without weights, a share of a case-control sample is no share of the population.
            exploratory=bool(study.prevalence_obstacle),
        )
        for budget in dict.fromkeys(budgets)
    ]


def _measures(study: Study, rule: Rule) -> dict[str, list[Estimate]]:
    confusion = study.confusion(rule)
    found = {metric: portfolio.measure(study, confusion, metric) for metric in ("alert_rate", "ppv", "sensitivity")}
    if column := study.plan.fraud and study.plan.fraud.amount:
        amounts = study.sample.numbers[column] * study.positive
        calls, lacking = rule.calls(study.sample), "positives with an amount"
        found["value_detected"] = [share_of_value("value_detected", calls, amounts, study.design, study.level, lacking)]
    return found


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
