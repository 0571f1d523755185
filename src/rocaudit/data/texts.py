"""Columns that hold names: labels, groups and ids."""

from typing import NamedTuple

import numpy as np
import polars as pl

from rocaudit.array_types import Bools, Ints
from rocaudit.data.cells import MISSING, PADDING


class Coded(NamedTuple):
    """Distinct texts in code order, and each row's position among them."""

    texts: pl.Series
    codes: Ints

    def used(self, rows: Bools | None) -> list[int]:
        """The codes that occur in these rows."""
        return list(range(len(self.texts))) if rows is None else np.flatnonzero(self.occurring(rows)).tolist()

    def occurring(self, rows: Bools) -> Bools:
        """Whether each text occurs in these rows."""
        seen = np.zeros(len(self.texts), np.bool_)
        seen[self.codes[rows]] = True
        return seen

    def rows_with(self, text: str) -> Bools:
        return np.asarray((self.texts == text).to_numpy()[self.codes])

    def take(self, rows: Ints) -> "Coded":
        """These rows, with only the texts that they hold. The position -1 gives an empty cell."""
        texts, codes = self.texts, self.codes[rows]
        if (absent := rows < 0).any():
            if texts[0]:
                texts, codes = pl.concat([pl.Series([""]), texts]), codes + 1
            codes[absent] = 0
        seen = np.zeros(len(texts), np.bool_)
        seen[codes] = True
        return Coded(texts.filter(seen), (np.cumsum(seen, dtype=np.int32) - 1)[codes])

    def recoded(self, new_codes: dict[int, int], otherwise: int) -> Ints:
        lookup = np.full(len(self.texts), otherwise, np.int32)
        lookup[list(new_codes)] = list(new_codes.values())
        return lookup[self.codes]


def as_text(column: pl.Series) -> pl.Series:
    """Any column as a file would hold it, trimmed, with "" where there is no value."""
    if column.dtype.is_float():
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    elif isinstance(column.dtype, pl.Datetime):
        column = column.dt.replace_time_zone(None).dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return column.cast(pl.String).fill_null("").str.strip_chars(PADDING)


def is_missing(texts: pl.Series) -> Bools:
    missing = (texts.str.len_bytes() <= max(map(len, MISSING))).to_numpy(writable=True)
    missing[missing] = texts.filter(missing).str.to_lowercase().is_in(list(MISSING)).to_numpy()
    return missing


def coded(column: pl.Series) -> Coded:
    """Only the distinct values are turned into text, so a long column of few values is cheap."""
    if column.dtype in (pl.Boolean, pl.Null) or column.dtype.is_decimal():
        column = column.cast(pl.String)
    distinct, positions = _few_values(column) or _many_values(column)
    texts = as_text(distinct).str.normalize("NFC")
    ranks = (texts.rank("dense").cast(pl.Int32) - 1).to_numpy()
    return Coded(texts.unique().sort(), ranks[positions])


def _few_values(column: pl.Series) -> tuple[pl.Series, Ints] | None:
    """Comparing with each of a label's two or three values is several times faster than hashing."""
    distinct = column.head(1000).unique()
    if len(distinct) > 4:
        return None
    positions = np.full(len(column), -1, np.int8)
    for position in range(len(distinct)):
        positions += column.eq_missing(distinct[position : position + 1]).to_numpy() * np.int8(position + 1)
    return None if (positions < 0).any() else (distinct, positions)


def _many_values(column: pl.Series) -> tuple[pl.Series, Ints]:
    distinct = column.unique()
    return distinct, column.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.Int32).to_numpy()


def joined(parts: list[Coded]) -> Coded:
    """The batches of one column, under one coding."""
    if len(parts) == 1:
        return Coded(parts[0].texts, parts[0].codes.astype(np.int32))
    texts = pl.concat([part.texts for part in parts]).unique().sort().rechunk()
    codes = np.empty(sum(len(part.codes) for part in parts), np.int32)
    start = 0
    for part in parts:
        codes[start : start + len(part.codes)] = texts.search_sorted(part.texts).to_numpy()[part.codes]
        start += len(part.codes)
    return Coded(texts, codes)


def compact(part: Coded) -> Coded:
    """With the narrowest codes that will do, for a batch that is kept until the last has been read."""
    return Coded(part.texts, part.codes.astype(np.min_scalar_type(len(part.texts))))
