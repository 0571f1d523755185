"""Sensitivity and its paired difference. Specificity and percent agreement are the same code on other rows."""

from itertools import product

import numpy as np
from designs import CLUSTERED, COPIES, FEWER, WEIGHTED, Independent, correlated, group_of, power_shortfall
from scipy import special, stats
from tally import FALSE_PASSES, LEVEL, RUNS, Intervals, Tests, command, generator, limits, percent, print_table, record

from rocaudit.stats.classification.paired_proportions import paired_difference
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value, two_sided_p
from rocaudit.stats.intervals.proportions import proportion, wilson_overreaches

EXACT_SIZES = (15, 30, 50, 100, 300, 1000)
SENSITIVITIES = (0.5, 0.8, 0.9, 0.96)
# The two sensitivities, and the correlation of the scores behind them.
PAIRS = ((0.7, 0.7, 0.5), (0.9, 0.9, 0.9), (0.75, 0.85, 0.5), (0.85, 0.95, 0.99), (0.93, 0.98, 0.7))
PAIRED_SIZES = (15, 30, 100, 400)
POWER_STEP = 0.15


def main(runs=RUNS):
    return _wilson() + _single(runs) + _paired(runs)


def _wilson():
    """Exact, not simulated. A bound's false passes peak where the truth is just short of one of its values."""
    rows, misses = [], []
    for size in EXACT_SIZES:
        counts, everyone = np.arange(size + 1), np.ones(size, dtype=bool)
        found = [proportion("sensitivity", counts[1:] <= hits, everyone, Design(size), LEVEL, "")[0] for hits in counts]
        lower, upper = np.array([estimate.interval for estimate in found]).T
        goals = np.append(lower[1:] - 1e-12, np.linspace(0.001, 0.999, 999))[:, None]
        chance, clears = stats.binom.pmf(counts, size, goals), lower > goals
        coverage = (chance * (~clears & (goals <= upper))).sum(1)
        passes = (chance * clears).sum(1)
        for row, goal in zip(clears, goals[:, 0], strict=True):
            for hits in np.flatnonzero(row)[:3]:
                row[hits] = not wilson_overreaches(found[hits], goal, LEVEL)
        guarded = (chance * clears).sum(1).max()
        rates = coverage.min(), coverage[size:].mean(), passes[goals[:, 0] >= 0.5].max(), passes.max()
        worst_goal = goals[passes > FALSE_PASSES].max()
        rows.append([size, *map(percent, rates), percent(worst_goal), percent(guarded)])
        if guarded > FALSE_PASSES:
            misses.append(f"Wilson with its guard, {size} rows: passes {percent(guarded)}")
    header = ["Rows", "Lowest coverage", "Mean coverage", "False passes, goals from 50%", "False passes, any goal"]
    print_table("Wilson's lower bound, exactly", [*header, "Highest goal with over 5%", "With the guard"], rows)
    record("sensitivity", ["independent"], ["wilson", "clopper_pearson"])
    return misses


def _single(runs):
    table = Intervals("Sensitivity, clusters and weights", runs)
    for design, truth in product((*CLUSTERED, *COPIES, *WEIGHTED), SENSITIVITIES):
        rng = generator("sensitivity", truth, design)
        methods = {"primary": [], "Korn-Graubard": []}
        for _ in range(runs):
            positive, z, drawn = design.draw(rng)
            found = proportion("sensitivity", z[0] > -special.ndtri(truth), positive, drawn, LEVEL, "")
            methods["primary"].append(limits(found[0]))
            methods["Korn-Graubard"].append(limits(found[-1]))
        table.add(
            group_of(design), f"{truth}, {design}", "sensitivity", design.kinds, truth, truth - POWER_STEP, methods
        )
    return table.report() + power_shortfall(table, "sensitivity")


def _paired(runs):
    intervals, tests = Intervals("Paired sensitivity difference", runs), Tests("Paired sensitivity test", runs)
    metric, critical = "sensitivity_difference", critical_value(LEVEL)
    for design, pair in product((*(Independent(size, 0) for size in PAIRED_SIZES), *FEWER, COPIES[0]), PAIRS):
        rng, found = generator(metric, pair, design), []
        for _ in range(runs):
            positive, z, drawn = design.draw(rng)
            first, second = z[0] > -special.ndtri(pair[0]), correlated(z, pair[2]) > -special.ndtri(pair[1])
            found.append(paired_difference(metric, first, second, positive, drawn, LEVEL))
        value, error = np.array([(e.value, e.std_error or None) for e in found], dtype=float).T
        truth, group, setting = pair[0] - pair[1], group_of(design), f"{pair}, {design}"
        ends = {"primary": [limits(e) for e in found], "Wald": (value + np.outer([-critical, critical], error)).T}
        intervals.add(group, setting, metric, design.kinds, truth, truth - POWER_STEP, ends)
        p_values = {"primary": [e.p_value for e in found], "Wald": [two_sided_p(z) for z in value / error]}
        tests.add(group, setting, truth == 0, p_values)
    return intervals.report() + tests.report()


if __name__ == "__main__":
    command(main)
