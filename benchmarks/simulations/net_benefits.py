"""Net benefit over the better default and over another model, at thresholds below, at and above the prevalence."""

from itertools import product

import numpy as np
from designs import CLUSTERED, COPIES, WEIGHTED, Independent, Sites
from scipy import special
from tally import LEVEL, POWER, Intervals, command, generator, limits

from rocaudit.stats.classification.net_benefit import DecisionCurve, net_benefit_difference

REAL_SIZE = Independent(200, 200, fixed=False)
DESIGNS = (
    *(Independent(20, 60, fixed=False), REAL_SIZE),
    *(CLUSTERED[6], COPIES[0], Sites(10, 200, False, 0.05), WEIGHTED[5], WEIGHTED[8]),
)
# Sensitivity and specificity. The first model has no skill.
RATES = ((0.5, 0.5), (0.9, 0.8))
# The threshold's odds over those of the prevalence. At 1, the two defaults are equally good.
ODDS_RATIOS = (0.3, 1, 3)
# The sensitivity and specificity of two models: alike, apart, and nearly always in agreement. The last number is
# the correlation of their scores.
PAIRS = (((0.8, 0.8), (0.8, 0.8), 0.5), ((0.9, 0.8), (0.75, 0.75), 0.5), ((0.92, 0.8), (0.9, 0.82), 1))


def main(runs):
    return _over_default(runs) + _between_models(runs)


def _between_models(runs):
    table = Intervals("Difference in net benefit", runs)
    for design, (first, second, shared) in product(DESIGNS, PAIRS):
        rng, prevalence = generator("net benefit difference", design, first), design.prevalence
        odds = np.multiply(ODDS_RATIOS, prevalence / (1 - prevalence))
        thresholds, found = odds / (1 + odds), []
        for _ in range(runs):
            positive, z, drawn = design.draw(rng)
            other = shared * z[0] + np.sqrt(1 - shared**2) * z[1]
            calls = _called(positive, z[0], *first), _called(positive, other, *second)
            found.append([limits(net_benefit_difference(positive, *calls, t, drawn, LEVEL)) for t in thresholds])
        for intervals, threshold, cost in zip(
            zip(*found, strict=True), thresholds, odds * (1 - prevalence), strict=True
        ):
            truth = prevalence * (first[0] - second[0]) + cost * (first[1] - second[1])
            setting = f"{first} and {second}, at {threshold:.3f}, {design}"
            power = POWER if design == REAL_SIZE and shared < 1 else 0
            methods = {"primary": intervals}
            table.add(design.kinds[0], setting, "net_benefit_difference", design.kinds, truth, None, methods, power)
    return table.report()


def _called(positive, z, sensitivity, specificity):
    return (z > np.where(positive, -special.ndtri(sensitivity), special.ndtri(specificity))).astype(float)


def _over_default(runs):
    table = Intervals("Net benefit over the better default", runs)
    for design, (sensitivity, specificity) in product(DESIGNS, RATES):
        rng, prevalence = generator("net benefit", design, sensitivity), design.prevalence
        odds = np.multiply(ODDS_RATIOS, prevalence / (1 - prevalence))
        thresholds, curves = list(odds / (1 + odds)), []
        for _ in range(runs):
            positive, z, drawn = design.draw(rng)
            curves.append(DecisionCurve(positive, _called(positive, z[0], sensitivity, specificity), thresholds, drawn))
        for ratio, threshold, cost in zip(ODDS_RATIOS, thresholds, odds * (1 - prevalence), strict=True):
            truth = prevalence * sensitivity - cost * (1 - specificity) - max(prevalence - cost, 0)
            found = {"primary": [limits(curve.over_default(threshold, LEVEL)) for curve in curves]}
            setting = f"{sensitivity}, at {threshold:.3f}, {design}"
            # Where the defaults are equally good, the model must be shown to beat both, so power has no goal there.
            power = POWER if design == REAL_SIZE and ratio != 1 else 0
            table.add(design.kinds[0], setting, "net_benefit_over_default", design.kinds, truth, None, found, power)
    return table.report()


if __name__ == "__main__":
    command(main)
