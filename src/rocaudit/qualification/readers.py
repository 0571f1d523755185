"""Obuchowski and Rockette's test from printed figures, for a study whose reads cannot be shipped."""

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.stats.readers.methods import JACKKNIFE
from rocaudit.stats.readers.obuchowski_rockette import ObuchowskiRockette


def difference_from_components(
    level: float, error: float, cov1: float, cov2: float, cov3: float, *aucs: float
) -> Estimate:
    """`aucs` are the readers' in the first modality, and then in the second."""
    values = np.reshape(aucs, (2, -1))
    one_modality, one_reader = np.eye(2)[:, None, :, None], np.eye(values.shape[1])[:, None, :]
    covariance = np.where(one_modality, np.where(one_reader, error, cov2), np.where(one_reader, cov1, cov3))
    return ObuchowskiRockette("auc", JACKKNIFE, values, covariance).difference(0, 1, level)
