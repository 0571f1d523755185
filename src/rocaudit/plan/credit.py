"""The plan's `[credit]` and `[fraud]` tables."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rocaudit import limits
from rocaudit.errors import quoted
from rocaudit.plan.base import Name, OneOrMore, Share, Table

Grades = Annotated[OneOrMore[Name], Field(max_length=limits.GROUP_LEVELS)]


class PValueLimits(Table):
    """A p-value below a limit takes its colour."""

    amber: Share
    red: Share

    @model_validator(mode="after")
    def _red_is_worse(self) -> Self:
        if self.red >= self.amber:
            raise ValueError("red must be below amber, such as { amber = 0.05, red = 0.01 }")
        return self

    def light(self, p_value: float) -> Literal["green", "amber", "red"]:
        return "red" if p_value < self.red else "amber" if p_value < self.amber else "green"


class PsiLimits(Table):
    """A PSI above a limit takes its colour."""

    amber: Annotated[float, Field(gt=0)]
    red: Annotated[float, Field(gt=0)]

    @model_validator(mode="after")
    def _red_is_worse(self) -> Self:
        if self.red <= self.amber:
            raise ValueError("red must be above amber, such as { amber = 0.10, red = 0.25 }")
        return self

    def light(self, psi: float) -> Literal["green", "amber", "red"]:
        return "red" if psi > self.red else "amber" if psi > self.amber else "green"


class TrafficLights(Table):
    """The bank's own limits. No supervisor sets any, so there are no defaults."""

    p_value: PValueLimits | None = None
    psi: PsiLimits | None = None


class Credit(Table):
    grade: Name | None = None
    # The rating scale, from the lowest risk to the highest.
    grades: Grades = ()
    end_grade: Name | None = None
    # Values of end_grade that are not on the scale, such as default or repaid.
    exits: Grades = ()
    pd: Name | None = None
    exposure: Name | None = None
    baseline: str | None = None
    initial_auc: Annotated[float, Field(gt=0, le=1)] | None = None
    initial_ks: Annotated[float, Field(ge=0, le=1)] | None = None
    initial_cv: Annotated[float, Field(ge=0)] | None = None
    traffic_lights: TrafficLights | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key, needs in (
            ("grades", "grade"),
            ("end_grade", "grade"),
            ("initial_cv", "grade"),
            ("exits", "end_grade"),
        ):
            if getattr(self, key) not in (None, ()) and not getattr(self, needs):
                raise ValueError(f"{key} needs a column named by {needs}. Add {needs}, or remove {key}")
        if self.grade and self.grade == self.end_grade:
            raise ValueError("grade and end_grade are the same column. Name the grade at the period's end")
        if repeated := [name for name, uses in Counter((*self.grades, *self.exits)).items() if uses > 1]:
            raise ValueError(f"{quoted(repeated)} is listed twice among grades and exits. List each once")
        return self

    @property
    def psi_limits(self) -> PsiLimits:
        """The plan's own, or else the conventional PSIs above which a shift is moderate and large."""
        return (self.traffic_lights and self.traffic_lights.psi) or PsiLimits(amber=0.1, red=0.25)

    @property
    def initial_ranking(self) -> dict[str, float]:
        """The figures that were recorded at development, by their metrics."""
        gini = None if self.initial_auc is None else 2 * self.initial_auc - 1
        figures = {"auc_initial": self.initial_auc, "gini_initial": gini, "ks_initial": self.initial_ks}
        return {metric: value for metric, value in figures.items() if value is not None}


class Fraud(Table):
    amount: Name | None = None
    # The shares of all cases that can be reviewed.
    alert_budgets: Annotated[OneOrMore[Share], Field(max_length=10)] = ()
