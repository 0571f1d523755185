"""An estimate with each row's influence on it, and the intervals that follow from those."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.distributions import critical_value, two_sided_p
from rocaudit.stats.intervals.added_unit import beta_limit
from rocaudit.stats.intervals.mover import Share, function_limits, with_recovered_test
from rocaudit.stats.roc.auc import logit_interval

NOT_FOLLOWED = note("not_followed")
TOO_FEW = note("too_few_cases")
# With fewer cases or controls than this, a measure that compares them has no interval.
FEWEST_OF_A_KIND = 3
# Far below any real variance, and far above rounding error.
_ROUNDING_NOISE = 1e-28


@dataclass(frozen=True, eq=False)
class Measure:
    """The sum of the squares of `influence` is the variance. Without a value, `notes` says why."""

    metric: str
    value: float = math.nan
    influence: Floats = field(default_factory=lambda: np.zeros(0))
    # The share of the sample that one more row would be, for the lower limit and for the upper.
    added: tuple[float, float] = (0.0, 0.0)
    # The least and the most that a row can contribute.
    scale: tuple[float, float] = (0.0, 1.0)
    # Whether it is a share of pairs that are in the right order, as the AUC and the C statistics are.
    of_pairs: bool = False
    notes: Notes = ()

    @cached_property
    def variance(self) -> float:
        variance = float(np.einsum("i,i", self.influence, self.influence))
        return variance if variance > _ROUNDING_NOISE else 0.0

    def correlation(self, other: "Measure") -> float:
        spread = math.sqrt(self.variance * other.variance)
        return float(np.einsum("i,i", self.influence, other.influence)) / spread if spread else 0.0

    def estimates(self, level: float) -> list[Estimate]:
        """The primary interval, then the published one."""
        return [self.primary(level), self.wald(level)]

    def primary(self, level: float) -> Estimate:
        """Beta limits, as if the sample held one more row at that end of the scale (after Fay and Feuer 1997).

        A variance knows only the errors that were seen, and under censoring the one that is lacking may be a heavy
        one. A share of pairs takes the outer limits of these and of the logit interval.
        """
        estimate = self._estimate("survival_logit" if self.of_pairs else "survival_beta")
        if self.notes:
            return estimate
        least, span = self.scale[0], self.scale[1] - self.scale[0]
        share = min(max((self.value - least) / span, 0), 1)
        lower, upper = (beta_limit(share, self.variance / span**2, self.added[end], end, level) for end in (0, 1))
        if self.of_pairs and 0 < share < 1:
            logit = logit_interval(share, self.variance, critical_value(level))
            lower, upper = min(lower, logit[0]), max(upper, logit[1])
        return estimate.with_(lower=least + span * lower, upper=least + span * upper)

    def wald(self, level: float) -> Estimate:
        """The estimate ± z standard errors, cut off at the ends of the scale."""
        estimate = self._estimate("survival_wald").with_(primary=False)
        if self.notes:
            return estimate
        half = critical_value(level) * math.sqrt(self.variance)
        return estimate.with_(lower=max(self.value - half, self.scale[0]), upper=min(self.value + half, self.scale[1]))

    def minus(self, other: "Measure") -> "Measure":
        """The paired difference from the same measure of another model."""
        metric = f"{self.metric}_difference"
        if math.isnan(self.value - other.value):
            return Measure(metric, notes=self.notes or other.notes)
        reach, added = max(map(abs, self.scale)), max(*self.added, *other.added)
        value, influence = self.value - other.value, self.influence - other.influence
        return Measure(metric, value, influence, (added, added), (-reach, reach), notes=self.notes or other.notes)

    def _estimate(self, method: str) -> Estimate:
        std_error = None if self.notes else math.sqrt(self.variance)
        return Estimate(self.metric, method=method, value=self.value, std_error=std_error, notes=self.notes)


def compare(first: Measure, second: Measure, level: float, of_calls: bool = False) -> list[Estimate]:
    """The first minus the second with its test: by the primary method, and then by Wald's.

    The primary interval is MOVER's (Zou and Donner 2008). Two models' calls may differ in a handful of rows or in none,
    which says little of their correlation, so a difference `of_calls` has beta limits of its own.
    """
    difference = first.minus(second)
    wald = difference.wald(level)
    primary = difference.primary(level) if of_calls else wald.with_(method="survival_mover", primary=True)
    if difference.notes:
        return [primary, wald]
    if not of_calls:
        shares, correlation = [Share.of(each.primary(level)) for each in (first, second)], first.correlation(second)
        limits = function_limits(lambda x: x[:, 0] - x[:, 1], shares, np.array([[1, correlation], [correlation, 1]]))
        lower, upper = np.clip(limits, *difference.scale)
        primary = primary.with_(lower=lower, upper=upper)
    if wald.std_error:
        statistic = difference.value / wald.std_error
        wald = wald.with_(statistic=statistic, p_value=two_sided_p(statistic))
    return [with_recovered_test(primary, level), wald]
