"""O/E, the Brier score, log loss, the calibration line, the band of the calibration curve, and net benefit."""

import numpy as np
from curve_studies import gathered
from forecasts import COMMON, REAL_SIZE, SETTINGS, studies
from scipy import optimize, special
from tally import LEVEL, POWER, Intervals, command, limits, near_goal

from rocaudit.stats.classification.net_benefit import DecisionCurve
from rocaudit.stats.design import Design
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.forecasts import Forecasts
from rocaudit.stats.probabilities.lowess import Lowess
from rocaudit.stats.probabilities.recalibration import intercept_and_slope

THRESHOLD = 0.2
LOSSES = ("brier", "log_loss")
BAND_QUANTILES = (0.1, 0.5, 0.9)
# The band is the slow part, and gets one study in so many.
BAND_EVERY = 4


def main(runs):
    table = Intervals("Calibration and net benefit", runs)
    bands = Intervals("Band of the calibration curve", runs, band=True)
    for sampling, model in SETTINGS:
        found, truths, kind = studies(sampling, model, runs), _truths(model), sampling.kind
        setting, power = f"{model}, {sampling}", POWER if (sampling, model) == (REAL_SIZE, COMMON) else 0
        for metric, intervals in gathered(map(_measures, found)).items():
            if metric == "calibration_slope" and kind == "weighted":
                continue
            goal = near_goal(intervals, truths[metric], 1 if metric in LOSSES else -1)
            table.add(f"{metric}, {kind}", setting, metric, [kind], truths[metric], goal, {"primary": intervals}, power)
        if kind != "weighted":
            _add_band(bands, kind, setting, model, found[::BAND_EVERY])
    return table.report() + bands.report()


def _truths(model):
    p, risk = model.predict()
    log_odds, worth = special.logit(p), risk - (1 - risk) * THRESHOLD / (1 - THRESHOLD)
    return {
        "observed_over_expected": risk.mean() / p.mean(),
        "brier": np.mean(risk * (1 - p) ** 2 + (1 - risk) * p**2),
        "log_loss": -np.mean(risk * np.log(p) + (1 - risk) * np.log1p(-p)),
        "calibration_intercept": optimize.brentq(lambda a: np.mean(special.expit(a + log_odds) - risk), -9, 9),
        "calibration_slope": model.slope,
        "net_benefit": np.mean(worth * (p >= THRESHOLD)),
        "net_benefit_treat_all": worth.mean(),
        "net_benefit_gain": -np.mean(worth * (p < THRESHOLD)),
    }


def _measures(forecasts):
    rows = forecasts.positive, forecasts.probability, forecasts.design
    curve = DecisionCurve(*rows[:2], [THRESHOLD], forecasts.design)
    estimates = [
        *(mean(*rows, LEVEL) for mean in (calibration.observed_over_expected, calibration.brier, calibration.log_loss)),
        *intercept_and_slope(forecasts, LEVEL),
        *(measure(THRESHOLD, LEVEL) for measure in (curve.net_benefit, curve.treat_all, curve.gain)),
    ]
    return {estimate.metric: limits(estimate) for estimate in estimates if estimate.primary}


def _add_band(bands, kind, setting, model, found):
    """The truth is the population's smoothed curve: the band does not allow for bends that smoothing flattens."""
    p, risk = model.predict()
    mass = np.append(risk, 1 - risk)
    whole = Lowess(Forecasts.of(np.arange(len(mass)) < len(p), np.tile(p, 2), Design(len(mass), weight=mass)))
    places = model.predict(special.ndtri(BAND_QUANTILES))[0]
    ends = np.array([_band(forecasts, places) for forecasts in found])
    for place, intervals in zip(places, ends.transpose(2, 0, 1), strict=True):
        truth = np.interp(place, whole.knots, whole.fitted).clip(0, 1)
        bands.add(kind, f"{setting}, at {place:.3f}", "band", (), truth, truth + 0.15, {"primary": intervals})


def _band(forecasts, places):
    curve = Lowess(forecasts)
    band = curve.band(LEVEL)
    return [np.interp(places, curve.knots, end) for end in band] if band else np.full((2, len(places)), np.nan)


if __name__ == "__main__":
    command(main)
