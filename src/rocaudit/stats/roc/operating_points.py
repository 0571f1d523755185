"""Measures at a threshold that is set by a target: a specificity, a sensitivity or an alert budget.

The measure is that of the population's own threshold for the target. Another sample would have put the threshold
elsewhere, so an interval that takes it as fixed is too short.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from rocaudit.array_types import Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.roc.effective_sizes import (
    SHARES,
    TOO_FEW_CASES,
    cells,
    class_sizes,
    correlation,
    effective_size,
    influence,
    table_at,
)
from rocaudit.stats.roc.ranking import Ranking

METHOD = "threshold_profile"
CHOSEN = note("threshold_chosen")
Fixed = Literal["specificity", "sensitivity", "alert_rate"]

_PREDICTIVE = note("found_threshold")
_ANGLES = np.linspace(0, np.pi, 25)
_BAND_RATES = np.array([0.001, 0.002, 0.005, *np.arange(1, 20) / 100, *np.arange(10, 50) / 50])
# With clusters or weights each effective size costs a pass over the rows, so the band interpolates between a few.
_BAND_ANCHORS = (0.05, 0.2, 0.6)


def without_interval(estimate: Estimate) -> Estimate:
    """The value alone, as at a threshold that was chosen for its results, such as Youden's point."""
    if estimate.interval is None and estimate.p_value is None:
        return estimate
    absent = dict.fromkeys(("std_error", "lower", "upper", "statistic", "df", "p_value", "p_adjusted"))
    return estimate.with_(method="", notes=CHOSEN, **absent)


def share_alone(ranking: Ranking, point: int, metric: str, reason: Notes = CHOSEN) -> Estimate:
    """One of `SHARES` at a point, with no interval. It needs no pass over the rows."""
    hits, among = np.array(SHARES[metric]) @ cells(ranking, ranking.tp[point], ranking.fp[point])
    counted = Estimate(metric, numerator=hits, denominator=among)
    if not among:
        return counted.with_(notes=note("no_rows"))
    return counted.with_(value=hits / among, notes=reason)


def profile_limits(
    counts: Callable[[Floats], tuple[Floats, Floats]], target: float, size: float, correlated: float, level: float
) -> tuple[float, float]:
    """Limits for a share that is read where another share, of `size` independent rows, equals `target`.

    At the true threshold the sample's fixed share lies within z binomial standard errors of the target, which bounds
    the threshold (Woodruff 1952). `counts` gives the effective hits and misses at the threshold where the sample's
    share has each such value. The two shares' standardised errors lie together within an ellipse of radius z, and
    the limits are the extremes, around it, of Clopper and Pearson's limit for the hits.
    """
    # Ties can put the true threshold at the edge of a step, where either share may err. Each gets half the error rate.
    z = critical_value(1 - (1 - level) / 2)
    hits, misses = counts(target + z * np.cos(_ANGLES) * np.sqrt(target * (1 - target) / size))
    shared, own = correlated * np.cos(_ANGLES), np.sqrt(1 - correlated**2) * np.sin(_ANGLES)
    lower = np.where(hits > 0, special.betaincinv(hits, misses + 1, special.ndtr(-z * (shared + own))), 0)
    upper = np.where(misses > 0, special.betaincinv(hits + 1, misses, special.ndtr(-z * (shared - own))), 1)
    return float(lower.min()), float(upper.max())


class OperatingPoint:
    """The point of a curve at which the share `fixed` meets a target. Tied scores stay together."""

    def __init__(self, ranking: Ranking, fixed: Fixed, target: float, level: float) -> None:
        self.ranking, self.fixed, self.target, self.level = ranking, fixed, target, level
        self.point = int(self.points(np.array([target]))[0])
        self.table = table_at(ranking, self.point, level)

    def points(self, targets: Floats) -> Ints:
        """The point that the same rule picks for each of these targets."""
        if self.fixed == "specificity":
            return self.ranking.points_at_specificity(targets)
        if self.fixed == "sensitivity":
            return self.ranking.points_at_sensitivity(targets)
        return self.ranking.points_within_budget(targets)

    def measure(self, metric: str) -> Estimate:
        """One of `SHARES`. The fixed share's own interval is for what this sample's threshold gives on new cases."""
        if metric == self.fixed:
            return self._fixed_share
        if metric in ("ppv", "npv") and self.fixed != "alert_rate":
            return share_alone(self.ranking, self.point, metric, _PREDICTIVE)

        def masses(targets: Floats) -> Floats:
            points = self.points(targets)
            hit, among = np.array(SHARES[metric])
            table = cells(self.ranking, self.ranking.tp[points], self.ranking.fp[points])
            return np.array([hit @ table, (among - hit) @ table])

        share = self.table.measure(metric)[0]
        # Tied scores make the next point a distant one, where this point's correlation need not hold.
        return self.profiled(share, self.size(share), masses, [0, self.correlation(metric)])

    def size(self, share: Estimate) -> float:
        return effective_size(share, self.table.design.observations(), self.level)

    def correlation(self, metric: str) -> float:
        """Of a share with the fixed one."""
        return correlation(self.table.design, influence(self.table, metric), influence(self.table, self.fixed))

    def profiled(
        self, share: Estimate, size: float, masses: Callable[[Floats], Floats], correlations: list[float]
    ) -> Estimate:
        """A share of this effective size, with the outer `profile_limits` over these correlations.

        `masses` gives its hits and misses at any targets.
        """
        estimate = share.with_(method=METHOD, std_error=None, lower=None, upper=None)
        if share.value is None:
            return estimate
        fixed_size = self.size(self._fixed_share)
        if math.isnan(size + fixed_size):
            return estimate.with_(notes=TOO_FEW_CASES)

        scale = size / masses(np.array([self.target])).sum()

        def counts(targets: Floats) -> tuple[Floats, Floats]:
            hits, misses = masses(targets) * scale
            return hits, misses

        lowers, uppers = zip(
            *(profile_limits(counts, self.target, fixed_size, each, self.level) for each in correlations), strict=True
        )
        return estimate.with_(lower=min(*lowers, share.value), upper=max(*uppers, share.value))

    @cached_property
    def _fixed_share(self) -> Estimate:
        # A threshold is an order statistic, for which the exact interval holds and Wilson's does not.
        found = self.table.measure(self.fixed)
        return next((each for each in found if each.method == "clopper_pearson"), found[0]).with_(primary=True)


def roc_band(ranking: Ranking, level: float) -> tuple[Floats, Floats, Floats]:
    """False-positive rates, and the pointwise `profile_limits` of the curve at each. Empty with too few cases."""
    anchors = ranking.points_at_specificity(1 - np.array(_BAND_ANCHORS))
    sizes = np.array([class_sizes(ranking, point, level) for point in anchors])
    if not np.isfinite(sizes).all():
        return np.empty(0), np.empty(0), np.empty(0)

    def limits(rate: float) -> tuple[float, float]:
        positives, negatives, correlated = (float(np.interp(rate, _BAND_ANCHORS, column)) for column in sizes.T)

        def counts(rates: Floats) -> tuple[Floats, Floats]:
            sensitivity = np.interp(rates * ranking.n, ranking.fp, ranking.tp, left=0) / ranking.m
            return positives * sensitivity, positives * (1 - sensitivity)

        return profile_limits(counts, rate, negatives, -correlated, level)

    lower, upper = np.array([*map(limits, _BAND_RATES), (1, 1)]).T
    return np.append(_BAND_RATES, 1), lower, upper
