"""Features in words, each with the periods in which something holds of it."""

from collections import defaultdict
from collections.abc import Iterable

from rocaudit.model.estimate import Estimate
from rocaudit.text import listed

_OVERALL = "overall"


def features_with_periods(estimates: Iterable[Estimate], most_periods: int) -> list[str]:
    """As in "income (overall, 2026-Q1 and 2025-Q4)". A feature that no period singles out stands alone."""
    by_feature = defaultdict(list)
    for estimate in estimates:
        *period, (_, name) = estimate.subset
        by_feature[str(name)].append(str(period[0][1]) if period else _OVERALL)
    words = []
    for name, periods in by_feature.items():
        periods.sort(key=lambda period: (period == _OVERALL, period), reverse=True)
        words.append(name if periods == [_OVERALL] else f"{name} ({listed(periods, most_periods)})")
    return words
