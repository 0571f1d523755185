"""A look at a file's columns, from which a plan can be proposed."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from rocaudit.array_types import Bools, Floats
from rocaudit.data.cells import MISSING, class_key, natural_order
from rocaudit.data.numbers import NumberColumn
from rocaudit.data.places import Places
from rocaudit.data.request import Request
from rocaudit.data.table import read_table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError, quoted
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
    cells: dict[str, pl.Series]
    # How many more columns the file has.
    unread: int = 0

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def column(self, name: str) -> ColumnPreview:
        return self.columns[self.header.index(name)]

    def with_cells(self, cells: dict[str, pl.Series]) -> "Preview":
        """With these columns added, or in the place of those of the same names."""
        columns = {column.name: column for column in self.columns}
        columns |= {name: _describe(name, texts) for name, texts in cells.items()}
        return replace(self, columns=tuple(columns.values()), cells=self.cells | cells)

    def without(self, name: str, values: Collection[str]) -> "Preview":
        """With empty cells where a column has these values, however they are spelled."""
        keys, cells = set(map(class_key, values)), self.cells[name]
        if not keys:
            return self
        return self.with_cells({name: cells.replace([t for t in cells.unique() if class_key(t) in keys], "")})

    def classes(self, name: str) -> dict[str, str]:
        """A spelling of each class in a column, by its key, in natural order."""
        texts = sorted(self.cells[name].unique(), key=natural_order)
        return {key: text for text in texts if (key := class_key(text)) not in MISSING}

    def rows_of(self, name: str, key: str) -> Bools:
        cells = self.cells[name]
        return cells.is_in([text for text in cells.unique() if class_key(text) == key]).to_numpy()

    def numbers(self, name: str) -> Floats:
        """A column's values, with NaN for any word."""
        values = _as_numbers(name, self.cells[name])
        if values is None:
            return self.cells[name].str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()
        return values


def preview(
    path: str | Path,
    sheet: str | None = None,
    encoding: str | None = None,
    choose: Callable[[list[str]], Collection[str]] = list,
) -> Preview:
    """`choose` picks, from the names in the header, the columns to look at."""
    request = Request(sheet=sheet, encoding=encoding, choose=choose)
    table = read_table(path, request)
    columns = tuple(_describe(name, cells) for name, cells in table.identifiers.items())
    if table.source.separator or table.source.sheet:
        _check_header(columns, table.identifiers)
    unread = len(set(request.unused) - table.columns)
    return Preview(table.source, table.rows, columns, table.identifiers, unread)


def _check_header(columns: tuple[ColumnPreview, ...], cells: dict[str, pl.Series]) -> None:
    """Refuse names that are a row of data: each fits its column, and some are numbers or recur below."""
    names = [column.name for column in columns]
    if names == [str(position) for position in range(len(names))] and not all(c.distinct <= 2 for c in columns):
        return  # The names that pandas gives to columns that have none.
    fitting = [
        _as_numbers(c.name, pl.Series([c.name])) is not None if c.numeric else (cells[c.name] == c.name).any()
        for c in columns
    ]
    # Any text could be one more id or date.
    unknown = [not c.numeric and (c.distinct > _EXAMPLES or not c.repeats) for c in columns]
    if any(fitting) and all(np.logical_or(fitting, unknown)):
        raise InputError(
            f"The file has no header: its first row, {quoted(names)}, looks like data.",
            "Add a first row that names the columns.",
        )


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
