"""The 2×2 table at a point of the ROC curve, and how many independent rows each of its shares is worth.

Intervals for the measures of a curve start from these sizes, so they follow the rule for proportions in every design.
"""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.design import Design
from rocaudit.stats.roc.auc import edge_of
from rocaudit.stats.roc.ranking import Ranking

TOO_FEW_CASES = note("too_few_cases")
# For each share, the cells that count and the cells among which, in the order TN, FP, FN, TP.
SHARES = {
    "sensitivity": ((0, 0, 0, 1), (0, 0, 1, 1)),
    "specificity": ((1, 0, 0, 0), (1, 1, 0, 0)),
    "ppv": ((0, 0, 0, 1), (0, 1, 0, 1)),
    "npv": ((1, 0, 0, 0), (1, 0, 1, 0)),
    "alert_rate": ((0, 1, 0, 1), (1, 1, 1, 1)),
}


def cells(ranking: Ranking, tp: Floats, fp: Floats) -> Floats:
    """The masses TN, FP, FN and TP, in the first axis."""
    return np.array([ranking.n - fp, fp, ranking.m - tp, tp])


def table_at(ranking: Ranking, point: int, level: float) -> Confusion:
    """The table of the rule at a point of the curve. Independent rows need no pass over the data."""
    if not ranking.design.simple:
        return Confusion(ranking.positive, ranking.calls(point), ranking.design, level)
    counts = cells(ranking, ranking.tp[point], ranking.fp[point])
    cell = np.flatnonzero(counts)
    return Confusion(cell >= 2, cell % 2 == 1, Design(len(cell), count=counts[cell]), level)


def effective_size(share: Estimate, rows: int, level: float) -> float:
    """The number of independent rows on which Clopper and Pearson's interval reaches as far towards one half.

    It is Korn and Graubard's (1998) effective size, read back from an interval and at most `rows`.
    NaN where the share has no interval.
    """
    if share.value is None or share.interval is None:
        return math.nan
    if share.method in ("wilson", "clopper_pearson"):
        return share.denominator or math.nan
    rarer, limit = (share.value, share.interval[1]) if share.value < 0.5 else (1 - share.value, 1 - share.interval[0])

    def reaches(size: float) -> bool:
        return bool(special.betainc(rarer * size + 1, (1 - rarer) * size, limit) <= (1 + level) / 2)

    return edge_of(reaches, 0.0, rows) or math.nan


def influence(table: Confusion, metric: str) -> Floats:
    """Up to a factor, the derivative of a share with respect to the mass of each of the table's rows."""
    hit, among = np.array(SHARES[metric], dtype=np.float64)
    masses = table.table.ravel()
    return np.asarray((hit * (masses @ among) - among * (masses @ hit))[table.cell])


def correlation(design: Design, first: Floats, second: Floats) -> float:
    """Of two estimates, from their influence values. It is 0 where either has no variance."""
    covariance = design.covariance(np.array([first, second]))
    spread = covariance[0, 0] * covariance[1, 1]
    return float(np.clip(covariance[0, 1] / math.sqrt(spread), -1, 1)) if spread > 0 else 0.0


def class_sizes(ranking: Ranking, point: int, level: float) -> tuple[float, float, float]:
    """The effective sizes of sensitivity and of specificity at a point, and their correlation."""
    if ranking.design.simple:
        return ranking.m, ranking.n, 0.0
    table, metrics = table_at(ranking, point, level), ("sensitivity", "specificity")
    rows = table.design.observations()
    positives, negatives = (effective_size(table.measure(metric)[0], rows, level) for metric in metrics)
    return positives, negatives, correlation(table.design, *(influence(table, metric) for metric in metrics))
