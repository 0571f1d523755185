"""How often page one calls a model miscalibrated, calibrated or fitted to these rows, rightly and wrongly."""

from itertools import product

import numpy as np
from alarms import Alarms
from scipy import special
from tally import LEVEL, RUNS, command, generator

from rocaudit.stats.design import Design
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.assessment import assess, looks_fitted
from rocaudit.stats.probabilities.forecasts import Forecasts
from rocaudit.stats.probabilities.hosmer_lemeshow import hosmer_lemeshow
from rocaudit.stats.probabilities.recalibration import intercept_and_slope

# The design, the rows, the mean and spread of the model's log odds, and the true intercept and slope.
SETTINGS = (
    ("independent", 200, -1, 1.2, 0, 1),
    ("independent", 200, -3, 2, 0, 1),
    ("independent", 1000, -5, 1.5, 0, 1),
    ("independent", 1000, 0, 3, 0, 1),
    ("independent", 3000, -1, 1.2, 0, 1),
    ("clustered", 1000, -1, 1.2, 0, 1),
    ("weighted", 1000, -1, 1.2, 0, 1),
    ("independent", 200, -1, 1.2, 0, 0.7),
    ("independent", 1000, -1, 1.2, 0, 0.7),
    ("independent", 3000, -1, 1.2, 0, 0.8),
    ("independent", 1000, -1, 1.2, 0.4, 1),
)


def main(runs=RUNS):
    alarms = Alarms("Findings on calibration")
    for setting in SETTINGS:
        design, rows, mean, spread, intercept, slope = setting
        rng, faultless = generator("calibration findings", *setting), (intercept, slope) == (0, 1)
        found = np.array([assess([_estimates(rng, *setting)], LEVEL)[0] for _ in range(runs // 2)])
        name = f"{rows} {design} rows, log odds {mean} ± {spread}, intercept {intercept}, slope {slope}"
        alarms.add("miscalibrated", name, faultless, found == "miscalibrated")
        alarms.add("calibrated", name, not faultless, found == "calibrated")
    for rows, decimals, fitted in product((200, 2000), (2, 4), (False, True)):
        rng = generator("fitted", rows, decimals, fitted)
        name = f"{rows} {'training' if fitted else 'new'} rows, probabilities to {decimals} decimals"
        alarms.add(
            "fitted_to_these_data", name, not fitted, [_warned(rng, rows, decimals, fitted) for _ in range(runs)]
        )
    return alarms.report()


def _warned(rng, rows, decimals, fitted):
    """The probabilities are the true ones, or with `fitted` those of a logistic regression on the same rows."""
    log_odds = rng.normal(-1, 1.2, rows)
    positive = rng.random(rows) < special.expit(log_odds)
    terms, coefficients = np.column_stack([np.ones(rows), log_odds]), np.array([0.0, 1.0])
    for _ in range(8 if fitted else 0):
        p = special.expit(terms @ coefficients)
        coefficients += np.linalg.solve(terms.T * (p * (1 - p)) @ terms, terms.T @ (positive - p))
    probability = special.expit(terms @ coefficients).round(decimals)
    return looks_fitted(calibration.observed_over_expected(positive, probability, Design(rows), LEVEL), probability)


def _estimates(rng, kind, rows, mean, spread, intercept, slope):
    log_odds, luck, design = rng.normal(mean, spread, rows), rng.standard_normal(rows), Design(rows)
    if kind == "clustered":
        design = Design(rows, cluster=np.arange(rows) // 5)
        luck = (luck + rng.standard_normal(rows // 5)[design.cluster]) / np.sqrt(2)
    elif kind == "weighted":
        design = Design(rows, weight=rng.lognormal(0, 0.7, rows))
    positive = special.ndtr(luck) < special.expit(intercept + mean + slope * (log_odds - mean))
    forecasts = Forecasts.of(positive, special.expit(log_odds), design)
    columns = forecasts.positive, forecasts.probability, forecasts.design
    estimates = [
        calibration.observed_over_expected(*columns, LEVEL),
        *intercept_and_slope(forecasts, LEVEL),
        calibration.spiegelhalter(*columns),
        hosmer_lemeshow(forecasts.deciles()),
    ]
    return {estimate.metric: estimate for estimate in estimates if estimate.primary}


if __name__ == "__main__":
    command(main)
