"""An interval for the mean of skewed values that lie between two limits."""

import math

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.added_unit import SINGLE_UNIT, Uncertainty, beta_limit

METHOD = "bounded_mean"


def beta_limits(mean: float, variance: float, size: float, level: float) -> tuple[float, float]:
    """Limits for a mean of `size` independent values from 0 to 1. For zeros and ones they are Clopper and Pearson's.

    A sample that lacks its rare, extreme values understates both its mean and its variance. So each
    limit comes from the beta distribution that fits the sample with one more value at that end.
    """
    if variance > 0 and 0 < mean < 1:
        size = min(size, mean * (1 - mean) / variance)
    return beta_limit(mean, variance, 1 / size, 0, level), beta_limit(mean, variance, 1 / size, 1, level)


def bounded_mean(
    metric: str,
    mean: float,
    deviations: Floats,
    limits: tuple[float, float],
    design: Design,
    level: float,
    unit_masses: tuple[float, float] | None = None,
) -> Estimate:
    """A mean with its interval, from each row's deviation from it.

    `unit_masses` are those of one more unit at each of the two limits, where they differ.
    """
    estimate = Estimate(metric, method=METHOD, value=mean)
    least, span = limits[0], limits[1] - limits[0]
    share = min(max((mean - least) / span, 0), 1)
    if design.is_simple(None, unit_masses):
        rows = design.observations()
        if rows < 2:
            return estimate.with_(notes=SINGLE_UNIT)
        variance = design.variance(deviations) / (span * design.total()) ** 2
        lower, upper = beta_limits(share, variance * (1 - 1 / rows), rows, level)
    else:
        uncertainty = Uncertainty.of_mean(deviations / (span * design.total()), None, design, unit_masses)
        estimate = estimate.with_(notes=uncertainty.notes)
        variance, (lower, upper) = uncertainty.std_error**2, uncertainty.limits(share, level)
    return estimate.with_(std_error=span * math.sqrt(variance), lower=least + span * lower, upper=least + span * upper)
