"""Whether a better result is punished: how far a lower bound falls when one positive's result is improved."""

import numpy as np
from designs import CLUSTERED, COPIES, SITES, WEIGHTED, Sites, group_of
from scipy import special
from scores import scores
from tally import AUC_DROP, LEVEL, PROPORTION_DROP, Drops, command, generator, limits

from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ranking import Ranking

# One study in so many is drawn, since each is measured four times.
EVERY = 4
# A bound falls farthest between the two sizes of SITES.
HARDEST_SITES = Sites(5, 200, False, 0.2)


def main(runs):
    table = Drops("A better result, clusters and weights")
    for design in (*CLUSTERED, *COPIES, *WEIGHTED, *SITES, HARDEST_SITES):
        rng = generator("improvement", design)
        studies = [design.draw(rng) for _ in range(runs // EVERY)]
        for metric, measure, most in (("sensitivity", _sensitivities, PROPORTION_DROP), ("AUC", _aucs, AUC_DROP)):
            before, after = np.array([measure(rng, *study) for study in studies]).T
            table.add(f"{metric}, {group_of(design)}", str(design), before, after, most)
    return table.report()


def _sensitivities(rng, positive, z, design):
    hit = z[0] > -special.ndtri(rng.uniform(0.7, 0.98))
    misses, better = np.flatnonzero(positive & ~hit), hit.copy()
    better[rng.permutation(misses)[:1]] = True
    return [limits(proportion("sensitivity", each, positive, design, LEVEL, "")[0])[0] for each in (hit, better)]


def _aucs(rng, positive, z, design):
    """The score that improves is one of the five worst, where it matters most."""
    score = scores("binormal", rng.choice([0.75, 0.9, 0.97]), z[0], positive)
    worst, better = np.argsort(np.where(positive, score, np.inf))[:5], score.copy()
    better[rng.choice(worst)] += rng.exponential(2)
    return [limits(Auc.of(Ranking(positive, each, design)).primary(LEVEL))[0] for each in (score, better)]


if __name__ == "__main__":
    command(main)
