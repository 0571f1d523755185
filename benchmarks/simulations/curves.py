"""Average precision and the partial AUC."""

from itertools import product

import numpy as np
from designs import CLUSTERED, WEIGHTED, Independent, group_of
from scipy import special
from scores import scores
from tally import LEVEL, RUNS, Intervals, command, generator, limits

from rocaudit.stats.bootstrap.intervals import bootstrap_estimate
from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.stats.design import Design
from rocaudit.stats.roc.precision import average_precision
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.roc.roc_bootstrap import bootstrap_roc
from rocaudit.stats.sorting import canonical_order

PRECISION_DESIGNS = (
    *(Independent(*sizes, fixed=False) for sizes in ((20, 20), (20, 400), (150, 150), (100, 1000))),
    *(CLUSTERED[k] for k in (0, 6, 9)),
    *(WEIGHTED[k] for k in (0, 3, 6, 9)),
)
MODELS = (("binormal", 0.7), ("binormal", 0.95), ("mixture", 0.9))
PARTIAL_DESIGNS = (Independent(30, 30), CLUSTERED[0], WEIGHTED[0])
SPECIFICITY, RESAMPLES = 0.9, 256


def main(runs=RUNS):
    table = Intervals("Average precision and partial AUC", runs)
    for design, model in product(PRECISION_DESIGNS, MODELS):
        truth = average_precision(_population(model, design.prevalence), LEVEL).value
        found = [limits(average_precision(ranking, LEVEL)) for ranking in _studies(design, model, runs)]
        group = f"average precision, {group_of(design)}"
        table.add(
            group, f"{model}, {design}", "average_precision", design.kinds, truth, truth - 0.15, {"primary": found}
        )
    for design in PARTIAL_DESIGNS:
        truth = _population(MODELS[1], 0.5).partial_auc(SPECIFICITY)
        found = [limits(_partial_auc(ranking, seed)) for seed, ranking in enumerate(_studies(design, MODELS[1], runs))]
        group = f"partial AUC, {group_of(design)}"
        table.add(group, design, "partial_auc", design.kinds, truth, truth - 0.03, {"percentile": found})
    return table.report()


def _population(model, prevalence, size=100_000):
    """Evenly spread scores, so many that an estimate on them is the true value."""
    z, positive = np.tile(special.ndtri((np.arange(size) + 0.5) / size), 2), np.arange(2 * size) < size
    design = Design(2 * size, weight=np.where(positive, prevalence, 1 - prevalence))
    return Ranking(positive, scores(*model, z, positive), design)


def _studies(design, model, runs):
    rng = generator("curves", model, design)
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        yield Ranking(positive, scores(*model, z[0], positive), drawn)


def _partial_auc(ranking, seed):
    order = canonical_order(ranking.positive, [ranking.score])
    ranking = Ranking(ranking.positive[order], ranking.score[order], ranking.design.take(order))
    (replicates,) = bootstrap_roc([ranking], Resampling(RESAMPLES, seed, jobs=1), np.array([1 - SPECIFICITY]))
    return bootstrap_estimate("partial_auc", ranking.partial_auc(SPECIFICITY), replicates.partial_area[0], LEVEL)


if __name__ == "__main__":
    command(main)
