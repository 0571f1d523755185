"""Average precision, with a closed-form interval."""

import math

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.heavy_rows import heaviest_weight, unseen_mass
from rocaudit.stats.intervals.proportions import wilson_interval
from rocaudit.stats.roc.auc import ONE_CLASS, logit_interval
from rocaudit.stats.roc.ranking import Ranking

_METHOD = "influence_logit"
_WEIGHTED = "Where negatives carry large weights, average precision and its interval lean high in small samples."


def average_precision(ranking: Ranking, level: float) -> Estimate:
    """The mean, over positives, of the precision at each one's score. Prevalence counts as random."""
    if not ranking.has_both_classes:
        return Estimate("average_precision", method=_METHOD, note=ONE_CLASS)
    value, influence = _with_influence(ranking)
    variance = ranking.design.variance(influence)
    critical = critical_value(level)
    positives = ranking.design.effective_units(ranking.positive)
    lower, upper = wilson_interval(value, positives, critical)
    if 0 < value < 1 and variance > 0:
        logit = logit_interval(value, variance, critical)
        # With few positives the variance is itself too uncertain to trust alone.
        few = positives * min(value, 1 - value) < 10
        lower, upper = (min(lower, logit[0]), max(upper, logit[1])) if few else logit
    lower = min(lower, ranking.m / (ranking.m + unseen_mass(heaviest_weight(ranking.design, ~ranking.positive), level)))
    return Estimate(
        "average_precision",
        method=_METHOD,
        value=value,
        std_error=math.sqrt(variance),
        lower=lower,
        upper=upper,
        note="" if ranking.design.weight is None else _WEIGHTED,
    )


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
