"""Paired differences between models, on the same rows and the same draws."""

from itertools import combinations

import numpy as np

from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.sections.multiclass.classes import Classes
from rocaudit.sections.section import Part
from rocaudit.stats.classification.paired_proportions import paired_difference
from rocaudit.stats.distributions import with_holm

_RESAMPLED = ("kappa", "macro_sensitivity", "macro_f1", "auc_hand_till", "macro_auc")


def add_comparisons(part: Part, classes: Classes) -> None:
    pairs = list(combinations(classes.calls, 2))
    resampled = [m for m in _RESAMPLED if any(m in metrics for metrics in part.details["overall"].values())]
    part.details |= {"pairs": pairs, "compared": ["accuracy", *resampled]}
    every_row = np.ones(len(classes.truth), dtype=np.bool_)
    families = [[_share_right(classes, "accuracy", *pair, every_row) for pair in pairs]]
    summaries = classes.summaries
    families += [
        [
            _resampled_difference(classes, metric, a, b)
            for a, b in pairs
            if metric in summaries[a] and metric in summaries[b]
        ]
        for metric in resampled
    ]
    families.append(
        [
            _share_right(classes, "sensitivity", *pair, rows).with_(subset=subset)
            for _, subset, rows in classes.each()
            for pair in pairs
        ]
    )
    for family in filter(None, families):
        part.add(classes.as_sampled(with_holm(family)))


def _share_right(classes: Classes, metric: str, first: str, second: str, among: Bools) -> Estimate:
    right, study = classes.right, classes.study
    difference = paired_difference(
        f"{metric}_difference", right[first], right[second], among, study.design, study.level
    )
    return difference.with_(model=first, versus=second)


def _resampled_difference(classes: Classes, metric: str, first: str, second: str) -> Estimate:
    difference = classes.summaries[first][metric] - classes.summaries[second][metric]
    estimate = difference.percentile(f"{metric}_difference", classes.study.level, test=True)
    return classes.cautioned(estimate).with_(model=first, versus=second)
