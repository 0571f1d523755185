"""The difference between two proportions measured on the same rows."""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import Uncertainty
from rocaudit.stats.intervals.mover import Share, difference_limits, with_recovered_test
from rocaudit.stats.roc.auc import edge_of


def paired_difference(metric: str, first: Bools, second: Bools, among: Bools, design: Design, level: float) -> Estimate:
    """Among the given rows, the share that the first gets right minus the share that the second does."""
    design, cell = design.pooled((first.view(np.uint8) + np.uint8(2) - second) * among, 4)
    inside, discordant = cell > 0, (cell == 3, cell == 1)
    if design.is_simple(inside):
        design = design.as_simple()
    first_only, second_only, size = (design.total(rows) for rows in (*discordant, inside))
    estimate = Estimate(metric, method="tango" if design.simple else "mover_discordant")
    if not size:
        return estimate.with_(note="Not estimable: the class has too few independent cases.")
    value = (first_only - second_only) / size
    estimate = estimate.with_(value=value, numerator=first_only - second_only, denominator=size)
    if not design.simple:
        return _by_discordant_shares(estimate, discordant, inside, design, level)

    variance = ((first_only + second_only) / size - value**2) / size
    lower, upper = tango_interval(first_only, second_only, size, critical_value(level))
    return estimate.with_(
        std_error=math.sqrt(variance), lower=lower, upper=upper, p_value=mcnemar_exact_p(first_only, second_only)
    )


def _by_discordant_shares(
    estimate: Estimate, discordant: tuple[Bools, Bools], among: Bools, design: Design, level: float
) -> Estimate:
    """MOVER on the share that only the first gets right, and the share that only the second does.

    MOVER on the two whole proportions would have no width for models that happen to agree on every row.
    """
    size = design.total(among)
    shares, influence = [], []
    for rows in discordant:
        share = design.total(rows) / size
        influence.append((rows - share) * among / size)
        uncertainty = Uncertainty.of_mean(influence[-1], among, design)
        if uncertainty.note:
            return estimate.with_(note=uncertainty.note)
        shares.append(Share(share, *uncertainty.limits(share, level)))
    (first, across), (_, second) = design.covariance(np.array(influence))
    correlation = across / math.sqrt(first * second) if first * second > 0 else 0.0
    lower, upper = difference_limits(shares[0], shares[1], correlation)
    std_error = math.sqrt(max(first + second - 2 * across, 0))
    return with_recovered_test(estimate.with_(std_error=std_error, lower=lower, upper=upper), level)


def mcnemar_exact_p(first_only: float, second_only: float) -> float:
    """McNemar's exact test: twice the binomial tail of the discordant rows, if each is a toss of a fair coin."""
    fewer, more = sorted((first_only, second_only))
    return 1.0 if fewer == more else 2 * float(special.betainc(more, fewer + 1, 0.5))


def tango_interval(first_only: float, second_only: float, size: float, critical: float) -> tuple[float, float]:
    """Tango's (1998) score interval for (first_only - second_only) / size."""

    def plausible(truth: float) -> bool:
        slope = (2 * size - first_only + second_only) * truth - first_only - second_only
        root = math.sqrt(max(slope**2 + 8 * size * second_only * truth * (1 - truth), 0))
        variance = size * ((root - slope) / (2 * size) + truth * (1 - truth))
        return (first_only - second_only - size * truth) ** 2 <= critical**2 * variance

    observed = (first_only - second_only) / size
    return edge_of(plausible, observed, -1.0), edge_of(plausible, observed, 1.0)
