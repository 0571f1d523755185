"""Closed-form intervals for one AUC."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from scipy import special

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import ADDED_TO_AUC, FEW_SITES, FEWEST_SITES, PRIOR_DF_OF_AUC, Uncertainty
from rocaudit.stats.roc.ranking import Ranking

ONE_CLASS = note("one_class")
TOO_FEW = note("under_three_cases")
NO_VARIANCE = note("zero_variance")

# Below this many expected errors in the smaller class, the logit interval alone covers too seldom.
_FEW_ERRORS = 5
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
    # Of clustered or unequally weighted rows. Without it the rows of each class are a simple random sample.
    uncertainty: Uncertainty | None = None
    # By confidence level. The comparison with each other model asks for the same interval.
    _primaries: dict[float, Estimate] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, ranking: Ranking) -> "Auc":
        design, positive = ranking.design, ranking.positive
        if not ranking.has_both_classes:
            return cls.under(design, positive, math.nan, math.nan)
        influence = ranking.auc_influence()
        return cls.under(design, positive, ranking.auc, design.variance(influence, positive), influence)

    @classmethod
    def under(
        cls, design: Design, positive: Bools, value: float, variance: float, influence: Floats | None = None
    ) -> "Auc":
        """`influence` may be left out for independent, equal rows, or where a class is absent."""
        if variance < _ROUNDING_NOISE or (value in (0, 1) and variance > 0):
            variance = 0.0
        return cls(
            value,
            variance,
            (design.units(positive), design.units(~positive)),
            (design.effective_units(positive), design.effective_units(~positive)),
            clustered=design.cluster is not None,
            uncertainty=None if influence is None else _uncertainty(design, positive, variance, influence),
        )

    @property
    def wald_method(self) -> str:
        return "obuchowski" if self.clustered else "delong"

    @property
    def why_no_variance(self) -> Notes:
        """Why no interval can rest on the estimated variance, or else nothing."""
        if not min(self.units):
            return ONE_CLASS
        if min(self.units) < 3:
            return TOO_FEW
        return () if self.variance > 0 else NO_VARIANCE

    def wald(self, level: float) -> Estimate:
        """The AUC ± z standard errors, cut off at 0 and 1 (DeLong and others 1988; with clusters, Obuchowski 1997)."""
        if self.why_no_variance:
            return self._estimate(self.wald_method, notes=self.why_no_variance)
        half = critical_value(level) * math.sqrt(self.variance)
        return self._estimate(self.wald_method, max(self.value - half, 0), min(self.value + half, 1))

    def logit(self, level: float) -> Estimate:
        """The same on the log-odds scale."""
        if self.why_no_variance:
            return self._estimate("delong_logit", notes=self.why_no_variance)
        return self._estimate("delong_logit", *logit_interval(self.value, self.variance, critical_value(level)))

    @property
    def few_errors(self) -> bool:
        return min(self.effective_units) * min(self.value, 1 - self.value) < _FEW_ERRORS

    def primary(self, level: float) -> Estimate:
        """The logit interval, widened where the sample may lack its hard cases. docs/simulations.md has the evidence.

        For independent rows it is widened to Newcombe's score interval where errors are few. With clusters or
        weights it is always widened to the limits with one more unit.
        """
        if level not in self._primaries:
            self._primaries[level] = self._primary(level)
        return self._primaries[level]

    def _primary(self, level: float) -> Estimate:
        if self.uncertainty:
            return self._with_added_unit(self.uncertainty, level)
        logit = self.logit(level)
        if not min(self.units) or (logit.interval and not self.few_errors):
            return logit
        lower, upper = score_interval(self.value, *self.effective_units, critical_value(level))
        farthest = self._limit_away_from_chance(level)
        lower, upper = min(lower, farthest), max(upper, farthest)
        if logit.interval is None:
            return self._estimate("newcombe", lower, upper)
        return self._estimate("delong_logit_newcombe", min(lower, logit.interval[0]), max(upper, logit.interval[1]))

    def closed_forms(self, level: float) -> list[Estimate]:
        """The primary interval, then the others."""
        primary = self.primary(level)
        others = [self.wald(level), self.logit(level)]
        return [primary, *(other.with_(primary=False) for other in others if other.method != primary.method)]

    def _with_added_unit(self, uncertainty: Uncertainty, level: float) -> Estimate:
        """The outer limits of the logit interval and those with one more unit."""
        lower, upper = uncertainty.limits(self.value, level)
        if not uncertainty.notes and 0 < self.value < 1:
            logit = logit_interval(self.value, uncertainty.variance, critical_value(level))
            lower, upper = min(lower, logit[0]), max(upper, logit[1])
        return Estimate(
            "auc",
            method="logit_site_cr2" if uncertainty.sites else "logit_added_unit",
            value=self.value,
            std_error=uncertainty.std_error,
            lower=lower,
            upper=upper,
            notes=uncertainty.notes,
        )

    def _limit_away_from_chance(self, level: float) -> float:
        """A two-level score has binomial errors, and there a score interval stops short, as Wilson's does."""
        positives, negatives = self.effective_units
        trials = 4 * positives * negatives / (positives + negatives)
        errors = trials * min(self.value, 1 - self.value)
        fewest = float(special.betaincinv(errors, trials - errors + 1, 1 - level)) if errors else 0.0
        return 1 - fewest if self.value >= 0.5 else fewest

    def variance_at(self, truth: float) -> float:
        """For independent rows, the variance carried to another AUC as the log-odds scale would carry it.

        It is at most Hanley and McNeil's there. Where errors are few the sample's own variance is too often too
        small, so it is at least Newcombe's.
        """
        most = max(self.variance, hanley_mcneil_variance(truth, *self.effective_units))
        if not self.variance > 0:
            return most
        carried = min(self.variance * (truth * (1 - truth) / (self.value * (1 - self.value))) ** 2, most)
        return max(carried, newcombe_variance(truth, *self.effective_units)) if self.few_errors else carried

    def _estimate(
        self, method: str, lower: float | None = None, upper: float | None = None, notes: Notes = ()
    ) -> Estimate:
        std_error = math.sqrt(self.variance)
        if method == "newcombe" and not std_error > 0:
            std_error = math.sqrt(newcombe_variance(self.value, *self.effective_units))
        return Estimate(
            "auc", method=method, value=self.value, std_error=std_error, lower=lower, upper=upper, notes=notes
        )


def _uncertainty(design: Design, positive: Bools, variance: float, influence: Floats) -> Uncertainty | None:
    """The unit that is added joins the class in which it has the larger share."""
    if design.simple:
        return None
    classes = positive, ~positive
    if design.units() == design.observations() and all(design.is_simple(rows) for rows in classes):
        return None
    added = ADDED_TO_AUC * max(design.unit_mass(rows) / design.total(rows) for rows in classes)
    units = min(design.units(rows) for rows in classes)
    if not design.sites:
        return Uncertainty(variance, (added, added), notes=TOO_FEW if units < 3 else ())
    if units < FEWEST_SITES:
        return Uncertainty(math.nan, (added, added), math.nan, FEW_SITES)
    variance, df = design.site_variance(influence, classes)
    return Uncertainty.between_sites(variance, design.row_variance(influence), (added, added), df, PRIOR_DF_OF_AUC)


def logit_interval(value: float, variance: float, critical: float) -> tuple[float, float]:
    """The Wald interval on the log-odds scale, for a value strictly between 0 and 1."""
    shrink = math.exp(-critical * math.sqrt(variance) / (value * (1 - value)))
    return value * shrink / (value * shrink + 1 - value), value / (value + (1 - value) * shrink)


def newcombe_variance(auc: float, positives: float, negatives: float) -> float:
    """Newcombe's (2006) variance: Hanley and McNeil's, averaged over which class is the more spread."""
    size = (positives + negatives) / 2 - 1
    return auc * (1 - auc) * (1 + size * (1 - auc) / (2 - auc) + size * auc / (1 + auc)) / (positives * negatives)


def hanley_mcneil_variance(auc: float, positives: float, negatives: float) -> float:
    """Hanley and McNeil's (1982) variance, for exponential scores, with the smaller class as the more spread."""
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
    below = hanley_mcneil_variance if auc >= 0.5 else newcombe_variance
    above = hanley_mcneil_variance if auc <= 0.5 else newcombe_variance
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
