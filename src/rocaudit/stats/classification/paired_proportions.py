"""The difference between two proportions measured on the same rows."""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value, two_sided_p
from rocaudit.stats.intervals.heavy_rows import heaviest_weight, unseen_mass
from rocaudit.stats.intervals.proportions import capped_size, df_shrinkage
from rocaudit.stats.roc.auc import edge_of


def paired_difference(metric: str, first: Bools, second: Bools, among: Bools, design: Design, level: float) -> Estimate:
    """Among the given rows, the share that the first gets right minus the share that the second does."""
    heaviest = heaviest_weight(design, among)
    design, cell = design.pooled((first.view(np.uint8) + np.uint8(2) - second) * among, 4)
    inside, advantage = cell > 0, np.array([0.0, -1, 0, 1])[cell]
    first_only, second_only, size = (design.total(rows) for rows in (advantage > 0, advantage < 0, inside))
    estimate = Estimate(metric, method="tango" if design.simple else "tango_effective")
    if design.units(inside) < (1 if design.simple else 2):
        return estimate.with_(note="Not estimable: the class has too few independent cases.")
    value, discordant = (first_only - second_only) / size, (first_only + second_only) / size
    estimate = estimate.with_(value=value, numerator=first_only - second_only, denominator=size)

    critical = critical_value(level)
    if design.simple:
        variance = (discordant - value**2) / size
        lower, upper = tango_interval(first_only, second_only, size, critical)
        p_value = 1.0
        if first_only != second_only:
            p_value = 2 * float(special.betainc(max(first_only, second_only), min(first_only, second_only) + 1, 0.5))
        return estimate.with_(std_error=math.sqrt(variance), lower=lower, upper=upper, p_value=p_value)

    variance = design.variance((advantage - value) * inside / size)
    kish = design.effective_units(inside)
    # The variance rests on the units in which the models disagree, so those are the events.
    events = design.effective_units(advantage != 0)
    shrink = capped_size(discordant - value**2, variance, events / kish, kish, design.observations(inside)) / size
    shrink *= df_shrinkage(design.units(inside), level)
    lower, upper = tango_interval(first_only * shrink, second_only * shrink, size * shrink, critical)
    p_value = two_sided_p(value * math.sqrt(size * shrink / discordant)) if discordant else 1.0
    if heaviest:
        # Heavy rows that the sample missed could all favour the other model.
        unseen = unseen_mass(heaviest, level)
        lower = min(lower, (first_only - unseen) / (size - second_only + unseen))
        upper = max(upper, (unseen - second_only) / (size - first_only + unseen))
        p_value = max(p_value, math.exp(-max(first_only, second_only) / heaviest))
    return estimate.with_(std_error=math.sqrt(variance), lower=lower, upper=upper, p_value=p_value)


def tango_interval(first_only: float, second_only: float, size: float, critical: float) -> tuple[float, float]:
    """Tango's (1998) score interval for (first_only - second_only) / size."""

    def plausible(truth: float) -> bool:
        slope = (2 * size - first_only + second_only) * truth - first_only - second_only
        root = math.sqrt(max(slope**2 + 8 * size * second_only * truth * (1 - truth), 0))
        variance = size * ((root - slope) / (2 * size) + truth * (1 - truth))
        return (first_only - second_only - size * truth) ** 2 <= critical**2 * variance

    observed = (first_only - second_only) / size
    return edge_of(plausible, observed, -1.0), edge_of(plausible, observed, 1.0)
