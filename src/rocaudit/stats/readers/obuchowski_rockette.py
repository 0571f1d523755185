"""Obuchowski and Rockette's (1995) analysis of variance, with Hillis's (2007) degrees of freedom."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.readers.student import NOISE, student


@dataclass(frozen=True, eq=False)
class ObuchowskiRockette:
    """`values` has a row for each modality and a column for each of two or more readers. `covariance` is that of
    their errors over samples of cases, indexed by modality, reader, modality, reader."""

    metric: str
    method: str
    values: Floats
    covariance: Floats

    @property
    def readers(self) -> int:
        return int(self.values.shape[1])

    def mean(self, modality: int, level: float) -> Estimate:
        """From that modality's reads alone."""
        own = self.values[modality]
        variance, df = self._with_cases(float(own.var(ddof=1)), self.readers - 1, self.shared_variance(modality))
        return student(self.metric, self.method, own.mean(), variance, df, level, clipped=True)

    def shared_variance(self, modality: int) -> float:
        """One modality's Cov2, or 0 if that is negative: the variance that more readers would not reduce."""
        return max(float(self._other_readers[modality, modality]), 0)

    def difference(self, first: int, second: int, level: float) -> Estimate:
        """The error term is pooled over all the modalities."""
        variance, df = self._error_term
        return self._difference(self.method, first, second, 2 * variance, df, level)

    def equality_test(self, metric: str) -> Estimate:
        """The F test that all modalities have one mean. `df` is the denominator's."""
        variance, df = self._error_term
        if variance < NOISE:
            return Estimate(metric, method=self.method).noted("no_reader_variance")
        statistic, between = float(self.values.mean(1).var(ddof=1)) / variance, len(self.values) - 1
        p = special.chdtrc(between, between * statistic) if math.isinf(df) else special.fdtrc(between, df, statistic)
        return Estimate(metric, method=self.method, statistic=statistic, df=df, p_value=float(p))

    def fixed_mean(self, modality: int, level: float) -> Estimate:
        """For these readers only: just the cases are a sample."""
        own, shared = self._same_reader[modality, modality], self.shared_variance(modality)
        variance, value = (own + (self.readers - 1) * shared) / self.readers, self.values[modality].mean()
        return student(self.metric, "or_fixed_readers", value, variance, math.inf, level, clipped=True)

    def fixed_difference(self, first: int, second: int, level: float) -> Estimate:
        error, cov1, cov2, cov3 = self._covariances
        variance = 2 * (error - cov1 + (self.readers - 1) * max(cov2 - cov3, 0)) / self.readers
        return self._difference("or_fixed_readers", first, second, variance, math.inf, level)

    def of_reader(self, modality: int, reader: int, level: float) -> Estimate:
        value, variance = self.values[modality, reader], self.covariance[modality, reader, modality, reader]
        return student(self.metric, self.method, value, variance, math.inf, level, clipped=True)

    def components(self) -> dict[str, float]:
        """The model's variances and covariances. They are unbiased, so any may be negative."""
        error, cov1, cov2, cov3 = self._covariances
        return {
            "reader": self.values.mean(0).var(ddof=1) - self._interaction / len(self.values) - cov1 + cov3,
            "modality_reader": self._interaction - error + cov1 + cov2 - cov3,
            "error": error,
            "cov1": cov1,
            "cov2": cov2,
            "cov3": cov3,
        }

    @cached_property
    def _same_reader(self) -> Floats:
        """For each two modalities, the mean covariance of one reader's results."""
        return np.asarray(np.einsum("arbr->ab", self.covariance) / self.readers)

    @cached_property
    def _other_readers(self) -> Floats:
        """For each two modalities, the mean covariance of two different readers' results."""
        return np.asarray((self.covariance.sum((1, 3)) / self.readers - self._same_reader) / (self.readers - 1))

    @cached_property
    def _covariances(self) -> tuple[float, float, float, float]:
        """Var, Cov1 (one reader, two modalities), Cov2 (two readers, one modality) and Cov3 (both differ)."""
        one = np.eye(len(self.values), dtype=np.bool_)
        same, other = self._same_reader, self._other_readers
        return same[one].mean(), same[~one].mean(), other[one].mean(), other[~one].mean()

    @cached_property
    def _interaction(self) -> float:
        """The mean square of modality by reader."""
        centred = self.values - self.values.mean(0)
        return float(centred.var(1, ddof=1).sum()) / (len(self.values) - 1)

    @cached_property
    def _error_term(self) -> tuple[float, float]:
        *_, cov2, cov3 = self._covariances
        return self._with_cases(self._interaction, (len(self.values) - 1) * (self.readers - 1), cov2 - cov3)

    def _with_cases(self, mean_square: float, df: int, shared: float) -> tuple[float, float]:
        """A mean square holds each reader's own error, but not the error that all share by reading the same cases."""
        total = mean_square + self.readers * max(shared, 0)
        return total / self.readers, df * (total / mean_square) ** 2 if mean_square > NOISE else math.inf

    def _difference(self, method: str, first: int, second: int, variance: float, df: float, level: float) -> Estimate:
        value = self.values[first].mean() - self.values[second].mean()
        return student(f"{self.metric}_difference", method, value, variance, df, level, tested=True)
