"""The interval that the partial AUC and average precision share."""

from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.bounded_mean import beta_limits
from rocaudit.stats.roc.ranking import Ranking

METHOD = "influence_beta"


def area_limits(value: float, variance: float, size: float, ranking: Ranking, level: float) -> tuple[float, float]:
    """Beta limits for an area from 0 to 1, as if one more of `size` cases lay at either end (Fay and Feuer 1997).

    The variance is first raised by (t/z)² for its degrees of freedom, which the class with fewer units sets.
    """
    units = min(ranking.design.effective_units(rows) for rows in (ranking.positive, ~ranking.positive))
    widening = (critical_value(level, max(units - 1, 1)) / critical_value(level)) ** 2
    return beta_limits(value, variance * widening, size, level)
