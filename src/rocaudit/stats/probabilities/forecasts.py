"""Outcomes in the order of their probabilities, with quantiles that honour counts and weights."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.design import Design
from rocaudit.stats.probabilities.calibration import as_probability
from rocaudit.stats.sorting import sort_descending

# Rows to work on at a time, so that temporaries stay in the processor's cache.
BLOCK = 32_768
# Rounding in a running sum of weights must not move a position into the row before.
_NUDGE = 1e-4


class Positions:
    """Where rows lie once counts are expanded. Weights are scaled to average one, and act as counts."""

    def __init__(self, design: Design) -> None:
        self.size, self._rows, self._starts = design.observations(), design.rows, None
        if design.count is not None or design.weight is not None:
            self._starts = np.zeros(design.rows + 1)
            np.cumsum(design.mass, out=self._starts[1:])
            self._starts *= self.size / self._starts[-1]

    def of(self, rows: Ints) -> Floats:
        return rows.astype(np.float64) if self._starts is None else self._starts[rows]

    def row_at(self, positions: Floats) -> Ints:
        if self._starts is None:
            return np.minimum(positions.astype(np.int64), self._rows - 1)
        return np.minimum(np.searchsorted(self._starts, positions + _NUDGE) - 1, self._rows - 1)

    def quantiles(self, ascending: Floats, parts: int) -> Floats:
        """The least value, the cuts into equal parts, and the greatest: R's type 7."""
        whole, fraction = np.divmod((self.size - 1) * np.arange(parts + 1.0), parts)
        below, above = ascending[self.row_at(whole)], ascending[self.row_at(whole + 1)]
        cuts = below + (above - below) * (fraction / parts)
        cuts[[0, -1]] = ascending[[0, -1]]
        return np.asarray(cuts)


@dataclass(frozen=True, eq=False)
class Forecasts:
    """The probabilities ascend, from 0 to 1."""

    positive: Bools
    probability: Floats
    design: Design

    @classmethod
    def of(cls, positive: Bools, score: Floats, design: Design, descending: Ints | None = None) -> "Forecasts":
        order = (sort_descending(score)[0] if descending is None else descending)[::-1]
        return cls(positive[order], as_probability(score[order]), design.take(order))

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.design)

    def first_above(self, values: Floats) -> Ints:
        return np.searchsorted(self.probability, values, side="right")

    def rows(self, start: int, stop: int) -> "Forecasts":
        design = self.design.take(np.arange(start, stop))
        return Forecasts(self.positive[start:stop], self.probability[start:stop], design)

    def deciles(self) -> list["Forecasts"]:
        """Up to ten groups, cut at the distinct deciles and closed on the right, so that ties stay together."""
        cuts = np.unique(self.positions.quantiles(self.probability, 10))[1:-1]
        ends = np.unique([0, *self.first_above(cuts), self.design.rows])
        return [self.rows(start, stop) for start, stop in pairwise(ends)]

    @cached_property
    def certain(self) -> tuple[int, int]:
        """How many observations have a probability of exactly 0 or 1, and how many of those proved wrong."""
        zero, one = self.probability == 0, self.probability == 1
        wrong = (zero & self.positive) | (one & ~self.positive)
        return self.design.observations(zero | one), self.design.observations(wrong)
