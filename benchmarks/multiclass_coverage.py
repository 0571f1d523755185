"""How often the 95% bootstrap intervals of the multiclass summaries hold the truth.

Each class's score is standard normal, shifted by `skill` in rows of that class, so the truth is known exactly.
"""

from itertools import product

import numpy as np
from scipy import special

from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.stats.classification.multiclass import table_summaries, top_class
from rocaudit.stats.classification.multiclass_bootstrap import balanced_size, bootstrap_calls, bootstrap_scores
from rocaudit.stats.design import Design
from rocaudit.stats.sorting import canonical_order

RUNS, RESAMPLES = 1000, 256
METRICS = ("kappa", "mcc", "macro_sensitivity", "macro_f1", "auc_hand_till")
# The design, the number of classes, and the independent cases expected in the smallest.
SETTINGS = (
    *(("independent", 3, 15), ("clustered", 3, 15), ("weighted", 3, 15)),
    *(("independent", 3, 100), ("clustered", 3, 100), ("weighted", 3, 100), ("independent", 6, 15)),
)


def truths(shares: np.ndarray, skill: float) -> dict[str, float]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    right = (weights * special.ndtr(nodes + skill) ** (len(shares) - 1)).sum() / weights.sum()
    rates = np.where(np.eye(len(shares)), right, (1 - right) / (len(shares) - 1))
    return table_summaries(shares[:, None] * rates) | {"auc_hand_till": special.ndtr(skill / 2**0.5)}


def run(rng: np.random.Generator, shares: np.ndarray, units: int, skill: float, kind: str) -> np.ndarray:
    """Limits shaped (metrics, methods, 2). A cluster is three rows of one class that share half of their noise."""
    cluster = np.repeat(np.arange(units), 3 if kind == "clustered" else 1)
    truth = rng.choice(len(shares), units, p=shares)[cluster]
    noise = (rng.normal(size=(len(shares), units))[:, cluster] + rng.normal(size=(len(shares), len(truth)))) / 2**0.5
    scores = noise + skill * (truth == np.arange(len(shares))[:, None])
    order = canonical_order(truth, scores)
    truth, scores = truth[order], list(scores[:, order])
    weight = rng.lognormal(0, 0.5, units) if kind == "weighted" else None
    design = Design(len(truth), weight=weight, cluster=cluster[order] if kind == "clustered" else None)
    resampling = Resampling(RESAMPLES, int(rng.integers(2**62)), jobs=1)
    found = bootstrap_calls(truth, [top_class(scores)[0]], design, resampling)[0]
    found |= bootstrap_scores(truth, [scores], [True], design, resampling)[0]
    sizes = units, balanced_size(truth, design)
    methods = (found[metric].estimates(metric, 0.95, *sizes) for metric in METRICS)
    return np.array([[e.interval or (np.nan, np.nan) for e in (both[0], both[-1])] for both in methods])


def main() -> None:
    print("Percent covered / with the lower bound above the truth / with the upper bound below it; mean width.")
    print("design classes smallest skill method", *METRICS)
    for seed, ((kind, classes, smallest), skill) in enumerate(product(SETTINGS, (1.5, 3.0))):
        rng, sizes = np.random.default_rng(seed), np.linspace(1, 3, classes) * smallest
        expected = np.array([truths(sizes / sizes.sum(), skill)[metric] for metric in METRICS])
        limits = np.array([run(rng, sizes / sizes.sum(), round(sizes.sum()), skill, kind) for _ in range(RUNS)])
        for method, (lower, upper) in zip(("primary", "percentile"), limits.transpose(2, 3, 0, 1), strict=True):
            events = ((lower <= expected) & (expected <= upper), lower > expected, upper < expected)
            columns = zip(*(100 * event.mean(0) for event in events), np.nanmean(upper - lower, 0), strict=True)
            cells = ("{:.1f}/{:.1f}/{:.1f};{:.3f}".format(*column) for column in columns)
            print(kind, classes, smallest, skill, method, *cells, flush=True)


if __name__ == "__main__":
    main()
