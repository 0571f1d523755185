"""Comparing an estimate across subgroups that share no rows, though they may share clusters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import equality_test, two_sided_p, welch_df
from rocaudit.stats.intervals.proportions import df_shrinkage
from rocaudit.stats.roc.comparison import mover_interval

# An AUC's variance rests mostly on its smaller class, and there on the few cases that are ranked badly.
_ROWS_PER_DF = 4


@dataclass(frozen=True, eq=False)
class Level:
    """A subgroup's primary estimate of a share, with what comparisons need."""

    estimate: Estimate
    variance: float
    units: int
    # The observations that a share is taken over.
    size: float
    # Kish's number of the units behind the variance. It is infinite where the variance is not estimated.
    effective_units: float
    # The clusters present, with their total influence.
    clusters: tuple[Ints, Floats] | None

    @classmethod
    def of(
        cls,
        estimate: Estimate,
        variance: float,
        size: float,
        design: Design,
        influence: Floats | None,
        among: Bools | None = None,
    ) -> "Level":
        """`among` marks the rows that a share is taken over. Without it the estimate is an AUC."""
        effective = design.effective_units(among)
        if among is None and design.cluster is None:
            effective /= _ROWS_PER_DF
        elif design.simple:
            effective = math.inf
        clusters = None
        if design.cluster is not None and influence is not None:
            totals = design.cluster_totals(influence)
            present = np.flatnonzero(totals)
            clusters = present, totals[present]
        return cls(estimate, variance, design.units(), size, effective, clusters)

    def correlation(self, other: "Level") -> float:
        if self.clusters is None or other.clusters is None:
            return 0.0
        _, mine, theirs = np.intersect1d(self.clusters[0], other.clusters[0], assume_unique=True, return_indices=True)
        shared = float((self.clusters[1][mine] * other.clusters[1][theirs]).sum())
        return shared and shared / math.sqrt((self.clusters[1] ** 2).sum() * (other.clusters[1] ** 2).sum())


def auc_difference(first: Level, second: Level) -> Estimate:
    """The unpaired DeLong test."""
    estimate = Estimate("auc_subgroup_difference", method="delong_unpaired")
    if first.estimate.value is None or second.estimate.value is None:
        return estimate.with_(note="Not estimable: a subgroup lacks positives or negatives.")
    value, correlation = first.estimate.value - second.estimate.value, first.correlation(second)
    lower, upper = mover_interval(first.estimate, second.estimate, correlation)
    estimate = estimate.with_(value=value, lower=lower, upper=upper)
    variances = [first.variance, second.variance]
    if not (variances[0] > 0 and variances[1] > 0 and correlation < 1 - 1e-12):
        return estimate.with_(note="No p-value: a subgroup’s variance is not estimable.")
    std_error = math.sqrt(sum(variances) - 2 * correlation * math.sqrt(variances[0] * variances[1]))
    df = welch_df(variances, [first.units, second.units])
    return estimate.with_(
        std_error=std_error, statistic=value / std_error, df=df, p_value=two_sided_p(value / std_error, df)
    )


def auc_heterogeneity(levels: Sequence[Level]) -> Estimate:
    """Wald's test on the log-odds scale, where small subgroups with high AUCs raise fewer false alarms."""
    usable = [level for level in levels if level.variance > 0]
    values = np.array([level.estimate.value for level in usable], dtype=np.float64)
    spreads = np.sqrt([level.variance for level in usable]) / (values * (1 - values))
    return _equality("auc_heterogeneity", "heterogeneity", usable, np.log(values / (1 - values)), spreads, len(levels))


def share_heterogeneity(metric: str, levels: Sequence[Level]) -> Estimate:
    """Pearson's test on the effective sizes. Its variance is the pooled one, so levels at 0 or 100% still count."""
    usable = [level for level in levels if level.size > 0]
    values = np.array([level.estimate.value for level in usable], dtype=np.float64)
    sizes = np.array([level.size for level in usable])
    if not (values * (1 - values)).any():
        sizes = np.minimum(sizes, [level.effective_units for level in usable])
    elif math.isfinite(usable[0].effective_units):
        # A level with few errors by luck shows too small a design effect as well, so none is below the pooled one.
        found, if_independent = sizes**2 * [level.variance for level in usable], sizes * values * (1 - values)
        own = np.divide(found, if_independent, np.ones(len(usable)), where=if_independent > 0)
        sizes = sizes / np.maximum(own, max(found.sum() / if_independent.sum(), 1))
    pooled = float((values * sizes).sum() / sizes.sum()) if usable else 0.0
    spreads = np.sqrt(max(pooled * (1 - pooled), 0) / sizes)
    return _equality(metric, "pearson", usable, values, spreads, len(levels))


def _equality(metric: str, method: str, levels: Sequence[Level], values: Floats, spreads: Floats, of: int) -> Estimate:
    if len(levels) < 2:
        return Estimate(metric, method=method, note="No test: fewer than two levels have enough cases.")
    # Each variance is raised as Student's t would raise it for a test at 5%.
    correlation = np.diag([1 / df_shrinkage(max(level.effective_units, 3), 0.95) for level in levels])
    for i, j in combinations(range(len(levels)), 2):
        correlation[i, j] = correlation[j, i] = levels[i].correlation(levels[j])
    test = equality_test(metric, method, values, correlation * np.outer(spreads, spreads))
    if len(levels) < of and not test.note:
        return test.with_(note=f"It covers {len(levels)} of the {of} levels; the others have too few cases or errors.")
    return test
