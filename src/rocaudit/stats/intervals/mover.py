"""Intervals for functions of several estimates, recovered from the interval of each.

This is the method of variance estimates recovery, MOVER (Zou and Donner 2008).
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import critical_value, two_sided_p


class Share(NamedTuple):
    """A proportion, or its odds, with its limits. They are NaN where it has no interval."""

    value: float
    lower: float
    upper: float

    @classmethod
    def of(cls, estimate: Estimate) -> "Share":
        return cls(estimate.value or 0.0, *(estimate.interval or (math.nan, math.nan)))

    @property
    def complement(self) -> "Share":
        return Share(1 - self.value, 1 - self.upper, 1 - self.lower)

    @property
    def odds(self) -> "Share":
        return Share(*(share / (1 - share) if share != 1 else math.inf for share in self))


def difference_limits(first: Share, second: Share, correlation: float) -> tuple[float, float]:
    """The difference ∓ √(a² + b² − 2rab), where a and b reach from each share to its limit on that side."""

    def reach(a: float, b: float) -> float:
        return math.sqrt(max(a * a + b * b - 2 * correlation * a * b, 0))

    difference = first.value - second.value
    return (
        max(difference - reach(first.value - first.lower, second.upper - second.value), -1),
        min(difference + reach(first.upper - first.value, second.value - second.lower), 1),
    )


def with_recovered_test(difference: Estimate, level: float) -> Estimate:
    """Test for no difference with the standard error that the limit towards zero implies, so that the two agree."""
    if difference.value is None or difference.interval is None:
        return difference
    reach = abs(difference.value - difference.interval[0 if difference.value > 0 else 1])
    statistic = critical_value(level) * difference.value / reach if reach else 0.0
    return difference.with_(statistic=statistic, p_value=two_sided_p(statistic))


def ratio_limits(top: Share, bottom: Share, correlation: float) -> tuple[float, float]:
    """The ratios R at which MOVER's interval for top - R × bottom just reaches zero. Either side may be zero."""
    inverse = _lowest_ratio(bottom, top, correlation)
    return _lowest_ratio(top, bottom, correlation), 1 / float(inverse) if inverse else math.inf


def _lowest_ratio(top: Share, bottom: Share, correlation: float) -> float:
    down, up = top.value - top.lower, bottom.upper - bottom.value
    if math.isnan(down + up):
        return math.nan
    if math.isinf(up):
        return 0.0
    # The smaller positive root of aR² - 2bR + c, in the form that survives a = 0.
    a = bottom.value**2 - up**2
    b = top.value * bottom.value - correlation * down * up
    c = top.lower * (top.value + down)
    divisor = b + math.sqrt(max(b * b - a * c, 0))
    return c / divisor if divisor > 0 else 0.0


def function_limits(
    function: Callable[[Floats], Floats], shares: Sequence[Share], correlation: Floats
) -> tuple[float, float]:
    """Move each share in turn to its worse limit, and add the function's changes as errors add.

    The function takes one row of shares for each point.
    """
    values, lowers, uppers = np.array(shares).T
    moved = np.eye(len(shares), dtype=np.bool_)
    with np.errstate(all="ignore"):
        found = function(np.vstack([values, np.where(moved, lowers, values), np.where(moved, uppers, values)]))
    changes = (found[1:] - found[0]).reshape(2, -1)

    def reach(gains: Floats) -> float:
        signed = np.maximum(gains.max(0), 0) * np.where(gains[1] > gains[0], 1, -1)
        return float(np.sqrt(np.maximum(np.einsum("i,ij,j", signed, correlation, signed), 0)))

    return float(found[0]) - reach(-changes), float(found[0]) + reach(changes)
