"""Measures that weigh the rows whose state at the horizon is known: the AUC, the Brier score and shares of calls.

Cases had the event by the horizon. All others are controls, those with a competing event too.
"""

import math
from dataclasses import dataclass

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import ADDED_TO_AUC
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.survival.follow_up import FollowUp
from rocaudit.stats.survival.measure import FEWEST_OF_A_KIND, NOT_FOLLOWED, TOO_FEW, Measure

SHARES = ("sensitivity", "specificity", "ppv", "npv")
_EMPTY = {
    "sensitivity": "no_events",
    "specificity": "no_controls",
    "ppv": "no_positive_calls",
    "npv": "no_negative_calls",
}
# The variance of a ratio of losses rests mostly on the few rows that were predicted badly.
_ROWS_PER_DF = 4


def ranking_of(follow_up: FollowUp, score: Floats) -> Ranking:
    """The time-dependent ROC curve, with cumulative cases and dynamic controls."""
    known = follow_up.known
    weight = follow_up.weight[known]
    return Ranking(follow_up.cases[known], score[known], Design(len(weight), weight=weight))


def auc(follow_up: FollowUp, ranking: Ranking) -> Measure:
    """The weighted share of case–control pairs in which the case scores higher (Blanche and others 2013)."""
    if reason := _why_not_comparable(follow_up):
        return Measure("auc", notes=reason)
    terms = np.zeros(follow_up.rows)
    terms[follow_up.known] = ranking.auc_influence() * ranking.design.mass * follow_up.rows
    added = ADDED_TO_AUC * follow_up.heaviest / min(ranking.m, ranking.n)
    notes = TOO_FEW if follow_up.fewest < FEWEST_OF_A_KIND else ()
    return Measure("auc", ranking.auc, follow_up.influence(terms), (added, added), of_pairs=True, notes=notes)


def brier(follow_up: FollowUp, risk: Floats | float) -> Measure:
    """The weighted mean of (outcome − risk)² (Graf and others 1999)."""
    if not follow_up.reaches_horizon:
        return Measure("brier", notes=NOT_FOLLOWED)
    terms = follow_up.weight * (follow_up.cases - risk) ** 2
    return Measure("brier", float(terms.mean()), follow_up.influence(terms), (follow_up.heaviest / follow_up.rows,) * 2)


@dataclass(frozen=True, eq=False)
class _OneMinusRatio(Measure):
    df: float = math.inf

    def primary(self, level: float) -> Estimate:
        """Student's interval on the logarithm of the ratio."""
        estimate, ratio = self._estimate("survival_log_ratio"), 1 - self.value
        if self.notes:
            return estimate
        reach = critical_value(level, self.df) * math.sqrt(self.variance) / ratio
        if reach > math.log(np.finfo(float).max):
            return estimate.with_(notes=TOO_FEW)
        factor = math.exp(reach)
        return estimate.with_(lower=1 - ratio * factor, upper=1 - ratio / factor)


def scaled_brier(follow_up: FollowUp, score: Measure) -> Measure:
    """1 − Brier/(F(1 − F)), where F(1 − F) is the Brier score of giving every row the observed risk F."""
    if reason := _why_not_comparable(follow_up):
        return _OneMinusRatio("scaled_brier", notes=reason)
    null = brier(follow_up, float((follow_up.weight * follow_up.cases).mean()))
    ratio = score.value / null.value
    notes = TOO_FEW if follow_up.fewest < FEWEST_OF_A_KIND else note("zero_variance") if 1 - ratio == 1 else ()
    influence, df = (ratio * null.influence - score.influence) / null.value, follow_up.fewest / _ROWS_PER_DF
    return _OneMinusRatio("scaled_brier", 1 - ratio, influence, scale=(-math.inf, 1), notes=notes, df=df)


def share(follow_up: FollowUp, metric: str, called: Bools) -> Measure:
    """One of `SHARES`: the weighted share of right calls among the cases, the controls, the called or the others."""
    among = {"sensitivity": follow_up.cases, "specificity": ~follow_up.cases, "ppv": called, "npv": ~called}[metric]
    weight, right = follow_up.weight * among, called == follow_up.cases
    total = float(weight.sum())
    if not total:
        return Measure(metric, notes=note("all_censored" if among.any() else _EMPTY[metric]))
    if not follow_up.reaches_horizon:
        return Measure(metric, notes=NOT_FOLLOWED)
    value = float((weight * right).sum()) / total
    terms = weight * (right - value) * (follow_up.rows / total)
    return Measure(metric, value, follow_up.influence(terms), (follow_up.heaviest / total,) * 2)


def _why_not_comparable(follow_up: FollowUp) -> Notes:
    """Why cases cannot be set against controls, or else nothing."""
    if not follow_up.cases.any():
        return note("no_events")
    if not follow_up.reaches_horizon:
        return NOT_FOLLOWED
    return () if follow_up.fewest else note("no_controls")
