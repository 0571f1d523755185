"""Ways to sample a study. Each draws labels, two rows of standard normal values, and the product's Design.

The normal values are independent of each other, and standard normal within each class of the population.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special
from tally import NOT_JUDGED, percent

from rocaudit.stats.design import Design


@dataclass(frozen=True)
class Independent:
    """With `fixed`, every study has exactly these class sizes; otherwise they are its expected sizes."""

    positives: int
    negatives: int
    fixed: bool = True
    kinds = ("independent",)

    def __str__(self):
        return f"{self.positives}+{self.negatives}"

    @property
    def prevalence(self):
        return self.positives / (self.positives + self.negatives)

    def draw(self, rng):
        rows = self.positives + self.negatives
        positive = np.arange(rows) < self.positives if self.fixed else rng.random(rows) < self.prevalence
        return positive, rng.standard_normal((2, rows)), Design(rows)


@dataclass(frozen=True)
class Clustered:
    """Unequal sizes are geometric. A cluster holds one class, or with `mixed` each row has its own label."""

    clusters: int
    size: int
    equal: bool
    correlation: float
    mixed: bool
    weighted: bool = False
    prevalence = 0.5

    def __str__(self):
        sizes = f"{self.size}" if self.equal else f"about {self.size}"
        labels = "mixed" if self.mixed else "one class"
        weighted = ", weighted" if self.weighted else ""
        return f"{self.clusters} clusters of {sizes}, r {self.correlation}, {labels}{weighted}"

    @property
    def kinds(self):
        return ("clustered", "weighted") if self.weighted else ("clustered",)

    def draw(self, rng):
        sizes = self.size if self.equal else rng.geometric(1 / self.size, self.clusters)
        cluster = np.repeat(np.arange(self.clusters), sizes)
        rows = len(cluster)
        positive = (rng.random(rows) if self.mixed else rng.random(self.clusters)[cluster]) < self.prevalence
        shared, own = rng.standard_normal((2, self.clusters))[:, cluster], rng.standard_normal((2, rows))
        z = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own
        weight = rng.lognormal(0, 0.7, self.clusters)[cluster] if self.weighted else None
        return positive, z, Design(rows, weight=weight, cluster=cluster)


@dataclass(frozen=True)
class Sites:
    """Hospitals with both classes, whose expected shares of the cases are equal or lognormal.

    `correlation` is that of two normal values of one class at one site. A site's effect raises one class and lowers
    the other, so that the model's skill differs between sites.
    """

    sites: int
    per_class: int
    equal: bool
    correlation: float
    kinds = ("sites",)
    prevalence = 0.5

    def __str__(self):
        sizes = "equal" if self.equal else "unequal"
        return f"{self.sites} {sizes} sites, {self.per_class} per class, r {self.correlation}"

    def draw(self, rng):
        rows = 2 * self.per_class
        shares = np.ones(self.sites) if self.equal else rng.lognormal(0, 0.5, self.sites)
        site = rng.choice(self.sites, rows, p=shares / shares.sum())
        positive = rng.random(rows) < self.prevalence
        shared, own = rng.standard_normal((2, self.sites))[:, site], rng.standard_normal((2, rows))
        shared = np.where(positive, shared, -shared)
        z = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own
        return positive, z, Design(rows, cluster=site, sites=True)


# How often the hardest 30% of the positives, and of the negatives, are sampled relative to the rest of their class;
# the spread of further log weights that bear on nothing; and the factor by which negatives are down-sampled.
_SCHEMES = {
    "lognormal weights": (1, 1, 1.0, 1),
    "hard cases under-sampled": (0.25, 0.25, 0, 1),
    "hard cases over-sampled": (4, 4, 0, 1),
    "negatives down-sampled": (1, 1, 0, 20),
    "easy negatives down-sampled": (1, 10, 0, 5),
}
_HARD = 0.3


@dataclass(frozen=True)
class Weighted:
    """The class sizes are those expected in the sample. The first model's scores decide which cases are hard."""

    positives: int
    negatives: int
    scheme: str
    kinds = ("weighted",)

    def __str__(self):
        return f"{self.positives}+{self.negatives}, {self.scheme}"

    @property
    def prevalence(self):
        return self.positives / (self.positives + self.negatives * _SCHEMES[self.scheme][3])

    def draw(self, rng):
        *rates, spread, thinning = _SCHEMES[self.scheme]
        rows = self.positives + self.negatives
        positive = rng.random(rows) < self.positives / rows
        rate = np.where(positive, *rates)
        overall = rate * _HARD + 1 - _HARD
        hard = rng.random(rows) < rate * _HARD / overall
        within = rng.random(rows)
        ease = special.ndtri(np.where(hard, within * _HARD, _HARD + within * (1 - _HARD)))
        z = np.array([np.where(positive, ease, -ease), rng.standard_normal(rows)])
        weight = overall / np.where(hard, rate, 1) * np.where(positive, 1, thinning) * rng.lognormal(0, spread, rows)
        return positive, z, Design(rows, weight=weight)


def correlated(z, correlation):
    """A second model's normal values."""
    return correlation * z[0] + np.sqrt(1 - correlation**2) * z[1]


def power_shortfall(table, metric):
    """The missed goal, if the primary bound's mean power on the clustered designs is too low."""
    power = np.mean([behaviour.power for behaviour in table.groups["clustered"]["primary"]])
    return [f"{metric}, clustered: has a mean power of {percent(power)}"] if power < CLUSTERED_POWER[metric] else []


def group_of(design):
    if design == THIN:
        return f"too few heavy rows {NOT_JUDGED}"
    if isinstance(design, Sites):
        return f"{design.sites} sites"
    return "rows are copies" if design in COPIES else " and ".join(design.kinds)


CLUSTERED = [
    Clustered(30, 2, True, 0.8, False),
    Clustered(30, 2, True, 0.5, True),
    Clustered(30, 8, True, 0.1, False),
    Clustered(30, 8, True, 0.8, True),
    Clustered(30, 8, False, 0.1, True),
    Clustered(30, 8, False, 0.8, False),
    Clustered(30, 8, False, 0.8, True),
    Clustered(100, 2, True, 0.5, False),
    Clustered(100, 4, False, 0.8, True),
    Clustered(60, 3, False, 0.5, True, weighted=True),
]
# A cluster's rows are copies of each other, which is the hardest case for the unit that is added.
COPIES = [Clustered(30, 4, True, 1.0, False), Clustered(30, 8, False, 1.0, False), Clustered(100, 4, True, 1.0, False)]
# Sites that do not differ, that differ as hospitals commonly do, and that differ much. At a sensitivity of 85%,
# nine sites in ten lie between 75% and 93% with the second, and between 63% and 98% with the third.
SITE_EFFECTS = ((True, 0.0), (False, 0.05), (False, 0.2))
SITES = [Sites(sites, size, *effect) for sites in (5, 10, 20) for size in (100, 500) for effect in SITE_EFFECTS]
# Three rows, on average, stand for 30% of the positives, and one study in 21 holds none and so no sign of them.
# No method can meet the goals there. It is reported, and the same scheme at twice the size is judged.
THIN = Weighted(30, 60, "hard cases under-sampled")
WEIGHTED = [
    *(Weighted(*sizes, scheme) for sizes in ((30, 60), (150, 150)) for scheme in _SCHEMES),
    Weighted(60, 60, THIN.scheme),
    Weighted(90, 90, THIN.scheme),
]
# For the slower simulations.
FEWER = [*(CLUSTERED[k] for k in (0, 2, 5, 6, 8, 9)), *(WEIGHTED[k] for k in (0, 2, 4, 6, 8, 10)), THIN]
# The mean power on the clustered designs must stay above these.
CLUSTERED_POWER = {"auc": 0.387, "sensitivity": 0.391}
