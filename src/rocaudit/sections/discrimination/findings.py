"""What the AUCs mean, in plain words."""

from bisect import bisect_right
from collections.abc import Sequence

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.section import Part
from rocaudit.study import Study

_BAND_EDGES = (0.5, 0.7, 0.8, 0.9)
_BANDS = ("worse than chance", "weak", "acceptable", "very good", "excellent")


def describe_aucs(part: Part, study: Study, aucs: Sequence[Estimate]) -> None:
    negative, positive = study.sample.label.levels
    first, *others = aucs
    sentences = [
        f"{first.model} has an AUC of {formats.with_interval(first, study.level)}: it ranks a random “{positive}” case "
        f"as more likely “{positive}” than a random “{negative}” case {formats.percent(first.value)} of the time.",
        f"By convention that is {band(first)}.",
    ]
    if len(others) <= 2:
        sentences += [f"{other.model}, at {formats.shown(other).value}, is {band(other)}." for other in others]
    part.conclude(" ".join(sentences))

    if below := [auc.model for auc in aucs if auc.value is not None and auc.value < 0.5]:
        part.warn(
            f"The AUC of {formats.listed(below)} is below 0.5, and is reported as it is. Check the score’s direction "
            f"(direction = “lower” means that low scores point to “{positive}”) and the positive class."
        )


def band(auc: Estimate) -> str:
    """The conventional band of the estimate, and those that its interval reaches."""
    point, lowest, highest = (_BANDS[bisect_right(_BAND_EDGES, x or 0)] for x in (auc.value, auc.lower, auc.upper))
    if auc.interval is None or lowest == highest:
        return point
    return f"{point}, with an interval that runs from {lowest} to {highest}"
