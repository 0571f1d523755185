"""One AUC of independent rows, without tracking which row went where.

A `Ranking` keeps every row's place, which comparisons, weights and clusters need. One plain AUC
needs only each class's sorted values, and gets them in a third of the time.
"""

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.design import Design
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.threads import in_threads

# A row of the smaller class is searched for as well as sorted.
_COST_OF_PLACING = 6


def single_auc(positive: Bools, score: Floats, jobs: int | None = None) -> Auc:
    positives = int(np.count_nonzero(positive))
    negatives = len(positive) - positives
    few, many = sorted((positives, negatives))
    in_smaller = positive if positives == few else ~positive
    is_high = score > _halfway(score, in_smaller)
    sides = in_threads(
        lambda side: _places(score, side & in_smaller, side & ~in_smaller), (~is_high, is_high), len(score), jobs
    )
    (low, larger_below), (high, _) = sides
    below, not_above = np.hstack([low, high + larger_below])

    # Placements, in half pairs: one for each of the smaller class, and one for each run of the larger between them.
    of_few = below + not_above
    pairs, wins = 2 * few * many, int(of_few.sum())
    tied = bool((below != not_above).any())
    edges = np.sort(np.concatenate([below, not_above]), kind="stable") if tied else below
    runs = np.diff(edges, prepend=0, append=many).astype(np.float64)
    share = wins / pairs
    variance = (
        Design(few).variance(of_few / (2 * many) - share) / few**2
        + Design(len(runs), count=runs).variance(np.linspace(1 - share, -share, len(runs))) / many**2
    )
    sizes = Design(2, count=np.array([positives, negatives], dtype=np.float64))
    return Auc.under(sizes, np.array([True, False]), (wins if few == positives else pairs - wins) / pairs, variance)


def _halfway(score: Floats, in_smaller: Bools) -> Floats:
    """Scores on either side of any value can be placed apart. This one shares the work about evenly."""
    glanced = slice(None, None, len(score) // 1000 + 1)
    by_cost = np.sort(score[glanced].repeat(np.where(in_smaller[glanced], _COST_OF_PLACING, 1)))
    return by_cost[len(by_cost) // 2, None]


def _sorted(score: Floats, among: Bools) -> Floats:
    values = score.compress(among)
    values.sort()
    return values


def _places(score: Floats, placed: Bools, others: Bools) -> tuple[Ints, int]:
    """How many of the others lie below each placed score, how many not above it, and how many there are."""
    values, against = _sorted(score, placed), _sorted(score, others)
    below = against.searchsorted(values)
    tied = len(against) and (against.take(below, mode="clip") == values).any()
    return np.stack([below, against.searchsorted(values, side="right") if tied else below]), len(against)
