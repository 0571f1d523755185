"""The population stability index, and concentration over rating grades."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from rocaudit.array_types import Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.exact import equal_shares_p
from rocaudit.stats.multiplicity import confirmed

SCORE_BINS = 10


@dataclass(frozen=True, eq=False)
class Spread:
    """A sample's mass in each bin, and its number of observations."""

    masses: Floats
    observations: int
    # Kish's number of independent units, where clusters or weights make it less than the observations.
    effective: float | None = None

    @classmethod
    def of(cls, codes: Ints, bins: int, design: Design) -> "Spread":
        # A subject's rows may all share one bin, but a site's do not.
        units = replace(design, cluster=None, sites=False) if design.sites else design
        # Rounded, since these rows are in the file's order and a sum of weights depends on it.
        return cls(masses_by_code(codes, bins, design), design.observations(), round(units.effective_units(), 3))

    @property
    def shares(self) -> Floats:
        return self.masses / (self.masses.sum() or 1)

    @property
    def size(self) -> float:
        return self.observations if self.effective is None else self.effective


def masses_by_code(codes: Ints, size: int, design: Design) -> Floats:
    if design.weight is None:
        return np.bincount(codes, design.count, minlength=size).astype(np.float64)
    # A baseline's rows are in the file's order, and a sum of weights depends on the order.
    order = np.argsort(design.mass)
    return np.bincount(codes[order], design.mass[order], minlength=size).astype(np.float64)


def decile_edges(score: Floats, design: Design) -> Floats:
    """Cuts between distinct scores, as near to each tenth of the mass as ties allow."""
    if design.count is None and design.weight is None:
        values, repeats = np.unique(score, return_counts=True)
        masses: Floats = repeats.astype(np.float64)
    else:
        values, codes = np.unique(score, return_inverse=True)
        masses = masses_by_code(codes, len(values), design)
    if len(values) < 2:
        return np.empty(0)
    running = np.cumsum(masses)
    below, wanted = running[:-1], running[-1] * np.arange(1, SCORE_BINS) / SCORE_BINS
    after = np.searchsorted(below, wanted).clip(max=len(below) - 1)
    before = (after - 1).clip(min=0)
    cuts = np.unique(np.where(wanted - below[before] < below[after] - wanted, before, after))
    low, high = values[cuts].astype(np.float64), values[cuts + 1].astype(np.float64)
    # Halfway, so that a tied score keeps its bin when one file holds it in single precision.
    with np.errstate(invalid="ignore"):
        middle = low / 2 + high / 2
    return np.asarray(np.where(middle < high, middle, low))


def binned(score: Floats, edges: Floats, design: Design) -> Spread:
    return Spread.of(bin_codes(score, edges), len(edges) + 1, design)


def bin_codes(score: Floats, edges: Floats) -> Ints:
    """A bin includes its upper edge."""
    codes = np.zeros(len(score), np.uint8)
    for edge in edges:
        codes += score > edge
    return codes


def psi_terms(current: Spread, reference: Spread) -> Floats:
    """Each bin's part of the PSI, (p − q) ln(p/q) (Yurdakul and Naranjo 2020).

    A bin that is empty in just one sample counts as half an observation there.
    """
    if not (current.observations and reference.observations):
        return np.full(len(current.masses), np.nan)
    now, then = (np.where(s.masses > 0, s.shares, 0.5 / s.observations) for s in (current, reference))
    return np.where(current.masses + reference.masses > 0, (now - then) * np.log(now / then), 0.0)


def psi(metric: str, current: Spread, reference: Spread) -> Estimate:
    """With Yurdakul and Naranjo's (2020) test, which takes the two samples as independent draws."""
    estimate = Estimate(metric, method="psi_chi_square")
    if not (current.observations and reference.observations):
        return estimate.with_(notes=note("empty_sample"))
    bins = int(np.count_nonzero(current.masses + reference.masses))
    if bins < 2:
        return estimate.with_(notes=note("one_bin"))
    value = float(psi_terms(current, reference).sum())
    statistic = value / (1 / current.observations + 1 / reference.observations)
    one_sided = ((current.masses > 0) != (reference.masses > 0)).any()
    return estimate.with_(
        value=value,
        statistic=statistic,
        df=bins - 1,
        p_value=float(special.chdtrc(bins - 1, statistic)),
        notes=note("empty_bin") if one_sided else (),
    )


def shift_test(index: Estimate, current: Spread, reference: Spread) -> Estimate:
    """A PSI with the test behind the warning: of equal shares in the two samples, at their effective sizes.

    The PSI's own test rejects too often where bins hold few rows, and has no form for weights or clusters.
    """
    test = index.with_(method="equal_shares", primary=False, statistic=None, df=None, p_value=None)
    if index.value is None:
        return test
    now, both = current.shares * current.size, current.shares * current.size + reference.shares * reference.size
    return test.with_(p_value=equal_shares_p(now[both > 0], both[both > 0]), notes=())


def adjusted_shifts(tests: Sequence[Estimate]) -> list[Estimate]:
    """With Holm's (1979) adjustment, doubled because all rows and the periods are two families with one error rate."""
    return [test.with_(p_adjusted=test.p_adjusted and 2 * test.p_adjusted) for test in with_holm(tests)]


def has_shifted(test: Estimate, level: float, limit: float) -> bool:
    """In a small sample chance alone passes the PSI's limit, and in a large one any shift is beyond chance."""
    return confirmed(test, level) and (test.value or 0) > limit


def critical_psi(first: int, second: int, bins: int, significance: float) -> float:
    """The PSI that samples of these sizes from one population exceed with the given chance (Yurdakul and Naranjo)."""
    return (1 / first + 1 / second) * float(special.chdtri(bins - 1, significance))


def coefficient_of_variation(masses: Floats) -> float:
    """√(K Σ (R − 1/K)²) over the shares R of the K grades, empty ones included (ECB 2019)."""
    if len(masses) < 2 or not masses.any():
        return math.nan
    return math.sqrt(((len(masses) * masses - masses.sum()) ** 2).sum() / len(masses)) / float(masses.sum())


def herfindahl(cv: float, grades: int) -> float:
    """The ECB's (2019) form, 1 + ln((CV² + 1)/K)/ln K: 0 for an even spread, and 1 with everything in one grade."""
    return min(math.log1p(cv**2) / math.log(grades), 1.0) if grades > 1 else math.nan


def concentration_z(cv: float, initial_cv: float, grades: int) -> float:
    """√(K − 1)(CV − initial CV)/√(CV²(0.5 + CV²)), which is large when concentration has risen (ECB 2019)."""
    return math.sqrt(grades - 1) * (cv - initial_cv) / math.sqrt(cv**2 * (0.5 + cv**2)) if cv > 0 else math.nan


def concentration_rise(ecb: Estimate, current: Spread, initial: Spread | float) -> Estimate:
    """The index with the larger of the ECB's p-value and that of a test which allows for the number of borrowers.

    The ECB's test alone rejects on sampling noise where the grades began evenly filled. The other is a one-sided z-test
    of Σ R², which is (CV² + 1)/K. `initial` is the baseline's spread, or a CV that is taken as known.
    """
    test = ecb.with_(method="concentration_sampled", primary=False, statistic=None)
    if ecb.p_value is None:
        return test
    now, variance = _chance_of_same_grade(current)
    if isinstance(initial, Spread):
        then, initial_variance = _chance_of_same_grade(initial)
    else:
        then, initial_variance = (initial**2 + 1) / len(current.masses), 0.0
    std_error = math.sqrt(variance + initial_variance)
    sampled = float(special.ndtr((then - now) / std_error)) if std_error else float(now <= then)
    return test.with_(p_value=max(ecb.p_value, sampled))


def _chance_of_same_grade(spread: Spread) -> tuple[float, float]:
    """The unbiased estimate of Σ R², the share of pairs in one grade, and its variance as a U-statistic."""
    n, squares, cubes = spread.size, float((spread.shares**2).sum()), float((spread.shares**3).sum())
    if n < 2:
        return squares, math.inf
    variance = (4 * (n - 2) * (cubes - squares**2) + 2 * squares * (1 - squares)) / (n * (n - 1))
    return (n * squares - 1) / (n - 1), max(variance, 0)
