"""Whether a study of the size that `rocaudit sample-size` gives has the power asked for."""

import numpy as np
from scipy import special
from tally import LEVEL, RUNS, command, generator, leeway, percent, print_table

from rocaudit.stats import sample_size as sizes
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ranking import Ranking

# The expected value, the goal, the power, and the clusters if any; for an AUC also the ratio and the SD ratio.
AUCS = (
    (0.7, 0.6, 0.8, None, 1, 1),
    (0.85, 0.8, 0.8, None, 1, 1),
    (0.85, 0.7, 0.9, None, 4, 1),
    (0.9, 0.8, 0.8, None, 1, 2),
    (0.9, 0.8, 0.8, None, 9, 2),
    (0.95, 0.9, 0.9, None, 0.5, 1),
    (0.98, 0.9, 0.8, None, 3, 1),
    (0.9, 0.8, 0.8, sizes.Clusters(2, 1.5), 1, 1),
    (0.85, 0.75, 0.8, sizes.Clusters(6, 2), 2, 1),
    (0.85, 0.8, 0.8, sizes.Sites(10, 0.02), 1, 1),
    (0.95, 0.9, 0.9, sizes.Sites(6, 0.01), 2, 1),
)
SENSITIVITIES = (
    (0.9, 0.8, 0.8, None),
    (0.98, 0.9, 0.9, None),
    (0.7, 0.5, 0.8, None),
    (0.9, 0.8, 0.8, sizes.Clusters(2, 1.5)),
    (0.95, 0.85, 0.9, sizes.Clusters(2, 1.5)),
    (0.85, 0.75, 0.8, sizes.Clusters(6, 2)),
    (0.9, 0.8, 0.8, sizes.Sites(10, 0.04)),
    (0.95, 0.9, 0.9, sizes.Sites(6, 0.0)),
)
# An approximate power may fall this far short of the one asked for.
APPROXIMATION = 0.02


def main(runs=RUNS):
    rows, misses = [], []
    for expected, goal, power, clusters, *scores in (*AUCS, *SENSITIVITIES):
        target = sizes.Target(expected, goal, power, LEVEL)
        rng = generator("sample size", target, clusters, scores)
        size = _size(target, clusters, *scores)
        units = size.units, sizes.negatives_for(size.units, scores[0]) if scores else 0
        studies = (_study(expected, units, clusters, rng) for _ in range(runs))
        bounds = [(_auc(scores[1], *study) if scores else _sensitivity(*study)).lower for study in studies]
        found = np.mean(np.array(bounds) > goal)
        name = f"AUC, SD ratio {scores[1]}" if scores else "Sensitivity"
        count = "+".join(str(n) for n in units if n)
        if isinstance(clusters, sizes.Sites):
            count += f" at {clusters.count} sites, SD {clusters.sd}"
        elif clusters:
            count += f" clusters of {clusters.size}, design effect {clusters.design_effect}"
        rows.append([name, expected, goal, count, *map(percent, (power, size.power, found))])
        if found < power - leeway(power, runs) - APPROXIMATION * (size.hits is None):
            misses.append(f"sample size, {name}, {expected} against {goal}, {count}: power {percent(found)}")
    print_table("Sample size", ["Metric", "Expected", "Goal", "Size", "Asked", "Calculated", "Simulated"], rows)
    return misses


def _size(target, clusters, *scores):
    if isinstance(clusters, sizes.Sites):
        return (
            sizes.site_auc_size(target, *scores, clusters) if scores else sizes.site_proportion_size(target, clusters)
        )
    if scores:
        return sizes.auc_size(target, *scores, clusters)
    return sizes.clustered_proportion_size(target, clusters) if clusters else sizes.proportion_size(target)


def _study(truth, units, clusters, rng):
    """Each row's true value, class and normal value, and the design.

    Two rows of a subject share one value with chance r and are otherwise independent. So any function of them has
    correlation r, and the design effect is exactly the stated one.
    """
    if isinstance(clusters, sizes.Sites):
        rows = np.arange(sum(units))
        site = rows % clusters.count
        truths = rng.normal(truth, clusters.sd, clusters.count).clip(0, 1)[site]
        return truths, rows < units[0], rng.standard_normal(len(rows)), Design(len(rows), cluster=site, sites=True)
    size = clusters.size if clusters else 1
    cluster = np.repeat(np.arange(sum(units)), size)
    z = rng.standard_normal(len(cluster))
    if clusters:
        copies = rng.random(len(z)) < np.sqrt((clusters.design_effect - 1) / (size - 1))
        z = np.where(copies, rng.standard_normal(sum(units))[cluster], z)
    return truth, cluster < units[0], z, Design(len(z), cluster=cluster if clusters else None)


def _auc(sd_ratio, truth, positive, z, design):
    score = np.where(positive, sd_ratio * z + special.ndtri(truth) * np.hypot(1, sd_ratio), z)
    return Auc.of(Ranking(positive, score, design)).primary(LEVEL)


def _sensitivity(truth, positive, z, design):
    return proportion("sensitivity", z < special.ndtri(truth), positive, design, LEVEL, "")[0]


if __name__ == "__main__":
    command(main)
