"""Comparing an estimate across subgroups that share no rows, though they may share clusters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value, equality_test, two_sided_p, welch_df, with_holm
from rocaudit.stats.exact import is_sparse, sparse_table_p
from rocaudit.stats.multiplicity import confirmed
from rocaudit.stats.roc.auc import Auc, newcombe_variance
from rocaudit.stats.roc.ranking import Ranking

# An AUC's variance rests mostly on its smaller class, and there on the few cases that are ranked badly.
ROWS_PER_DF = 4


@dataclass(frozen=True, eq=False)
class Level:
    """A subgroup's primary estimate of a share, with what comparisons need."""

    estimate: Estimate
    variance: float
    units: int
    # The observations that a share is taken over. For an AUC of m positives and n negatives it is mn/(m + n).
    size: float
    # Kish's number of the units behind the variance. It is infinite where the variance is not estimated.
    effective_units: float
    # The clusters present, with their total influence.
    clusters: tuple[Ints, Floats] | None
    # For an AUC, the observations of each class.
    classes: tuple[int, int] = (0, 0)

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
            effective /= ROWS_PER_DF
        elif design.simple:
            effective = math.inf
        clusters = None
        if design.cluster is not None and influence is not None:
            totals = design.cluster_totals(influence)
            present = np.flatnonzero(totals != 0)
            clusters = present, totals[present]
        return cls(estimate, variance, design.units(), size, effective, clusters)

    @classmethod
    def of_auc(cls, ranking: Ranking, auc: Auc, estimate: Estimate) -> "Level":
        design = ranking.design
        m, n = design.observations(ranking.positive), design.observations(~ranking.positive)
        influence = ranking.auc_influence() if design.cluster is not None and not auc.why_no_variance else None
        level = cls.of(estimate, 0.0 if auc.why_no_variance else auc.variance, m * n / max(m + n, 1), design, influence)
        return replace(level, classes=(m, n))

    def correlation(self, other: "Level") -> float:
        if self.clusters is None or other.clusters is None:
            return 0.0
        (mine, my_totals), (theirs, their_totals) = self.clusters, other.clusters
        in_theirs, in_mine = np.isin(mine, theirs, kind="table"), np.isin(theirs, mine, kind="table")
        shared = float((my_totals[in_theirs] * their_totals[in_mine]).sum())
        return shared and shared / math.sqrt((my_totals**2).sum() * (their_totals**2).sum())


def contrast(metric: str, levels: Sequence[Level], weights: Floats, level: float) -> Estimate:
    """A weighted sum of the levels' estimates, with the interval that MOVER recovers from theirs (Zou and Donner 2008).

    The two-sided p-value takes its standard error from the limit on the side of zero, so it agrees with the interval.
    """
    values, lowers, uppers = (
        weights * np.array([getattr(each.estimate, field) for each in levels]) for field in ("value", "lower", "upper")
    )
    value = float(values.sum())
    down = _summed_error(levels, np.sign(weights) * (values - np.minimum(lowers, uppers)))
    up = _summed_error(levels, np.sign(weights) * (np.maximum(lowers, uppers) - values))
    towards_zero = down if value > 0 else up
    statistic = critical_value(level) * value / towards_zero if towards_zero else 0.0
    return Estimate(
        metric,
        method="mover_levels",
        value=value,
        lower=max(value - down, -1),
        upper=min(value + up, 1),
        statistic=statistic,
        p_value=two_sided_p(statistic),
    )


def _summed_error(levels: Sequence[Level], errors: Floats) -> float:
    """The error of a sum, from the signed error of each term. Terms are correlated through the clusters they share."""
    apart, clusters, parts = 0.0, [], []
    for each, error in zip(levels, errors, strict=True):
        if each.clusters is None or not len(each.clusters[0]):
            apart += error**2
        else:
            present, totals = each.clusters
            clusters.append(present)
            parts.append(error * totals / math.sqrt((totals**2).sum()))
    together = (np.bincount(np.concatenate(clusters), np.concatenate(parts)) ** 2).sum() if parts else 0.0
    return math.sqrt(apart + together)


def auc_difference(first: Level, second: Level, level: float) -> list[Estimate]:
    """The first AUC minus the second: by MOVER, which is primary, and by the unpaired DeLong test."""
    metric = "auc_subgroup_difference"
    if first.estimate.interval and second.estimate.interval:
        mover = contrast(metric, [first, second], np.array([1.0, -1.0]), level)
    elif first.estimate.value is not None and second.estimate.value is not None:
        value = first.estimate.value - second.estimate.value
        mover = Estimate(metric, method="mover_levels", value=value, notes=note("level_has_no_interval"))
    else:
        mover = Estimate(metric, method="mover_levels", notes=note("level_has_one_class"))
    delong = _unpaired_delong(mover, first, second)
    return [mover.with_(std_error=delong.std_error), delong]


def _unpaired_delong(mover: Estimate, first: Level, second: Level) -> Estimate:
    """The difference over its standard error (DeLong 1988), on Welch's degrees of freedom. It rejects too often."""
    estimate = mover.with_(method="delong_unpaired", primary=False, statistic=None, p_value=None)
    if estimate.value is None:
        return estimate
    value, correlation = estimate.value, first.correlation(second)
    variances = [first.variance, second.variance]
    if not (variances[0] > 0 and variances[1] > 0 and correlation < 1 - 1e-12):
        return estimate.with_(notes=note("level_has_no_variance"))
    std_error = math.sqrt(sum(variances) - 2 * correlation * math.sqrt(variances[0] * variances[1]))
    df = welch_df(variances, [first.units, second.units])
    return estimate.with_(
        std_error=std_error, statistic=value / std_error, df=df, p_value=two_sided_p(value / std_error, df)
    )


def auc_heterogeneity(levels: Sequence[Level]) -> Estimate:
    """Wald's test on the log-odds scale, where small subgroups with high AUCs raise fewer false alarms.

    With few cases in a class the estimated variance is often far too small, so none is taken below Newcombe's (2006).
    """
    usable = [level for level in levels if level.variance > 0]
    values = np.array([level.estimate.value for level in usable], dtype=np.float64)
    variances = [
        max(level.variance, newcombe_variance(value, *level.classes))
        for level, value in zip(usable, values, strict=True)
    ]
    spreads = np.sqrt(variances) / (values * (1 - values))
    return _equality("auc_heterogeneity", "heterogeneity", usable, np.log(values / (1 - values)), spreads, len(levels))


def share_heterogeneity(metric: str, levels: Sequence[Level]) -> Estimate:
    """Pearson's test on the effective sizes. Its variance is the pooled one, so levels at 0 or 100% still count.

    Where a level expects few hits or few misses, one stray case would make it reject, and exact tests take its place.
    """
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
    if len(usable) > 1 and is_sparse(values * sizes, sizes):
        sizes = sizes / [_allowance(level) for level in usable]
        return Estimate(metric, method="fisher_levels", p_value=sparse_table_p(values * sizes, sizes))
    pooled = float((values * sizes).sum() / sizes.sum()) if usable else 0.0
    spreads = np.sqrt(max(pooled * (1 - pooled), 0) / sizes)
    return _equality(metric, "pearson", usable, values, spreads, len(levels))


def differing(tests: Sequence[Estimate], level: float) -> list[Estimate]:
    """The tests of heterogeneity that reject after Holm's (1979) adjustment over all columns, models and measures."""
    return [test for test in with_holm(tests) if confirmed(test, level)]


def _allowance(level: Level) -> float:
    """The factor by which Student's t would raise an estimated variance, for a test at 5%."""
    return (critical_value(0.95, max(level.effective_units, 3) - 1) / critical_value(0.95)) ** 2


def _equality(metric: str, method: str, levels: Sequence[Level], values: Floats, spreads: Floats, of: int) -> Estimate:
    if len(levels) < 2:
        return Estimate(metric, method=method, notes=note("too_few_levels"))
    correlation = np.diag([_allowance(level) for level in levels])
    clustered = [place for place, level in enumerate(levels) if level.clusters is not None]
    for i, j in combinations(clustered, 2):
        correlation[i, j] = correlation[j, i] = levels[i].correlation(levels[j])
    test = equality_test(metric, method, values, correlation * np.outer(spreads, spreads))
    if len(levels) < of and not test.notes:
        return test.with_(notes=note("some_levels", tested=len(levels), levels=of))
    return test
