"""The summaries over many classes, and their differences between two models.

Each class's score is standard normal, shifted by the model's skill in rows of that class, so the truth is known.
"""

from dataclasses import dataclass

import numpy as np
from curve_studies import gathered
from scipy import special
from tally import LEVEL, POWER, Intervals, command, generator, limits

from rocaudit.stats.bootstrap.differences import resampled_difference
from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.stats.classification.multiclass import table_summaries, top_class
from rocaudit.stats.classification.multiclass_bootstrap import balanced_size, bootstrap_calls, bootstrap_scores
from rocaudit.stats.design import Design
from rocaudit.stats.sorting import canonical_order

RESAMPLES = 256
AUCS = ("auc_hand_till", "macro_auc", "weighted_auc")
COMPARED = ("kappa", "macro_sensitivity", "macro_f1", "auc_hand_till", "macro_auc")
# Of the two models' noise.
CORRELATION = 0.9
SITES, SITE_CORRELATION = 10, 0.05


@dataclass(frozen=True)
class Setting:
    """`smallest` is the independent cases expected in the smallest class. The largest has three times as many."""

    kind: str
    classes: int
    smallest: int
    skill: float
    # The second model has this share of the first one's skill.
    lesser: float = 0.85

    @property
    def sizes(self):
        return np.linspace(1, 3, self.classes) * self.smallest

    def truths(self, skill):
        nodes, weights = np.polynomial.hermite_e.hermegauss(80)
        right = (weights * special.ndtr(nodes + skill) ** (self.classes - 1)).sum() / weights.sum()
        rates = np.where(np.eye(self.classes), right, (1 - right) / (self.classes - 1))
        return table_summaries(self.sizes[:, None] * rates) | dict.fromkeys(AUCS, special.ndtr(skill / 2**0.5))

    def draw(self, rng):
        """The classes, two models' scores, and the design. A subject is three rows that share half of their noise."""
        units = round(self.sizes.sum())
        subject = np.repeat(np.arange(units), 3 if self.kind == "clustered" else 1)
        truth = rng.choice(self.classes, units, p=self.sizes / self.sizes.sum())[subject]
        cluster, shared = (subject % SITES, SITE_CORRELATION) if self.kind == "sites" else (subject, 0.5)
        noise = np.sqrt(shared) * rng.normal(size=(2, self.classes, units))[..., cluster]
        noise += np.sqrt(1 - shared) * rng.normal(size=noise.shape)
        noise[1] = CORRELATION * noise[0] + np.sqrt(1 - CORRELATION**2) * noise[1]
        own = self.skill * (truth == np.arange(self.classes)[:, None])
        scores = noise + np.array([own, self.lesser * own])
        order = canonical_order(truth, scores[0])
        design = Design(
            len(truth),
            weight=rng.lognormal(0, 0.5, units) if self.kind == "weighted" else None,
            cluster=cluster[order] if self.kind in ("clustered", "sites") else None,
            sites=self.kind == "sites",
        )
        return truth[order], [list(model) for model in scores[..., order]], design


REAL_SIZE = Setting("independent", 3, 100, 1.5)
SETTINGS = (
    REAL_SIZE,
    *(Setting(kind, 3, 15, skill) for kind in ("independent", "clustered", "weighted") for skill in (1.5, 3)),
    *(Setting("sites", 3, 50, skill) for skill in (1.5, 3)),
    Setting("independent", 6, 15, 3, lesser=1),
)


def main(runs):
    # Each study needs two bootstraps, so these get half of the runs.
    runs //= 2
    table = Intervals("More than two classes", runs)
    for setting in SETTINGS:
        rng, power = generator("multiclass", setting), POWER if setting == REAL_SIZE else 0
        truths, lesser = setting.truths(setting.skill), setting.truths(setting.lesser * setting.skill)
        truths |= {f"{metric}_difference": truths[metric] - lesser[metric] for metric in COMPARED}
        for metric, found in gathered(_measures(rng, *setting.draw(rng)) for _ in range(runs)).items():
            group = f"{'differences' if metric.endswith('_difference') else 'summaries'}, {setting.kind}"
            methods = dict(zip(("primary", "percentile"), zip(*found, strict=True), strict=True))
            table.add(group, setting, metric, [setting.kind], truths[metric], None, methods, power)
    return table.report()


def _measures(rng, truth, scores, design):
    resampling = Resampling(RESAMPLES, int(rng.integers(2**62)), jobs=1)
    of_calls = bootstrap_calls(truth, [top_class(model)[0] for model in scores], design, resampling)
    of_scores = bootstrap_scores(truth, scores, [True, True], design, resampling)
    first, second = (calls | aucs for calls, aucs in zip(of_calls, of_scores, strict=True))
    sizes = design.units(), balanced_size(truth, design)
    found = {metric: summary.estimates(metric, LEVEL, *sizes) for metric, summary in first.items()}
    for metric in COMPARED:
        name, other = f"{metric}_difference", second[metric].estimates(metric, LEVEL, *sizes)[0]
        replicates = first[metric].replicates, second[metric].replicates
        percentile = (first[metric] - second[metric]).percentile(name, LEVEL)
        found[name] = resampled_difference(found[metric][0], other, replicates, LEVEL), percentile
    return {metric: (limits(methods[0]), limits(methods[-1])) for metric, methods in found.items()}


if __name__ == "__main__":
    command(main)
