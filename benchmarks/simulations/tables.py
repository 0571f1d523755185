"""The measures drawn from a 2×2 table, with prevalence random."""

from collections import defaultdict
from functools import lru_cache
from itertools import product

import numpy as np
from designs import CLUSTERED, COPIES, WEIGHTED, Independent, Sites
from scipy import special
from tally import LEVEL, RUNS, Intervals, command, generator, limits

from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import wilson_overreaches

DESIGNS = (
    *(Independent(*sizes, fixed=False) for sizes in ((20, 20), (20, 300), (100, 100))),
    *(CLUSTERED[k] for k in (0, 6, 9)),
    COPIES[0],
    Sites(5, 100, False, 0.05),
    Sites(10, 300, False, 0.2),
    *(WEIGHTED[k] for k in (0, 3, 6, 9)),
)
# Sensitivity and specificity. Independent rows are quick, and get more.
RATES = ((0.75, 0.7), (0.93, 0.97))
MORE_RATES = ((0.97, 0.4), (0.5, 0.99), (0.88, 0.88), (0.99, 0.98))
STATED_PREVALENCE = 0.05
# Sensitivity stands for specificity, FPR and FNR, which are the same share of other rows or its complement.
METRICS = ("ppv", "npv", "accuracy", "alert_rate", "f1", "lr_positive", "lr_negative", "odds_ratio", "mcc", "kappa")
RATIOS = ("lr_positive", "lr_negative", "odds_ratio")
STATED = ("ppv at 5%", "npv at 5%")
# Power is against a goal this much worse than the truth, or for a ratio this many times worse.
POWER_STEP, POWER_FACTOR = 0.15, 3


def main(runs=RUNS):
    tables = {
        kind: Intervals(f"Measures of the 2×2 table, {kind}", runs) for design in DESIGNS for kind in design.kinds
    }
    for design, rates in product(DESIGNS, RATES + MORE_RATES):
        if rates in MORE_RATES and not isinstance(design, Independent):
            continue
        truths = _truths(*rates, design.prevalence)
        for name, methods in _simulate(design, rates, truths, runs).items():
            metric, truth = name.split()[0], truths[name]
            goal = truth - POWER_STEP
            if metric in RATIOS:
                goal = truth * POWER_FACTOR if metric == "lr_negative" else truth / POWER_FACTOR
            tables[design.kinds[0]].add(name, f"{rates}, {design}", metric, design.kinds, truth, goal, methods)
    return [miss for table in tables.values() for miss in table.report()]


def _or_unbounded(estimate):
    """A ratio that divides by an empty cell is printed with no interval, which neither misses nor passes anything."""
    return limits(estimate) if estimate.interval else (-np.inf, np.inf)


def _truths(sensitivity, specificity, prevalence):
    def cells(share):
        return (
            *np.multiply(share, [sensitivity, 1 - sensitivity]),
            *np.multiply(1 - share, [1 - specificity, specificity]),
        )

    tp, fn, fp, tn = cells(prevalence)
    stated_tp, stated_fn, stated_fp, stated_tn = cells(STATED_PREVALENCE)
    chance = (tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)
    return {
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "accuracy": tp + tn,
        "alert_rate": tp + fp,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "lr_positive": sensitivity / (1 - specificity),
        "lr_negative": (1 - sensitivity) / specificity,
        "odds_ratio": tp * tn / (fp * fn),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "kappa": (tp + tn - chance) / (1 - chance),
        STATED[0]: stated_tp / (stated_tp + stated_fp),
        STATED[1]: stated_tn / (stated_tn + stated_fn),
    }


def _simulate(design, rates, truths, runs):
    rng, found = generator("table", rates, design), defaultdict(lambda: defaultdict(list))
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        called = z[0] > np.where(positive, -special.ndtri(rates[0]), special.ndtri(rates[1]))
        if drawn.simple:
            measured = _of_counts(*np.bincount(2 * positive + called, minlength=4))
        else:
            measured = _measure(Confusion(positive, called, drawn, LEVEL))
        for name, (primary, *others) in measured.items():
            if name in METRICS[:4] and drawn.simple:
                judged = others[0] if wilson_overreaches(primary, truths[name], LEVEL) else primary
                found[name]["guarded"].append(limits(judged))
                found[name]["Wilson alone"].append(limits(primary))
                continue
            found[name]["primary"].append(_or_unbounded(primary) if name in RATIOS else limits(primary))
            if name not in METRICS[:5]:
                found[name]["large-sample"].append(limits(others[0] if others else primary))
    return found


@lru_cache(4096)
def _of_counts(*counts):
    cell = np.flatnonzero(counts)
    return _measure(Confusion(cell >= 2, cell % 2 == 1, Design(len(cell), np.array(counts, float)[cell]), LEVEL))


def _measure(confusion):
    stated = confusion.predictive_values(STATED_PREVALENCE)
    return {metric: confusion.measure(metric) for metric in METRICS} | {
        name: [estimate for estimate in stated if name.startswith(estimate.metric)] for name in STATED
    }


if __name__ == "__main__":
    command(main)
