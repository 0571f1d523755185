"""A look at a file's columns, from which a plan can be proposed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from rocaudit.array_types import Floats
from rocaudit.data.cells import natural_order
from rocaudit.data.numbers import NumberColumn
from rocaudit.data.places import Places
from rocaudit.data.request import Request
from rocaudit.data.table import read_table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError
from rocaudit.model.provenance import Source

_EXAMPLES = 10


@dataclass(frozen=True)
class ColumnPreview:
    """Missing cells count towards nothing but `missing`. `minimum` and `maximum` are None unless it is numeric."""

    name: str
    numeric: bool
    whole_numbers: bool
    minimum: float | None
    maximum: float | None
    distinct: int
    # The first few distinct values, put in natural order.
    examples: tuple[str, ...]
    repeats: bool
    missing: int


@dataclass(frozen=True)
class Preview:
    source: Source
    rows: int
    columns: tuple[ColumnPreview, ...]

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


def preview(path: str | Path, sheet: str | None = None, encoding: str | None = None) -> Preview:
    table = read_table(path, Request(sheet=sheet, encoding=encoding))
    columns = tuple(_describe(name, cells) for name, cells in table.identifiers.items())
    return Preview(table.source, table.rows, columns)


def _describe(name: str, cells: pl.Series) -> ColumnPreview:
    given = cells.filter(~is_missing(cells))
    distinct = given.unique(maintain_order=True)
    values = _as_numbers(name, distinct)
    return ColumnPreview(
        name,
        numeric=values is not None,
        whole_numbers=values is not None and bool((values == np.floor(values)).all()),
        minimum=None if values is None else float(values.min()),
        maximum=None if values is None else float(values.max()),
        distinct=len(distinct),
        examples=tuple(sorted(distinct.head(_EXAMPLES), key=natural_order)),
        repeats=len(distinct) < len(given),
        missing=len(cells) - len(given),
    )


def _as_numbers(name: str, texts: pl.Series) -> Floats | None:
    if texts.is_empty():
        return None
    column = NumberColumn(name, Places("", [range(len(texts))]))
    try:
        column.add(texts)
        # A column of `1,234` is numeric whichever way it is read, and the report will ask which.
        return column.finish(None, next(iter(column.marks), "."), ".").values
    except InputError:
        return None
