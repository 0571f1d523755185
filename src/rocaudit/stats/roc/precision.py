"""Average precision, with a closed-form interval."""

import math

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.intervals.added_unit import FEWEST_SITES, Uncertainty
from rocaudit.stats.roc.areas import METHOD, area_limits
from rocaudit.stats.roc.auc import ONE_CLASS
from rocaudit.stats.roc.effective_sizes import TOO_FEW_CASES
from rocaudit.stats.roc.ranking import Ranking

_WEIGHTED = note("weighted_precision")
# At sites, 3 degrees of freedom for 100 positives. A mean's would pass too many models.
_PRIOR_DF = 150


def average_precision(ranking: Ranking, level: float) -> Estimate:
    """The mean, over positives, of the precision at each one's score, as scikit-learn defines it.

    The variance is from the influence function, with prevalence counted as random.
    """
    if not ranking.has_both_classes:
        return Estimate("average_precision", method=METHOD, notes=ONE_CLASS)
    value, influence = _with_influence(ranking)
    variance = ranking.design.variance(influence)
    estimate = Estimate("average_precision", method=METHOD, value=value, std_error=math.sqrt(variance))
    if ranking.design.weight is not None:
        return estimate.with_(method="", notes=_WEIGHTED)
    # One more negative at the top would cost more than one more positive at the bottom, so a unit counts twice.
    design, positive = ranking.design, ranking.positive
    if design.is_simple():
        lower, upper = area_limits(value, variance, ranking.m / 2, ranking, level)
    elif design.units(positive) < (FEWEST_SITES if design.sites else 2):
        return estimate.with_(notes=TOO_FEW_CASES)
    else:
        mass = 2 * design.unit_mass(positive) * design.total() / ranking.m
        lower, upper = Uncertainty.of_mean(influence, None, design, (mass, mass), _PRIOR_DF).limits(value, level)
    return estimate.with_(lower=lower, upper=upper)


def _with_influence(ranking: Ranking) -> tuple[float, Floats]:
    called = ranking.tp[1:] + ranking.fp[1:]
    precision = ranking.tp[1:] / called
    gained = np.diff(ranking.tp)
    value = 1.0 if ranking.separates else float(np.einsum("i,i", gained, precision) / ranking.m)
    # A row changes the precision at its own score and at every lower one.
    gained /= called
    del called
    if_negative = -np.cumsum((gained * precision)[::-1])[::-1]
    precision += np.cumsum(gained[::-1])[::-1]
    del gained
    precision += if_negative - value
    return value, ranking.by_row(precision, if_negative) / ranking.m
