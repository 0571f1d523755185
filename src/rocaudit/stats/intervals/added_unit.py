"""The one rule for intervals under clusters or weights. docs/designs.md explains it, with a worked example.

A variance knows only the errors that were seen. A sample that happens to lack its failing patients, or its heavy
errors, looks both better and more precise than the truth. So each limit is found as if the sample held one more
unit, lying wholly at that end of the scale.
"""

import math
from dataclasses import dataclass, replace

from scipy import special

from rocaudit.array_types import Bools, Floats
from rocaudit.model.messages import Notes, note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import df_shrinkage

SINGLE_UNIT = note("single_unit")
FEW_SITES = note("few_sites")
FEWEST_SITES = 5

# The part of a unit that is added to a mean. Where a cluster's rows are copies, a model at its goal then shows no
# error, and so passes, in at most 0.025 ** 0.85 = 4.3% of studies.
ADDED_TO_MEAN = 0.85
# A case that the model cannot rank still wins half of its pairs, so half a unit is added to an AUC.
ADDED_TO_AUC = 0.5

# A few small sites say little of how sites differ, and one case can change what they say. So their variance is averaged
# with a usual one, which has this many degrees of freedom per unit that is added: 6 for a mean of 100 rows, 1 for an
# AUC. With fewer, a better result lowers a bound too far; with more, too many models pass. See docs/simulations.md.
PRIOR_DF_OF_MEAN, PRIOR_DF_OF_AUC = 600, 200
_USUAL_DESIGN_EFFECT = 2
# Where sites differ, the poor ones are the rare ones and may be lacking, so this part of the excess error is added.
_ADDED_OF_EXCESS = 0.75


def beta_limit(mean: float, variance: float, added: float, end: int, level: float) -> float:
    """The limit towards `end`, 0 or 1, of a mean on that scale, when a share `added` of the sample joins it there.

    It is the tail quantile of the beta distribution with the enlarged sample's mean and variance. This carries the
    gamma limit of Fay and Feuer (1997) to a bounded scale. For a proportion of n independent rows, with
    `added` = 1/n, it is Clopper and Pearson's limit.
    """
    centre = (mean + added * end) / (1 + added)
    spread = (variance + (added * (end - mean)) ** 2 / (1 + added)) / ((1 + added) * (1 + 2 * added))
    strength = centre * (1 - centre) / spread - 1 if spread else math.inf
    # Beyond this the beta distribution is a spike, which the quantile function cannot resolve.
    if mean == end or strength > 1e15:
        return mean
    # No distribution from 0 to 1 is this spread, so the data set no limit.
    if strength <= 0:
        return float(end)
    tail = (1 + level) / 2 if end else (1 - level) / 2
    limit = float(special.betaincinv(centre * strength, (1 - centre) * strength, tail))
    return max(limit, mean) if end else min(limit, mean)


@dataclass(frozen=True)
class Uncertainty:
    """What the rule needs to know of an estimate that lies between 0 and 1."""

    variance: float
    # The share of the sample that is added for the lower limit, and for the upper.
    added: tuple[float, float]
    # Infinite except for sites, whose variance rests on few of them.
    df: float = math.inf
    # Why there is no interval, if there is none.
    notes: Notes = ()
    # For sites, the variance before it was moderated.
    observed_variance: float | None = None

    @classmethod
    def of_mean(
        cls,
        influence: Floats,
        among: Bools | None,
        design: Design,
        unit_masses: tuple[float, float] | None = None,
        prior: int = PRIOR_DF_OF_MEAN,
    ) -> "Uncertainty":
        """For a mean over the rows `among`. `unit_masses` are those of a unit at 0 and at 1, where they differ."""
        total = design.total(among)
        low, high = (mass / total for mass in unit_masses or (design.unit_mass(among),) * 2)
        if not design.sites:
            notes = SINGLE_UNIT if design.units(among) < 2 else ()
            return cls(design.variance(influence), (ADDED_TO_MEAN * low, ADDED_TO_MEAN * high), notes=notes)
        if design.units(among) < FEWEST_SITES:
            return cls(math.nan, (low, high), math.nan, FEW_SITES)
        variance, df = design.site_variance(influence, [among])
        return cls.between_sites(variance, design.row_variance(influence), (low, high), df, prior)

    @classmethod
    def between_sites(
        cls, variance: float, row_variance: float, added: tuple[float, float], df: float, prior: int = PRIOR_DF_OF_MEAN
    ) -> "Uncertainty":
        """From the variance between sites, that of independent rows, and the share that one row would add.

        A few sites can agree by luck, but they tell no more than independent rows would. The variance is then
        moderated: averaged, by their degrees of freedom, with the one that sites usually have.
        """
        observed, prior_df = max(variance, row_variance), prior * min(added)
        moderated = (df * observed + prior_df * _USUAL_DESIGN_EFFECT * row_variance) / (df + prior_df)
        more = _ADDED_OF_EXCESS * (math.sqrt(moderated) - math.sqrt(row_variance))
        return cls(moderated, (added[0] + more, added[1] + more), df + prior_df, observed_variance=observed)

    @property
    def std_error(self) -> float:
        return math.sqrt(self.variance if self.observed_variance is None else self.observed_variance)

    @property
    def sites(self) -> bool:
        return self.df != math.inf

    def limits(self, mean: float, level: float) -> tuple[float, float]:
        """NaN where there is no interval. For sites, the sample counts as smaller by the factor (z/t)²."""
        if self.notes:
            return math.nan, math.nan
        shrinkage = df_shrinkage(self.df + 1, level)
        lower, upper = (
            beta_limit(mean, self.variance / shrinkage, self.added[end] / shrinkage, end, level) for end in (0, 1)
        )
        return lower, upper


def class_unit_masses(positive: Bools, design: Design) -> tuple[float, float]:
    """The mass of one more unit of negatives, and of one more of positives.

    Where the classes were sampled at different rates, an unseen positive cannot carry a negative's weight.
    """
    weights = design.class_weights or design.sampled_by(positive).class_weights
    if weights is None:
        return (design.unit_mass(),) * 2
    rows_per_unit = replace(design, weight=None).unit_mass()
    return weights[0] * rows_per_unit, weights[1] * rows_per_unit
