"""Coverage of the calibration and net-benefit intervals: python benchmarks/calibration_coverage.py [RUNS]

A false pass is a bound on the wrong side of the true value: a model exactly at its goal would pass by it.
An absent interval neither covers nor passes. True values are sums over a fine grid, made without rocaudit.
"""

import math
import sys
from collections import defaultdict
from itertools import product

import numpy as np
from scipy import optimize, special

from rocaudit.stats.classification.net_benefit import DecisionCurve
from rocaudit.stats.design import Design
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.forecasts import Forecasts
from rocaudit.stats.probabilities.hosmer_lemeshow import hosmer_lemeshow
from rocaudit.stats.probabilities.lowess import Lowess
from rocaudit.stats.probabilities.recalibration import intercept_and_slope

RUNS = 5000
LEVEL, MOST_FALSE_PASSES = 0.95, 0.05
# The mean and standard deviation of the model's log odds: a common outcome, a rare one, and a sharp model.
MODELS = ((-1.0, 1.2), (-3.5, 1.2), (-2.5, 3.0))
# The true log odds are intercept + slope × the model's: calibrated, and too extreme.
CALIBRATED = (0.0, 1.0)
TRUTHS = (CALIBRATED, (-0.3, 0.6))
# Each design, the kind that `[bounds]` knows it as, and the numbers of positives to expect.
DESIGNS = {
    "independent": ("independent", (15, 100)),
    "pairs": ("clustered", (30,)),
    "30 unequal clusters": ("clustered", (60, 300)),
    "lognormal weights": ("weighted", (30, 100)),
    "1 in 5 negatives": ("weighted", (30,)),
    "1 in 20 negatives": ("weighted", (300,)),
}
CORRELATION, WEIGHT_SPREAD = 0.5, 0.8
NEGATIVES_KEPT = {"1 in 5 negatives": 0.2, "1 in 20 negatives": 0.05}
THRESHOLDS = (0.1, 0.3)
BAND_QUANTILES = (0.1, 0.5, 0.9)


def true_values(model, truth):
    log_odds = model[0] + model[1] * special.ndtri((np.arange(200_000) + 0.5) / 200_000)
    p, risk = special.expit(log_odds), special.expit(truth[0] + truth[1] * log_odds)
    values = {
        ("observed_over_expected", None): risk.mean() / p.mean(),
        ("brier", None): np.mean(risk * (1 - p) ** 2 + (1 - risk) * p**2),
        ("log_loss", None): -np.mean(risk * np.log(p) + (1 - risk) * np.log1p(-p)),
        ("calibration_intercept", None): optimize.brentq(lambda a: np.mean(special.expit(a + log_odds) - risk), -9, 9),
        ("calibration_slope", None): truth[1],
    }
    for threshold in THRESHOLDS:
        worth = risk - (1 - risk) * threshold / (1 - threshold)
        values["net_benefit", threshold] = np.mean(worth * (p >= threshold))
        values["net_benefit_treat_all", threshold] = worth.mean()
        values["net_benefit_gain", threshold] = -np.mean(worth * (p < threshold))
    return values, risk.mean()


def draw(rng, model, truth, design, rows):
    cluster = weight = None
    if design == "pairs":
        cluster = np.arange(rows) // 2
    elif design == "30 unequal clusters":
        sizes = np.linspace(1, 5, 30)
        cluster = np.searchsorted(sizes.cumsum() / sizes.sum(), (np.arange(rows) + 0.5) / rows)
    # Correlation goes into normal draws, which leaves the true values as they were.
    draws = rng.normal(size=(2, rows))
    if cluster is not None:
        shared = rng.normal(size=(2, cluster[-1] + 1))[:, cluster]
        draws = math.sqrt(1 - CORRELATION) * draws + math.sqrt(CORRELATION) * shared
    log_odds = model[0] + model[1] * draws[0]
    positive = special.ndtr(draws[1]) < special.expit(truth[0] + truth[1] * log_odds)
    if design == "lognormal weights":
        weight = rng.lognormal(0, WEIGHT_SPREAD, rows)
    elif design in NEGATIVES_KEPT:
        kept = positive | (rng.random(rows) < NEGATIVES_KEPT[design])
        positive, log_odds = positive[kept], log_odds[kept]
        weight = np.where(positive, 1, 1 / NEGATIVES_KEPT[design])
    return Forecasts.of(positive, special.expit(log_odds), Design(len(positive), weight=weight, cluster=cluster))


def intervals(forecasts):
    rows = forecasts.positive, forecasts.probability, forecasts.design
    means = [calibration.observed_over_expected, calibration.brier, calibration.log_loss]
    estimates = [*(mean(*rows, LEVEL) for mean in means), *intercept_and_slope(forecasts, LEVEL)]
    found = {(estimate.metric, None): estimate.interval for estimate in estimates}
    curve = DecisionCurve(*rows[:2], THRESHOLDS, forecasts.design)
    for threshold, measure in product(THRESHOLDS, (curve.net_benefit, curve.treat_all, curve.gain)):
        estimate = measure(threshold, LEVEL)
        found[estimate.metric, threshold] = estimate.interval
    return found


def band_intervals(forecasts, places):
    curve = Lowess(forecasts)
    band = curve.band(LEVEL)
    return {("band", place): band and tuple(np.interp(place, curve.knots, end) for end in band) for place in places}


def simulate(seed, model, truth, design, positives, runs):
    """Each interval's rates of (covering, lying above the truth, lying below it), and each test's of rejecting."""
    rng = np.random.default_rng(seed)
    values, prevalence = true_values(model, truth)
    places = special.expit(model[0] + model[1] * special.ndtri(BAND_QUANTILES))
    values |= {("band", place): place for place in places}
    outcomes, rejections = defaultdict(list), defaultdict(list)
    for run in range(runs):
        forecasts = draw(rng, model, truth, design, round(positives / prevalence))
        found = intervals(forecasts)
        if truth == CALIBRATED:
            # The band is the slow part, and judges no criterion.
            found |= band_intervals(forecasts, places) if run % 2 == 0 else {}
            spiegelhalter = calibration.spiegelhalter(forecasts.positive, forecasts.probability, forecasts.design)
            for test in (spiegelhalter, hosmer_lemeshow(forecasts.deciles())):
                if test.p_value is not None:
                    rejections[test.metric].append(test.p_value < 1 - LEVEL)
        for key, interval in found.items():
            lower, upper = interval or (math.nan, math.nan)
            outcomes[key].append((lower <= values[key] <= upper, lower > values[key], upper < values[key]))
    return tuple({key: np.mean(each, axis=0) for key, each in kind.items()} for kind in (outcomes, rejections))


def main(runs=RUNS):
    rates, sizes = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    settings = [(design, positives) for design, (_, counts) in DESIGNS.items() for positives in counts]
    for seed, ((design, positives), model, truth) in enumerate(product(settings, MODELS, TRUTHS)):
        outcomes, rejections = simulate(seed, model, truth, design, positives, runs)
        for (metric, _), found in outcomes.items():
            rates[metric][DESIGNS[design][0]].append(found)
        for test, rate in rejections.items():
            sizes[test, DESIGNS[design][0]].append(rate)

    allowed = MOST_FALSE_PASSES + 2 * math.sqrt(MOST_FALSE_PASSES * (1 - MOST_FALSE_PASSES) / runs)
    print(f"{seed + 1} settings of {runs:,} runs. False passes are those of the worst setting.\n")
    print(f"| Interval | Design | Coverage | False passes, lower bound | Upper bound | Within {allowed:.1%} |")
    print("|---|---|---|---|---|---|")
    for metric, by_design in rates.items():
        for kind, found in by_design.items():
            (least, _, _), (most, above, below) = np.min(found, axis=0), np.max(found, axis=0)
            holds = "—" if metric == "band" else "yes" if max(above, below) <= allowed else "no"
            print(f"| `{metric}` | {kind} | {least:.1%} to {most:.1%} | {above:.1%} | {below:.1%} | {holds} |")
    print("\n| Test | Design | Calibrated models rejected at 5% |\n|---|---|---|")
    for (test, kind), found in sorted(sizes.items()):
        print(f"| `{test}` | {kind} | {min(found):.1%} to {max(found):.1%} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
