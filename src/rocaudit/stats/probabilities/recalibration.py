"""The calibration intercept and slope: logistic regressions of the outcome on the log odds (Cox 1958)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value, two_sided_p
from rocaudit.stats.intervals.added_unit import FEW_SITES, FEWEST_SITES
from rocaudit.stats.probabilities.calibration import sandwich_df
from rocaudit.stats.probabilities.forecasts import BLOCK, Forecasts

# What a probability that rounds to 0.00 could at most have been.
_WIDEST_SHIFT = 0.005
_BINS = 2048
_MOST_STEPS = 200
_LONGEST_STEP = 10.0
_MOST_LEVERAGE = 0.75
_TOLERANCE = 1e-11
_WALD, _SANDWICH = "logistic_wald", "logistic_sandwich"
_WEIGHTED_SLOPE = note("no_weighted_interval")


def inward_shifts(forecasts: Forecasts) -> tuple[float, float] | None:
    """How far 0 and 1 are moved to have log odds: half way to the nearest other value, if there is one."""
    probability = forecasts.probability
    inner = probability[np.searchsorted(probability, 0, side="right") : np.searchsorted(probability, 1)]
    if not len(inner):
        return None
    low, high = np.clip([inner[0] / 2, (1 - inner[-1]) / 2], 1e-300, _WIDEST_SHIFT)
    return float(low), float(high)


def intercept_and_slope(forecasts: Forecasts, level: float) -> list[Estimate]:
    """The intercept with the slope held at 1, and the slope with the intercept free. Each tests its ideal value.

    The primary intercept and slope come first. Intervals that other software prints, and that do not hold, follow.
    """
    intercept = Estimate("calibration_intercept", method=_SANDWICH)
    slope = Estimate("calibration_slope", method=_WALD if forecasts.design.simple else _SANDWICH)
    positive, shifts = forecasts.positive, inward_shifts(forecasts)
    if shifts is None or positive.all() or not positive.any():
        reason = note("all_certain" if shifts is None else "one_class")
        return [estimate.with_(notes=reason) for estimate in (intercept, slope)]

    log_odds = np.clip(forecasts.probability, shifts[0], 1 - shifts[1])
    complement = 1 - log_odds
    log_odds /= np.maximum(complement, shifts[1], out=complement)
    del complement
    np.log(log_odds, out=log_odds)
    centre = forecasts.design.mean(log_odds)
    log_odds -= centre
    regression = _Regression(log_odds, positive, forecasts.design.mass)
    prevalence = forecasts.design.mean(positive)
    base = math.log(max(prevalence, 1e-15) / max(1 - prevalence, 1e-15))

    intercept, *textbook = _fit(intercept, regression, np.array([base, 1.0]), forecasts, level, free=1, origin=centre)
    firsts = [log_odds[rows.argmax()] for rows in (positive, ~positive)]
    lasts = [log_odds[::-1][rows[::-1].argmax()] for rows in (positive, ~positive)]
    if log_odds[-1] - log_odds[0] < 1e-7:
        slope = slope.with_(notes=note("constant_probability"))
    elif max(firsts) >= min(lasts):
        slope = slope.with_(notes=note("separation"))
    else:
        (slope,) = _fit(slope, regression, np.array([base, 0.0]), forecasts, level, free=2, origin=0.0)
    return [intercept, slope, *textbook]


@dataclass(frozen=True, eq=False)
class _Regression:
    """Logistic regression on one ascending predictor. An outcome may be the share of a bin that is positive."""

    x: Floats
    y: Floats | Bools
    mass: Floats

    def binned(self) -> "_Regression":
        starts = np.unique(np.searchsorted(self.x, np.linspace(self.x[0], self.x[-1], _BINS, endpoint=False)))
        mass = np.add.reduceat(self.mass, starts)
        x, y = (np.add.reduceat(self.mass * values, starts) / mass for values in (self.x, self.y))
        return _Regression(x, y, mass)

    def evaluated(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient and the information matrix."""
        sums = np.zeros(6)
        for start in range(0, len(self.x), BLOCK):
            x, y, mass = (values[start : start + BLOCK] for values in (self.x, self.y, self.mass))
            linear = coefficients[0] + coefficients[1] * x
            odds = np.exp(-np.abs(linear))
            smaller = odds / (1 + odds)
            # Against the likelier outcome, so that neither tail loses precision.
            surprise = np.subtract(y, ~np.signbit(linear), dtype=np.float64)
            residual = mass * (surprise + np.copysign(smaller, linear))
            variance = mass * smaller * (1 - smaller)
            likelihood, lever = mass * (surprise * linear - np.log1p(odds)), variance * x
            sums += [terms.sum() for terms in (likelihood, residual, residual * x, variance, lever, lever * x)]
        return float(sums[0]), sums[1:3], sums[[3, 4, 4, 5]].reshape(2, 2)

    def fitted(self, start: Floats, free: int) -> tuple[Floats, Floats] | None:
        """The coefficients, of which the first `free` vary, and the inverse information. None if there is no fit."""
        if len(self.x) > 2 * _BINS and (rough := self.binned().fitted(start, free)):
            # From so near a start, the rows themselves need only two or three passes.
            start = rough[0]
        coefficients, step, best = start, np.zeros(2), -math.inf
        for _ in range(_MOST_STEPS):
            likelihood, gradient, information = self.evaluated(coefficients + step)
            if likelihood < best - 1e-12 * abs(best):
                step /= 2
                continue
            coefficients, best, information = coefficients + step, likelihood, information[:free, :free]
            with np.errstate(all="ignore"):
                if not np.linalg.det(information / information[0, 0]) > 0:
                    return None
                inverse = np.linalg.inv(information)
                step[:free] = inverse @ gradient[:free]
            if not np.isfinite(step).all():
                return None
            size = float((np.abs(step) / (1 + np.abs(coefficients))).max())
            if size < _TOLERANCE:
                return coefficients + step, inverse
            step *= min(1, _LONGEST_STEP / size)
        return None

    def sandwich_variance(self, coefficients: Floats, inverse: Floats, design: Design) -> float:
        """The last free coefficient's design-based variance.

        A sample that lacks its few surprising outcomes has too small a sandwich, so without weights the residuals are
        scaled up to give at least the model's own variance.
        A unit with leverage pulls the fit towards itself, so its residual is inflated as a jackknife's would be.
        """
        influence, leverage = np.empty((2, len(self.x)))
        for start in range(0, len(self.x), BLOCK):
            rows = slice(start, start + BLOCK)
            fitted = special.expit(coefficients[0] + coefficients[1] * self.x[rows])
            lever = np.polyval(inverse[-1, ::-1], self.x[rows])
            influence[rows] = lever * (self.y[rows] - fitted)
            leverage[rows] = lever * fitted * (1 - fitted) * (lever / inverse[-1, -1])
        if design.weight is None and (seen := float(np.einsum("i,i,i", self.mass, influence, influence))) > 0:
            influence *= math.sqrt(max(inverse[-1, -1] / seen, 1))
        if design.cluster is not None:
            influence /= (1 - np.minimum(design.cluster_totals(leverage), _MOST_LEVERAGE))[design.cluster]
        elif design.weight is not None:
            leverage *= design.weight
            influence /= np.subtract(1, leverage.clip(max=_MOST_LEVERAGE, out=leverage), out=leverage)
        return design.variance(influence)


def _fit(
    estimate: Estimate,
    regression: _Regression,
    start: Floats,
    forecasts: Forecasts,
    level: float,
    *,
    free: int,
    origin: float,
) -> list[Estimate]:
    """The last free coefficient, measured from `origin`, by each method."""
    fit, design = regression.fitted(start, free), forecasts.design
    if fit is None:
        return [estimate.with_(notes=note("no_convergence"))]
    estimate, model_based = estimate.with_(value=float(fit[0][free - 1]) - origin), float(fit[1][-1, -1])
    ideal = free - 1
    if estimate.method == _WALD:
        return [_wald(estimate, ideal, model_based, math.inf, level)]
    if estimate.metric == "calibration_slope" and design.weight is not None:
        return [estimate.with_(method="", notes=_WEIGHTED_SLOPE)]
    if design.sites and design.units() < FEWEST_SITES:
        return [estimate.with_(notes=FEW_SITES)]
    df = sandwich_df(forecasts.positive, design)
    if not df:
        return [estimate.with_(notes=note("too_few_cases"))]
    variance = regression.sandwich_variance(*fit, design)
    found = [_wald(estimate, ideal, variance, df, level)]
    if design.simple:
        found.append(_wald(estimate.with_(method=_WALD, primary=False), ideal, model_based, math.inf, level))
    return found


def _wald(estimate: Estimate, ideal: float, variance: float, df: float, level: float) -> Estimate:
    """The value ± t standard errors, with the test of its ideal value."""
    if estimate.value is None or not variance > 1e-24:
        return estimate.with_(notes=note("identical_units"))
    value, std_error = estimate.value, math.sqrt(variance)
    half, statistic = critical_value(level, df) * std_error, (value - ideal) / std_error
    tested = estimate.with_(statistic=statistic, df=df, p_value=two_sided_p(statistic, df))
    return tested.with_(std_error=std_error, lower=value - half, upper=value + half)
