"""What every reader gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from rocaudit.array_types import Floats
from rocaudit.errors import InputError


class Batch(NamedTuple):
    """Rows of the requested columns, named as requested, with the number that the user sees beside each."""

    columns: dict[str, pl.Series]
    numbers: Sequence[int]
    # The columns that `Request.unused_subjects` finds.
    unused: dict[str, pl.Series]


@dataclass(frozen=True)
class Contents:
    format: str
    batches: Iterable[Batch]
    # How a message names a row.
    place: str = "row {} (counting from 1)"
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    # Where an engine grouped the rows: how many of them each row stands for.
    repeats: Floats | None = None
    # Filled while the batches are used: columns whose decimal mark has proved to be the point.
    # From then on a reader may parse them itself, which is faster than handing over text.
    plain_numbers: set[str] = field(default_factory=set)


def damaged(kind: str, error: BaseException, advice: str) -> InputError:
    """A library's complaint about a file, cut to one line."""
    return InputError(f"The {kind} cannot be read: {str(error).partition(chr(10))[0][:120].rstrip('.')}.", advice)


def one_batch(columns: dict[str, pl.Series], unused: dict[str, pl.Series]) -> list[Batch]:
    return [Batch(columns, range(1, max(map(len, columns.values()), default=0) + 1), unused)]
