"""Paired comparisons of the AUCs of models that scored the same rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.distributions import critical_value, equality_test, two_sided_p, welch_df
from rocaudit.stats.intervals.mover import Share, difference_limits, with_recovered_test
from rocaudit.stats.roc.auc import NO_VARIANCE, ONE_CLASS, TOO_FEW, Auc
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.threads import in_threads

RANK_ALIKE = note("rank_alike")


@dataclass(frozen=True)
class AucDifference:
    """The first AUC minus the second."""

    first: Auc
    second: Auc
    covariance: float
    df: float

    @property
    def value(self) -> float:
        return self.first.value - self.second.value

    @property
    def variance(self) -> float:
        apart = self.first.variance + self.second.variance
        variance = apart - 2 * self.covariance
        return 0.0 if variance <= 1e-13 * apart else variance

    @property
    def correlation(self) -> float:
        spread = math.sqrt(self.first.variance * self.second.variance)
        return self.covariance / spread if spread > 0 and not self.why_no_variance else 0.0

    @property
    def variance_if_equal(self) -> float:
        """The variance were both AUCs at their mean. An AUC that is high by luck has too small a variance as well."""
        first, second = (auc.variance_at(self.second.value + self.value / 2) for auc in (self.first, self.second))
        return max(first + second - 2 * self.correlation * math.sqrt(first * second), self.variance)

    @property
    def alike(self) -> bool:
        return self.variance == 0 and abs(self.value) < 1e-14

    @property
    def why_no_variance(self) -> Notes:
        """Why no test can rest on the difference's estimated variance, or else nothing."""
        if not min(self.first.units):
            return ONE_CLASS
        if self.alike:
            return RANK_ALIKE
        if min(self.first.units) < 3:
            return TOO_FEW
        return () if self.variance > 0 else NO_VARIANCE

    def wald(self, level: float) -> Estimate:
        """The test and interval of DeLong and others (1988) or, with clusters, of Obuchowski (1997)."""
        tested = self._tested(self.first.wald_method, self.variance, math.inf)
        if self.why_no_variance:
            return tested
        half = critical_value(level) * math.sqrt(self.variance)
        return tested.with_(lower=max(self.value - half, -1), upper=min(self.value + half, 1))

    def primary(self, level: float) -> Estimate:
        """MOVER on the two primary intervals.

        Independent rows get a t test on the variance that equal AUCs would have. With clusters or weights the
        p-value is recovered from the interval.
        """
        first, second = self.first.primary(level), self.second.primary(level)
        if first.interval is None or second.interval is None:
            return Estimate("auc_difference", method="mover", value=self.value, notes=first.notes or second.notes)
        lower, upper = mover_interval(first, second, self.correlation)
        if self.alike:
            return self._tested("mover", math.nan, self.df).with_(lower=lower, upper=upper)
        estimate = Estimate("auc_difference", method="mover", value=self.value, lower=lower, upper=upper)
        if self.first.uncertainty:
            return with_recovered_test(estimate.with_(std_error=math.sqrt(self.variance) or None), level)
        if self.why_no_variance:
            return estimate.with_(notes=note("difference_has_no_variance"))
        return self._tested("mover", self.variance_if_equal, self.df).with_(lower=lower, upper=upper)

    def _tested(self, method: str, test_variance: float, df: float) -> Estimate:
        estimate = Estimate("auc_difference", method=method, value=self.value, notes=self.why_no_variance)
        if self.alike:
            return estimate.with_(value=0.0, p_value=1.0)
        if self.why_no_variance:
            return estimate
        std_error = math.sqrt(self.variance)
        statistic = self.value / math.sqrt(test_variance)
        return estimate.with_(std_error=std_error, statistic=statistic, df=df, p_value=two_sided_p(statistic, df))


class PairedAucs:
    """The AUCs of several rankings of the same rows, with their covariance."""

    def __init__(self, rankings: Sequence[Ranking], jobs: int | None = 1) -> None:
        design, positive = rankings[0].design, rankings[0].positive
        self.covariance = self._from_positives = np.full((len(rankings),) * 2, np.nan)
        if not rankings[0].has_both_classes:
            self.aucs = [Auc.of(ranking) for ranking in rankings]
            return
        influence = np.empty((len(rankings), design.rows))
        in_threads(
            lambda k: np.copyto(influence[k], rankings[k].auc_influence()), range(len(rankings)), design.rows, jobs
        )
        self.covariance = design.covariance(influence, positive)
        self.aucs = [
            Auc.under(design, positive, ranking.auc, self.covariance[k, k], influence[k])
            for k, ranking in enumerate(rankings)
        ]
        if len(rankings) > 1 and self.aucs[0].uncertainty is None:
            influence *= positive
            self._from_positives = design.covariance(influence, positive)

    def difference(self, first: int, second: int) -> AucDifference:
        total, from_positives = (
            float(c[first, first] + c[second, second] - 2 * c[first, second])
            for c in (self.covariance, self._from_positives)
        )
        df = math.nan
        if total > 0 and math.isfinite(from_positives) and min(self.aucs[first].units) > 1:
            share = min(max(from_positives / total, 0), 1)
            df = welch_df([share, 1 - share], self.aucs[first].units)
        return AucDifference(self.aucs[first], self.aucs[second], float(self.covariance[first, second]), df)

    def omnibus(self) -> Estimate:
        """The chi-square test of DeLong and others (1988) that all the AUCs are equal."""
        method = self.aucs[0].wald_method
        if min(self.aucs[0].units) < 3:
            return Estimate("auc_omnibus", method=method, notes=TOO_FEW)
        return equality_test("auc_omnibus", method, np.array([auc.value for auc in self.aucs]), self.covariance)


def mover_interval(first: Estimate, second: Estimate, correlation: float) -> tuple[float, float]:
    """Zou and Donner's (2008) interval for a difference. Its limits are NaN if either side has no interval."""
    return difference_limits(Share.of(first), Share.of(second), correlation)
