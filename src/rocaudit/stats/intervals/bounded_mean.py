"""An interval for the mean of skewed values that lie between two limits."""

import math

from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import capped_size, df_shrinkage

METHOD = "bounded_mean"
SINGLE_UNIT = "No interval: it rests on a single independent case."


def beta_limits(mean: float, variance: float, size: float, level: float) -> tuple[float, float]:
    """Limits for a mean of `size` values from 0 to 1. For zeros and ones they are Clopper and Pearson's.

    A sample that lacks its rare, extreme values understates both its mean and its variance. So each
    limit comes from the beta distribution that fits the sample with one more value at that end.
    """
    if variance > 0 and 0 < mean < 1:
        size = min(size, mean * (1 - mean) / variance)
    limits = []
    for end, tail in ((0.0, (1 - level) / 2), (1.0, (1 + level) / 2)):
        centre = (size * mean + end) / (size + 1)
        spread = size * (size * variance + (end - mean) ** 2 / (size + 1)) / ((size + 1) * (size + 2))
        strength = centre * (1 - centre) / spread - 1 if spread else 0.0
        # Beyond this the beta distribution is a spike, which the quantile function cannot resolve.
        if mean == end or not 0 < strength < 1e15:
            limits.append(mean)
        else:
            limits.append(float(special.betaincinv(centre * strength, (1 - centre) * strength, tail)))
    return min(limits[0], mean), max(limits[1], mean)


def bounded_mean(
    metric: str,
    mean: float,
    deviations: Floats,
    limits: tuple[float, float],
    rarer_share: float,
    design: Design,
    level: float,
) -> Estimate:
    """A mean with its interval, from each row's deviation from it.

    `rarer_share` is the share of the rows on which its skewness rests, such as the rarer class.
    """
    estimate, units = Estimate(metric, method=METHOD, value=mean), design.units()
    if units < 2:
        return estimate.with_(note=SINGLE_UNIT)
    variance = design.variance(deviations) / design.total() ** 2
    if design.simple:
        size, widened = float(units), variance * (1 - 1 / units)
    else:
        shrinkage, spread = df_shrinkage(units, level), design.mean(deviations**2)
        size = shrinkage * capped_size(spread, variance, rarer_share, design.effective_units(), design.observations())
        widened = variance / shrinkage
    least, span = limits[0], limits[1] - limits[0]
    lower, upper = beta_limits(min(max((mean - least) / span, 0), 1), widened / span**2, size, level)
    return estimate.with_(std_error=math.sqrt(variance), lower=least + span * lower, upper=least + span * upper)
