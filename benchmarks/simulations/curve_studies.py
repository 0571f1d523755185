"""The settings, populations and studies that the simulations of a curve's measures share."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
from designs import CLUSTERED, Independent, Sites, Weighted
from scipy import special
from scores import scores
from tally import POWER, generator

from rocaudit.stats.design import Design
from rocaudit.stats.roc.ranking import Ranking

# Independent rows at real sizes, where an interval must have power too.
REAL_SIZES = Independent(150, 150, fixed=False), Independent(100, 1000, fixed=False)
SMALL = Independent(20, 20, fixed=False), Independent(20, 400, fixed=False)
FAIR, SHARP, MIXED, TIED = ("binormal", 0.75), ("binormal", 0.95), ("mixture", 0.9), ("five levels", 0.85)
# A few negatives score above most positives.
SPREAD = ("binormal, SD ratio 0.5", 0.9)
DOWN_SAMPLED = Weighted(150, 150, "negatives down-sampled")
# Each design has tied scores, and the models that were hardest for it in a trial of every pair.
SETTINGS = (
    *product(REAL_SIZES, [FAIR]),
    *product(REAL_SIZES[:1], [TIED, SPREAD]),
    *product(SMALL, [SHARP]),
    (SMALL[1], MIXED),
    (CLUSTERED[6], SHARP),
    *product([CLUSTERED[8]], [TIED, SPREAD]),
    (Sites(10, 200, False, 0.05), TIED),
    (Sites(5, 100, False, 0.2), SHARP),
    (Sites(20, 200, False, 0.2), SPREAD),
    *product([Weighted(150, 150, "hard cases under-sampled")], [TIED, SPREAD]),
    (Weighted(30, 60, "lognormal weights"), MIXED),
    (DOWN_SAMPLED, FAIR),
)


@cache
def population(model, prevalence, size=100_000):
    """Evenly spread scores, so many that an estimate on them is the true value."""
    z, positive = np.tile(special.ndtri((np.arange(size) + 0.5) / size), 2), np.arange(2 * size) < size
    design = Design(2 * size, weight=np.where(positive, prevalence, 1 - prevalence))
    return Ranking(positive, scores(*model, z, positive), design)


def studies(name, design, model, runs):
    """Each study's ranking, and normal values for a second column. Studies that lack a class are left out."""
    rng = generator(name, model, design)
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        if 0 < positive.sum() < drawn.rows:
            yield Ranking(positive, scores(*model, z[0], positive), drawn), z[1]


def gathered(results):
    """From a dictionary for each study to a list for each key."""
    found = defaultdict(list)
    for result in results:
        for key, value in result.items():
            found[key].append(value)
    return found


def least_power(design, model):
    """Tied scores leave a threshold a few values, and its measures too little spread to set a goal by."""
    return POWER if design in REAL_SIZES and model == FAIR else 0
