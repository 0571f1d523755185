"""What few defaults can and cannot show about a PD."""

from bisect import bisect_left
from collections.abc import Callable

from scipy import special

from rocaudit.stats.credit.cycle import vasicek_p

POWER = 0.8
# Halving an interval of probits this often leaves nothing that a report prints.
_HALVINGS = 32


def most_prudent_pd(defaults: float, size: float, level: float) -> float:
    """Pluto and Tasche's (2005) PD: the one-sided Clopper-Pearson upper limit, on a grade and all worse ones."""
    return float(special.betaincinv(defaults + 1, size - defaults, level)) if defaults < size else 1.0


def critical_defaults(p_value: Callable[[int], float], size: int, significance: float) -> int | None:
    """The fewest defaults, from one, at which a test rejects. None if it passes even when all default."""
    counts = range(1, size + 1)
    place = bisect_left(counts, True, key=lambda defaults: p_value(defaults) < significance)
    return counts[place] if place < size else None


def detectable_pd(critical: int, size: int, correlation: float) -> float:
    """The true PD at which the defaults reach the critical number with the chance `POWER`."""
    if not correlation:
        return float(special.betaincinv(critical, size - critical + 1, POWER))
    low, high = -9.0, 9.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        too_low = vasicek_p(critical, size, float(special.ndtr(middle)), correlation) < POWER
        low, high = (middle, high) if too_low else (low, middle)
    return float(special.ndtr(high))
