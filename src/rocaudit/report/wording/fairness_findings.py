"""The findings on protected groups. They state what was measured, and never that a model is fair or lawful."""

from rocaudit.model.estimate import Estimate
from rocaudit.report.numbers import with_interval
from rocaudit.report.wording.context import Context
from rocaudit.report.wording.names import counted
from rocaudit.text import listed

_MEASURES = {
    "fpr_gap": "false-positive rate",
    "fnr_gap": "false-negative rate",
    "calibration_gap": "observed minus predicted rate",
}


def adverse_impact(context: Context, clearest: Estimate, *others: Estimate) -> str:
    text = (
        f"Favourable calls are rarer for {_pair(context, clearest)}, by more than chance explains: the adverse-impact "
        f"ratio of {context.names.rule(clearest)} is {with_interval(clearest)}."
    )
    alike = [ratio.subset for ratio in others if (ratio.model, ratio.at) == (clearest.model, clearest.at)]
    if alike:
        text += f" They are also rarer for {listed(map(context.names.subset, alike), 3)}."
    if elsewhere := [ratio.subset for ratio in others if ratio.subset not in (clearest.subset, *alike)]:
        text += f" Another model or threshold makes them rarer for {listed(map(context.names.subset, elsewhere), 3)}."
    return text


def unequal_errors(context: Context, clearest: Estimate, *others: Estimate) -> str:
    side = "higher" if (clearest.value or 0) > 0 else "lower"
    text = (
        f"The {_MEASURES[clearest.metric]} of {context.names.rule(clearest)} is {side} for {_pair(context, clearest)}, "
        f"with a gap of {with_interval(clearest)}."
    )
    if not others:
        return text
    columns = listed((gap.subset[0][0] for gap in others), 3)
    verb = "are" if others[1:] else "is"
    return f"{text} {counted(len(others), 'other gap')} in errors or calibration, by {columns}, {verb} beyond chance."


def _pair(context: Context, estimate: Estimate) -> str:
    assert context.plan.fairness
    return f"{context.names.subset(estimate.subset)} than for {context.plan.fairness.reference[estimate.subset[0][0]]}"
