"""The one form that every reported number takes."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

_NUMBERS = (
    "value",
    "std_error",
    "lower",
    "upper",
    "statistic",
    "df",
    "p_value",
    "p_adjusted",
    "numerator",
    "denominator",
)
_SMALLEST_P = 1e-300


class Key(NamedTuple):
    """What an estimate is of. Its methods share the key, and one of them is primary."""

    metric: str
    model: str = ""
    versus: str = ""
    subset: str = ""
    at: str = ""


@dataclass(frozen=True)
class Estimate:
    """A value with its interval, test and method, or in `note` the reason that one is absent.

    A number is a finite float or None. An interval has both ends and some width, or is absent.
    """

    metric: str
    model: str = ""
    versus: str = ""
    subset: str = ""
    at: str = ""
    method: str = ""
    primary: bool = True
    value: float | None = None
    std_error: float | None = None
    lower: float | None = None
    upper: float | None = None
    statistic: float | None = None
    df: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    numerator: float | None = None
    denominator: float | None = None
    note: str = ""
    # Read at a threshold that was chosen on the same data, so it can meet no criterion.
    exploratory: bool = False

    def __post_init__(self) -> None:
        fields = self.__dict__
        for name in _NUMBERS:
            number = fields[name]
            if number is not None:
                fields[name] = float(number) + 0.0 if math.isfinite(number) else None
        for name in ("p_value", "p_adjusted"):
            if fields[name] is not None:
                fields[name] = min(max(fields[name], _SMALLEST_P), 1.0)
        if self.lower is None or self.upper is None or self.lower >= self.upper:
            if self.lower is not None and not self.note:
                fields["note"] = "No interval: this method gives one of no width on these data."
            fields["lower"] = fields["upper"] = None

    @property
    def key(self) -> Key:
        return Key(self.metric, self.model, self.versus, self.subset, self.at)

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.lower is None or self.upper is None else (self.lower, self.upper)

    def with_(self, **changes: Any) -> "Estimate":
        return replace(self, **changes)

    def rescaled(self, metric: str, factor: float, offset: float = 0.0) -> "Estimate":
        """The same evidence on the scale factor × value + offset."""
        value, *ends = (None if x is None else factor * x + offset for x in (self.value, self.lower, self.upper))
        lower, upper = ends if factor > 0 else ends[::-1]
        std_error = None if self.std_error is None else abs(factor) * self.std_error
        return replace(self, metric=metric, value=value, lower=lower, upper=upper, std_error=std_error)

    def reversed(self) -> "Estimate":
        """The same difference with the two models in the other order."""
        return self.rescaled(self.metric, -1).with_(
            model=self.versus,
            versus=self.model,
            at="/".join(self.at.split("/")[::-1]),
            statistic=self.statistic and -self.statistic,
            numerator=self.numerator and -self.numerator,
        )
