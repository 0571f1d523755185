"""Whether predicted risks match those observed by the horizon, by the measures of McLernon and others (2023)."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.distributions import critical_value, two_sided_p
from rocaudit.stats.intervals.mover import with_recovered_test
from rocaudit.stats.survival.follow_up import COMPETING, FollowUp
from rocaudit.stats.survival.hazards import Fit, Hazards
from rocaudit.stats.survival.measure import Measure

GAPS = ("ici", "e50", "e90", "emax")
_KNOT_QUANTILES = (0.1, 0.5, 0.9)
_FEWEST_EVENTS = 3


def observed_over_expected(follow_up: FollowUp, observed: Measure, risk: Floats, level: float) -> list[Estimate]:
    """The observed risk over the mean predicted risk, which is taken as known.

    The primary interval is the observed risk's, rescaled, with a test that the ratio is 1. Beside it are
    ratio × exp(±z·SE/F), and McLernon's ratio × exp(±z/√events).
    """
    metric, expected = "observed_over_expected", float(risk.sum()) / max(len(risk), 1)
    primary = Estimate(metric, method="survival_beta", notes=observed.notes or note("none_expected"))
    errors = {"survival_log": math.nan, "mclernon": math.nan}
    if not observed.notes and expected > 1e-300:
        primary = observed.primary(level).rescaled(metric, 1 / expected)
        test = with_recovered_test(primary.rescaled(metric, 1, -1), level)
        primary = primary.with_(statistic=test.statistic, p_value=test.p_value)
        if observed.value:
            errors["survival_log"] = math.sqrt(observed.variance) / observed.value
            errors["mclernon"] = 1 / math.sqrt(np.count_nonzero(follow_up.cases))
    ratio, found = observed.value / max(expected, 1e-300), [primary]
    for method, error in errors.items():
        factor, notes = math.exp(critical_value(level) * error), primary.notes if observed.value else note("no_events")
        other = Estimate(metric, method=method, primary=False, value=primary.value, notes=notes)
        found.append(other.with_(std_error=ratio * error, lower=ratio / factor, upper=ratio * factor))
    return found


class Recalibration:
    """Regressions of the outcome on log(−log(1 − risk)), which is the log cumulative hazard that the model predicts.

    A risk of exactly 0 or 1 has none, and is moved half way to the nearest other risk.
    """

    def __init__(self, follow_up: FollowUp, risk: Floats) -> None:
        self._follow_up, self._risk = follow_up, risk
        inner = risk[(risk > 0) & (risk < 1)]
        self._ends = inner.min(initial=0.5) / 2, min((1 + inner.max(initial=0.5)) / 2, np.nextafter(1, 0))
        self._moved: Notes = note("risks_moved_inwards") if len(inner) < len(risk) else ()
        self._predicted = self._log_hazard(risk)
        self._knots = np.quantile(self._predicted, _KNOT_QUANTILES)
        self._hazards = Hazards(follow_up)

    def slope(self, level: float) -> Estimate:
        """The coefficient with its Wald interval, and a test that it is 1."""
        competing = self._follow_up.counts[:, COMPETING].any()
        estimate = Estimate("calibration_slope", method="fine_gray" if competing else "cox")
        fit = self._fit(self._covariates(self._predicted)[:1])
        if fit is None:
            return estimate.with_(notes=note("no_hazards_fit"))
        value, error = float(fit.coefficients[0]), math.sqrt(fit.covariance[0, 0])
        half, statistic = critical_value(level) * error, (value - 1) / error
        estimate = estimate.with_(value=value, std_error=error, lower=value - half, upper=value + half)
        return estimate.with_(statistic=statistic, p_value=two_sided_p(statistic), notes=self._moved)

    def curve(self, risks: Floats, level: float) -> tuple[Floats, Floats, Floats] | None:
        """The smoothed observed risk at these predicted ones, and its pointwise limits (Austin and others 2020)."""
        if self._spline is None:
            return None
        covariates = self._covariates(self._log_hazard(risks))
        centre = self._spline.log_hazard(covariates)
        half = critical_value(level) * np.sqrt(self._spline.log_hazard_variance(covariates))
        return _as_risk(centre), _as_risk(centre - half), _as_risk(centre + half)

    def gaps(self) -> list[Estimate]:
        """The mean, median, 90th percentile and maximum of the rows' distances from the curve."""
        if self._spline is None:
            return [Estimate(metric, method="hazard_spline", notes=note("no_hazards_fit")) for metric in GAPS]
        gaps = np.abs(_as_risk(self._spline.log_hazard(self._covariates(self._predicted))) - self._risk)
        values: Sequence[float] = [gaps.mean(), *np.quantile(gaps, (0.5, 0.9, 1))]
        return [Estimate(name, method="hazard_spline", value=value) for name, value in zip(GAPS, values, strict=True)]

    @cached_property
    def _spline(self) -> Fit | None:
        return self._fit(self._covariates(self._predicted))

    def _fit(self, covariates: Floats) -> Fit | None:
        varies = np.ptp(self._predicted) > 0 and np.count_nonzero(self._follow_up.cases) >= _FEWEST_EVENTS
        return self._hazards.fit(covariates) if varies else None

    def _log_hazard(self, risk: Floats) -> Floats:
        return np.asarray(np.log(-np.log1p(-np.clip(risk, *self._ends))))

    def _covariates(self, x: Floats) -> Floats:
        """A restricted cubic spline with three knots. Where ties leave fewer, it is a straight line."""
        first, middle, last = self._knots
        if not first < middle < last:
            return np.array([x - middle])
        a, b, c = (np.square(past) * past for past in np.maximum(x - self._knots[:, None], 0))
        bend = a - (b * (last - first) - c * (middle - first)) / (last - middle)
        return np.array([x - middle, bend / (last - first) ** 2])


def _as_risk(log_hazard: Floats) -> Floats:
    # From a log hazard of 4 the risk is 1 to the last digit, and the exponential cannot overflow.
    return np.asarray(-np.expm1(-np.exp(np.minimum(log_hazard, 4))))
