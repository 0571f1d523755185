"""The plan's `[fairness]` table."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from rocaudit import limits
from rocaudit.errors import quoted
from rocaudit.plan.base import Name, Table

if TYPE_CHECKING:
    from rocaudit.plan.schema import Plan


class Fairness(Table):
    # Each protected column, with the level that its other levels are set against.
    reference: Annotated[dict[Name, Name], Field(min_length=1, max_length=limits.GROUP_COLUMNS)]
    # The call that a person wants. It is never guessed, since the wrong one would turn every ratio round.
    favourable: Literal["positive", "negative"]


def check_group_columns(plan: "Plan") -> None:
    """The keys that apply to groups and protected columns alike. It validates the plan, so it raises ValueError."""
    for column in plan.data.breaks:
        if column not in plan.group_columns:
            raise ValueError(f"breaks names {column!r}, which is not in groups or fairness.reference. Add it there")
    if plan.data.pool_below and not plan.group_columns:
        raise ValueError("pool_below needs groups. Add them, or remove it")
    # Each endpoint's plan is checked on its own.
    if plan.fairness is None or not plan.models:
        return
    if not any(model.threshold or model.prediction for model in plan.models):
        raise ValueError(
            "[fairness] compares a model's calls, and no model makes any. Give one the threshold at which it is used"
        )
    outputs = [column for model in plan.models for column in (model.score, model.prediction)]
    for column in plan.fairness.reference:
        if column in (plan.data.label, plan.data.period, plan.data.sample, *outputs):
            raise ValueError(
                f"fairness.reference names {quoted([column])}, which is the label, the period, the sample or a "
                "model's output. Name a column that describes the person"
            )
