"""The C statistics: how often, of two rows, the one that has the event first scores higher.

A case is compared with each row that was followed for longer, or censored at its time. Only events up to the horizon
count. The variance is the infinitesimal jackknife's, with the weights taken as known.
"""

import numpy as np

from rocaudit.array_types import Floats, Ints
from rocaudit.model.messages import note
from rocaudit.stats.intervals.added_unit import ADDED_TO_AUC
from rocaudit.stats.sorting import dense_ranks, sort_descending
from rocaudit.stats.survival.follow_up import COMPETING, FollowUp, from_the_end, just_before
from rocaudit.stats.survival.measure import FEWEST_OF_A_KIND, TOO_FEW, Measure


def ranks_of(score: Floats) -> Ints:
    """Each row's place among the distinct scores, from the highest."""
    return dense_ranks(*sort_descending(score))


class Pairs:
    """The pairs that one C statistic compares. They depend on follow-up alone, so all models share them.

    - `c_harrell` weighs them equally (Harrell and others 1982).
    - `c_uno` weighs them by 1/G(time−)², so that it does not depend on the censoring (Uno and others 2011).
    - `c_wolbers` weighs them equally, and keeps a row with a competing event as one that never has the event
      (Wolbers and others 2009). The other two count it as censored.
    """

    def __init__(self, follow_up: FollowUp, metric: str) -> None:
        self.metric, cases, place = metric, follow_up.cases, follow_up.place
        self._weight = cases.astype(np.float64)
        if metric == "c_uno":
            self._weight[cases] = follow_up.cause_specific.weight[cases] ** 2
        if metric == "c_wolbers":
            place = np.where(follow_up.status == COMPETING, len(follow_up.times), place)
        # A case is compared with each row of a later turn.
        self._turn = 2 * place + ~cases
        self._latest_first = sort_descending(self._turn)[0]
        later = np.append(from_the_end(np.bincount(self._turn))[1:], 0)[self._turn]
        earlier = just_before(np.cumsum(np.bincount(self._turn, self._weight)), 0)[self._turn]
        as_case = self._weight * later
        self._total, self._holding = float(as_case.sum()), as_case + earlier
        self._largest = float(as_case.max(initial=0))
        self._fewest = min(int(np.count_nonzero(as_case)), int(later.max(initial=0)))

    def concordance(self, ranks: Ints) -> Measure:
        # Imported here because it loads Numba.
        from rocaudit.stats.survival.dominance import passed_and_lower

        if not self._total:
            return Measure(self.metric, notes=note("no_pairs"))
        outranked = passed_and_lower(self._latest_first, self._turn, ranks.max() - ranks, np.ones(len(ranks)))
        as_case = self._weight * outranked
        as_other = passed_and_lower(self._latest_first[::-1].copy(), self._turn, ranks, self._weight)
        value = min(float(as_case.sum()) / self._total, 1.0)
        influence = (as_case + as_other - value * self._holding) / self._total
        added = ADDED_TO_AUC * self._largest / self._total
        notes = TOO_FEW if self._fewest < FEWEST_OF_A_KIND else ()
        return Measure(self.metric, value, influence, (added, added), of_pairs=True, notes=notes)
