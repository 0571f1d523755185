"""Intervals for a proportion under any design."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import Uncertainty, class_unit_masses


def wilson_interval(share: float, size: float, critical: float) -> tuple[float, float]:
    """Wilson's score interval (Newcombe 1998, method 3): each p with (share − p)² ≤ critical² p(1 − p)/size."""
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half


def clopper_pearson_interval(hits: float, size: float, level: float) -> tuple[float, float]:
    """Clopper and Pearson's exact interval (Newcombe 1998, method 5), as beta quantiles. Counts may be fractions."""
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
    unit_masses: tuple[float, float] | None = None,
) -> list[Estimate]:
    """The share of `among` that is also `hit`, by each valid method, the primary one first.

    `empty` is the note's code for when no row is among them. `unit_masses` are those of one more unit of misses and
    of hits, where the rows among them do not show these: a PPV with no false positive has no negative's weight.
    """
    if design.is_simple(among, unit_masses):
        return list(
            counted_proportion(metric, design.observations(hit & among), design.observations(among), level, empty)
        )
    hits, size = design.total(hit & among), design.total(among)
    counted = Estimate(metric, method="site_cr2" if design.sites else "added_unit", numerator=hits, denominator=size)
    if not size:
        return [counted.with_(notes=note(empty))]
    share = hits / size
    influence = (hit - share) * among / size
    uncertainty = Uncertainty.of_mean(influence, among, design, unit_masses)
    if design.units(among) < 2:
        return [counted.with_(value=share, notes=uncertainty.notes)]
    lower, upper = uncertainty.limits(share, level)
    primary = counted.with_(
        value=share, std_error=uncertainty.std_error, lower=lower, upper=upper, notes=uncertainty.notes
    )
    variance = design.variance(influence) if design.sites else uncertainty.variance
    lower, upper = korn_graubard_interval(share, variance, design.observations(among), design.units(among), level)
    published = counted.with_(
        method="korn_graubard", primary=False, value=share, std_error=math.sqrt(variance), lower=lower, upper=upper
    )
    return [primary, published]


def for_comparing(methods: Sequence[Estimate]) -> Estimate:
    """The primary one of `proportion`, or the exact one in place of Wilson's, which would make a gap of one case."""
    return methods[-1] if methods[0].method == "wilson" else methods[0]


# Small subgroups give the same few counts over and over.
@lru_cache(4096, typed=True)
def counted_proportion(metric: str, hits: float, size: float, level: float, empty: str) -> tuple[Estimate, ...]:
    """Of independent rows that weigh the same: by Wilson's interval, and then by Clopper and Pearson's."""
    hits, size = float(hits), float(size)
    counted = Estimate(metric, method="wilson", numerator=hits, denominator=size)
    if not size:
        return (counted.noted(empty),)
    share = hits / size
    lower, upper = wilson_interval(share, size, critical_value(level))
    counted = counted.with_(value=share, std_error=math.sqrt(share * (1 - share) / size))
    return counted.with_(lower=lower, upper=upper), as_exact(counted, level)


def korn_graubard_interval(share: float, variance: float, rows: int, units: int, level: float) -> tuple[float, float]:
    """Korn and Graubard's (1998) interval: Clopper and Pearson's on an effective size, which is at most the rows.

    That size is p(1 − p)/variance, times the squared ratio of Student's t on rows − 1 to that on units − 1.
    """
    size = float(rows)
    if variance > 0 and 0 < share < 1:
        t_ratio = critical_value(level, rows - 1) / critical_value(level, units - 1)
        size = min(size, share * (1 - share) / variance * t_ratio**2)
    return clopper_pearson_interval(share * size, size, level)


def class_rate(metric: str, positive: Bools, design: Design, level: float) -> list[Estimate]:
    """The share of all rows that are positive."""
    pooled, cell = design.pooled(positive.view(np.uint8), 2)
    return proportion(metric, cell == 1, cell >= 0, pooled, level, "no_rows", class_unit_masses(positive, design))
