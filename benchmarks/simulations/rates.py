"""The share of rows that are positive: with down-sampled negatives, with other weights, and with clusters."""

import numpy as np
from designs import CLUSTERED, COPIES, Sites
from scipy import special
from tally import LEVEL, POWER, Intervals, command, generator, limits

from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import class_rate

# The population, its rate, and the share of its negatives that is kept.
DOWN_SAMPLED = ((284_807, 0.00173, 0.01), (100_000, 0.001, 0.005), (5_000, 0.003, 0.05), (2_000, 0.2, 0.1))
# The rows, and their rate.
LOGNORMAL = ((300, 0.02), (1_000, 0.1))
CLUSTER_RATES = (0.04, 0.2)


def main(runs):
    table = Intervals("Rate of positives", runs)

    def add(group, kinds, truth, draw, *setting, least_power=0):
        rng = generator("rate", group, *setting)
        found = [class_rate("prevalence", *draw(rng, *setting), LEVEL) for _ in range(runs)]
        methods = {"primary": [limits(e[0]) for e in found], "Korn-Graubard": [limits(e[-1]) for e in found]}
        table.add(group, ", ".join(map(str, setting)), "prevalence", kinds, truth, None, methods, least_power)

    for population, rate, kept in DOWN_SAMPLED:
        power = POWER if population * rate >= 100 else 0
        add("negatives down-sampled", ["weighted"], rate, _down_sampled, population, rate, kept, least_power=power)
    for rows, rate in LOGNORMAL:
        add("lognormal weights", ["weighted"], rate, _lognormal, rows, rate)
    for design in (CLUSTERED[6], COPIES[0], Sites(10, 300, False, 0.05)):
        for rate in CLUSTER_RATES:
            add(design.kinds[0], design.kinds, rate, _clustered, design, rate)
    return table.report()


def _down_sampled(rng, population, rate, kept):
    positives = rng.binomial(population, rate)
    count = np.array([positives, rng.binomial(population - positives, kept)], dtype=float)
    return np.array([True, False]), Design(2, count=count, weight=np.array([1, 1 / kept]))


def _lognormal(rng, rows, rate):
    return rng.random(rows) < rate, Design(rows, weight=rng.lognormal(0, 1, rows))


def _clustered(rng, design, rate):
    """The outcome is read from the design's normal values, and so shares their correlation."""
    first_class, z, drawn = design.draw(rng)
    return z[0][first_class] < special.ndtri(rate), drawn.take(first_class)


if __name__ == "__main__":
    command(main)
