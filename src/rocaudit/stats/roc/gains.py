"""What the riskiest share of the cases holds: cumulative gains, and the amounts that alerts detect."""

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.roc.operating_points import METHOD, OperatingPoint
from rocaudit.stats.roc.ranking import Ranking


def positives_in_top(ranking: Ranking, shares: Floats) -> Floats:
    """The mass of positives in each top share of all the mass. Tied scores at a cut are shared pro rata."""
    return np.asarray(np.interp(shares * ranking.called[-1], ranking.called, ranking.tp))


def gain(ranking: Ranking, share: float, level: float) -> Estimate:
    """The share of all positives that lies in the riskiest `share` of the cases: the CAP curve's height there."""

    def masses(shares: Floats) -> Floats:
        found = positives_in_top(ranking, shares)
        return np.array([found, ranking.m - found])

    found = float(positives_in_top(ranking, np.array(share)))
    value = min(found / ranking.m, 1.0)
    estimate = Estimate("gain", method=METHOD, value=value, numerator=found, denominator=ranking.m)
    if share == 1:
        return estimate
    cut = OperatingPoint(ranking, "alert_rate", share, level)
    return cut.profiled(
        estimate, cut.size(cut.table.measure("sensitivity")[0]), masses, [cut.correlation("sensitivity")]
    )


def value_detected(called: Bools, amount: Floats, design: Design, level: float) -> Estimate:
    """The share of the amount that lies in the rows called positive: a proportion with the amounts as weights.

    `amount` is zero for negatives.
    """
    rows = np.flatnonzero(amount > 0)
    design = design.take(rows)
    weight = amount[rows] if design.weight is None else amount[rows] * design.weight
    by_value = Design(len(rows), design.count, weight, design.cluster, sites=design.sites)
    every_row = np.ones(len(rows), np.bool_)
    return proportion("value_detected", called[rows], every_row, by_value, level, "no_amounts")[0]


def value_within_budget(cut: OperatingPoint, amount: Floats) -> Estimate:
    """`value_detected` at an alert budget, with an interval that allows for the threshold's own error."""
    ranking, design = cut.ranking, cut.ranking.design
    called = ranking.calls(cut.point)
    share = value_detected(called, amount, design, cut.level)
    running = ranking.running_total((amount * design.mass)[ranking.order])

    def masses(budgets: Floats) -> Floats:
        found = running[cut.points(budgets)]
        return np.array([found, running[-1] - found])

    # More alerts detect more, so to ignore the two shares' correlation is cautious.
    return cut.profiled(share, cut.size(share), masses, [0])
