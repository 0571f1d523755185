"""Whether performance in the latest period has fallen below that of the earlier ones."""

from collections.abc import Sequence

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.multiplicity import confirmed
from rocaudit.stats.subgroups import Level, contrast


def latest_change(metric: str, periods: Sequence[Level], level: float) -> tuple[int | None, Estimate]:
    """The latest period that has an interval, by its position, and its estimate less the mean of the earlier ones.

    The mean weighs each period by its size. Pooling their rows would not do: where scores and prevalence move together
    over time, a pooled AUC is higher than that of any period.
    """
    usable = [position for position, period in enumerate(periods) if period.estimate.interval]
    if len(usable) < 2:
        notes = note("too_few_periods")
        return None, Estimate(metric, method="mover_levels", notes=notes)
    sizes = np.array([periods[position].size for position in usable[:-1]])
    weights = np.append(-sizes / sizes.sum(), 1)
    return usable[-1], contrast(metric, [periods[position] for position in usable], weights, level)


def has_fallen(change: Estimate, level: float) -> bool:
    """The change must have been adjusted together with those of every other model and measure."""
    return confirmed(change, level) and change.value is not None and change.value < 0
