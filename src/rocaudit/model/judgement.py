"""A judged criterion, and the rules by which outcomes and the verdict follow from estimates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Note
from rocaudit.plan import Criterion

Verdict = Literal["met", "not_met", "none"]


@dataclass(frozen=True)
class Judgement:
    """A criterion, the estimate that it was judged on (in the criterion's order of a pair), and the outcome."""

    criterion: Criterion
    estimate: Estimate
    # None for a secondary criterion that was not tested.
    met: bool | None
    # The analysis that gave the estimate.
    section: str = ""
    # The primary method's estimate, where the criterion's own method passes and that one would not.
    dissent: Estimate | None = None
    notes: tuple[Note, ...] = ()


def holds(criterion: Criterion, estimate: Estimate) -> bool:
    least, most = criterion.at_least, criterion.at_most
    if criterion.on == "bound":
        if estimate.interval is None:
            return False
        return (least is None or estimate.interval[0] > least) and (most is None or estimate.interval[1] < most)
    judged = estimate.value if criterion.on == "estimate" else estimate.p_value
    return judged is not None and (least is None or judged >= least) and (most is None or judged <= most)


def in_order_of_testing(judgements: Sequence[Judgement]) -> tuple[Judgement, ...]:
    """A fixed sequence: secondary criteria are tested in order once every primary one is met, until one fails."""
    testing, ordered = verdict_of(judgements) == "met", []
    for judgement in judgements:
        secondary = judgement.criterion.role == "secondary"
        ordered.append(replace(judgement, met=None, dissent=None, notes=()) if secondary and not testing else judgement)
        testing = testing and bool(judgement.met)
    return tuple(ordered)


def verdict_of(judgements: Sequence[Judgement]) -> Verdict:
    if not judgements:
        return "none"
    return "met" if all(j.met for j in judgements if j.criterion.role == "primary") else "not_met"
