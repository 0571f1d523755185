"""The difference between two proportions measured on the same rows."""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value, df_shrinkage, two_sided_p
from rocaudit.stats.intervals.added_unit import Uncertainty
from rocaudit.stats.roc.auc import edge_of


def paired_difference(metric: str, first: Bools, second: Bools, among: Bools, design: Design, level: float) -> Estimate:
    """Among the given rows, the share that the first gets right minus the share that the second does."""
    design, cell = design.pooled((first.view(np.uint8) + np.uint8(2) - second) * among, 4)
    inside, advantage = cell > 0, np.array([0.0, -1, 0, 1])[cell]
    if design.is_simple(inside):
        design = design.as_simple()
    first_only, second_only, size = (design.total(rows) for rows in (advantage > 0, advantage < 0, inside))
    estimate = Estimate(metric, method="tango" if design.simple else "tango_effective")
    if not size:
        return estimate.with_(notes=note("too_few_pairs"))
    value = (first_only - second_only) / size
    row_variance = max((first_only + second_only) / size - value**2, 0)
    estimate = estimate.with_(value=value, numerator=first_only - second_only, denominator=size)
    critical = critical_value(level)
    if design.simple:
        lower, upper = tango_interval(first_only, second_only, size, critical)
        p_value = mcnemar_exact_p(first_only, second_only)
        return estimate.with_(std_error=math.sqrt(row_variance / size), lower=lower, upper=upper, p_value=p_value)

    uncertainty = Uncertainty.of_mean((advantage - value) * inside / size, inside, design)
    if uncertainty.notes:
        return estimate.with_(notes=uncertainty.notes)
    # The effective size, had the models disagreed on one more unit. Where they never disagree it counts the units.
    added = uncertainty.added[0]
    effective = (row_variance + added) / (uncertainty.variance + added**2) * df_shrinkage(uncertainty.df + 1, level)
    # Half a row joins the other side, as a continuity correction. It is the heaviest, which may not have been seen.
    wins, losses, half = (mass * effective / size for mass in (first_only, second_only, design.heaviest(inside) / 2))
    statistic = max(abs(wins - losses) - half, 0) / math.sqrt(wins + losses + half)
    return estimate.with_(
        std_error=uncertainty.std_error,
        lower=_tango_limit(wins, losses + half, effective + half, critical, -1),
        upper=_tango_limit(wins + half, losses, effective + half, critical, 1),
        p_value=two_sided_p(statistic),
    )


def mcnemar_exact_p(first_only: float, second_only: float) -> float:
    """McNemar's exact test: twice the binomial tail of the discordant rows, if each is a toss of a fair coin."""
    fewer, more = sorted((first_only, second_only))
    return 1.0 if fewer == more else 2 * float(special.betainc(more, fewer + 1, 0.5))


def tango_interval(first_only: float, second_only: float, size: float, critical: float) -> tuple[float, float]:
    """Tango's (1998) score interval for (first_only - second_only) / size."""
    lower, upper = (_tango_limit(first_only, second_only, size, critical, end) for end in (-1, 1))
    return lower, upper


def _tango_limit(first_only: float, second_only: float, size: float, critical: float, end: float) -> float:
    def plausible(truth: float) -> bool:
        slope = (2 * size - first_only + second_only) * truth - first_only - second_only
        root = math.sqrt(max(slope**2 + 8 * size * second_only * truth * (1 - truth), 0))
        variance = size * ((root - slope) / (2 * size) + truth * (1 - truth))
        return (first_only - second_only - size * truth) ** 2 <= critical**2 * variance

    return edge_of(plausible, (first_only - second_only) / size, end)
