"""The ROC curve of the average reader."""

from collections.abc import Sequence

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.stats.roc.ranking import Ranking

_POINTS = 201


def average_curve(readers: Sequence[Ranking]) -> tuple[Floats, Floats]:
    """False and true positive rates, averaged along lines on which their sum is constant.

    This treats sensitivity and specificity alike, and keeps the area: that under the average is the mean AUC, apart
    from the grid's error. Pooling the readers' ratings instead would understate it, since each uses the scale in their
    own way.
    """
    grid = np.linspace(0, 2, _POINTS)
    rates = [(reader.fp / reader.n, reader.tp / reader.m) for reader in readers]
    sensitivity = np.mean([np.interp(grid, false + true, true) for false, true in rates], axis=0)
    return grid - sensitivity, sensitivity
