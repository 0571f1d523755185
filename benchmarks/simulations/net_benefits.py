"""Net benefit over the better default, at thresholds where that is treating everyone, no one, or either."""

from itertools import product

import numpy as np
from designs import CLUSTERED, COPIES, WEIGHTED, Independent, Sites
from scipy import special
from tally import LEVEL, POWER, Intervals, command, generator, limits

from rocaudit.stats.classification.net_benefit import DecisionCurve

REAL_SIZE = Independent(200, 200, fixed=False)
DESIGNS = (
    *(Independent(20, 60, fixed=False), REAL_SIZE),
    *(CLUSTERED[6], COPIES[0], Sites(10, 200, False, 0.05), WEIGHTED[5], WEIGHTED[8]),
)
# Sensitivity and specificity. The first model has no skill.
RATES = ((0.5, 0.5), (0.9, 0.8))
# The threshold's odds over those of the prevalence. At 1, the two defaults are equally good.
ODDS_RATIOS = (0.3, 1, 3)


def main(runs):
    table = Intervals("Net benefit over the better default", runs)
    for design, (sensitivity, specificity) in product(DESIGNS, RATES):
        rng, prevalence = generator("net benefit", design, sensitivity), design.prevalence
        odds = np.multiply(ODDS_RATIOS, prevalence / (1 - prevalence))
        thresholds, curves = list(odds / (1 + odds)), []
        for _ in range(runs):
            positive, z, drawn = design.draw(rng)
            called = z[0] > np.where(positive, -special.ndtri(sensitivity), special.ndtri(specificity))
            curves.append(DecisionCurve(positive, called.astype(float), thresholds, drawn))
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
