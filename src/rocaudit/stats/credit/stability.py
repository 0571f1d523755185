"""The population stability index, and concentration over rating grades."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from rocaudit.array_types import Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design

SCORE_BINS = 10
# By convention, the PSIs above which a shift is moderate and large.
MODERATE_PSI, LARGE_PSI = 0.1, 0.25


@dataclass(frozen=True, eq=False)
class Spread:
    """A sample's mass in each bin, and its number of observations."""

    masses: Floats
    observations: int

    @classmethod
    def of(cls, codes: Ints, bins: int, design: Design) -> "Spread":
        return cls(masses_by_code(codes, bins, design), design.observations())

    @property
    def shares(self) -> Floats:
        return self.masses / (self.masses.sum() or 1)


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
    """A bin includes its upper edge."""
    codes = np.zeros(len(score), np.uint8)
    for edge in edges:
        codes += score > edge
    return Spread.of(codes, len(edges) + 1, design)


def psi_terms(current: Spread, reference: Spread) -> Floats:
    """Each bin's part of the PSI. A bin that is empty in just one sample counts as half an observation there."""
    if not (current.observations and reference.observations):
        return np.full(len(current.masses), np.nan)
    now, then = (np.where(s.masses > 0, s.shares, 0.5 / s.observations) for s in (current, reference))
    return np.where(current.masses + reference.masses > 0, (now - then) * np.log(now / then), 0.0)


def psi(metric: str, current: Spread, reference: Spread) -> Estimate:
    """With Yurdakul and Naranjo's test, which takes the two samples as independent draws."""
    estimate = Estimate(metric, method="psi_chi_square")
    if not (current.observations and reference.observations):
        return estimate.with_(note="Not estimable: one of the two samples has no rows.")
    bins = int(np.count_nonzero(current.masses + reference.masses))
    if bins < 2:
        return estimate.with_(note="Not estimable: all rows fall in one grade or bin.")
    value = float(psi_terms(current, reference).sum())
    statistic = value / (1 / current.observations + 1 / reference.observations)
    one_sided = ((current.masses > 0) != (reference.masses > 0)).any()
    return estimate.with_(
        value=value,
        statistic=statistic,
        df=bins - 1,
        p_value=float(special.chdtrc(bins - 1, statistic)),
        note="A grade or bin is empty in one sample, and counts there as half an observation." if one_sided else "",
    )


def critical_psi(first: int, second: int, bins: int, significance: float) -> float:
    """The PSI that samples of these sizes from one population exceed with the given chance."""
    return (1 / first + 1 / second) * float(special.chdtri(bins - 1, significance))


def coefficient_of_variation(masses: Floats) -> float:
    """Of the grades' shares, empty grades included."""
    if len(masses) < 2 or not masses.any():
        return math.nan
    return math.sqrt(((len(masses) * masses - masses.sum()) ** 2).sum() / len(masses)) / float(masses.sum())


def herfindahl(cv: float, grades: int) -> float:
    """The ECB's form: 0 for an even spread, and 1 with everything in one grade."""
    return min(math.log1p(cv**2) / math.log(grades), 1.0) if grades > 1 else math.nan


def concentration_z(cv: float, initial_cv: float, grades: int) -> float:
    """Large when concentration has risen."""
    return math.sqrt(grades - 1) * (cv - initial_cv) / math.sqrt(cv**2 * (0.5 + cv**2)) if cv > 0 else math.nan
