"""Net benefit (Vickers and Elkin 2006): true positives, less false positives weighed at the threshold's odds."""

from collections.abc import Sequence

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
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

    def _treated(self, threshold: float) -> Bools:
        return np.asarray(self._reached > self.thresholds.index(threshold))

    def _worth(self, threshold: float) -> Floats:
        return np.where(self._positive, 1.0, -threshold / (1 - threshold))

    def _mean(self, metric: str, worth: Floats, counted: Bools, level: float) -> Estimate:
        values, shares = worth * counted, self._shares * counted
        mean, rarer = float((shares * worth).sum()), float(min(shares[::2].sum(), shares[1::2].sum()))
        limits = float(worth.min()), float(worth.max())
        return bounded_mean(metric, mean, (values - mean)[self._cell], limits, rarer, self._design, level)
