"""Intervals and p-values from bootstrap replicates."""

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.distributions import critical_value

_SAME = 1e-12
# Replicates are lost only when a draw lacks a class. Past this share the rest would mislead.
_MOST_LOST = 0.05


def bootstrap_estimate(
    metric: str,
    value: float,
    replicates: Floats,
    level: float,
    acceleration: float | None = None,
    test: bool = False,
) -> Estimate:
    """The percentile interval, or the BCa one if an acceleration is given (Efron and Tibshirani 1993).

    With `test`, the p-value is 1 minus the level at which the interval would just reach zero.
    """
    method = "bootstrap_percentile" if acceleration is None else "bootstrap_bca"
    estimate = Estimate(metric, method=method, value=value)
    kept = np.sort(replicates[np.isfinite(replicates)])
    lost = len(replicates) - len(kept)
    if lost > _MOST_LOST * len(replicates):
        return estimate.with_(notes=note("resamples_undefined"))
    if kept[-1] - kept[0] <= _SAME:
        notes = note("resamples_constant")
        return estimate.with_(notes=notes, p_value=1.0 if test and abs(value) <= _SAME else None)

    below = (np.count_nonzero(kept < value - _SAME) + np.count_nonzero(kept <= value + _SAME)) / (2 * len(kept))
    bias, skew = (0.0, 0.0) if acceleration is None else (float(special.ndtri(below)), acceleration)
    shifted = bias + np.array([-1, 1]) * critical_value(level)
    if not np.isfinite(bias) or (skew * shifted >= 1).any():
        return estimate.with_(notes=note("resamples_skewed"))
    lower, upper = quantiles(kept, special.ndtr(bias + shifted / (1 - skew * shifted)))
    notes = note("some_resamples_undefined", lost=lost) if lost else ()
    estimate = estimate.with_(std_error=kept.std(ddof=1), lower=lower, upper=upper, notes=notes)
    if not test:
        return estimate

    tails = []
    for side in (1, -1):
        share = (np.count_nonzero(side * kept <= _SAME) + 1) / (len(kept) + 1)
        z = float(special.ndtri(min(share, 1 - 1e-16))) - side * bias
        stretch = 1 + side * skew * z
        tails.append(float(special.ndtr(z / stretch - side * bias)) if stretch > 0 else share)
    # No bootstrap resolves a p-value finer than its number of resamples allows.
    return estimate.with_(p_value=2 * max(min(tails), 1 / (len(kept) + 1)))


def quantiles(ordered: Floats, shares: Floats) -> Floats:
    """The (R + 1)p-th of R sorted replicates, interpolated."""
    return np.asarray(np.interp(shares * (len(ordered) + 1) - 1, np.arange(len(ordered)), ordered))
