"""Coverage of the AUC's intervals with independent rows: on the main grid, and on awkward distributions."""

from collections import defaultdict
from itertools import product

import numpy as np
from designs import Independent
from scores import scores
from tally import LEVEL, RUNS, Intervals, command, generator, limits, print_table

from rocaudit.stats.distributions import critical_value
from rocaudit.stats.roc.auc import Auc, newcombe_interval
from rocaudit.stats.roc.ranking import Ranking

MAIN_AUCS = (0.6, 0.8, 0.9, 0.95, 0.98)
MAIN_FAMILIES = ("binormal, SD ratio 0.5", "binormal", "binormal, SD ratio 2", "exponential", "five levels")
MAIN_SIZES = ((15, 15), (30, 30), (15, 200), (50, 50), (50, 400), (150, 150))
OTHER_FAMILIES = (
    *("mixture", "shifted lognormal", "Student's t, 2 df"),
    *("binormal, SD ratio 0.25", "binormal, SD ratio 4", "three levels", "two levels"),
)
OTHER_AUCS = (0.8, 0.9, 0.97)
OTHER_SIZES = ((15, 15), (15, 200), (200, 15), (50, 400), (100, 100))
POWER_STEP = 0.1
# The most by which the primary interval may be wider than the plain rule, on average over a family.
WIDER_AT_MOST = 1.10


def main(runs=RUNS):
    misses, widths = [], []
    for title, families, aucs, sizes in (
        ("AUC, main grid", MAIN_FAMILIES, MAIN_AUCS, MAIN_SIZES),
        ("AUC, other distributions", OTHER_FAMILIES, OTHER_AUCS, OTHER_SIZES),
    ):
        table = Intervals(title, runs)
        for family in families:
            found = [simulate(table, family, family, auc, Independent(*size)) for auc, size in product(aucs, sizes)]
            ratios = [behaviour["primary"].width / behaviour["plain rule"].width for behaviour in found]
            widths.append([family, f"{np.mean(ratios):.3f}", f"{max(ratios):.3f}"])
            if np.mean(ratios) > WIDER_AT_MOST:
                misses.append(f"auc, {family}: {np.mean(ratios):.2f} times as wide as the plain rule")
        misses += table.report()
    print_table("AUC, primary width over the plain rule's", ["Scores", "Mean", "Largest"], widths)
    return misses


def simulate(table, group, family, truth, design):
    rng = generator("auc", family, truth, design)
    methods = defaultdict(list)
    for _ in range(table.runs):
        positive, z, drawn = design.draw(rng)
        auc = Auc.of(Ranking(positive, scores(family, truth, z[0], positive), drawn))
        methods["primary"].append(limits(auc.primary(LEVEL)))
        if drawn.simple:
            methods["plain rule"].append(_plain_rule(auc))
        methods["Wald"].append(limits(auc.wald(LEVEL)))
    return table.add(group, f"{family}, AUC {truth}, {design}", "auc", design.kinds, truth, truth - POWER_STEP, methods)


def _plain_rule(auc):
    """The logit interval, widened where errors are few to Newcombe's as he published it."""
    if not (auc.few_errors or auc.why_no_variance):
        return limits(auc.logit(LEVEL))
    lower, upper = newcombe_interval(auc.value, *auc.effective_units, critical_value(LEVEL))
    logit = auc.logit(LEVEL).interval or (lower, upper)
    return min(lower, logit[0]), max(upper, logit[1])


if __name__ == "__main__":
    command(main)
