"""How many cases a lower bound needs to clear a goal with a given power."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.errors import InputError
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import ADDED_TO_AUC, ADDED_TO_MEAN, PRIOR_DF_OF_AUC, Uncertainty
from rocaudit.stats.intervals.proportions import chance_of_at_least, korn_graubard_interval
from rocaudit.stats.roc.auc import Auc, edge_of

MOST_CASES = 1_000_000
# The least for which the simulations vouch. An exact calculation needs no such floor.
FEWEST_CASES, FEWEST_CLUSTERS, FEWEST_CASES_AT_SITES = 15, 30, 100
_CELLS = 32
# The points at which the spread of a variance between sites is sampled.
_VARIANCE_QUANTILES = (np.arange(16) + 0.5) / 16


@dataclass(frozen=True)
class Target:
    """The lower bound at `level` should exceed `goal` with chance `power` when the truth is `expected`."""

    expected: float
    goal: float
    power: float
    level: float
    # The method that the criterion names, or nothing for the primary one.
    method: str = ""


@dataclass(frozen=True)
class Clusters:
    """Equal clusters, each with `size` rows of one class, which multiply the variance by `design_effect`."""

    size: float = 1
    design_effect: float = 1


@dataclass(frozen=True)
class Sites:
    """Equal sites with both classes. Their true values have the standard deviation `sd` about the expected one."""

    count: int
    sd: float


@dataclass(frozen=True)
class Size:
    """`units` are cases, or clusters if there are any."""

    units: int
    power: float
    # Of an exact calculation: the hits that clear the goal, and the least size that has the power at all.
    hits: int | None = None
    first_enough: int | None = None
    at_floor: bool = False


def proportion_size(target: Target) -> Size:
    """Exact for independent rows. Power falls and rises with size, so this is the size from which it stays enough."""

    def power(sizes: Floats) -> Floats:
        return chance_of_at_least(hits_needed(sizes, target), sizes, target.expected)

    crossing = _least(lambda size: bool(power(np.array([size]))[0] >= target.power), 1)
    # Each hit that rounding adds or removes moves a crossing by about 2 / (expected - goal) cases.
    reach = 50 + math.ceil(10 / (target.expected - target.goal))
    sizes = np.arange(max(crossing - reach, 1), crossing + min(reach, 2 * MOST_CASES), dtype=np.float64)
    powers = power(sizes)
    short = np.flatnonzero(powers < target.power)
    steady = int(short[-1]) + 1 if len(short) else 0
    if steady == len(sizes) or sizes[steady] > MOST_CASES:
        raise _too_many()
    hits = int(hits_needed(sizes[[steady]], target)[0])
    return Size(int(sizes[steady]), float(powers[steady]), hits, int(sizes[np.argmax(powers >= target.power)]))


def hits_needed(sizes: Floats, target: Target) -> Floats:
    """The fewest hits whose lower bound clears the goal. It may exceed the size."""
    goal, tail = target.goal, 1 - target.level
    hits = np.floor(sizes * goal + critical_value(target.level) * np.sqrt(sizes * goal * (1 - goal))) + 1
    if target.method == "wilson":
        return np.asarray(hits)
    if target.method == "clopper_pearson":
        # Its bound clears the goal when the exact test rejects, which can be a few hits before Wilson's does.
        hits, tail = np.maximum(hits - 4, 1), tail / 2
    # The primary rule is Wilson's, with more hits where a model at its goal would reach that many too often.
    while (too_often := chance_of_at_least(hits, sizes, goal) >= tail).any():
        hits += too_often
    return np.asarray(hits)


def clustered_proportion_size(target: Target, clusters: Clusters) -> Size:
    def power(units: int) -> float:
        effective = units * clusters.size / clusters.design_effect

        def clears(share: float) -> bool:
            uncertainty = Uncertainty(share * (1 - share) / effective, (ADDED_TO_MEAN / units,) * 2)
            return _share_clears(share, uncertainty, uncertainty.variance, round(units * clusters.size), units, target)

        return _chance(clears, target, target.expected * (1 - target.expected) / effective, units)

    return _approximate(power, target, FEWEST_CLUSTERS)


def auc_size(target: Target, ratio: float, sd_ratio: float = 1, clusters: Clusters | None = None) -> Size:
    """The positive units needed, with `ratio` times as many negative ones, if scores are binormal.

    `sd_ratio` is the positives' standard deviation over the negatives'.
    """
    each = clusters or Clusters()

    def power(positives: int) -> float:
        units = positives, negatives_for(positives, ratio)

        def variance(auc: float) -> float:
            return each.design_effect * binormal_variance(auc, units[0] * each.size, units[1] * each.size, sd_ratio)

        def clears(auc: float) -> bool:
            estimated = variance(auc) if 0 < auc < 1 else 0.0
            uncertainty = Uncertainty(estimated, (ADDED_TO_AUC / min(units),) * 2) if clusters else None
            return _auc_clears(Auc(auc, estimated, units, units, uncertainty=uncertainty), target)

        return _chance(clears, target, variance(target.expected), min(units))

    return _approximate(power, target, math.ceil(FEWEST_CASES / min(ratio, 1)))


def site_proportion_size(target: Target, sites: Sites) -> Size:
    """The cases needed at all the sites together."""

    def power(cases: int) -> float:
        def clears(effect: float, share: float) -> bool:
            variance = share * (1 - share) / cases
            uncertainty = Uncertainty.between_sites(effect * variance, variance, (1 / cases,) * 2, sites.count - 1)
            return _share_clears(share, uncertainty, effect * variance, cases, sites.count, target)

        return _chance_at_sites(clears, target, target.expected * (1 - target.expected) / cases, cases, sites)

    return _approximate_at_sites(power, target, sites, 1)


def site_auc_size(target: Target, ratio: float, sd_ratio: float, sites: Sites) -> Size:
    """The positives needed at all the sites together. `ratio` and `sd_ratio` are as for `auc_size`."""

    def power(positives: int) -> float:
        cases = positives, negatives_for(positives, ratio)

        def clears(effect: float, auc: float) -> bool:
            variance = binormal_variance(auc, *cases, sd_ratio) if 0 < auc < 1 else 0.0
            added = (ADDED_TO_AUC / min(cases),) * 2
            uncertainty = Uncertainty.between_sites(
                effect * variance, variance, added, sites.count - 1, PRIOR_DF_OF_AUC
            )
            return _auc_clears(Auc(auc, effect * variance, cases, cases, uncertainty=uncertainty), target)

        return _chance_at_sites(clears, target, binormal_variance(target.expected, *cases, sd_ratio), min(cases), sites)

    return _approximate_at_sites(power, target, sites, ratio)


def _share_clears(share: float, primary: Uncertainty, variance: float, rows: int, units: int, target: Target) -> bool:
    if target.method == "korn_graubard":
        return korn_graubard_interval(share, variance, rows, units, target.level)[0] > target.goal
    return primary.limits(share, target.level)[0] > target.goal


def _auc_clears(auc: Auc, target: Target) -> bool:
    interval = {"delong": auc.wald, "obuchowski": auc.wald, "delong_logit": auc.logit}.get(target.method, auc.primary)
    return (interval(target.level).lower or 0) > target.goal


def _chance_at_sites(
    clears: Callable[[float, float], bool], target: Target, within: float, cases: int, sites: Sites
) -> float:
    """`clears` takes the estimated design effect, which varies as a chi-square on the sites less one, and the estimate.

    `within` is the estimate's variance were the sites alike.
    """
    variance, df = within + sites.sd**2 / sites.count, sites.count - 1
    effects = variance / within * special.chdtri(df, _VARIANCE_QUANTILES) / df
    return float(np.mean([_chance(partial(clears, effect), target, variance, cases) for effect in effects.tolist()]))


def _approximate_at_sites(power: Callable[[int], float], target: Target, sites: Sites, ratio: float) -> Size:
    if power(MOST_CASES) < target.power:
        raise InputError(
            f"No number of cases has this power at {sites.count} sites that differ by {sites.sd:g}.",
            "Add sites, put the goal further below the expected value, or ask for less power.",
        )
    return _approximate(power, target, math.ceil(max(FEWEST_CASES_AT_SITES, sites.count) / min(ratio, 1)))


def negatives_for(positives: int, ratio: float) -> int:
    # Rounding first keeps 30 × (0.9 / 0.1) from becoming 271.
    return max(math.ceil(round(positives * ratio, 6)), 1)


def binormal_variance(auc: float, positives: float, negatives: float, sd_ratio: float) -> float:
    """The exact variance of the empirical AUC of normal scores: Hanley and McNeil's (1982), by Owen's T."""

    def between_pairs_sharing_a_case(correlation: float) -> float:
        both = auc - 2 * special.owens_t(float(special.ndtri(auc)), math.sqrt((1 - correlation) / (1 + correlation)))
        return max(float(both) - auc**2, 0)

    from_positive = sd_ratio**2 / (1 + sd_ratio**2)
    shared = (negatives - 1) * between_pairs_sharing_a_case(from_positive)
    shared += (positives - 1) * between_pairs_sharing_a_case(1 - from_positive)
    return (auc * (1 - auc) + shared) / (positives * negatives)


def _chance(clears: Callable[[float], bool], target: Target, variance: float, units: int) -> float:
    """How often an estimate clears the goal, if it has a beta distribution about the expected value.

    For independent rows a better AUC can have a lower bound, where the method changes, so no one cut-off is assumed.
    """
    mean = target.expected
    # The bound varies more than the estimate does, because its standard error is estimated too.
    variance *= 1 + critical_value(target.level) ** 2 / units
    weight = mean * (1 - mean) / variance - 1
    if weight <= 0:
        return 0.0

    def clears_at(quantile: float) -> bool:
        return clears(float(special.betaincinv(mean * weight, (1 - mean) * weight, quantile)))

    edges = [(quantile, clears_at(quantile)) for quantile in np.linspace(1e-9, 1 - 1e-9, _CELLS + 1).tolist()]
    chance = 0.0
    for (start, at_start), (stop, at_stop) in pairwise(edges):
        if at_start and at_stop:
            chance += stop - start
        elif at_start or at_stop:
            inside, outside = (start, stop) if at_start else (stop, start)
            chance += abs(edge_of(clears_at, inside, outside) - inside)
    return chance


def _approximate(power: Callable[[int], float], target: Target, floor: int) -> Size:
    units = _least(lambda size: power(size) >= target.power, floor)
    return Size(units, power(units), at_floor=units == floor)


def _least(enough: Callable[[int], bool], floor: int) -> int:
    """A size from `floor` up that is enough when the one before is not."""
    short, size = floor - 1, floor
    while not enough(size):
        if size >= MOST_CASES:
            raise _too_many()
        short, size = size, min(2 * size, MOST_CASES)
    while size - short > 1:
        middle = (short + size) // 2
        short, size = (short, middle) if enough(middle) else (middle, size)
    return size


def _too_many() -> InputError:
    return InputError(
        f"This would take more than {MOST_CASES:,} independent cases in a class.",
        "Put the goal further below the expected value, or ask for less power.",
    )
