"""Tests of PDs against observed defaults. They take defaults as independent."""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.intervals.proportions import clopper_pearson_interval


def jeffreys_p(defaults: float, size: float, pd: float) -> float:
    """The posterior chance that the true default rate is at most the PD."""
    return float(special.betainc(defaults + 0.5, size - defaults + 0.5, pd))


def binomial_p(defaults: float, size: float, pd: float) -> float:
    """The chance of at least so many defaults if the PD is right."""
    return float(special.betainc(defaults, size - defaults + 1, pd)) if defaults else 1.0


def jeffreys_interval(defaults: float, size: float, level: float) -> tuple[float, float]:
    """The posterior's equal tails, extended to 0 or 1 where the observed rate is there."""
    lower, upper = special.betaincinv(defaults + 0.5, size - defaults + 0.5, [(1 - level) / 2, (1 + level) / 2])
    return float(lower) if defaults else 0.0, float(upper) if defaults < size else 1.0


def default_rate(defaults: float, size: float, pd: float | None, level: float) -> list[Estimate]:
    """The rate of independent borrowers by Jeffreys, then exactly, each with its test of the PD if there is one."""
    jeffreys = Estimate("default_rate", method="jeffreys", numerator=defaults, denominator=size)
    if not size:
        empty = jeffreys.with_(note="Not estimable: there are no borrowers.")
        return [empty, empty.with_(method="binomial", primary=False)]
    rate = defaults / size
    jeffreys = jeffreys.with_(value=rate, std_error=math.sqrt(rate * (1 - rate) / size))
    binomial = jeffreys.with_(method="binomial", primary=False)
    if pd is not None:
        note = "" if pd else "A PD of 0 fails the Jeffreys test whatever is observed."
        jeffreys = jeffreys.with_(p_value=jeffreys_p(defaults, size, pd), note=note)
        binomial = binomial.with_(p_value=binomial_p(defaults, size, pd))
    intervals = jeffreys_interval(defaults, size, level), clopper_pearson_interval(defaults, size, level)
    return [e.with_(lower=ends[0], upper=ends[1]) for e, ends in zip((jeffreys, binomial), intervals, strict=True)]


def chi_square(defaults: Floats, sizes: Floats, pds: Floats) -> Estimate:
    """All grades at once. Those that are empty, or whose PD of 0 or 1 came true, have nothing to test."""
    estimate = Estimate("grade_chi_square", method="grade_chi_square")
    expected = np.where(sizes > 0, sizes * pds, 0)
    variances = np.where(sizes > 0, expected * (1 - pds), 0)
    tested = variances > 0
    if (defaults != expected)[~tested].any():
        return estimate.with_(p_value=0, note="The statistic is infinite: the outcomes contradict a PD of 0 or 1.")
    df = int(tested.sum())
    if not df:
        return estimate.with_(note="No test: no grade has a PD strictly between 0 and 1.")
    with np.errstate(over="ignore"):
        statistic = float(((expected - defaults)[tested] ** 2 / variances[tested]).sum())
    few = np.minimum(expected, sizes - expected)[tested].min() < 5
    note = "It is approximate: a grade expects under five defaults, or under five survivors." if few else ""
    return estimate.with_(statistic=statistic, df=df, p_value=float(special.chdtrc(df, statistic)), note=note)
