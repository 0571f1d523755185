"""The smoothed calibration curve: Cleveland's (1979) lowess as R's `lowess(p, y, iter = 0)` fits it, in linear time.

R fits a local line at up to 200 knots and interpolates between them. Between two neighbouring knots or
window edges every knot's tricube weight is a polynomial, so such a segment of rows enters a fit only through
its first twelve moments. Each segment is replaced by twelve points with those moments, which changes no sum.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rocaudit.array_types import Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value, df_shrinkage
from rocaudit.stats.intervals.added_unit import FEWEST_SITES
from rocaudit.stats.intervals.bounded_mean import beta_limits
from rocaudit.stats.probabilities.forecasts import BLOCK, Forecasts, Positions

_SPAN = 2 / 3
# As shares of the range: the gap between knots, and the spread below which a local line is taken as flat.
_KNOT_GAP, _LEAST_SPREAD = 0.01, 0.001
# The tricube has degree 9, and a line's sums of squares add 2.
_NODES = np.cos(np.pi * (np.arange(12) + 0.5) / 12)
_MOMENTS_TO_NODES = np.linalg.inv(np.vander(_NODES, increasing=True))
# The band takes a segment's rows to lie at its mean, so no segment may hold too many of them.
_LEAST_SEGMENTS = 64
# With clusters each variance costs a pass over the rows.
_CLUSTERED_BAND_POINTS = 8
_NO_INTERVAL = note("noisy_gap")


class Lowess:
    """`fitted` is the curve at `knots`. Like R's, it can stray a little outside 0 to 1."""

    def __init__(self, forecasts: Forecasts) -> None:
        self.forecasts = forecasts
        x = forecasts.probability
        self.knots = _knots(x)
        self._radius = _radii(forecasts, self.knots)
        edges = np.concatenate([self.knots - self._radius, self.knots + self._radius, self.knots])
        quantiles = forecasts.positions.quantiles(x, _LEAST_SEGMENTS)
        cuts = [np.searchsorted(x, np.append(edges, quantiles)), forecasts.first_above(self.knots[self._radius == 0])]
        self._ends = np.unique(np.concatenate([*cuts, np.arange(0, len(x), BLOCK), [len(x)]]))

        nodes, mass, events = self._condensed()
        self._means = nodes[:, 0] + ((nodes - nodes[:, :1]) * mass).sum(axis=1) / mass.sum(axis=1)
        nodes, mass, events = nodes.ravel(), mass.ravel(), events.ravel()
        kernel = self._kernel(nodes)
        self._total = np.einsum("kn,n->k", kernel, mass)
        self._centre = np.einsum("kn,n->k", kernel, mass * nodes) / self._total
        offsets = nodes - self._centre[:, None]
        spread = np.einsum("kn,kn,kn,n->k", kernel, offsets, offsets, mass) / self._total
        sloped = (spread > max((_LEAST_SPREAD * (x[-1] - x[0])) ** 2, 1e-280)) & (self._radius > 0)
        self._precision = np.divide(1, spread, out=np.zeros_like(spread), where=sloped)
        self._slope = np.einsum("kn,kn,n->k", kernel, offsets, events) / self._total * self._precision
        at_centre = np.einsum("kn,n->k", kernel, events) / self._total
        self.fitted: Floats = at_centre + self._slope * (self.knots - self._centre)

    def gaps(self) -> list[Estimate]:
        """The mean, median, 90th percentile and maximum over rows of the curve's distance from the diagonal.

        These are Austin and Steyerberg's (2019) ICI, E50, E90 and Emax.
        """
        design = self.forecasts.design
        gaps = np.interp(self.forecasts.probability, self.knots, self.fitted - self.knots)
        mean = design.mean(np.abs(gaps, out=gaps))
        if design.count is None and design.weight is None:
            gaps.sort()
        else:
            # The gaps rise and fall in a few long runs, which a stable sort merges.
            order = np.argsort(gaps, kind="stable")
            gaps, design = gaps[order], replace(design, cluster=None, weight_squared=None).take(order)
        deciles = Positions(design).quantiles(gaps, 10)
        values = {"ici": mean, "e50": deciles[5], "e90": deciles[9], "emax": deciles[10]}
        return [Estimate(metric, method="lowess", value=value, notes=_NO_INTERVAL) for metric, value in values.items()]

    def band(self, level: float) -> tuple[Floats, Floats] | None:
        """Pointwise limits at the knots. The curve is a weighted mean of outcomes, and has such a mean's interval.

        There are none with weights, under which they cover too seldom.
        """
        design, segments = self.forecasts.design, len(self._means)
        if (units := design.units()) < (FEWEST_SITES if design.sites else 2) or design.weight is not None:
            return None
        cell = np.repeat(np.arange(0, 2 * segments, 2, dtype=np.int16), np.diff(self._ends)) + self.forecasts.positive
        x, y = np.repeat(self._means, 2), np.tile([0.0, 1.0], segments)
        tilt = (self.knots - self._centre) * self._precision
        levers = self._kernel(x) * (1 + tilt[:, None] * (x - self._centre[:, None])) / self._total[:, None]
        influence = levers * (y - self.fitted[:, None] - self._slope[:, None] * (x - self.knots[:, None]))

        pooled, cells = replace(design, cluster=None).pooled(cell, 2 * segments)
        variances, sizes = _variances(pooled, influence[:, cells]), 1 / _variances(pooled, levers[:, cells])
        if design.cluster is not None:
            at = self._spaced_knots()
            clustered = np.array([design.variance(influence[knot][cell]) for knot in at])
            effects = np.divide(clustered, variances[at], out=np.ones(len(at)), where=variances[at] > 1e-24)
            # Where events are few the local effect is unreliable, so sizes take the largest.
            variances, sizes = (
                variances * np.interp(self.knots, self.knots[at], effects),
                sizes / effects.max(initial=1),
            )
        shrinkage = 1.0 if design.simple else df_shrinkage(units, level)
        points = zip(self.fitted.clip(0, 1), variances / shrinkage, sizes * shrinkage, strict=True)
        lower, upper = np.array([beta_limits(*point, level) for point in points]).T
        # A local line gives some outcomes negative weight, so near 0 and 1 its noise can be symmetric too.
        half = critical_value(level) * np.sqrt(variances / shrinkage)
        return np.minimum(lower, self.fitted - half).clip(0, 1), np.maximum(upper, self.fitted + half).clip(0, 1)

    def _spaced_knots(self) -> Ints:
        """A few knots, evenly spaced in a blend of probability and rank."""
        positions = self.forecasts.positions
        ranks = positions.of(np.searchsorted(self.forecasts.probability, self.knots)) / positions.size
        along = ranks + np.linspace(0, 1, len(ranks))
        return np.unique(np.searchsorted(along, np.linspace(0, along[-1], _CLUSTERED_BAND_POINTS)))

    def _kernel(self, x: Floats) -> Floats:
        """Each knot's tricube weight at each x. A window of no width holds the knot's ties alone."""
        distance = np.abs(x - self.knots[:, None]) / np.maximum(self._radius, 1e-300)[:, None]
        np.minimum(distance, 1, out=distance)
        closeness = 1 - distance * distance * distance
        return np.asarray(closeness * closeness * closeness)

    def _condensed(self) -> tuple[Floats, Floats, Floats]:
        """Twelve points for each segment, with the masses of all rows and of positives that keep its moments."""
        x, positive, mass = self.forecasts.probability, self.forecasts.positive, self.forecasts.design.mass
        least, half = x[self._ends[:-1]], (x[self._ends[1:] - 1] - x[self._ends[:-1]]) / 2
        scale = np.divide(1, half, out=np.zeros_like(half), where=half > 1e-300)
        moments = np.empty((2, len(half), len(_NODES)))
        for first, last in pairwise(np.searchsorted(self._ends, [*range(0, len(x), BLOCK), len(x)])):
            ends, segments = self._ends[first : last + 1], slice(first, last)
            rows, sizes = slice(ends[0], ends[-1]), np.diff(ends)
            place = (x[rows] - np.repeat(least[segments], sizes)) * np.repeat(scale[segments], sizes) - 1
            terms = np.array([mass[rows], mass[rows] * positive[rows]])
            for power in range(len(_NODES)):
                moments[:, segments, power] = np.add.reduceat(terms, ends[:-1] - ends[0], axis=1)
                terms *= place
        masses = np.einsum("asp,pn->asn", moments, _MOMENTS_TO_NODES)
        # Tied rows need one point, and it keeps them exactly at their knot.
        masses[:, scale == 0] = moments[:, scale == 0, :1] * (np.arange(len(_NODES)) == 0)
        return least[:, None] + half[:, None] * (1 + _NODES), masses[0], masses[1]


def _knots(x: Floats) -> Floats:
    """From the least value, each next knot is the last value within the gap, or failing that the first beyond."""
    knots, gap = [x[0]], _KNOT_GAP * (x[-1] - x[0])
    while knots[-1] < x[-1]:
        beyond = int(x.searchsorted(knots[-1] + gap, side="right"))
        knots.append(x[beyond - 1] if x[beyond - 1] > knots[-1] else x[beyond])
    return np.array(knots)


def _radii(forecasts: Forecasts, knots: Floats) -> Floats:
    """Each knot's distance to the farthest of its nearest two thirds of the observations."""
    x, positions = forecasts.probability, forecasts.positions
    others = min(max(int(_SPAN * positions.size + 1e-7), 2), positions.size) - 1

    def reaches(first: Ints) -> tuple[Floats, Floats]:
        """How far left and right of the knots the windows that start at these rows extend."""
        return knots - x[first], x[positions.row_at(positions.of(first) + others)] - knots

    # Bisect for the first window that reaches farther right than left. It or the one before is the narrowest.
    low = np.zeros(len(knots), dtype=np.int64)
    high = low + positions.row_at(np.array([positions.size - 1.0 - others]))
    while (low < high).any():
        middle = (low + high) // 2
        left, right = reaches(middle)
        low, high = np.where(right < left, np.minimum(middle + 1, high), low), np.where(right < left, high, middle)
    return np.asarray(np.minimum(np.maximum(*reaches(low)), np.maximum(*reaches(np.maximum(low - 1, 0)))))


def _variances(design: Design, influence: Floats) -> Floats:
    return np.array([design.variance(row) for row in influence])
