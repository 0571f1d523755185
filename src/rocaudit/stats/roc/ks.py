"""The Kolmogorov–Smirnov statistic, with an interval that allows for its being a maximum."""

import math

import numpy as np
from scipy import special

from rocaudit.model.estimate import Estimate
from rocaudit.stats.intervals.proportions import wilson_interval
from rocaudit.stats.roc.effective_sizes import TOO_FEW_CASES, class_sizes
from rocaudit.stats.roc.ranking import Ranking


def ks(ranking: Ranking, level: float) -> Estimate:
    """The widest gap between the two classes' distribution functions.

    The interval holds every θ with |KS − θ| ≤ c·√((1 − θ²)(1/m + 1/n)), where c is the critical value of
    Kolmogorov's distribution. At θ = 0 that is the large-sample two-sample test (Smirnov 1948). It is computed as
    Wilson's interval for (1 + KS)/2, the mean of sensitivity and specificity at the gap.
    """
    if ranking.design.sites and not ranking.design.is_simple():
        return Estimate("ks", value=ranking.ks).noted("ks_at_sites")
    estimate = Estimate("ks", method="kolmogorov_score", value=ranking.ks)
    # The widest gap can leap along the curve. The point where sensitivity equals specificity moves smoothly.
    level_point = int(np.searchsorted(ranking.tp / ranking.m + ranking.fp / ranking.n, 1))
    positives, negatives, correlated = class_sizes(ranking, level_point, level)
    if math.isnan(positives + negatives):
        return estimate.with_(notes=TOO_FEW_CASES)
    size = 4 / (1 / positives + 1 / negatives + 2 * max(correlated, 0) / math.sqrt(positives * negatives))
    lower, upper = wilson_interval((1 + ranking.ks) / 2, size, 2 * float(special.kolmogi(1 - level)))
    return estimate.with_(lower=max(2 * lower - 1, 0), upper=2 * upper - 1)
