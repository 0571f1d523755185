"""How numbers are printed, in every document alike."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import spelled_number

ABSENT = "—"
MINUS = "−"
NO_BREAK = "\u00a0"

_MOST_DECIMALS = 15
# A bound may take this many more decimals to stay apart from zero, or from its measure's ideal.
_SPARE_DECIMALS = 2
# A ratio's interval can reach any size, and its digits then say nothing.
_LARGEST = 10_000
# A threshold below this is printed with an exponent.
_SMALLEST_IN_FULL = 1e-9


@dataclass(frozen=True)
class _Scale:
    factor: int
    decimals: int
    unit: str = ""
    # The ends of the scale. A number that only rounds to one is printed as near it: "> 99.9%".
    ends: tuple[float, ...] = ()


_SCALES = {
    "index": _Scale(1, 3, ends=(0, 1)),
    "small": _Scale(1, 4, ends=(0,)),
    "variance": _Scale(1, 8),
    "percent": _Scale(100, 1, "%", (0, 100)),
    "rate": _Scale(100, 2, "%", (0, 100)),
    "points": _Scale(100, 1, f"{NO_BREAK}pp"),
    "ratio": _Scale(1, 2, ends=(0,)),
}


@dataclass(frozen=True)
class Shown:
    """An estimate's numbers as text, without their unit."""

    value: str
    lower: str = ABSENT
    upper: str = ABSENT
    unit: str = ""
    goals: tuple[str, ...] = ()

    @property
    def point(self) -> str:
        return ABSENT if self.value == ABSENT else self.value + self.unit

    @property
    def interval(self) -> str:
        return ABSENT if self.lower == ABSENT else f"{self.lower} to {self.upper}{self.unit}"

    @property
    def brackets(self) -> str:
        """The interval as it follows the value in a table, where it does not break."""
        return "" if self.lower == ABSENT else f"({self.lower} to {self.upper})".replace(" ", NO_BREAK)

    def __str__(self) -> str:
        return f"{self.point} {self.brackets}".rstrip()


def shown(estimate: Estimate, goals: Sequence[float] = (), judged: str = "bound") -> Shown:
    """The usual decimals. The `judged` numbers, "bound" or "estimate", get more if they would look equal to a goal."""
    metric = catalogue.metric(estimate.metric)
    if metric.scale not in _SCALES:
        as_text = count if metric.scale == "count" else exact
        value, lower, upper = map(as_text, (estimate.value, estimate.lower, estimate.upper))
        return Shown(value, lower, upper, goals=tuple(map(exact, goals)))

    scale = _SCALES[metric.scale]
    null = 0 if metric.difference or metric.scale == "points" else metric.ideal
    ends = scale.ends if null is None else ()
    usual = _decimals_of_share(estimate, scale.decimals) if scale.unit == "%" else scale.decimals
    scaled_goals = [goal * scale.factor for goal in goals]

    def text(value: float | None, role: str) -> str:
        if value is None:
            return ABSENT
        value *= scale.factor
        decimals = _decimals_apart(value, scaled_goals, usual) if role == judged else usual
        if decimals == usual and null is not None and role == "bound":
            decimals = min(_decimals_apart(value, [null], usual), usual + _SPARE_DECIMALS)
        return _near_an_end(value, decimals, ends) or number(value, decimals)

    return Shown(
        text(estimate.value, "estimate"),
        text(estimate.lower, "bound"),
        text(estimate.upper, "bound"),
        scale.unit,
        tuple(_goal(goal, 0 if scale.unit else 2) + scale.unit for goal in scaled_goals),
    )


def is_percent(metric: str) -> bool:
    """Whether its values are printed times 100."""
    return catalogue.metric(metric).scale in ("percent", "rate", "points")


def with_interval(estimate: Estimate) -> str:
    """For running text: 0.823 (95% CI 0.791 to 0.850)."""
    text = shown(estimate)
    return f"{text.point} ({interval_name(estimate.level)} {text.interval})" if estimate.level else text.point


def interval_name(level: float) -> str:
    return f"{share(level)} CI"


def number(value: float | None, decimals: int = 3) -> str:
    if value is None:
        return ABSENT
    text = f"{value:,.{decimals}f}"
    return text.replace("-", MINUS if text.strip("-0.") else "")


def significant(value: float | None, digits: int = 3) -> str:
    """For standard errors, whose size depends on the amount of data."""
    if value is None:
        return ABSENT
    decimals = min(max(digits - 1 - int(f"{value:e}".split("e")[1]), 0), 9)
    return _near_an_end(value, decimals, (0,)) or number(value, decimals)


def exact(value: float | None) -> str:
    """All the digits that a threshold has, since rounding one could move rows across it."""
    if value is None:
        return ABSENT
    text = spelled_number(value)
    return (f"{Decimal(text):f}" if _SMALLEST_IN_FULL <= abs(value) < 1 else text).replace("-", MINUS)


def count(value: float | None) -> str:
    """A count. A sum of weights is rounded to a whole number too, unless it is small."""
    if value is None or value == round(value) or abs(value) >= 10:
        return number(value, 0)
    return significant(value, 2)


def percent(value: float | None) -> str:
    return shown(Estimate("prevalence", value=value)).point


def share(value: float) -> str:
    """A setting such as 0.975, as 97.5%."""
    return f"{100 * value:.10g}%"


def p_value(value: float | None, limits: Iterable[float] = (0.05,)) -> str:
    """Three decimals, or more where it would look equal to one of the limits that it is judged by."""
    if value is None:
        return ABSENT
    limits = [limit for limit in limits if limit > 0]
    least = min(0.001, *limits) if limits else 0.001
    if value < least:
        return f"<{_goal(least, 3)}"
    return number(value, _decimals_apart(value, (0, *limits), 3))


def p_equals(value: float | None, limits: Iterable[float] = (0.05,)) -> str:
    text = p_value(value, limits)
    return NO_BREAK.join(("p", "<", text[1:]) if text.startswith("<") else ("p", "=", text))


def _decimals_of_share(estimate: Estimate, usual: int) -> int:
    """A share below 1% keeps two significant digits, down to a millionth."""
    size = 100 * abs(estimate.value or estimate.upper or 1)
    return min(max(usual, 1 - math.floor(math.log10(size))), 4)


def _decimals_apart(value: float, marks: Sequence[float], least: int) -> int:
    others = [mark for mark in marks if not math.isclose(value, mark, rel_tol=1e-15, abs_tol=1e-15)]
    enough = (d for d in range(least, _MOST_DECIMALS) if all(number(value, d) != number(m, d) for m in others))
    return next(enough, _MOST_DECIMALS)


def _near_an_end(value: float, decimals: int, ends: Sequence[float]) -> str:
    if abs(value) > _LARGEST:
        return f"{'>' if value > 0 else '<'}{NO_BREAK}{number(math.copysign(_LARGEST, value), 0)}"
    for end in ends:
        if number(value, decimals) == number(end, decimals) and abs(value - end) > 1e-13:
            step = math.copysign(10.0**-decimals, value - end)
            return f"{'<' if step > 0 else '>'}{NO_BREAK}{number(end + step, decimals)}"
    return ""


def _goal(value: float, least: int) -> str:
    return number(value, next((d for d in range(least, 12) if abs(round(value, d) - value) < 1e-13), 12))
