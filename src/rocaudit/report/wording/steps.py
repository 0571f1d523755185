"""The plan's steps from files to the analysed rows, in words."""

from rocaudit.model.provenance import Exclusion, RowAccount
from rocaudit.plan import Plan
from rocaudit.plan.steps import Exclude
from rocaudit.report import numbers
from rocaudit.report.wording.names import Names
from rocaudit.text import listed

_REASONS = {
    "no_label": "no label",
    "no_time": "no follow-up time",
    "unknown": "no reference result",
    "zero_weight": "a weight of zero",
    "equivocal": "an equivocal result",
    "no_result": "no result from a model",
}
_SCORES = {"max": "highest", "mean": "mean", "min": "lowest"}


def reason_text(exclusion: Exclusion, plan: Plan) -> str:
    """The author's own reason, or a phrase that can follow "with"."""
    if plan.readers and exclusion.reason == "no_result":
        return "no rating or decision"
    if exclusion.step is None:
        return _REASONS[exclusion.reason]
    if exclusion.reason == "rule":
        return plan.data.exclude[exclusion.step - 1].reason
    return f"no match in {plan.data.join[exclusion.step - 1].file}"


def line_names(plan: Plan) -> Names:
    """What the table's own rows are called, where several of them make one observation."""
    return Names(plan.row_names[1] or ("line",))


def main_sample(account: RowAccount) -> str:
    return next((name for name in account.samples if name not in account.set_aside), "")


class StepWords:
    """What the templates say of the steps."""

    def __init__(self, plan: Plan, account: RowAccount, names: Names) -> None:
        self.main_sample = main_sample(account)
        self.lines = line_names(plan) if account.aggregation else names
        lines = account.aggregation.exclusions if account.aggregation else ()
        self.reasons = [reason_text(exclusion, plan) for exclusion in account.exclusions]
        self.line_reasons = [reason_text(exclusion, plan) for exclusion in lines]
        self.rules = [
            _rule(rule, check.blank, check.unseen, self.lines)
            for rule, check in zip(plan.data.exclude, account.rules, strict=True)
        ]
        self.aggregation = _aggregation(plan, names, self.lines)


def _rule(rule: Exclude, blank: int, unseen: tuple[str, ...], lines: Names) -> str:
    limits = {"below": rule.below, "above": rule.above}
    conditions = [f"{side} {numbers.exact(limit)}" for side, limit in limits.items() if limit is not None]
    conditions += [f"“{value}”" for value in rule.values[:8]]
    if len(rule.values) > 8:
        conditions.append(f"another of the {numbers.count(len(rule.values))} values in the plan")
    if rule.missing:
        conditions.append("missing")
    text = f"{rule.reason}: “{rule.column}” is {' or '.join(conditions)}."
    if unseen:
        text += f" No {lines.row} has {listed(f'“{value}”' for value in unseen)}."
    if blank:
        text += f" It is missing for {lines.counted(blank)}, which stayed in."
    return text


def _aggregation(plan: Plan, names: Names, lines: Names) -> str:
    how = plan.data.aggregate
    if how is None:
        return ""
    label = {"any": f"is positive if any of its {lines.rows} is", "all": f"is positive if all its {lines.rows} are"}
    text = f"The {lines.rows} with the same “{how.by}” make one {names.row}, which "
    text += label.get(how.label, "has the class that they share")
    if how.score and not all(model.prediction for model in plan.models):
        text += f", and has their {_SCORES[how.score]} score"
    if how.score in ("max", "min") and plan.data.positive and any(model.prediction for model in plan.models):
        text += f". A model’s calls make it positive if {'any is' if how.score == 'max' else 'all are'}"
    return f"{text}."
