"""Gallas's unbiased variance of a reader-averaged U-statistic (Gallas 2006; Gallas and others 2009), as in iMRMC.

A pair is one positive and one negative case, and a column's success on it is 1, ½ or 0. For two columns, products
of successes are summed in four ways: over one pair, over pairs that share the positive, over pairs that share the
negative, and over all pairs. Sensitivity and specificity count a decision's success in every pair that holds the case.
"""

import math

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.readers.performance import Performance, column_products
from rocaudit.stats.readers.student import student

METHOD = "u_statistic"
# Added with these signs, the four sums leave the products of pairs that share no case.
_NO_SHARED_CASE = np.array([1.0, -1.0, -1.0, 1.0])
# Above so many degrees of freedom iMRMC uses the normal distribution.
_NORMAL_DF = 50


class UStatistic:
    """Needs two or more readers, each with two or more cases of each class in every modality."""

    def __init__(self, performance: Performance) -> None:
        self.metric, self._values = performance.metric, performance.values
        sums, counts, pairs = _sums_and_counts(performance)
        self._of_readers = np.einsum("k,karar->ar", _NO_SHARED_CASE, sums) / np.einsum(
            "k,karar->ar", _NO_SHARED_CASE, counts
        )
        # Readers weigh as their pairs do, so with missing reads this is not the plain mean.
        self._means = (self._values * pairs).sum(1) / pairs.sum(1)

        every, every_count = sums.sum((2, 4)), counts.sum((2, 4))
        same, same_count = np.einsum("karbr->kab", sums), np.einsum("karbr->kab", counts)
        independent = np.tensordot(_NO_SHARED_CASE, every - same, 1)
        independent_count = np.tensordot(_NO_SHARED_CASE, every_count - same_count, 1)
        self._covariance = np.outer(self._means, self._means) - independent / independent_count

        # The variance due to each class's cases and to the readers, with the degrees of freedom of each.
        parts, part_counts = np.array([*every[1:3], same[3]]), np.array([*every_count[1:3], same_count[3]])
        self._parts = np.where(part_counts > 0, parts / np.maximum(part_counts, 1) - every[3] / every_count[3], 0)
        self._part_dfs = np.round(np.diagonal(every_count[3]) / np.diagonal(part_counts, axis1=1, axis2=2) - 1)

    def mean(self, modality: int, level: float) -> Estimate:
        return self._contrast(self.metric, [modality], np.array([1.0]), level)

    def difference(self, first: int, second: int, level: float) -> Estimate:
        return self._contrast(f"{self.metric}_difference", [first, second], np.array([1.0, -1.0]), level)

    def of_reader(self, modality: int, reader: int, level: float) -> Estimate:
        value = self._values[modality, reader]
        return student(self.metric, METHOD, value, value**2 - self._of_readers[modality, reader], math.inf, level)

    def _contrast(self, metric: str, modalities: list[int], signs: Floats, level: float) -> Estimate:
        variance = float(signs @ self._covariance[np.ix_(modalities, modalities)] @ signs)
        parts = self._parts[:, modalities][:, :, modalities] @ signs @ signs
        # One reader can hold so many of the pairs that the readers' degrees of freedom round to none.
        dfs = np.maximum(self._part_dfs[:, modalities].min(1), 1)
        spread = float((parts**2 / dfs**3).sum())
        df = max(variance**2 / spread, dfs.min()) if spread else math.inf
        used = math.inf if df > _NORMAL_DF else math.floor(df)
        value = float(signs @ self._means[modalities])
        estimate = student(metric, METHOD, value, variance, used, level, tested=len(modalities) > 1)
        return estimate.with_(df=df) if estimate.interval else estimate


def _sums_and_counts(performance: Performance) -> tuple[Floats, Floats, Floats]:
    """The four sums for each two columns, how many products each holds, and each column's pairs."""
    own = performance.classes[0]
    read = [performance.read[..., among].astype(np.float64) for among in (own, ~own)]
    sizes = [each.sum(-1) for each in read]
    pairs, both_read = sizes[0] * sizes[1], [column_products(each) for each in read]

    own_products = column_products(performance.placements[..., own])
    one_pair: Floats
    other_products: Floats
    if performance.ranks is None:
        one_pair = own_products * both_read[1]
        other_products = _outer(performance.values) * both_read[1]
    else:
        # Numba is slow to import, and only the AUC needs it.
        from rocaudit.stats.readers.joint_successes import joint_successes

        one_pair = joint_successes(performance.positive, performance.read, performance.ranks)
        other_products = column_products(performance.placements[..., ~own])
    by_own, by_other = _outer(sizes[1]), _outer(sizes[0])
    sums = [one_pair, own_products * by_own, other_products * by_other, _outer(performance.values * pairs)]
    counts = [both_read[0] * both_read[1], both_read[0] * by_own, both_read[1] * by_other, _outer(pairs)]
    return np.array(sums), np.array(counts), pairs


def _outer(by_column: Floats) -> Floats:
    return np.multiply.outer(by_column, by_column)
