"""What every table of the plan shares."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from rocaudit import limits

Item = TypeVar("Item")


def as_text(value: Any) -> Any:
    """People write `positive = 1` and `positive = true` as readily as `positive = "1"`."""
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def as_sequence(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return value if isinstance(value, list | tuple) else (value,)


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS),
    BeforeValidator(as_text),
]
Text = Annotated[str, StringConstraints(max_length=limits.TEXT_CHARACTERS)]
Share = Annotated[float, Field(gt=0, lt=1)]
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(as_sequence)]


class Table(BaseModel):
    """A TOML table whose keys are all known."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


# What `init` writes where only the author can tell.
UNDECIDED = "<choose>"


class Proposed(Table):
    """A table in which `init` may leave a choice open."""

    @model_validator(mode="before")
    @classmethod
    def _decided(cls, given: object) -> object:
        for key, value in given.items() if isinstance(given, dict) else ():
            if isinstance(value, str) and value == UNDECIDED and key != "name":
                raise ValueError(f'{key} is still "{UNDECIDED}". Settle it as the comment beside it in the plan says')
        return given


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, uses in Counter(names).items() if uses > 1]
