"""The area under the ROC curve at high specificities."""

import math

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.roc.areas import METHOD, area_limits
from rocaudit.stats.roc.effective_sizes import TOO_FEW_CASES, class_sizes
from rocaudit.stats.roc.ranking import Ranking


def partial_auc(ranking: Ranking, specificity: float, level: float) -> list[Estimate]:
    """The area over specificities from this one to 1, then McClish's (1989) rescaling of it to 0.5 at chance."""
    width, chance = 1 - specificity, (1 - specificity) ** 2 / 2
    raw = _with_interval(ranking, specificity, level)
    stretch = 0.5 / (width - chance)
    return [raw, raw.rescaled("partial_auc_standardised", stretch, 0.5 - chance * stretch)]


def _with_interval(ranking: Ranking, specificity: float, level: float) -> Estimate:
    """The area over its width is a mean sensitivity, which rests on the positives and the few highest negatives."""
    width, area = 1 - specificity, ranking.partial_auc(specificity)
    estimate = Estimate("partial_auc", method=METHOD, value=area)
    variance = ranking.design.variance(_influence(ranking, width), ranking.positive)
    positives, negatives, _ = class_sizes(ranking, int(ranking.points_at_specificity(np.array(specificity))), level)
    if math.isnan(variance + positives + negatives):
        return estimate.with_(notes=TOO_FEW_CASES)
    size = min(positives, negatives * width)
    lower, upper = area_limits(min(area / width, 1), variance / width**2, size, ranking, level)
    return estimate.with_(std_error=math.sqrt(variance), lower=lower * width, upper=upper * width)


def _influence(ranking: Ranking, width: float) -> Floats:
    """Placement values cut off at the limit (Dodd and Pepe 2003), with tied scores spread along their diagonal."""
    reached = min(int(np.searchsorted(ranking.fp, width * ranking.n, side="right")), len(ranking.fp) - 1)
    tpr, fpr = ranking.tp[: reached + 1] / ranking.m, ranking.fp[: reached + 1] / ranking.n
    # Only the last of these levels crosses the limit, and only this share of it lies inside.
    inside = np.ones(reached)
    inside[-1] = (width - fpr[-2]) / (fpr[-1] - fpr[-2]) if fpr[-1] > width else 1.0
    rises, runs = np.diff(tpr), np.diff(fpr)
    height = tpr[-2] + inside[-1] * rises[-1]
    if_positive, if_negative = np.zeros((2, len(ranking.tp) - 1))
    if_positive[:reached] = inside * (width - fpr[:-1] - inside * runs / 2)
    if_negative[:reached] = inside * (tpr[:-1] + inside * rises / 2 - height)
    if_positive -= np.einsum("i,i", if_positive[:reached], rises)
    if_negative -= np.einsum("i,i", if_negative[:reached], runs)
    return ranking.by_row(if_positive / ranking.m, if_negative / ranking.n)
