"""Whether a modality's mean differs between subgroups, which may share their readers or their cases."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import two_sided_p
from rocaudit.stats.readers.performance import FEWEST, Performance
from rocaudit.stats.readers.student import NOISE

METHOD = "or_pairwise"
# With fewer cases of a class, a level's variance is too unsteady to test on.
SMALL_CLASS = 15


class Level(NamedTuple):
    """One modality's results in a subgroup. It has a column for every reader, and only the cases that `cases` marks."""

    performance: Performance
    cases: Bools

    @property
    def can_be_tested(self) -> bool:
        usable = self.performance.usable[0]
        return int(usable.sum()) >= FEWEST and self.performance.take(readers=usable).cases(0) >= SMALL_CLASS


def heterogeneity(levels: Sequence[Level]) -> Estimate:
    """The smallest p-value among the pairs of levels, with Bonferroni's adjustment.

    A pair's variance is Obuchowski and Rockette's: that between readers, plus what different readers' errors share.
    The first part is the paired one for levels of cases, and Welch's for levels of readers.
    """
    test = Estimate(f"{levels[0].performance.metric}_heterogeneity", method=METHOD)
    tested = [level for level in levels if level.can_be_tested]
    if len(tested) < 2:
        return test.noted("too_few_levels_of_reads", least=SMALL_CLASS)

    values = np.array([level.performance.values[0] for level in tested])
    usable = np.array([level.performance.usable[0] for level in tested])
    readers, means, shared = usable.sum(1), values.mean(1, where=usable), _between_other_readers(tested, usable)
    deviations = np.where(usable, values - means[:, None], 0) / np.sqrt(readers * (readers - 1))[:, None]
    p_values = []
    for a, b in combinations(range(len(tested)), 2):
        between = float(((deviations[a] - deviations[b]) ** 2).sum())
        variance = between + max(shared[a, a] + shared[b, b] - 2 * shared[a, b], 0)
        df = (min(readers[a], readers[b]) - 1) * (variance / between) ** 2 if between > NOISE else math.inf
        p_values.append(two_sided_p((means[a] - means[b]) / math.sqrt(variance), df) if variance > NOISE else 1.0)
    test = test.with_(p_value=min(p_values) * len(p_values))
    return test if len(tested) == len(levels) else test.noted("levels_of_reads_left_out", least=SMALL_CLASS)


def _between_other_readers(levels: Sequence[Level], usable: Bools) -> Floats:
    """For each two levels, the mean covariance of different readers' results. No read lies in two levels."""
    totals, own = np.zeros((len(levels), len(levels[0].cases))), np.zeros(len(levels))
    for place, level in enumerate(levels):
        terms = level.performance.jackknife_terms()[0]
        totals[place, level.cases], own[place] = terms.sum(0), (terms**2).sum()
    readers = usable.sum(1)
    pairs = np.outer(readers, readers) - usable.astype(np.float64) @ usable.T
    return np.asarray((totals @ totals.T - np.diag(own)) / pairs)
