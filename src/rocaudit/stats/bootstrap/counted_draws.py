"""The ordinary bootstrap of units that each stand for many observations, at a cost that follows the units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from rocaudit.array_types import Floats, Ints

# With Poisson means this many standard deviations short, about one replicate in 4,000 overshoots its total.
SHORTFALL = 3.5
# Tables repay their making from this many units, and stay small up to this size of unit.
_FEWEST_UNITS, _LARGEST_TABULATED = 20_000, 4096


@dataclass(frozen=True, eq=False)
class Laws:
    """Discrete laws, end to end, for drawing by inversion.

    Law k holds the places `edges[k]` to `edges[k + 1]`, and its first value is `lowest[k]`. A uniform number
    that lies a given share along a law's guide starts its search of the CDF at the place noted there.
    """

    cdf: Floats
    guide: Ints
    edges: Ints
    lowest: Ints

    @classmethod
    def of(cls, masses: Sequence[Floats], lowest: Sequence[int]) -> "Laws":
        cdfs = [running / running[-1] for running in map(np.cumsum, masses)]
        edges = np.cumsum([0, *map(len, cdfs)])
        guides = [
            edge + cdf.searchsorted(np.arange(len(cdf)) / len(cdf)) for edge, cdf in zip(edges, cdfs, strict=False)
        ]
        return cls(np.concatenate(cdfs), np.concatenate(guides).astype(np.int32), edges, np.array(lowest))


class CountedDraws:
    """Calling it fills blocks, shaped (blocks, all units, lanes), from `start` on.

    NumPy's multinomial takes a slow binomial draw per unit. Among many units, tabulated Poisson counts are ten
    times as quick, and single draws then complete the total, as in `draw_multinomial`.
    """

    def __init__(self, sizes: Floats, start: int) -> None:
        self.sizes, self.start, self.total = sizes, start, int(sizes.sum())
        self.laws = None
        if len(sizes) >= max(_FEWEST_UNITS, SHORTFALL * math.sqrt(self.total)):
            self.rate = 1 - SHORTFALL / math.sqrt(self.total)
            self.large = np.flatnonzero(sizes > _LARGEST_TABULATED)
            distinct = np.unique(sizes[sizes <= _LARGEST_TABULATED])
            self.law_of_unit = np.where(sizes > _LARGEST_TABULATED, -1, distinct.searchsorted(sizes))
            masses, lowest = zip(*map(poisson_masses, self.rate * distinct), (sizes, 0), strict=True)
            self.laws = Laws.of(masses, lowest)

    def __call__(self, blocks: Ints, keys: NDArray[np.uint64]) -> None:
        for block, key in zip(blocks, keys, strict=True):
            drawn, generator = block[self.start : self.start + len(self.sizes)], np.random.default_rng(key)
            lanes = drawn.shape[1]
            if self.laws is None:
                drawn[:] = self._multinomial(generator, lanes)
            elif (overshot := self._by_poisson(drawn, self.laws, generator, key) > self.total).any():
                drawn[:, overshot] = self._multinomial(generator, int(overshot.sum()))

    def _multinomial(self, generator: np.random.Generator, lanes: int) -> Ints:
        return generator.multinomial(self.total, self.sizes / self.total, lanes).T

    def _by_poisson(self, drawn: Ints, laws: Laws, generator: np.random.Generator, key: np.uint64) -> Ints:
        from rocaudit.stats.bootstrap.compiled.draw import draw_counted

        drawn[self.large] = generator.poisson(
            self.rate * self.sizes[self.large, None], (len(self.large), drawn.shape[1])
        )
        return draw_counted(drawn, self.total, key, self.law_of_unit, laws.cdf, laws.guide, laws.edges, laws.lowest)


def poisson_masses(mean: float) -> tuple[Floats, int]:
    """A Poisson law without tails that a double cannot tell from nothing, and the first value left."""
    reach = 9 * math.sqrt(mean) + 15
    values = np.arange(max(int(mean - reach), 0), int(mean + reach))
    return np.exp(special.xlogy(values, mean) - mean - special.gammaln(values + 1)), int(values[0])
