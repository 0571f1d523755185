"""An estimate as users meet it: a row of estimates.csv, with its keys spelled and its notes worded."""

from dataclasses import dataclass

from rocaudit.model.estimate import NUMBERS, Estimate
from rocaudit.model.keys import spelled
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.notes import notes_text

_AS_THEY_ARE = ("metric", "model", "versus", "method", "primary", *NUMBERS, "exploratory", "level", "endpoint")


@dataclass(frozen=True)
class FlatEstimate:
    """A value with its interval, test and method, or in `note` the reason that one is absent.

    Programs know it as `rocaudit.Estimate`. A number is a finite float or None.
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
    exploratory: bool = False
    level: float | None = None
    endpoint: str = ""

    @classmethod
    def of(cls, estimate: Estimate, names: Names) -> "FlatEstimate":
        return cls(
            subset=spelled(estimate.subset),
            at=spelled(*estimate.key.sides),
            note=notes_text(estimate.notes, names),
            **{name: getattr(estimate, name) for name in _AS_THEY_ARE},
        )

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.lower is None or self.upper is None else (self.lower, self.upper)
