"""Studies of predicted probabilities whose true risks are known."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special
from tally import generator

from rocaudit.stats.design import Design
from rocaudit.stats.probabilities.forecasts import Forecasts

_DRAWS = special.ndtri((np.arange(200_000) + 0.5) / 200_000)


@dataclass(frozen=True)
class Model:
    """Its log odds are normal, or rounded to whole numbers if `graded`. The true ones are a line in them."""

    mean: float
    spread: float
    intercept: float = 0.0
    slope: float = 1.0
    graded: bool = False

    def predict(self, z=_DRAWS):
        """The probabilities and the true risks, by default of the population."""
        log_odds = self.mean + self.spread * z
        log_odds = log_odds.round() if self.graded else log_odds
        return special.expit(log_odds), special.expit(self.intercept + self.slope * log_odds)


@dataclass(frozen=True)
class Sampling:
    """`clusters` are unequal in size. The correlation is that of the normal draws behind predictions and outcomes."""

    kind: str
    positives: int
    clusters: int = 0
    correlation: float = 0.0
    weight_spread: float = 0.0
    negatives_kept: float = 1.0

    def draw(self, rng, model, rows):
        draws, cluster, weight = rng.standard_normal((2, rows)), None, np.ones(rows)
        if self.clusters:
            sizes = np.linspace(1, 5, self.clusters)
            cluster = np.searchsorted(sizes.cumsum() / sizes.sum(), (np.arange(rows) + 0.5) / rows)
            shared = rng.standard_normal((2, self.clusters))[:, cluster]
            draws = np.sqrt(1 - self.correlation) * draws + np.sqrt(self.correlation) * shared
        probability, risk = model.predict(draws[0])
        positive = special.ndtr(draws[1]) < risk
        if self.kind != "weighted":
            return Forecasts.of(positive, probability, Design(rows, cluster=cluster, sites=self.kind == "sites"))
        kept = positive | (rng.random(rows) < self.negatives_kept)
        weight = rng.lognormal(0, self.weight_spread, rows) * np.where(positive, 1, 1 / self.negatives_kept)
        return Forecasts.of(positive[kept], probability[kept], Design(int(kept.sum()), weight=weight[kept]))


COMMON, RARE, SHARP = Model(-1, 1.2), Model(-3.5, 1.2), Model(-2.5, 3)
TOO_EXTREME, SHARP_AND_EXTREME = Model(-1, 1.2, -0.3, 0.6), Model(-2.5, 3, -0.3, 0.6)
GRADED = Model(-3.5, 1.2, -0.3, 0.6, graded=True)
SMALL, REAL_SIZE = Sampling("independent", 15), Sampling("independent", 150)
SMALL_CLUSTERS, LARGE_CLUSTERS = Sampling("clustered", 30, 60, 0.5), Sampling("clustered", 100, 30, 0.5)
SITES = Sampling("sites", 150, 10, 0.05)
LOGNORMAL, DOWN_SAMPLED = Sampling("weighted", 30, weight_spread=0.8), Sampling("weighted", 100, negatives_kept=0.05)
SETTINGS = (
    *product([SMALL], [RARE, SHARP_AND_EXTREME]),
    *product([REAL_SIZE], [COMMON, SHARP_AND_EXTREME]),
    *product([SMALL_CLUSTERS], [SHARP, GRADED]),
    *product([LARGE_CLUSTERS], [RARE, TOO_EXTREME]),
    *product([SITES], [COMMON, SHARP_AND_EXTREME]),
    *product([LOGNORMAL], [GRADED, SHARP]),
    *product([DOWN_SAMPLED], [RARE, SHARP]),
)


def studies(sampling, model, runs):
    rng, rows = generator("forecasts", sampling, model), round(sampling.positives / model.predict()[1].mean())
    return [sampling.draw(rng, model, rows) for _ in range(runs)]
