"""Tests of PDs against observed defaults. They take defaults as independent."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.exact import fisher_p
from rocaudit.stats.intervals.proportions import clopper_pearson_interval


def jeffreys_p(defaults: float, size: float, pd: float) -> float:
    """The Jeffreys test (ECB 2019): the posterior chance that the true default rate is at most the PD."""
    return float(special.betainc(defaults + 0.5, size - defaults + 0.5, pd))


def binomial_p(defaults: float, size: float, pd: float) -> float:
    """The exact binomial test (BCBS 2005): the chance of at least so many defaults if the PD is right."""
    return float(special.betainc(defaults, size - defaults + 1, pd)) if defaults else 1.0


def jeffreys_interval(defaults: float, size: float, level: float) -> tuple[float, float]:
    """The equal tails of the Beta(D + ½, N − D + ½) posterior, extended to 0 or 1 where the observed rate is there."""
    lower, upper = special.betaincinv(defaults + 0.5, size - defaults + 0.5, [(1 - level) / 2, (1 + level) / 2])
    return float(lower) if defaults else 0.0, float(upper) if defaults < size else 1.0


def default_rate(defaults: float, size: float, pd: float | None, level: float) -> list[Estimate]:
    """The rate of independent borrowers by three methods, each with its test of the PD if there is one.

    The primary one has Clopper and Pearson's interval, since that of Jeffreys covers too seldom with few defaults, and
    the Jeffreys test, which the ECB (2019) asks for. The others are Jeffreys alone, and the exact test (BCBS 2005).
    """
    rate = Estimate("default_rate", numerator=defaults, denominator=size)
    if not size:
        jeffreys = binomial = rate.with_(notes=note("no_rows"))
    else:
        share = defaults / size
        rate = rate.with_(value=share, std_error=math.sqrt(share * (1 - share) / size))
        intervals = jeffreys_interval(defaults, size, level), clopper_pearson_interval(defaults, size, level)
        jeffreys, binomial = (rate.with_(lower=lower, upper=upper) for lower, upper in intervals)
        if pd is not None:
            notes = () if pd else note("zero_pd")
            jeffreys = jeffreys.with_(p_value=jeffreys_p(defaults, size, pd), notes=notes)
            binomial = binomial.with_(p_value=binomial_p(defaults, size, pd))
    return [
        jeffreys.with_(method="clopper_pearson_jeffreys", lower=binomial.lower, upper=binomial.upper),
        jeffreys.with_(method="jeffreys", primary=False),
        binomial.with_(method="binomial", primary=False),
    ]


def inversions(defaults: Sequence[float], sizes: Sequence[float]) -> list[tuple[int | None, Estimate]]:
    """For each grade, the next worse one with borrowers, and a test that it has the lower default rate.

    The test is Fisher's exact one, and the value is this grade's rate less that of the other. Grades run from the best.
    """
    untested = Estimate("grade_inversion", method="fisher_grades")
    found: list[tuple[int | None, Estimate]] = []
    for grade in range(len(sizes)):
        worse = next((other for other in range(grade + 1, len(sizes)) if sizes[other]), None)
        if worse is None or not sizes[grade]:
            found.append((None, untested.with_(notes=note("no_worse_grade"))))
            continue
        excess = defaults[grade] / sizes[grade] - defaults[worse] / sizes[worse]
        p_value = fisher_p(defaults[grade], sizes[grade], defaults[worse], sizes[worse])
        found.append((worse, untested.with_(value=excess, p_value=p_value)))
    return found


def chi_square(defaults: Floats, sizes: Floats, pds: Floats) -> Estimate:
    """All grades at once: Σ (N·PD − D)² / (N·PD·(1 − PD)) (BCBS 2005).

    Grades that are empty, or whose PD of 0 or 1 came true, have nothing to test.
    """
    estimate = Estimate("grade_chi_square", method="grade_chi_square")
    expected = np.where(sizes > 0, sizes * pds, 0)
    variances = np.where(sizes > 0, expected * (1 - pds), 0)
    tested = variances > 0
    if (defaults != expected)[~tested].any():
        return estimate.with_(p_value=0, notes=note("certain_pd_contradicted"))
    df = int(tested.sum())
    if not df:
        return estimate.with_(notes=note("no_uncertain_pd"))
    with np.errstate(over="ignore"):
        statistic = float(((expected - defaults)[tested] ** 2 / variances[tested]).sum())
    few = np.minimum(expected, sizes - expected)[tested].min() < 5
    notes = note("few_expected_in_grade") if few else ()
    return estimate.with_(statistic=statistic, df=df, p_value=float(special.chdtrc(df, statistic)), notes=notes)
