"""Intervals for a proportion under any design."""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.heavy_rows import heaviest_weight, unseen_mass

_FEW_EVENTS = 5


def wilson_interval(share: float, size: float, critical: float) -> tuple[float, float]:
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half


def clopper_pearson_interval(hits: float, size: float, level: float) -> tuple[float, float]:
    tail = (1 - level) / 2
    return (
        float(special.betaincinv(hits, size - hits + 1, tail)) if hits > 0 else 0.0,
        float(special.betaincinv(hits + 1, size - hits, 1 - tail)) if hits < size else 1.0,
    )


def as_exact(counted: Estimate, level: float) -> Estimate:
    """A proportion of independent rows, with Clopper and Pearson's interval."""
    assert counted.numerator is not None
    assert counted.denominator is not None
    lower, upper = clopper_pearson_interval(counted.numerator, counted.denominator, level)
    return counted.with_(method="clopper_pearson", primary=False, lower=lower, upper=upper)


def chance_of_at_least(hits: Floats | float, size: Floats | float, share: float) -> Floats:
    """The binomial distribution's upper tail, for one or more hits."""
    return np.where(hits > size, 0.0, special.betainc(hits, np.maximum(size - hits + 1, 1), share))


def wilson_overreaches(estimate: Estimate, goal: float, level: float) -> bool:
    """Whether a Wilson bound clears this goal on a count that a model exactly at the goal reaches too often.

    It happens where a lower bound rests on a few hits, or an upper one on a few misses. Judging such a
    criterion on the Clopper-Pearson interval instead keeps false passes within 1 - level at every size.
    """
    hits, size, interval = estimate.numerator, estimate.denominator, estimate.interval
    if estimate.method != "wilson" or hits is None or size is None or interval is None or not 0 < goal < 1:
        return False
    if goal <= interval[0]:
        return bool(chance_of_at_least(hits, size, goal) > 1 - level)
    return goal >= interval[1] and bool(chance_of_at_least(size - hits, size, 1 - goal) > 1 - level)


def proportion(
    metric: str,
    hit: Bools,
    among: Bools,
    design: Design,
    level: float,
    empty: str,
    heaviest: tuple[float, float] | None = None,
) -> list[Estimate]:
    """The share of `among` that is also `hit`, by each valid method, the primary one first.

    `empty` says what is lacking when no row is among them. `heaviest` is the largest weight that a hit, and a
    miss, could have had; by default both are the largest among the rows.
    """
    hits, size = design.total(hit & among), design.total(among)
    method = "wilson" if design.simple else "korn_graubard"
    counted = Estimate(metric, method=method, numerator=hits, denominator=size)
    if not size:
        return [counted.with_(note=f"Not estimable: there are no {empty}.")]
    share = hits / size

    if design.simple:
        counted = counted.with_(value=share, std_error=math.sqrt(share * (1 - share) / size))
        wilson = wilson_interval(share, size, critical_value(level))
        return [counted.with_(lower=wilson[0], upper=wilson[1]), as_exact(counted, level)]

    if design.units(among) < 2:
        return [counted.with_(value=share, note="No interval: it rests on a single independent case.")]
    variance = design.variance((hit - share) * among / size)
    kish, rows = design.effective_units(among), design.observations(among)
    effective = capped_size(share * (1 - share), variance, min(share, 1 - share), kish, rows)
    effective *= df_shrinkage(design.units(among), level)
    lower, upper = clopper_pearson_interval(share * effective, effective, level)
    unseen_hits, unseen_misses = (unseen_mass(w, level) for w in heaviest or (heaviest_weight(design, among),) * 2)
    lower = min(lower, hits / (hits + unseen_misses)) if hits else 0.0
    upper = max(upper, unseen_hits / (unseen_hits + size - hits)) if hits < size else 1.0
    return [counted.with_(value=share, std_error=math.sqrt(variance), lower=lower, upper=upper)]


def class_rate(metric: str, positive: Bools, design: Design, level: float, empty: str = "rows") -> list[Estimate]:
    """The share of all rows that are positive."""
    pooled, cell = design.pooled(positive.view(np.uint8), 2)
    return proportion(metric, cell == 1, cell >= 0, pooled, level, empty)


def capped_size(unit_variance: float, variance: float, rarer_share: float, kish: float, rows: float) -> float:
    """How many independent, equal rows would give this variance.

    Where events are few the design-based variance is unreliable, so whole units count at most once.
    """
    cap = kish if variance <= 0 or kish * rarer_share < _FEW_EVENTS else rows
    return min(cap, unit_variance / variance) if variance > 0 and unit_variance > 0 else cap


def df_shrinkage(units: float, level: float) -> float:
    """The factor on an effective size that allows for a variance estimated from so few units."""
    return (critical_value(level) / critical_value(level, units - 1)) ** 2
