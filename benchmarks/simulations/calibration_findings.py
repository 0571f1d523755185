"""How often page one calls a model miscalibrated, or calibrated, rightly and wrongly."""

import numpy as np
from alarms import Alarms
from scipy import special
from tally import LEVEL, RUNS, command, generator

from rocaudit.stats.design import Design
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.assessment import assess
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
    return alarms.report()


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
