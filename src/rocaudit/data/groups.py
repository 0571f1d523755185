"""The plan's groups, in which `data.pool_below` makes one level of all the small ones."""

from dataclasses import replace

import numpy as np
import polars as pl

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.factors import as_factor, cut_factor, text_factor
from rocaudit.data.sample import EMPTY, POOLED, Factor
from rocaudit.data.table import Table
from rocaudit.data.texts import Coded, coded
from rocaudit.model.provenance import Pooling
from rocaudit.plan.schema import Plan


class Groups:
    """A level is small by its analysed observations, and is then pooled in every set of rows alike."""

    def __init__(self, table: Table, plan: Plan, analysed: Bools, counts: Floats | None) -> None:
        data = plan.data
        self._table, self._data = table, data
        self._analysed, self._counts = analysed, counts
        self._small_intervals: dict[str, set[str]] = {}
        self.pooled: dict[str, Pooling] = {}
        for column in plan.group_columns if data.pool_below else ():
            if column in data.breaks:
                cut = cut_factor(table, column, data.breaks[column], analysed)
                small, sizes = self._small(column, cut.codes, len(cut.levels))
                self._small_intervals[column] = {cut.levels[code] for code in np.flatnonzero(small & (sizes > 0))}
            else:
                self._pool_texts(column)

    def factor(self, column: str, rows: Bools | None, checked: bool = True) -> Factor:
        """With the levels that occur in `rows`. Unless it is `checked`, there may be any number of them."""
        if column in self._data.breaks:
            cut = cut_factor(self._table, column, self._data.breaks[column], rows)
            return _with_pooled(cut, self._small_intervals[column]) if column in self.pooled else cut
        cells = self._table.categories[column]
        return text_factor(self._table, column, rows) if checked else as_factor(cells, cells.used(rows))

    def _pool_texts(self, column: str) -> None:
        """Before the levels are counted against their limit, which pooling is a way to meet."""
        cells = self._table.categories[column]
        small, _ = self._small(column, cells.codes, len(cells.texts))
        merged = coded(cells.texts.set(pl.Series(small), POOLED))
        categories = self._table.categories | {column: Coded(merged.texts, merged.codes[cells.codes])}
        self._table = replace(self._table, categories=categories)

    def _small(self, column: str, codes: Ints, levels: int) -> tuple[Bools, Floats]:
        """Which levels are small, and the size of each. It notes what they come to."""
        counts = None if self._counts is None else self._counts[self._analysed]
        sizes = np.bincount(codes[self._analysed], counts, levels).astype(np.float64)
        small = sizes < (self._data.pool_below or 0)
        if sizes[small].any():
            self.pooled[column] = Pooling(int(np.count_nonzero(sizes[small])), int(sizes[small].sum()))
        return small, sizes


def _with_pooled(cut: Factor, small: set[str]) -> Factor:
    names = [POOLED if name in small else name for name in cut.levels]
    levels = sorted(dict.fromkeys(names), key=lambda name: (name == EMPTY, name == POOLED))
    return Factor(tuple(levels), np.array([levels.index(name) for name in names], np.int32)[cut.codes])
