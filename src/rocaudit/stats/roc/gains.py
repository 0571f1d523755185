"""What the riskiest share of the cases holds: cumulative gains, and thresholds that spend an alert budget."""

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.roc.ranking import Ranking


def positives_in_top(ranking: Ranking, shares: Floats) -> Floats:
    """The mass of positives in each top share of all the mass. Tied scores at a cut are shared pro rata."""
    reached = ranking.tp + ranking.fp
    return np.asarray(np.interp(shares * reached[-1], reached, ranking.tp))


def point_within_budget(ranking: Ranking, budget: float) -> int:
    """The point of the curve that calls the most cases positive without passing this share. Ties stay together."""
    reached = ranking.tp + ranking.fp
    return int(np.searchsorted(reached, budget * reached[-1] * (1 + 1e-12), side="right")) - 1


def share_of_value(metric: str, hit: Bools, amount: Floats, design: Design, level: float, empty: str) -> Estimate:
    """The share of the amount that lies in rows with `hit`: a proportion with the amounts as weights."""
    rows = np.flatnonzero(amount > 0)
    design = design.take(rows)
    weight = amount[rows] if design.weight is None else amount[rows] * design.weight
    by_value = Design(len(rows), design.count, weight, design.cluster, sites=design.sites)
    return proportion(metric, hit[rows], np.ones(len(rows), np.bool_), by_value, level, empty)[0]
