"""The plan's steps from files to the analysed rows: joins, exclusions and aggregation."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from rocaudit import limits
from rocaudit.plan.base import Name, OneOrMore, Proposed


class InMemory(str):
    """A data frame in the place of a file's name. It is stored as the name "table", and is never copied."""

    frame: object

    @classmethod
    def of(cls, frame: object) -> Self:
        name = cls("table")
        name.frame = frame
        return name

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Join(Proposed):
    """A further file, whose columns are added to the rows of the main table that have the same key."""

    # A path, or an `InMemory`, which pydantic would reduce to its text if this were declared a string.
    file: Any
    on: Annotated[OneOrMore[Name], Field(min_length=1)]
    # The key's columns in this file, if they have other names there.
    right_on: OneOrMore[Name] = ()
    prefix: Annotated[str, StringConstraints(max_length=limits.NAME_CHARACTERS)] = ""
    sheet: Name | None = None
    encoding: Name | None = None
    decimal: Literal[".", ","] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not isinstance(self.file, str) or self.file in ("", "-"):
            raise ValueError("file must be the path of a file. Only the main table can come from standard input")
        if self.right_on and len(self.right_on) != len(self.on):
            raise ValueError("right_on must name as many columns as on")
        return self

    @property
    def source(self) -> object:
        return self.file.frame if isinstance(self.file, InMemory) else self.file


def as_file(given: object) -> object:
    """What a Python caller gave as a join's `file`, in the form that the plan holds."""
    if isinstance(given, os.PathLike):
        return os.fspath(given)
    return given if isinstance(given, str | int | float | None) else InMemory.of(given)


class Exclude(Proposed):
    """Rows to leave out: those that meet any of the conditions."""

    reason: Name
    column: Name
    below: float | None = None
    above: float | None = None
    values: OneOrMore[Name] = ()
    missing: bool = False

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if not (self.has_limits or self.values or self.missing):
            raise ValueError("say which rows to exclude, with below, above, values or missing = true")
        if self.below is not None and self.above is not None and self.below > self.above:
            raise ValueError("every number is below the one limit or above the other. Swap below and above")
        return self

    @property
    def has_limits(self) -> bool:
        return self.below is not None or self.above is not None


class Aggregate(Proposed):
    """How the rows of one subject, such as a patient's images, become one row."""

    by: Name
    score: Literal["max", "mean", "min"] | None = None
    label: Literal["any", "all", "same"] = "same"
