"""The size and power of the tests that compare subgroups."""

import numpy as np
from designs import CLUSTERED, WEIGHTED, Independent, group_of
from scipy import special
from scores import scores
from tally import LEVEL, NOT_JUDGED, RUNS, Tests, command, generator

from rocaudit.stats import subgroups
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ranking import Ranking

EVEN, UNEVEN = (1 / 3, 1 / 3, 1 / 3), (0.1, 0.3, 0.6)
# The design, the levels' shares of the rows, and the AUC and sensitivity in the first level and in the others.
# Rows of a cluster fall in any level.
SETTINGS = (
    (Independent(60, 60), EVEN, 0.75, 0.75),
    (Independent(200, 200), UNEVEN, 0.75, 0.75),
    (Independent(200, 200), UNEVEN, 0.95, 0.95),
    (Independent(200, 200), EVEN, 0.75, 0.9),
    (CLUSTERED[6], EVEN, 0.8, 0.8),
    (CLUSTERED[2], EVEN, 0.8, 0.8),
    (CLUSTERED[2], EVEN, 0.75, 0.9),
    (WEIGHTED[5], EVEN, 0.8, 0.8),
    (WEIGHTED[6], EVEN, 0.8, 0.8),
    (WEIGHTED[5], EVEN, 0.75, 0.9),
)


def main(runs=RUNS):
    table = Tests("Subgroup tests", runs)
    for design, shares, first, others in SETTINGS:
        rng = generator("subgroups", design, shares, first, others)
        found = zip(*(_p_values(design, shares, (first, others, others), rng) for _ in range(runs)), strict=True)
        names = ("AUC heterogeneity", "sensitivity heterogeneity", f"unpaired DeLong {NOT_JUDGED}")
        for name, p_values in zip(names, found, strict=True):
            setting = f"{design}, {first}, smallest level {shares[0]:.0%}"
            table.add(f"{group_of(design)}, {name}", setting, first == others, {"primary": p_values})
    return table.report()


def _p_values(design, shares, truths, rng):
    positive, z, drawn = design.draw(rng)
    level_of_row = np.searchsorted(np.cumsum(shares[:-1]), rng.random(drawn.rows))
    aucs, sensitivities = [], []
    for level, truth in enumerate(truths):
        rows = level_of_row == level
        within, y, x = drawn.take(rows), positive[rows], z[0, rows]
        ranking = Ranking(y, scores("binormal", truth, x, y), within)
        auc = Auc.of(ranking)
        influence = None if auc.obstacle or not auc.clustered else ranking.auc_influence()
        aucs.append(subgroups.Level.of(auc.primary(LEVEL), 0.0 if auc.obstacle else auc.variance, 0, within, influence))
        confusion = Confusion(y, x > -special.ndtri(truth), within, LEVEL)
        sensitivities.append(confusion.as_level(confusion.measure("sensitivity")[0]))
    return (
        subgroups.auc_heterogeneity(aucs).p_value,
        subgroups.share_heterogeneity("sensitivity_heterogeneity", sensitivities).p_value,
        subgroups.auc_difference(aucs[0], aucs[2]).p_value,
    )


if __name__ == "__main__":
    command(main)
