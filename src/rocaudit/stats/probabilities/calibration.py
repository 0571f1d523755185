"""Measures of calibration that are sums over rows, in any order."""

import math

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import two_sided_p
from rocaudit.stats.intervals.added_unit import class_unit_masses
from rocaudit.stats.intervals.bounded_mean import METHOD, bounded_mean

NO_ROWS = note("no_rows")


def as_probability(score: Floats) -> Floats:
    """In double precision, with the infinite scores of results that count as wrong taken as 0 and 1."""
    if score.dtype == np.float64 and score.min(initial=0) == 0 and score.max(initial=1) == 1:
        return score
    return np.asarray(np.clip(score, 0, 1, dtype=np.float64))


def observed_over_expected(positive: Bools, probability: Floats, design: Design, level: float) -> Estimate:
    """The positives seen over the sum of the probabilities, which are its numerator and denominator."""
    metric = "observed_over_expected"
    if not design.rows:
        return Estimate(metric, method=METHOD, notes=NO_ROWS)
    probability = as_probability(probability)
    observed, expected = design.mean(positive), design.mean(probability)
    counts = {"numerator": design.total(positive), "denominator": expected * design.total()}
    if expected < 1e-300:
        return Estimate(metric, method=METHOD, notes=note("none_expected")).with_(**counts)
    deviations = probability * (-observed / expected)
    deviations += positive
    of_negative, of_positive = class_unit_masses(positive, design)
    if of_negative > of_positive:
        # The negative that down-sampling missed may be a risky one. Drawn in proportion to its probability, a row
        # adds this many times as much to the expected number as an average row does.
        of_negative *= design.mean((probability / expected) ** 2)
    rate = bounded_mean(metric, observed, deviations, (0, 1), design, level, (of_negative, of_positive))
    return rate.rescaled(metric, 1 / expected).with_(**counts)


def brier(positive: Bools, probability: Floats, design: Design, level: float) -> Estimate:
    """The mean squared difference between probability and outcome."""
    if not design.rows:
        return Estimate("brier", method=METHOD, notes=NO_ROWS)
    losses = as_probability(probability) - positive
    return _mean_loss("brier", np.square(losses, out=losses), 1.0, design, level)


def log_loss(positive: Bools, probability: Floats, design: Design, level: float) -> Estimate:
    """The mean of minus the logarithm of the probability that the true class was given."""
    losses = as_probability(probability) - ~positive
    np.abs(losses, out=losses)
    if not losses.all():
        return Estimate("log_loss", method=METHOD, notes=note("certainty_contradicted"))
    np.negative(np.log(losses, out=losses), out=losses)
    # The loss has no upper limit. That of a one-in-n surprise stands in, unless a worse one was seen.
    worst = max(float(losses.max()), math.log(design.observations() + 1))
    return _mean_loss("log_loss", losses, worst, design, level)


def _mean_loss(metric: str, losses: Floats, worst: float, design: Design, level: float) -> Estimate:
    mean = design.mean(losses)
    losses -= mean
    return bounded_mean(metric, mean, losses, (0, worst), design, level)


def spiegelhalter(positive: Bools, probability: Floats, design: Design) -> Estimate:
    """Spiegelhalter's (1986) test that the Brier score is what the probabilities themselves predict."""
    estimate = Estimate("spiegelhalter", method="spiegelhalter" if design.simple else "spiegelhalter_design")
    probability = as_probability(probability)
    lever = 1 - 2 * probability
    terms = 1 - probability
    for factor in (probability, lever, lever):
        terms *= factor
    null_spread, df = design.mean(terms), math.inf
    np.subtract(positive, probability, out=terms)
    terms *= lever
    excess = design.mean(terms)
    if design.simple:
        variance = null_spread / design.total()
    elif df := sandwich_df(positive, design):
        # The design effect scales the null variance, as the observed one shrinks when events happen to be few.
        terms -= excess
        spread = design.mean(terms * terms)
        variance = null_spread * design.variance(terms) / design.total() ** 2 / spread if spread > 1e-200 else 0.0
    else:
        return estimate.with_(notes=note("no_test_few_cases"))
    if not variance > 1e-30 * excess**2:
        return estimate.with_(notes=note("constant_statistic"))
    statistic = excess / math.sqrt(variance)
    return estimate.with_(statistic=statistic, df=df, p_value=two_sided_p(statistic, df))


def sandwich_df(positive: Bools, design: Design) -> float:
    """Degrees of freedom for a variance made of residuals, which the rarer class dominates. 0 if there are none."""
    classes = (positive, ~positive)
    if min(design.units(rows) for rows in classes) < 2:
        return 0.0
    return max(min(design.effective_units(rows) for rows in classes) - 1, 1.0)
