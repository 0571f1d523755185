"""Closed-form intervals for one AUC."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from scipy import special

from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.heavy_rows import gamma_limit, heaviest_weight, unseen_mass
from rocaudit.stats.roc.ranking import Ranking

ONE_CLASS = "Not estimable: it needs both positives and negatives."
TOO_FEW = "Not estimable by this method: a class has fewer than three independent cases."
NO_VARIANCE = "No interval by this method: its variance is zero on these data."

# Below this many expected errors in the smaller class, the logit interval alone covers too seldom.
_FEW_ERRORS = 5
# An error rate this many squared standard errors from zero is spread over enough clusters to trust its variance,
_WELL_MEASURED = 15
# once that is raised by this factor, since a few large clusters make it lean low.
_CLUSTER_ALLOWANCE = 1.5
# Far below any real variance, even of 10**15 counted rows, and far above rounding error.
_ROUNDING_NOISE = 1e-31


@dataclass(frozen=True)
class Auc:
    """An AUC with what its intervals need. Sizes are of positives, then negatives."""

    value: float
    variance: float
    units: tuple[int, int]
    effective_units: tuple[float, float]
    clustered: bool = False
    # The largest share of a class's mass that one weighted row holds.
    heaviest_share: float = 0.0

    @classmethod
    def of(cls, ranking: Ranking) -> "Auc":
        design, positive = ranking.design, ranking.positive
        variance = design.variance(ranking.auc_influence(), positive) if ranking.has_both_classes else math.nan
        return cls.under(design, positive, ranking.auc, variance)

    @classmethod
    def under(cls, design: Design, positive: Bools, value: float, variance: float) -> "Auc":
        return cls(
            value,
            0.0 if variance < _ROUNDING_NOISE or (value in (0, 1) and variance > 0) else variance,
            (design.units(positive), design.units(~positive)),
            (design.effective_units(positive), design.effective_units(~positive)),
            clustered=design.cluster is not None,
            heaviest_share=0.0
            if design.weight is None
            else max(_heaviest_share(design, c) for c in (positive, ~positive)),
        )

    @property
    def wald_method(self) -> str:
        return "obuchowski" if self.clustered else "delong"

    @property
    def obstacle(self) -> str:
        """Why no interval can rest on the estimated variance, or else nothing."""
        if not min(self.units):
            return ONE_CLASS
        if min(self.units) < 3:
            return TOO_FEW
        return "" if self.variance > 0 else NO_VARIANCE

    def wald(self, level: float) -> Estimate:
        """The textbook interval, cut off at 0 and 1."""
        if self.obstacle:
            return self._estimate(self.wald_method, note=self.obstacle)
        half = critical_value(level) * math.sqrt(self.variance)
        return self._estimate(self.wald_method, max(self.value - half, 0), min(self.value + half, 1))

    def logit(self, level: float) -> Estimate:
        if self.obstacle:
            return self._estimate("delong_logit", note=self.obstacle)
        return self._estimate("delong_logit", *logit_interval(self.value, self.variance, critical_value(level)))

    @property
    def few_errors(self) -> bool:
        return min(self.effective_units) * min(self.value, 1 - self.value) < _FEW_ERRORS

    def primary(self, level: float) -> Estimate:
        """The logit interval, widened to Newcombe's where errors are few. docs/methods.md gives the evidence."""
        logit = self.logit(level)
        if not min(self.units):
            return logit
        margin = self._errors_with_unseen_rows(level)
        alone = self._logit_for_few_clusters(level) if self.few_errors else logit
        if alone and alone.interval and alone.interval[0] <= 1 - margin and alone.interval[1] >= margin:
            return alone
        lower, upper = score_interval(self.value, *self.effective_units, critical_value(level))
        farthest = self._limit_away_from_chance(level)
        lower, upper = min(lower, 1 - margin, farthest), max(upper, margin, farthest)
        if logit.interval is None:
            return self._estimate("newcombe", lower, upper)
        return self._estimate("delong_logit_newcombe", min(lower, logit.interval[0]), max(upper, logit.interval[1]))

    def closed_forms(self, level: float) -> list[Estimate]:
        """The primary interval, then the others."""
        primary = self.primary(level)
        others = [self.wald(level), self.logit(level)]
        return [primary, *(other.with_(primary=False) for other in others if other.method != primary.method)]

    def _errors_with_unseen_rows(self, level: float) -> float:
        """The error rate that the interval must reach, since heavy rows that the sample missed could rank by chance."""
        unseen = unseen_mass(self.heaviest_share, level)
        alone = unseen / (1 + unseen) / 2
        if not (unseen and self.few_errors and self.variance > 0):
            return alone
        return max(
            alone, min(gamma_limit(min(self.value, 1 - self.value), self.variance, self.heaviest_share / 2, level), 0.5)
        )

    def _limit_away_from_chance(self, level: float) -> float:
        """A two-level score has binomial errors, and there a score interval stops short, as Wilson's does."""
        positives, negatives = self.effective_units
        trials = 4 * positives * negatives / (positives + negatives)
        errors = trials * min(self.value, 1 - self.value)
        fewest = float(special.betaincinv(errors, trials - errors + 1, 1 - level)) if errors else 0.0
        return 1 - fewest if self.value >= 0.5 else fewest

    def _logit_for_few_clusters(self, level: float) -> Estimate | None:
        """Newcombe's interval counts a cluster as one case, which wastes its rows where they are weakly correlated."""
        if not self.clustered or self.obstacle or min(self.value, 1 - self.value) ** 2 < _WELL_MEASURED * self.variance:
            return None
        critical = critical_value(level, max(min(self.effective_units) - 1, 1))
        return self._estimate(
            "cluster_logit", *logit_interval(self.value, _CLUSTER_ALLOWANCE * self.variance, critical)
        )

    def variance_at(self, truth: float) -> float:
        """The variance carried to another AUC as the log-odds scale would, up to what a lopsided model has there."""
        most = max(self.variance, lopsided_variance(truth, *self.effective_units))
        if not self.variance > 0:
            return most
        carried = min(self.variance * (truth * (1 - truth) / (self.value * (1 - self.value))) ** 2, most)
        # Clusters hold their error rate without the floor below, which would count each as one case.
        if self.clustered or not self.few_errors:
            return carried
        # The sample's own variance is then too often too small, and one more heavy row would change it much.
        return max(carried, newcombe_variance(truth, *self.effective_units)) + (self.heaviest_share / 2) ** 2

    def _estimate(
        self, method: str, lower: float | None = None, upper: float | None = None, note: str = ""
    ) -> Estimate:
        std_error = math.sqrt(self.variance)
        if method == "newcombe" and not std_error > 0:
            std_error = math.sqrt(newcombe_variance(self.value, *self.effective_units))
        return Estimate(
            "auc", method=method, value=self.value, std_error=std_error, lower=lower, upper=upper, note=note
        )


def _heaviest_share(design: Design, among: Bools) -> float:
    heaviest = heaviest_weight(design, among)
    return heaviest and heaviest / design.total(among)


def logit_interval(value: float, variance: float, critical: float) -> tuple[float, float]:
    """The Wald interval on the log-odds scale, for a value strictly between 0 and 1."""
    shrink = math.exp(-critical * math.sqrt(variance) / (value * (1 - value)))
    return value * shrink / (value * shrink + 1 - value), value / (value + (1 - value) * shrink)


def newcombe_variance(auc: float, positives: float, negatives: float) -> float:
    size = (positives + negatives) / 2 - 1
    return auc * (1 - auc) * (1 + size * (1 - auc) / (2 - auc) + size * auc / (1 + auc)) / (positives * negatives)


def lopsided_variance(auc: float, positives: float, negatives: float) -> float:
    """Hanley and McNeil's variance with the smaller class as the more spread. Newcombe's is the mean of both ways."""
    low = min(auc, 1 - auc)
    fewer, more = (positives, negatives) if positives < negatives else (negatives, positives)
    return low * (1 - low) * (1 + (fewer - 1) * low / (1 + low) + (more - 1) * (1 - low) / (2 - low)) / (fewer * more)


def newcombe_interval(auc: float, positives: float, negatives: float, critical: float) -> tuple[float, float]:
    """Newcombe (2006), method 5: every true AUC from which this one is within z standard errors."""
    lower, upper = (_score_limit(newcombe_variance, auc, positives, negatives, critical, end) for end in (0.0, 1.0))
    return lower, upper


def score_interval(auc: float, positives: float, negatives: float, critical: float) -> tuple[float, float]:
    """Newcombe's interval, allowing on the side towards chance for hard cases that the smaller class failed to show.

    With classes of equal size it is Newcombe's own.
    """
    below = lopsided_variance if auc >= 0.5 else newcombe_variance
    above = lopsided_variance if auc <= 0.5 else newcombe_variance
    return (
        _score_limit(below, auc, positives, negatives, critical, 0.0),
        _score_limit(above, auc, positives, negatives, critical, 1.0),
    )


def _score_limit(
    variance: Callable[[float, float, float], float], auc: float, m: float, n: float, critical: float, end: float
) -> float:
    return edge_of(lambda truth: (auc - truth) ** 2 <= critical**2 * variance(truth, m, n), auc, end)


def edge_of(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Bisect for the point between the two at which a condition stops holding."""
    for _ in range(54):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
