"""The difference between two models' summaries, which were resampled with the same draws."""

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.intervals.mover import Share, difference_limits, with_recovered_test

METHOD = "bootstrap_mover"


def resampled_difference(
    first: Estimate, second: Estimate, replicates: tuple[Floats, Floats], level: float
) -> Estimate:
    """Zou and Donner's (2008) MOVER interval, from the two primary intervals and the replicates' correlation.

    The p-value takes the interval's reach towards zero as z standard errors, so it rejects when zero lies outside.
    """
    estimate = Estimate(f"{first.metric}_difference", method=METHOD)
    if first.value is None or second.value is None:
        return estimate.with_(notes=first.notes if first.value is None else second.notes)
    value = first.value - second.value
    if first.interval is None or second.interval is None:
        return estimate.with_(value=value, notes=second.notes if first.interval else first.notes)

    both = np.array(replicates)
    both = both[:, np.isfinite(both).all(axis=0)]
    correlation = float(np.corrcoef(both)[0, 1]) if np.ptp(both, axis=1).min() > 1e-12 else 0.0
    shares = Share(first.value, *first.interval), Share(second.value, *second.interval)
    lower, upper = difference_limits(*shares, correlation)
    std_error = float(np.std(both[0] - both[1], ddof=1))
    return with_recovered_test(estimate.with_(value=value, lower=lower, upper=upper), level).with_(std_error=std_error)
