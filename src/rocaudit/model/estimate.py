"""The one form that every reported number takes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from rocaudit.model.keys import At, Key, Subset
from rocaudit.model.messages import Note

NUMBERS = (
    *("value", "std_error", "lower", "upper"),
    *("statistic", "df", "p_value", "p_adjusted", "numerator", "denominator"),
)
_SMALLEST_P = 1e-300
_NUMBERS = frozenset(NUMBERS)

Light = Literal["green", "amber", "red"]


@dataclass(frozen=True)
class Estimate:
    """A value with its interval, test and method, or in `notes` the reason that one is absent.

    A number is a finite float or None. An interval has both ends and some width, or is absent.
    """

    metric: str
    model: str = ""
    versus: str = ""
    subset: Subset = ()
    at: At = ()
    versus_at: At = ()
    endpoint: str = ""
    method: str = ""
    primary: bool = True
    value: float | None = None
    std_error: float | None = None
    lower: float | None = None
    upper: float | None = None
    # The interval's two-sided confidence level.
    level: float | None = None
    statistic: float | None = None
    df: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    numerator: float | None = None
    denominator: float | None = None
    notes: tuple[Note, ...] = ()
    # Read at a threshold that was chosen on the same data, so it can meet no criterion.
    exploratory: bool = False
    # The colour that the plan's own limits give it.
    light: Light | None = None

    def __post_init__(self) -> None:
        self._normalise(NUMBERS)

    def _normalise(self, numbers: Iterable[str]) -> None:
        fields = self.__dict__
        for name in numbers:
            number = fields[name]
            if number is not None:
                fields[name] = float(number) + 0.0 if math.isfinite(number) else None
        for name in ("p_value", "p_adjusted"):
            if fields[name] is not None:
                fields[name] = min(max(fields[name], _SMALLEST_P), 1.0)
        if self.lower is None or self.upper is None or self.lower >= self.upper:
            if self.lower is not None and not self.notes:
                fields["notes"] = (Note("no_width"),)
            fields["lower"] = fields["upper"] = fields["level"] = None

    @property
    def key(self) -> Key:
        return Key(self.metric, self.model, self.versus, self.subset, self.at, self.versus_at)

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.lower is None or self.upper is None else (self.lower, self.upper)

    def excludes(self, value: float) -> bool:
        """Whether there is an interval, and the value lies outside it."""
        return self.interval is not None and not self.interval[0] <= value <= self.interval[1]

    def has_note(self, code: str) -> bool:
        return any(note.code == code for note in self.notes)

    def with_(self, **changes: Any) -> "Estimate":
        # A large report makes millions of copies, and `dataclasses.replace` takes several times as long.
        fields = self.__dict__.copy()
        fields.update(changes)
        if len(fields) > len(self.__dict__):
            raise TypeError(f"An estimate has no field {fields.keys() - self.__dict__.keys()}.")
        copy = object.__new__(Estimate)
        object.__setattr__(copy, "__dict__", fields)
        copy._normalise(_NUMBERS.intersection(changes))
        return copy

    def noted(self, code: str, **arguments: Any) -> "Estimate":
        """With one more note. An empty code adds none."""
        return self.with_(notes=(*self.notes, Note(code, arguments))) if code else self

    def rescaled(self, metric: str, factor: float, offset: float = 0.0) -> "Estimate":
        """The same evidence on the scale factor × value + offset."""
        value, *ends = (None if x is None else factor * x + offset for x in (self.value, self.lower, self.upper))
        lower, upper = ends if factor > 0 else ends[::-1]
        std_error = None if self.std_error is None else abs(factor) * self.std_error
        return self.with_(metric=metric, value=value, lower=lower, upper=upper, std_error=std_error)

    def reversed(self) -> "Estimate":
        """The same difference with the two models in the other order."""
        return self.rescaled(self.metric, -1).with_(
            **self.key.swapped()._asdict(),
            statistic=self.statistic and -self.statistic,
            numerator=self.numerator and -self.numerator,
        )
