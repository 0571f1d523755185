"""Comparisons of subgroups and of periods: their intervals, and the false alarms and power of their warnings."""

import numpy as np
from alarms import Alarms
from designs import Clustered, Independent, Sites, Weighted
from scipy import special
from scores import scores
from tally import LEVEL, RUNS, Intervals, command, generator, limits

from rocaudit.stats import subgroups
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.intervals.proportions import for_comparing
from rocaudit.stats.periods import has_fallen, latest_change
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ranking import Ranking

EVEN, RARE = (1 / 3, 1 / 3, 1 / 3), (0.02, 0.08, 0.3, 0.6)
# Rows of a cluster fall in any level.
PATIENTS, WEIGHTED = Clustered(100, 6, False, 0.5, False), Weighted(300, 300, "lognormal weights")
SITES = Sites(10, 400, False, 0.1)
# The design, the number of columns, the shares of their levels, and the AUC, sensitivity and specificity in the first
# level of the first column and in all other rows.
SUBGROUPS = (
    (Independent(200, 200), 5, EVEN, 0.85, 0.85),
    (Independent(200, 200), 10, RARE, 0.9, 0.9),
    (Independent(40, 2000), 5, RARE, 0.8, 0.8),
    (Independent(60, 2000), 5, EVEN, 0.9, 0.9),
    (PATIENTS, 5, RARE, 0.85, 0.85),
    (WEIGHTED, 5, RARE, 0.85, 0.85),
    (SITES, 5, EVEN, 0.85, 0.85),
    (Independent(200, 200), 5, EVEN, 0.75, 0.9),
    (Independent(500, 500), 5, RARE, 0.5, 0.9),
    (PATIENTS, 2, EVEN, 0.7, 0.9),
    (WEIGHTED, 2, EVEN, 0.7, 0.9),
    (SITES, 2, EVEN, 0.7, 0.9),
)
# The design, the number of periods, and the same three measures in the latest period and before it.
PERIODS = (
    (Independent(40, 800), 8, 0.8, 0.8),
    (Independent(400, 400), 4, 0.97, 0.97),
    (Independent(400, 2000), 4, 0.8, 0.8),
    (PATIENTS, 4, 0.85, 0.85),
    (WEIGHTED, 4, 0.85, 0.85),
    (SITES, 4, 0.85, 0.85),
    (Independent(200, 2000), 8, 0.5, 0.8),
    (Independent(400, 2000), 4, 0.72, 0.8),
)
# The design, the first level's share of the rows, and the AUC in it and in the other.
DIFFERENCES = (
    (Independent(60, 60), 0.2, 0.75, 0.75),
    (Independent(200, 200), 0.1, 0.95, 0.95),
    (Independent(60, 2000), 0.3, 0.8, 0.9),
    (Independent(400, 400), 0.5, 0.75, 0.9),
    (PATIENTS, 0.5, 0.8, 0.85),
    (WEIGHTED, 0.5, 0.8, 0.85),
    (SITES, 0.5, 0.8, 0.85),
)


def main(runs=RUNS):
    # A study of many columns is slow, so these get a part of the runs.
    alarms = Alarms("Warnings on subgroups and periods")
    intervals = Intervals("Differences between subgroups and periods", runs // 2)
    for setting in SUBGROUPS:
        _subgroups(alarms, runs // 5, *setting)
    for setting in PERIODS:
        _periods(alarms, intervals, runs // 4, *setting)
    for setting in DIFFERENCES:
        _differences(intervals, runs // 2, *setting)
    return alarms.report() + intervals.report()


def _subgroups(alarms, runs, design, columns, shares, first, others):
    rng, fired = generator("subgroups", design, columns, shares, first, others), []
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        codes = rng.choice(len(shares), (columns, drawn.rows), p=shares)
        score, calls = _outputs(positive, z[0], codes[0] == 0, first, others)
        tests = []
        for column in codes:
            aucs, *rates = _series(positive, score, calls, drawn, column, len(shares))
            tests += [subgroups.auc_heterogeneity(aucs), *(subgroups.share_heterogeneity("", each) for each in rates)]
        fired.append(bool(subgroups.differing(tests, LEVEL)))
    setting = f"{design}; {columns} columns, smallest level {shares[0]:.0%}; {first} against {others}"
    alarms.add("subgroups_differ", setting, first == others, fired)


def _periods(alarms, intervals, runs, design, periods, latest, earlier):
    rng, found = generator("periods", design, periods, latest, earlier), []
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        codes = rng.integers(periods, size=drawn.rows)
        score, calls = _outputs(positive, z[0], codes == periods - 1, latest, earlier)
        series = _series(positive, score, calls, drawn, codes, periods)
        found.append(with_holm([latest_change("", levels, LEVEL)[1] for levels in series]))
    setting = f"{design}; {periods} periods; {latest} after {earlier}"
    fired = [any(has_fallen(change, LEVEL) for change in changes) for changes in found]
    alarms.add("latest_period_worse", setting, latest == earlier, fired)
    for position, metric in enumerate(("auc_latest_change", "sensitivity_latest_change")):
        methods = {"MOVER": [limits(changes[position]) for changes in found]}
        intervals.add(f"{metric}, {design.kinds[0]}", setting, metric, design.kinds, latest - earlier, None, methods)


def _differences(intervals, runs, design, share, first, second):
    rng, methods = generator("differences", design, share, first, second), {"MOVER": [], "Unpaired DeLong": []}
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        in_first = rng.random(drawn.rows) < share
        score, _ = _outputs(positive, z[0], in_first, first, second)
        levels = [_auc(positive[rows], score[rows], drawn.take(rows)) for rows in (in_first, ~in_first)]
        mover, delong = subgroups.auc_difference(*levels, LEVEL)
        half = special.stdtrit(delong.df, (1 + LEVEL) / 2) * delong.std_error if delong.df else np.nan
        methods["MOVER"].append(limits(mover))
        methods["Unpaired DeLong"].append(((delong.value or 0) - half, (delong.value or 0) + half))
    metric, setting = "auc_subgroup_difference", f"{design}, {first} against {second}"
    intervals.add(f"{metric}, {design.kinds[0]}", setting, metric, design.kinds, first - second, None, methods)


def _outputs(positive, z, chosen, if_chosen, otherwise):
    """Outputs whose AUC, sensitivity and specificity have one value in the chosen rows and another elsewhere."""
    score = np.where(chosen, scores("binormal", if_chosen, z, positive), scores("binormal", otherwise, z, positive))
    right = np.where(positive, -z, z) < special.ndtri(np.where(chosen, if_chosen, otherwise))
    return score, right == positive


def _series(positive, score, calls, design, codes, levels):
    """The AUCs, the sensitivities and the specificities of the levels."""
    found = []
    for level in range(levels):
        rows = codes == level
        within = design.take(rows)
        confusion = Confusion(positive[rows], calls[rows], within, LEVEL)
        rates = [
            confusion.as_level(for_comparing(confusion.measure(metric))) for metric in ("sensitivity", "specificity")
        ]
        found.append([_auc(positive[rows], score[rows], within), *rates])
    return list(zip(*found, strict=True))


def _auc(positive, score, design):
    ranking = Ranking(positive, score, design)
    auc = Auc.of(ranking)
    return subgroups.Level.of_auc(ranking, auc, auc.primary(LEVEL))


if __name__ == "__main__":
    command(main)
