"""What an estimate is of: its metric, its models, its rows and the point at which it was read."""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rocaudit.plan import Model

# The rows, as (column, level) pairs. A test across all the levels of a column has no level.
Subset = tuple[tuple[str, str | None], ...]
# Where it was read, as (setting, value) pairs, such as ("threshold", 0.3), ("to", "BB") or ("youden", None).
At = tuple[tuple[str, float | str | None], ...]

YOUDEN: At = (("youden", None),)
LEAST_COST: At = (("cost", None),)

_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"


class Key(NamedTuple):
    """The methods of an estimate share its key, and one of them is primary."""

    metric: str
    model: str = ""
    versus: str = ""
    subset: Subset = ()
    at: At = ()
    # In a difference, where `versus` was read.
    versus_at: At = ()

    @property
    def sides(self) -> list[At]:
        """Where each model was read: one entry if they agree or only one has a setting."""
        return list(dict.fromkeys(side for side in (self.at, self.versus_at) if side))

    def swapped(self) -> "Key":
        return self._replace(model=self.versus, versus=self.model, at=self.versus_at, versus_at=self.at)


def at(**settings: float | str) -> At:
    return tuple(settings.items())


def planned(model: "Model") -> list[At]:
    """Where the model is read at each of the plan's thresholds."""
    return [at(threshold=model.as_written(threshold)) for threshold in model.threshold]


def level(column: str, name: str | None = None) -> Subset:
    return ((column, name),)


def of_class(name: str) -> Subset:
    return level("class", name)


def spelled_number(value: float) -> str:
    """The shortest text that gives the number back."""
    return repr(float(value) + 0.0).removesuffix(".0")


def spelled(*sides: At) -> str:
    """As estimates.csv spells a subset or an `at`. No code reads this text back."""
    return "/".join(";".join(_spelled_pair(*pair) for pair in side) for side in sides)


def is_spelling_of(text: str, *sides: At) -> bool:
    """Whether a user's text names these pairs. Spaces round a separator are free, and so is a number's form.

    A name is text even where it looks like a number, so grade 1.10 is not grade 1.1.
    """
    pattern = r"\s*/\s*".join(r"\s*;\s*".join(_pattern(*pair) for pair in side) for side in sides)
    found = re.fullmatch(pattern, text.strip())
    numbers = [value for side in sides for _, value in side if isinstance(value, int | float)]
    return found is not None and [float(group) for group in found.groups()] == numbers


def _spelled_pair(name: str, value: float | str | None) -> str:
    if value is None:
        return name
    return f"{name}={value if isinstance(value, str) else spelled_number(value)}"


def _pattern(name: str, value: float | str | None) -> str:
    if value is None:
        return re.escape(name)
    return rf"{re.escape(name)}\s*=\s*{re.escape(value) if isinstance(value, str) else _NUMBER}"
