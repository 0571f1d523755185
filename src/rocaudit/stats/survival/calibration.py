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
from rocaudit.stats.survival.measure import FEWEST_OF_A_KIND, Measure

GAPS = ("ici", "e50", "e90", "emax")
_KNOT_QUANTILES = (0.1, 0.5, 0.9)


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

    A risk of exactly 0 or 1 has none. It is moved half way to the nearest other risk, and by at most 0.005.
    """

    def __init__(self, follow_up: FollowUp, risk: Floats) -> None:
        self._follow_up, self._risk = follow_up, risk
        inner = risk[(risk > 0) & (risk < 1)]
        self._ends = inner.min(initial=0.01) / 2, min((1 + inner.max(initial=0.99)) / 2, np.nextafter(1, 0))
        self._moved: Notes = note("moved_inwards") if len(inner) < len(risk) else ()
        self._predicted = self._log_hazard(risk)
        self._knots = np.quantile(self._predicted, _KNOT_QUANTILES)
        self._covariates, self._hazards = self._spline_of(self._predicted), Hazards(follow_up)
        self._can_be_fitted = np.ptp(self._predicted) > 0 and np.count_nonzero(follow_up.cases) >= FEWEST_OF_A_KIND

    def slope(self, level: float) -> list[Estimate]:
        """The coefficient with a test that it is 1, by the primary method and then by Wald's.

        Both give the standard error from the information. The primary interval rests on the sandwich's where that is
        larger, and on Student's t with a degree of freedom for each event but one.
        """
        published = "fine_gray" if self._follow_up.counts[:, COMPETING].any() else "cox"
        primary = Estimate("calibration_slope", method="hazards_sandwich")
        fit = self._line
        if fit is None:
            primary = primary.with_(notes=note("no_hazards_fit"))
            return [primary, primary.with_(method=published, primary=False)]
        value, variance = float(fit.coefficients[0]), float(fit.covariance[0, 0])
        primary = primary.with_(value=value, std_error=math.sqrt(variance), notes=self._moved)

        def tested(estimate: Estimate, variance: float, df: float) -> Estimate:
            half, statistic = critical_value(level, df) * math.sqrt(variance), (value - 1) / math.sqrt(variance)
            test = {"statistic": statistic, "df": df, "p_value": two_sided_p(statistic, df)}
            return estimate.with_(lower=value - half, upper=value + half, **test)

        return [
            tested(primary, variance * self._inflation, int(np.count_nonzero(self._follow_up.cases)) - 1),
            tested(primary.with_(method=published, primary=False), variance, math.inf),
        ]

    def trend(self) -> Estimate:
        """A score test of whether outcome − risk at the horizon rises or falls with the risk.

        The slope can differ from 1 merely because hazards are not proportional. This looks at the horizon alone, so it
        holds for any model whose risks are right there. The variance is the one that those risks imply.
        """
        estimate, follow_up, risk = Estimate("calibration_trend", method="survival_score"), self._follow_up, self._risk
        spread = risk * (1 - risk)
        if not (self._can_be_fitted and follow_up.reaches_horizon and spread.any()):
            return estimate.with_(notes=note("constant_statistic"))
        lever = self._predicted - np.average(self._predicted, weights=spread)
        # A row adds its squared weight with the chance of being known, which is the inverse of that weight.
        of_case, of_control = (
            float(np.average(weight, weights=weight)) if weight.any() else 1.0
            for weight in (follow_up.weight[follow_up.cases], follow_up.weight[~follow_up.cases])
        )
        variance = float((lever**2 * spread * ((1 - risk) * of_case + risk * of_control)).sum())
        if not variance > 1e-20:
            return estimate.with_(notes=note("constant_statistic"))
        statistic = float((follow_up.weight * (follow_up.cases - risk) * lever).sum()) / math.sqrt(variance)
        return estimate.with_(statistic=statistic, p_value=two_sided_p(statistic))

    def curve(self, risks: Floats, level: float) -> tuple[Floats, Floats, Floats] | None:
        """The smoothed observed risk at these predicted ones, and its pointwise limits (Austin and others 2020)."""
        if self._smooth is None:
            return None
        covariates = self._spline_of(self._log_hazard(risks))
        centre = self._smooth.log_hazard(covariates)
        half = critical_value(level) * np.sqrt(self._inflation * self._smooth.log_hazard_variance(covariates))
        return _as_risk(centre), _as_risk(centre - half), _as_risk(centre + half)

    def gaps(self) -> list[Estimate]:
        """The mean, median, 90th percentile and maximum of the rows' distances from the curve."""
        if self._smooth is None:
            return [Estimate(metric, method="hazard_spline", notes=note("no_hazards_fit")) for metric in GAPS]
        gaps = np.abs(_as_risk(self._smooth.log_hazard(self._covariates)) - self._risk)
        values: Sequence[float] = [gaps.mean(), *np.quantile(gaps, (0.5, 0.9, 1))]
        return [
            Estimate(name, method="hazard_spline", value=value, notes=note("noisy_gap"))
            for name, value in zip(GAPS, values, strict=True)
        ]

    @cached_property
    def _line(self) -> Fit | None:
        return self._fit(self._covariates[:1])

    @cached_property
    def _inflation(self) -> float:
        """The slope's sandwich variance over the model's own, and at least 1. It widens the curve's band too."""
        if self._line is None:
            return 1.0
        sandwich = self._hazards.sandwich_variance(self._covariates[0], self._line)
        return max(sandwich / float(self._line.covariance[0, 0]), 1.0)

    @cached_property
    def _smooth(self) -> Fit | None:
        return self._fit(self._covariates)

    def _fit(self, covariates: Floats) -> Fit | None:
        return self._hazards.fit(covariates) if self._can_be_fitted else None

    def _log_hazard(self, risk: Floats) -> Floats:
        return np.asarray(np.log(-np.log1p(-np.clip(risk, *self._ends))))

    def _spline_of(self, x: Floats) -> Floats:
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
