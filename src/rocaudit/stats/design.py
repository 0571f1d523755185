"""How the rows were sampled, and the one way from influence values to a variance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints


class _Clusters(NamedTuple):
    """The clusters that some rows fall in: how many, and the sum of the squares of their masses among those rows."""

    number: int
    squared_mass: float


@dataclass(frozen=True, eq=False)
class Design:
    """Independent rows, unless they carry frequency counts, sampling weights or cluster codes.

    A row with a count stands for that many alike. Counts and weights are above zero.
    Cluster codes number the ids in sorted order, so that
    they do not depend on the order of the rows.
    """

    rows: int
    count: Floats | None = None
    weight: Floats | None = None
    cluster: Ints | None = None
    # Where a row pools unequal weights, `weight` is their mean and this is their mean square.
    weight_squared: Floats | None = None
    # Whether the clusters are sites, such as hospitals, and not subjects with several rows each.
    sites: bool = False
    # Where a row pools unequal weights, the largest of them.
    weight_max: Floats | None = None
    # Where the classes were sampled at different rates, the largest weight of a negative and of a positive.
    class_weights: tuple[float, float] | None = None
    _counted: dict[bytes | None, _Clusters] = field(default_factory=dict, init=False, repr=False)

    @property
    def simple(self) -> bool:
        """Whether every observation is independent and weighs the same."""
        return self.weight is None and self.cluster is None

    @cached_property
    def mass(self) -> Floats:
        """What each row adds to an estimate: its count times its weight."""
        if self.count is not None and self.weight is not None:
            return self.count * self.weight
        given = self.count if self.weight is None else self.weight
        return np.broadcast_to(1.0, self.rows) if given is None else given

    def take(self, rows: Bools | Ints) -> "Design":
        size = int(np.count_nonzero(rows)) if rows.dtype == np.bool_ else len(rows)
        return Design(
            size,
            count=None if self.count is None else self.count[rows],
            weight=None if self.weight is None else self.weight[rows],
            cluster=None if self.cluster is None else self.cluster[rows],
            weight_squared=None if self.weight_squared is None else self.weight_squared[rows],
            sites=self.sites,
            weight_max=None if self.weight_max is None else self.weight_max[rows],
            class_weights=self.class_weights,
        )

    def sampled_by(self, positive: Bools) -> "Design":
        """The design with its `class_weights`, if every row of one class weighs more than any of the other."""
        if self.weight is None or positive.all() or not positive.any():
            return self
        weights = self.heaviest(~positive), self.heaviest(positive)
        lighter = positive if weights[1] < weights[0] else ~positive
        if np.array_equal(self.weight <= min(weights), lighter):
            return replace(self, class_weights=weights)
        return self

    def is_simple(self, among: Bools | None = None, unit_masses: tuple[float, float] | None = None) -> bool:
        """Whether these rows weigh the same and no two share a cluster, so that they are a simple random sample.

        `unit_masses` are those of units that could have joined them, which must weigh the same too.
        """
        if self.simple:
            return True
        rows, total = self.observations(among), self.total(among)
        if not rows or self.units(among) < rows:
            return False
        return all(math.isclose(mass, total / rows) for mass in (self.heaviest(among), *(unit_masses or ())))

    def as_simple(self) -> "Design":
        """The same rows without their weights and clusters."""
        return Design(self.rows, self.count)

    def pooled(self, cell: Ints, cells: int) -> tuple["Design", Ints]:
        """The same design with one row per occupied cell (within each cluster), and those rows' cells.

        An estimate that depends on a row only through its cell gets the same value and variance.
        """
        key = cell if self.cluster is None else self.cluster.astype(np.int64) * cells + cell
        counts = np.bincount(key, self.count)
        kept = np.flatnonzero(counts > 0)
        count = counts[kept].astype(np.float64)
        cluster = None if self.cluster is None else kept // cells
        pooled = Design(len(kept), count, cluster=cluster, sites=self.sites, class_weights=self.class_weights)
        if self.weight is not None:
            mass, squared = np.bincount(key, self.mass), np.bincount(key, self._squared_mass)
            largest = np.zeros(len(mass))
            np.maximum.at(largest, key, self.weight if self.weight_max is None else self.weight_max)
            pooled = replace(
                pooled, weight=mass[kept] / count, weight_squared=squared[kept] / count, weight_max=largest[kept]
            )
        return pooled, kept % cells

    def observations(self, among: Bools | None = None) -> int:
        """The number of rows, with counts expanded and weights ignored."""
        if self.count is not None:
            return int(self.count.sum() if among is None else (self.count * among).sum())
        return self.rows if among is None else int(np.count_nonzero(among))

    def total(self, among: Bools | None = None) -> float:
        """The summed mass."""
        if self.weight is None:
            return float(self.observations(among))
        return float(self.mass.sum() if among is None else (self.mass * among).sum())

    def mean(self, values: Floats | Bools) -> float:
        if self.count is None and self.weight is None:
            return float(values.mean(dtype=np.float64))
        return float((self.mass * values).sum() / self.total())

    def units(self, among: Bools | None = None) -> int:
        """The number of independent units: clusters if there are any, else observations."""
        return self.observations(among) if self.cluster is None else self._clusters(among).number

    def cases(self, among: Bools | None = None) -> int:
        """The number of subjects. A site is none, since its rows are different people."""
        return self.observations(among) if self.sites else self.units(among)

    def _clusters(self, among: Bools | None) -> _Clusters:
        """Every interval asks about the same few sets of rows, such as the positives, so each is counted once."""
        key = None if among is None else np.packbits(among).tobytes()
        if (found := self._counted.get(key)) is None:
            masses = self.cluster_totals(1.0 if among is None else among)
            found = self._counted[key] = _Clusters(int(np.count_nonzero(masses > 0)), float((masses**2).sum()))
        return found

    def effective_units(self, among: Bools | None = None) -> float:
        """Kish's (1965) (Σk)²/Σk² over the units' masses: as many equal units as tell the same."""
        if self.simple:
            return float(self.observations(among))
        if self.cluster is None:
            squares = float((self._squared_mass if among is None else self._squared_mass * among).sum())
        else:
            squares = self._clusters(among).squared_mass
        return self.total(among) ** 2 / squares if squares else 0.0

    def heaviest(self, among: Bools | None = None) -> float:
        """The largest weight among these rows."""
        if self.weight is None:
            return 1.0
        weight = self.weight if self.weight_max is None else self.weight_max
        return float(np.max(weight if among is None else weight * among, initial=0.0))

    def unit_mass(self, among: Bools | None = None) -> float:
        """The mass of one more unit like these: the heaviest row's or, if larger, a typical subject's.

        A typical subject holds the mass of all over Kish's number of them. A site is never such a unit, since
        all of a hospital's patients do not fail together.
        """
        heaviest = self.heaviest(among)
        if self.cluster is None or self.sites:
            return heaviest
        subjects = self.effective_units(among)
        return max(heaviest, self.total(among) / subjects) if subjects else heaviest

    def covariance(self, influence: Floats, positive: Bools | None = None) -> Floats:
        """The covariance of several estimates, from one row of influence values for each.

        An influence value is the estimate's derivative with respect to a data row's mass.
        Give `positive` for estimates that ignore prevalence: the classes are then strata, which
        gives DeLong's covariance, or Obuchowski's with clusters. NaN with fewer than two units.
        """
        influence = np.atleast_2d(influence)
        strata = [None] if positive is None else [positive, ~positive]
        units = [self.units(stratum) for stratum in strata]
        if min(units) < 2:
            return np.full((len(influence),) * 2, np.nan)
        factors = [size / (size - 1) for size in units]

        if self.cluster is None:
            scale = factors[0] if positive is None else np.where(positive, *factors)
            if self.count is not None or self.weight is not None:
                scale = scale * self._squared_mass
            elif positive is None:
                return scale * _products(influence, influence)
            return np.array([_products((row * scale)[None], influence)[0] for row in influence])

        totals = [
            np.array([self.cluster_totals(row if among is None else row * among) for row in influence])
            for among in strata
        ]
        covariance = sum(f * _products(total, total) for f, total in zip(factors, totals, strict=True))
        if positive is not None:
            across = _products(*totals)
            covariance = covariance + (across + across.T) * self.units() / (self.units() - 1)
        return np.asarray(covariance)

    def variance(self, influence: Floats, positive: Bools | None = None) -> float:
        variance = float(self.covariance(influence, positive)[0, 0])
        # Obuchowski's unequal factors can take a variance near zero just below it.
        return 0.0 if variance < 0 else variance

    def site_variance(self, influence: Floats, strata: Sequence[Bools | None]) -> tuple[float, float]:
        """Bell and McCaffrey's (2002) bias-reduced variance, CR2, and its degrees of freedom.

        A site that holds the share s of a stratum pulls the estimate towards itself, so its total influence there
        is divided by √(1 − s). The degrees of freedom are Satterthwaite's, in the stratum that has fewest.
        """
        adjusted, dfs = [], []
        for among in strata:
            inside = 1.0 if among is None else among
            share = self.cluster_totals(inside) / self.total(among)
            # A site that outweighs the others by 10**16 would leave exactly nothing.
            rest = np.maximum(1 - share, 1e-16)
            adjusted.append(self.cluster_totals(influence * inside) / np.sqrt(rest))
            leverage = share**2 / rest
            # (Σb)² − Σb², as a sum of products that loses no digits to one large site.
            across = 2 * float((leverage[1:] * leverage.cumsum()[:-1]).sum())
            dfs.append(max(1 / (float((share**2).sum()) + across), 1.0))
        return float((np.sum(adjusted, axis=0) ** 2).sum()), min(dfs)

    def row_variance(self, influence: Floats) -> float:
        """The variance that the estimate would have if rows of one cluster were independent."""
        return float((self._squared_mass * influence**2).sum())

    def acceleration(self, influence: Floats) -> float:
        """The BCa interval's acceleration: a sixth of the skewness of the units' influence."""
        if self.cluster is not None:
            per_unit, repeats = self.cluster_totals(influence), None
        else:
            per_unit, repeats = influence if self.weight is None else influence * self.weight, self.count
        squares = per_unit * per_unit if repeats is None else per_unit * per_unit * repeats
        spread = float(squares.sum())
        return float((squares * per_unit).sum() / (6 * spread**1.5)) if spread else 0.0

    def cluster_totals(self, values: Floats | Bools | float) -> Floats:
        """Each cluster's sum of mass times value."""
        assert self.cluster is not None
        return np.bincount(self.cluster, self.mass * values).astype(np.float64, copy=False)

    @property
    def _squared_mass(self) -> Floats:
        """The sum of squared weights over the observations that each row stands for."""
        if self.weight is None:
            return self.mass
        squared = self.weight**2 if self.weight_squared is None else self.weight_squared
        return squared if self.count is None else squared * self.count


def _products(left: Floats, right: Floats) -> Floats:
    # einsum, unlike BLAS, adds in the same order at any thread count.
    return np.asarray(np.einsum("ik,jk->ij", left, right))
