"""The primary interval for one modality's mean over readers. docs/simulations.md has the evidence.

Obuchowski and Rockette's own is symmetric, while readers' results near 1 are not: a sample that lacks its hard cases
or its weak readers looks both better and more precise than the truth.
"""

import math

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import df_shrinkage
from rocaudit.stats.intervals.added_unit import ADDED_TO_AUC, ADDED_TO_MEAN, beta_limit
from rocaudit.stats.readers.obuchowski_rockette import ObuchowskiRockette

METHOD = "or_added_unit"


def mean_with_added_unit(analysis: ObuchowskiRockette, modality: int, cases: int, level: float) -> Estimate:
    """The beta limits of `added_unit`, on Obuchowski and Rockette's two variances. `cases` are the smaller class's.

    The readers' variance is scaled by (t/z)² for their number. Each limit takes it from the readers on its own side of
    the mean, so that a good reader who does better still does not pull the lower limit down. What is added is part of
    one case, and half of the readers' standard error, combined as errors are.
    """
    values, readers = analysis.values[modality], analysis.readers
    mean, shared = float(values.mean()), analysis.shared_variance(modality)
    one_case = (ADDED_TO_AUC if analysis.metric == "auc" else ADDED_TO_MEAN) / cases

    def limit(end: int) -> float:
        beyond = np.maximum(values - mean if end else mean - values, 0)
        between = 2 * float(beyond @ beyond) / (readers * (readers - 1))
        added = math.hypot(one_case, math.sqrt(between) / 2)
        return beta_limit(mean, between / df_shrinkage(readers, level) + shared, added, end, level)

    std_error = math.sqrt(values.var(ddof=1) / readers + shared)
    return Estimate(analysis.metric, method=METHOD, value=mean, std_error=std_error, lower=limit(0), upper=limit(1))
