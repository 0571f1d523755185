"""The columns of `credit.features`. Each is a number if all its cells are, and otherwise a set of categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rocaudit import limits
from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.numbers import NumberColumn
from rocaudit.data.sample import EMPTY, Factor
from rocaudit.data.table import Table
from rocaudit.data.texts import Coded, is_missing
from rocaudit.errors import InputError
from rocaudit.stats.design import Design


@dataclass(frozen=True, eq=False)
class Feature:
    """The texts are kept for numbers too, since the same column may hold words in the other file."""

    cells: Coded
    # For each distinct text its number, or NaN if it is missing. None if some text is no number.
    values: Floats | None

    def take(self, rows: Bools | Ints) -> "Feature":
        return replace(self, cells=Coded(self.cells.texts, self.cells.codes[rows]))

    def categories(self) -> dict[int, str]:
        """The texts by their codes, without those that mean a missing value."""
        codes = np.flatnonzero(~is_missing(self.cells.texts) & (self.cells.texts != EMPTY).to_numpy())
        return dict(zip(codes.tolist(), self.cells.texts.gather(codes), strict=True))

    def words(self) -> list[str]:
        """The texts that keep it from being a number."""
        texts = self.cells.texts
        odd = texts.cast(pl.Float64, strict=False).is_null().to_numpy() & ~is_missing(texts)
        return [] if self.values is not None else texts.filter(odd).to_list()


@dataclass(frozen=True, eq=False)
class FeatureRows:
    """The features of every scored row, in the file's order. A row that is not analysed has the label NO_RESULT."""

    features: dict[str, Feature]
    design: Design
    label: Ints
    period: Factor | None


def read_features(table: Table, columns: Sequence[str], rows: Bools) -> dict[str, Feature]:
    """Those of the columns that the table has."""
    return {column: _feature(table, column, rows) for column in columns if column in table.categories}


def _feature(table: Table, column: str, rows: Bools) -> Feature:
    whole = table.categories[column]
    cells = whole.take(np.flatnonzero(rows))
    if len(too_long := cells.texts.filter(cells.texts.str.len_chars() > limits.NAME_CHARACTERS)):
        problem = f"is longer than the limit of {limits.NAME_CHARACTERS} characters"
        table.refuse_any(whole.rows_with(too_long[0]), column, problem, "Give the category a shorter name.")
    numbers = NumberColumn(column, table.places)
    try:
        numbers.add(cells.texts)
        values = numbers.finish(table.source.decimal, None, "." if table.source.separator in (None, ",") else None)
    except InputError:
        return Feature(cells, None)
    return Feature(cells, values.values)
