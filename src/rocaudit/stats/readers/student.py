"""The symmetric interval and test that the published methods for reader studies share."""

import math

from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import critical_value, two_sided_p

# A variance below this is rounding error: the U-statistic's is a difference of two numbers near 1.
NOISE = 1e-14


def student(
    metric: str,
    method: str,
    value: float,
    variance: float,
    df: float,
    level: float,
    *,
    clipped: bool = False,
    tested: bool = False,
) -> Estimate:
    """The value ± t standard errors. It is `clipped` to 0 and 1, or `tested` against zero."""
    estimate = Estimate(metric, method=method, value=value)
    if variance <= -NOISE:
        return estimate.noted("negative_variance")
    if variance < NOISE:
        return estimate.with_(std_error=0).noted("no_reader_variance")
    std_error = math.sqrt(variance)
    half = critical_value(level, df) * std_error
    lower, upper = (max(value - half, 0), min(value + half, 1)) if clipped else (value - half, value + half)
    test = {"statistic": value / std_error, "p_value": two_sided_p(value / std_error, df)} if tested else {}
    return estimate.with_(std_error=std_error, lower=lower, upper=upper, df=df, **test)
