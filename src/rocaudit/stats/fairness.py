"""A protected group against its reference: the ratio of their rates, and gaps between them."""

import math
from collections.abc import Sequence

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import class_unit_masses
from rocaudit.stats.intervals.bounded_mean import METHOD, bounded_mean
from rocaudit.stats.intervals.mover import Share, ratio_limits
from rocaudit.stats.intervals.proportions import for_comparing, proportion
from rocaudit.stats.multiplicity import with_holm_by_family
from rocaudit.stats.probabilities.calibration import as_probability
from rocaudit.stats.subgroups import Level, contrast

_RATIO = "adverse_impact_ratio"
# A score limit that rests on fewer calls than this passes a model at its goal more than 5% of the time.
_FEW_CALLS = 10


def rate(metric: str, hit: Bools, design: Design, level: float, empty: str) -> tuple[list[Estimate], Level]:
    """The share of the rows that are hits, by each method, and the same ready to be compared."""
    pooled, cell = design.pooled(hit.view(np.uint8), 2)
    hits, every = cell == 1, cell >= 0
    methods = proportion(metric, hits, every, pooled, level, empty)
    compared = for_comparing(methods)
    return methods, _comparable(compared, hits - (compared.value or 0.0), pooled)


def excess_rate(positive: Bools, probability: Floats, design: Design, level: float) -> Level:
    """The share of positives less the mean probability, which is calibration in the large as a difference."""
    if not design.rows:
        return _comparable(Estimate("excess_rate", method=METHOD, notes=note("no_rows")), np.zeros(0), design)
    probability = as_probability(probability)
    observed, expected = design.mean(positive), design.mean(probability)
    deviations = positive - probability - (observed - expected)
    found = bounded_mean("", observed, deviations, (0, 1), design, level, class_unit_masses(positive, design))
    return _comparable(found.rescaled("excess_rate", 1, -expected), deviations, design)


def _comparable(estimate: Estimate, deviations: Floats, design: Design) -> Level:
    variance, every = (estimate.std_error or 0.0) ** 2, np.ones(design.rows, np.bool_)
    return Level.of(estimate, variance, design.observations(), design, deviations, every)


def gap(metric: str, group: Level, reference: Level, level: float) -> Estimate:
    """The group's result less the reference's, with MOVER's interval and test (Zou and Donner 2008)."""
    own, other = group.estimate, reference.estimate
    if own.value is None or other.value is None:
        return Estimate(metric, method="mover_levels", notes=_why_no_value(own))
    if not (own.interval and other.interval):
        return Estimate(metric, method="mover_levels", value=own.value - other.value, notes=own.notes or other.notes)
    return contrast(metric, [group, reference], np.array([1.0, -1.0]), level)


def adjusted(of_calls: Sequence[Estimate], of_errors: Sequence[Estimate]) -> list[Estimate]:
    """The gaps in favourable calls and all the other gaps share one error rate, half each."""
    return with_holm_by_family([of_calls, of_errors])


def impact_ratio(group: Level, reference: Level, level: float) -> list[Estimate]:
    """The group's rate of favourable calls over the reference's, by each method, the primary one first."""
    own, other = group.estimate, reference.estimate
    ratio = Estimate(_RATIO, method="mover_ratio")
    if own.value is None or other.value is None:
        return [ratio.with_(notes=_why_no_value(own))]
    if not other.value:
        return [ratio.with_(notes=note("reference_never_favoured"))]
    ratio = ratio.with_(value=own.value / other.value)
    if not (own.interval and other.interval):
        return [ratio.with_(notes=own.notes or other.notes)]
    correlation = group.correlation(reference)
    lower, upper = ratio_limits(Share.of(own), Share.of(other), correlation)
    if correlation or {own.method, other.method} != {"clopper_pearson"}:
        return [ratio.with_(lower=lower, upper=upper).noted("" if math.isfinite(upper) else "too_few_cases")]

    (hits, size), (other_hits, other_size) = ((e.numerator or 0.0, e.denominator or 0.0) for e in (own, other))
    score_lower, score_upper = koopman_interval(hits, size, other_hits, other_size, level)
    score = ratio.with_(method="koopman", lower=score_lower, upper=score_upper)
    # Each limit is widened only by the counts that it rests on, so a better result never lowers it.
    widen_lower = min(hits, other_size - other_hits) < _FEW_CALLS
    widen_upper = min(size - hits, other_hits) < _FEW_CALLS
    if not (widen_lower or widen_upper):
        return [score]
    widened = ratio.with_(
        method="score_ratio_sparse",
        lower=min(lower, score_lower) if widen_lower else score_lower,
        upper=max(upper, score_upper) if widen_upper else score_upper,
    )
    return [widened, score.with_(primary=False)]


def _why_no_value(own: Estimate) -> Notes:
    return own.notes if own.value is None else note("reference_has_no_value")


def koopman_interval(
    hits: float, size: float, other_hits: float, other_size: float, level: float
) -> tuple[float, float]:
    """Koopman's (1984) score interval for a ratio of two proportions, of which the second is above zero.

    It holds each ratio that Pearson's test accepts, with both proportions at their most likely under that ratio.
    """
    lower = _lowest_ratio(hits, size, other_hits, other_size, level)
    return lower, 1 / _lowest_ratio(other_hits, other_size, hits, size, level)


def _lowest_ratio(hits: float, size: float, other_hits: float, other_size: float, level: float) -> float:
    if not hits:
        return 0.0

    def rejected(ratio: float) -> bool:
        # The second proportion is the smaller root of a·p² − b·p + c.
        a, b, c = ratio * (size + other_size), ratio * (size + other_hits) + hits + other_size, hits + other_hits
        second = 2 * c / (b + math.sqrt(max(b * b - 4 * a * c, 0)))
        first = ratio * second
        variance = first * (1 - first) / size + ratio**2 * second * (1 - second) / other_size
        return hits / size - ratio * other_hits / other_size > critical * math.sqrt(max(variance, 0))

    # Bisection on the logarithm, between ratios that no two counts can reach.
    critical, low, high = critical_value(level), -60.0, 60.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if rejected(math.exp(middle)) else (low, middle)
    return math.exp(low)
