"""Tests of PDs that allow for an economic cycle, in which defaults move together."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.credit.backtest import binomial_p

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
# Outside these ends the factor's density adds nothing that a float can hold.
_FACTOR_STEPS = np.arange(-38.0, 10.0)
_QUANTILES = special.ndtr(np.arange(-8.0, 8.5))
# The fewest periods with which BCBS (2005) tries the normal test.
FEW_PERIODS = 5


def vasicek_p(defaults: float, size: float, pd: float, correlation: float) -> float:
    """The chance of at least so many defaults in the one-factor model (BCBS 2005), with asset correlation ρ:

    ∫ P(Binomial(N, Φ((Φ⁻¹(PD) − √ρ·x)/√(1 − ρ))) ≥ D) φ(x) dx
    """
    if not (defaults and correlation and 0 < pd < 1):
        return binomial_p(defaults, size, pd)
    barrier, shared, own = special.ndtri(pd), math.sqrt(correlation), math.sqrt(1 - correlation)
    # In a large grade the binomial tail is nearly a step in x, so the panels also break along that step.
    rates = special.betaincinv(defaults, size - defaults + 1, _QUANTILES)
    step = ((barrier - own * special.ndtri(rates)) / shared).clip(_FACTOR_STEPS[0], _FACTOR_STEPS[-1])
    ends = np.union1d(_FACTOR_STEPS, step[np.isfinite(step)])
    half = np.diff(ends)[:, None] / 2
    x = ends[:-1, None] + half * (1 + _NODES)
    tail = special.betainc(defaults, size - defaults + 1, special.ndtr((barrier - shared * x) / own))
    return min(float((half * _WEIGHTS * tail * np.exp(-(x**2) / 2)).sum()) / math.sqrt(2 * math.pi), 1.0)


def normal_test(gaps: Sequence[float]) -> Estimate:
    """Over T periods' default rates less their PDs (BCBS 2005): z = Σ gap/(√T·sd), and p = 1 − Φ(z)."""
    test = Estimate("default_rate", method="normal", primary=False)
    if len(gaps) < 2:
        return test.noted("normal_needs_periods")
    spread = float(np.std(gaps, ddof=1))
    # Equal gaps can differ in their last digits.
    if spread <= 1e-9 * max(map(abs, gaps)):
        return test.noted("gaps_do_not_vary")
    statistic = math.fsum(gaps) / (math.sqrt(len(gaps)) * spread)
    notes = note("normal_few_periods", periods=len(gaps)) if len(gaps) < FEW_PERIODS else ()
    return test.with_(statistic=statistic, p_value=float(special.ndtr(-statistic)), notes=notes)
