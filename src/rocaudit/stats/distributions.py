"""Critical values and p-values."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from scipy import special

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note


@lru_cache(1024)
def critical_value(level: float, df: float = math.inf) -> float:
    """The two-sided normal quantile, or Student's where the degrees of freedom are finite."""
    upper = (1 + level) / 2
    return NormalDist().inv_cdf(upper) if math.isinf(df) else float(special.stdtrit(df, upper))


def df_shrinkage(units: float, level: float) -> float:
    """(z/t)², the factor on a sample's size that allows for a variance estimated from so few units."""
    return (critical_value(level) / critical_value(level, units - 1)) ** 2


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    return float(2 * (special.ndtr(-abs(statistic)) if math.isinf(df) else special.stdtr(df, -abs(statistic))))


def welch_df(variances: Sequence[float], sizes: Sequence[float]) -> float:
    """Satterthwaite's (1946) degrees of freedom for a sum of independent variances."""
    return sum(variances) ** 2 / sum(v**2 / (size - 1) for v, size in zip(variances, sizes, strict=True))


def equality_test(metric: str, method: str, values: Floats, covariance: Floats) -> Estimate:
    """Wald's chi-square test that several estimates are equal."""
    contrasts = np.hstack([np.ones((len(values) - 1, 1)), -np.eye(len(values) - 1)])
    differences, spread = contrasts @ values, contrasts @ covariance @ contrasts.T
    if not np.isfinite(spread).all() or np.linalg.eigvalsh(spread)[0] <= 1e-10 * np.trace(covariance):
        return Estimate(metric, method=method, notes=note("singular_differences"))
    statistic, df = float(differences @ np.linalg.solve(spread, differences)), len(differences)
    return Estimate(metric, method=method, statistic=statistic, df=df, p_value=float(special.chdtrc(df, statistic)))


def with_holm(family: Sequence[Estimate]) -> list[Estimate]:
    """Fill in Holm's (1979) adjusted p-values over those of the family that have a p-value."""
    tested = sorted((e.p_value, index) for index, e in enumerate(family) if e.p_value is not None)
    adjusted, running = list(family), 0.0
    for rank, (p_value, index) in enumerate(tested):
        running = max(running, (len(tested) - rank) * p_value)
        adjusted[index] = family[index].with_(p_adjusted=running)
    return adjusted
