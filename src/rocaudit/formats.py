"""How numbers and users' text are printed, in findings, documents and mail alike."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate

ABSENT = "—"
MINUS = "−"

# Each scale: what to multiply by, the usual decimals, the unit, and limits that only an exact value may show.
_SCALES: dict[str, tuple[float, int, str, tuple[float, ...]]] = {
    "index": (1, 3, "", (-1, 0, 1)),
    "small": (1, 4, "", (0,)),
    "percent": (100, 1, "%", (0, 1)),
    "points": (100, 1, " pp", (0,)),
    "ratio": (1, 2, "", (0,)),
}
_MOST_DECIMALS = 15
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff\ud800-\udfff]")


@dataclass(frozen=True)
class Shown:
    """An estimate as text."""

    value: str
    lower: str = ABSENT
    upper: str = ABSENT
    goals: tuple[str, ...] = ()

    @property
    def interval(self) -> str:
        return ABSENT if self.lower == ABSENT else f"{self.lower} to {self.upper}"

    def __str__(self) -> str:
        return self.value if self.lower == ABSENT else f"{self.value} ({self.interval})"


def shown(estimate: Estimate, goals: Sequence[float] = ()) -> Shown:
    """The usual decimals, or as many more as keep the numbers apart from the goals, the limits and each other."""
    scale = catalogue.metric(estimate.metric).scale
    numbers = (estimate.value, estimate.lower, estimate.upper)
    if scale not in _SCALES:
        value, lower, upper = (count(x) if scale == "count" else exact(x) for x in numbers)
        return Shown(value, lower, upper, tuple(exact(goal) for goal in goals))
    factor, usual, unit, limits = _SCALES[scale]
    apart = [(x, mark) for x in numbers if x is not None for mark in (*goals, *limits) if abs(x - mark) > 1e-15]
    apart += [estimate.interval] if estimate.interval else []
    decimals = _decimals_apart([(a * factor, b * factor) for a, b in apart], usual)
    value, lower, upper = (ABSENT if x is None else number(x * factor, decimals) + unit for x in numbers)
    return Shown(value, lower, upper, tuple(_goal(goal * factor, usual) + unit for goal in goals))


def with_interval(estimate: Estimate, level: float) -> str:
    """For running text: 0.823 (95% CI 0.791 to 0.850)."""
    text = shown(estimate)
    return f"{text.value} ({interval_name(level)} {text.interval})" if estimate.interval else text.value


def interval_name(level: float) -> str:
    return f"{share(level)} CI"


def number(value: float | None, decimals: int = 3) -> str:
    if value is None:
        return ABSENT
    text = f"{value:,.{decimals}f}"
    return text.replace("-", MINUS if text.strip("-0.") else "")


def significant(value: float | None, digits: int = 3) -> str:
    """For standard errors, whose size depends on the amount of data."""
    return ABSENT if value is None else number(value, max(digits - 1 - int(f"{value:e}".split("e")[1]), 0))


def exact(value: float | None) -> str:
    """All the digits that a threshold has, since rounding one could move rows across it."""
    return ABSENT if value is None else spelled(value).replace("-", MINUS)


def spelled(value: float) -> str:
    """A number as `at` spells it."""
    return repr(float(value) + 0.0).removesuffix(".0")


def count(value: float | None) -> str:
    """A count, or to one decimal a sum of weights."""
    if value is None or value == round(value):
        return number(value, 0)
    return number(value, 1) if abs(value) >= 10 else significant(value)


def percent(value: float | None, decimals: int = 1) -> str:
    if value is None:
        return ABSENT
    return (
        number(100 * value, _decimals_apart([(100 * value, m) for m in (0, 100) if 100 * value != m], decimals)) + "%"
    )


def share(value: float) -> str:
    """A setting such as 0.975, as 97.5%."""
    return f"{100 * value:.10g}%"


def p_value(value: float | None, marks: Iterable[float] = (0.05,)) -> str:
    if value is None:
        return ABSENT
    if value < 0.001 and all(mark >= 0.001 for mark in marks):
        return "<0.001"
    if value < 1e-9:
        return "<0.000000001"
    return number(value, _decimals_apart([(value, mark) for mark in (0, *marks) if value != mark], 3))


def p_equals(value: float | None) -> str:
    text = p_value(value)
    return f"p\u00a0<\u00a0{text[1:]}" if text.startswith("<") else f"p\u00a0=\u00a0{text}"


def counted(amount: float, noun: str, plural: str = "") -> str:
    return f"{count(amount)} {noun if amount == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def where(at: str) -> str:
    """An estimate's `at` in words."""
    if "/" in at and not at.startswith("against="):
        return " against ".join(where(side) for side in at.split("/"))
    words = []
    for part in [at] if at.startswith("against=") else filter(None, at.split(";")):
        name, _, value = part.partition("=")
        if name == "threshold":
            words.append(f"threshold {value.replace('-', MINUS)}")
        elif name in ("sensitivity", "specificity"):
            words.append(f"{name} ≥ {share(float(value))}")
        elif name in ("prevalence", "alert_budget"):
            words.append(f"{name.replace('_', ' ')} {share(float(value))}")
        elif name == "absent":
            words.append(f"absent results as {value}")
        else:
            words.append({"youden": "Youden’s point", "cost": "least cost"}.get(part, f"{name} {value}".strip()))
    return ", ".join(words)


def printable(text: str) -> str:
    """Characters that print nothing, or reorder their neighbours, become visible escapes."""
    return _UNPRINTABLE.sub(lambda found: found.group().encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _decimals_apart(pairs: Sequence[tuple[float, float]], least: int) -> int:
    enough = (d for d in range(least, _MOST_DECIMALS) if all(number(a, d) != number(b, d) for a, b in pairs))
    return next(enough, _MOST_DECIMALS)


def _goal(value: float, least: int) -> str:
    return number(value, next((d for d in range(least, 12) if abs(round(value, d) - value) < 1e-12), 12))
