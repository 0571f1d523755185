"""Net benefit (Vickers and Elkin 2006): true positives, less false positives weighed at the threshold's odds."""

from collections.abc import Sequence

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.added_unit import class_unit_masses
from rocaudit.stats.intervals.bounded_mean import bounded_mean


class DecisionCurve:
    """A row is treated at each threshold that its probability reaches. There are at most 126, ascending."""

    def __init__(self, positive: Bools, probability: Floats, thresholds: Sequence[float], design: Design) -> None:
        self.thresholds = list(thresholds)
        reached = np.zeros(design.rows, dtype=np.uint8)
        for threshold in self.thresholds:
            # A Python float is compared at the column's own precision.
            reached += probability >= float(threshold)
        cells = 2 * len(self.thresholds) + 2
        self._cell = reached * np.uint8(2) + positive
        self._design = design
        self._unit_masses = class_unit_masses(positive, design)
        # Pooling small clusters by cell would save nothing, and needs an array of clusters times cells.
        if design.cluster is None or (int(design.cluster.max()) + 1) * cells <= design.rows:
            self._design, self._cell = design.pooled(self._cell, cells)
        self._shares = np.bincount(self._cell, self._design.mass, minlength=cells) / design.total()
        self._reached, self._positive = np.divmod(np.arange(cells), 2)

    def value(self, threshold: float) -> float:
        return float((self._shares * self._worth(threshold) * self._treated(threshold)).sum())

    def net_benefit(self, threshold: float, level: float) -> Estimate:
        """Against treating no one."""
        return self._mean("net_benefit", self._worth(threshold), self._treated(threshold), level)

    def treat_all(self, threshold: float, level: float) -> Estimate:
        return self._mean("net_benefit_treat_all", self._worth(threshold), self._reached >= 0, level)

    def gain(self, threshold: float, level: float) -> Estimate:
        """Against treating everyone, from which it differs only in the rows that it leaves untreated."""
        return self._mean("net_benefit_gain", -self._worth(threshold), ~self._treated(threshold), level)

    def over_default(self, threshold: float, level: float) -> Estimate:
        return over_default(self.net_benefit(threshold, level), self.gain(threshold, level))

    def _treated(self, threshold: float) -> Bools:
        return np.asarray(self._reached > self.thresholds.index(threshold))

    def _worth(self, threshold: float) -> Floats:
        return np.where(self._positive, 1.0, -threshold / (1 - threshold))

    def _mean(self, metric: str, worth: Floats, counted: Bools, level: float) -> Estimate:
        values, mean = worth * counted, float((self._shares * counted * worth).sum())
        # The first two cells hold a negative and a positive, and each class lies at one limit.
        low, high = (0, 1) if worth[0] < worth[1] else (1, 0)
        limits, unit_masses = (float(worth[low]), float(worth[high])), (self._unit_masses[low], self._unit_masses[high])
        return bounded_mean(metric, mean, (values - mean)[self._cell], limits, self._design, level, unit_masses)


def over_default(*gains: Estimate) -> Estimate:
    """Against the better of treating everyone and no one, which is the smaller of the two gains.

    Each limit is the smaller of theirs. The lower one clears a goal only if both gains do, so it needs no
    adjustment for there being two, and the data never have to say which default is the better.
    """
    smaller = min(gains, key=lambda gain: gain.value or 0).with_(metric="net_benefit_over_default")
    if gains[0].interval is None or gains[1].interval is None:
        return smaller.with_(lower=None, upper=None, notes=gains[0].notes or gains[1].notes)
    lower, upper = np.minimum(gains[0].interval, gains[1].interval)
    return smaller.with_(lower=lower, upper=upper)


def net_benefit_difference(
    positive: Bools, first: Floats, second: Floats, threshold: float, design: Design, level: float
) -> Estimate:
    """The first model's net benefit minus the second's. Only the rows that one of them alone treats contribute."""
    # Each row adds its worth if the first alone treats it, and takes it away if the second alone does.
    sign = (first >= float(threshold)).astype(np.int8) - (second >= float(threshold))
    negative_mass, positive_mass = class_unit_masses(positive, design)
    design, cell = design.pooled((sign + np.int8(1)) * np.int8(2) + positive, 6)
    odds = threshold / (1 - threshold)
    values = np.array([odds, -1, 0, 0, -odds, 1])[cell]
    mean, reach = design.mean(values), max(odds, 1)
    # One more unit at a limit moves the mean as far as one of either class could.
    mass = max(negative_mass * (odds / reach), positive_mass / reach)
    return bounded_mean("net_benefit_difference", mean, values - mean, (-reach, reach), design, level, (mass, mass))
