"""The plan's `[credit]` and `[fraud]` tables."""

import math
from collections import Counter
from numbers import Real
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from rocaudit import limits
from rocaudit.errors import quoted, suggest
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate, Light
from rocaudit.model.keys import is_spelling_of
from rocaudit.plan.base import Name, OneOrMore, Share, Table, as_sequence

PSIS = ("psi", "score_psi", "feature_psi")
_MOST_FEATURES = 100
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

    def light(self, p_value: float) -> Light:
        return "red" if p_value < self.red else "amber" if p_value < self.amber else "green"


class Limits(Table):
    """A value beyond a limit takes its colour. Red lies on the worse side of amber, or outside it for a range."""

    amber: float | tuple[float, float]
    red: float | tuple[float, float]
    # By default the limits hold for every model, and wherever the metric is read.
    model: Name | None = None
    at: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_table_of_limits(cls, given: object) -> object:
        example = "such as { amber = 0.45, red = 0.35 }, or { amber = [0.8, 1.25], red = [0.5, 2] } for a range"
        if isinstance(given, dict):
            for key in sorted(given.keys() - cls.model_fields.keys()):
                raise ValueError(f"{quoted([key])} is an unknown key. {suggest(key, cls.model_fields).rstrip('.')}")
            ends = [as_sequence(given.get(colour)) for colour in ("amber", "red")]
            are_numbers = all(isinstance(end, Real) for pair in ends for end in pair)
            if are_numbers and len(ends[0]) == len(ends[1]) <= 2:
                return given
        elif isinstance(given, cls):
            return given
        raise ValueError(f"give amber and red as numbers, {example}")

    @model_validator(mode="after")
    def _red_is_worse(self) -> Self:
        if self.amber == self.red:
            raise ValueError("red must differ from amber, since their order says which way is worse")
        (low, high), (lowest, highest) = self.allowed("amber"), self.allowed("red")
        if not lowest <= low < high <= highest:
            raise ValueError("a range runs from low to high, and that of red must hold that of amber")
        return self

    def allowed(self, colour: Literal["amber", "red"]) -> tuple[float, float]:
        """The range of values, with its ends, that escapes this colour."""
        limit = self.amber if colour == "amber" else self.red
        if isinstance(limit, tuple):
            return limit
        return (-math.inf, limit) if self.ends[1] > self.ends[0] else (limit, math.inf)

    @property
    def ends(self) -> list[float]:
        return [*as_sequence(self.amber), *as_sequence(self.red)]

    def light(self, value: float) -> Light:
        # Rounded, so that the last digit of 2 × 0.725 − 1 does not put a Gini of 0.45 beyond a limit of 0.45.
        value = float(f"{value:.12g}")
        (low, high), (lowest, highest) = self.allowed("amber"), self.allowed("red")
        return "green" if low <= value <= high else "amber" if lowest <= value <= highest else "red"


class TrafficLights(Table):
    """The bank's own limits. No supervisor sets any, so there are no defaults. Any further key is a metric."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Limits]

    p_value: PValueLimits | None = None
    # For each of the PSIs that has no limits of its own.
    psi: Limits | None = None

    @property
    def by_metric(self) -> dict[str, Limits]:
        return self.__pydantic_extra__

    @model_validator(mode="after")
    def _fit_their_metrics(self) -> Self:
        for key, own in (self.by_metric | ({"psi": self.psi} if self.psi else {})).items():
            if key not in (known := catalogue.names("metrics")):
                raise ValueError(f"{quoted([key])} is not a metric. {suggest(key, [*known, 'p_value']).rstrip('.')}")
            metric = catalogue.metric(key)
            if metric.test:
                raise ValueError(f"{key} is a test, which has no value. Set limits on p_value")
            is_bounded = metric.scale in ("percent", "rate", "points") or {"auc", "gini", "ks"} & {*key.split("_")}
            if is_bounded and max(map(abs, own.ends)) > 1:
                raise ValueError(f"a limit of {key} is outside the range of its measure. Write 80% as 0.80")
            if key in PSIS and not (len(own.ends) == 2 and 0 < own.ends[0] < own.ends[1]):
                raise ValueError(f"for {key}, red must be above amber, such as {{ amber = 0.10, red = 0.25 }}")
        return self

    def of_metric(self, metric: str) -> Limits | None:
        return self.by_metric.get(metric) or (self.psi if metric in PSIS else None)

    def on_value(self, estimate: Estimate) -> Limits | None:
        """The limits that this estimate's value is held to. A result at a threshold chosen on the data has none."""
        own = self.of_metric(estimate.metric)
        if own is None or not estimate.primary or estimate.exploratory or own.model not in (None, estimate.model):
            return None
        # Results with absent ones counted a given way are a side analysis, selected only by name.
        is_meant = is_spelling_of(own.at, *estimate.key.sides) if own.at else "absent" not in dict(estimate.at)
        return own if is_meant else None


class PsiLimits(NamedTuple):
    amber: float
    red: float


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
    # The model's inputs.
    features: Annotated[OneOrMore[Name], Field(max_length=_MOST_FEATURES)] = ()
    asset_correlation: Annotated[float, Field(ge=0, lt=1)] | None = None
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
        if len(set(self.features)) < len(self.features):
            raise ValueError("features names a column twice. Name each once")
        return self

    def limits_of_psi(self, metric: str) -> PsiLimits:
        """The plan's own, or else the conventional PSIs above which a shift is moderate and large."""
        own = self.traffic_lights and self.traffic_lights.of_metric(metric)
        return PsiLimits(*own.ends) if own else PsiLimits(0.1, 0.25)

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
