"""Paired differences between models, on the same rows and the same draws."""

from itertools import combinations

import numpy as np

from rocaudit.analysis.leads import add_differences, conclude_on_lead
from rocaudit.analysis.multiclass.classes import Classes, classes_of
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import of_class
from rocaudit.stats.bootstrap.differences import resampled_difference
from rocaudit.stats.classification.paired_proportions import paired_difference

_OF_CALLS, _OF_SCORES = ("kappa", "macro_sensitivity", "macro_f1"), ("auc_hand_till", "macro_auc")


def analyse(study: Study, store: Store) -> None:
    classes = classes_of(study)
    pairs, scored = list(combinations(classes.calls, 2)), [model.name for model in classes.scored]
    every_row = np.ones(study.design.rows, dtype=np.bool_)
    families = [[share_right(classes, "accuracy", *pair, every_row) for pair in pairs]]
    for metric in _OF_CALLS[:1] if classes.agreement_only else _OF_CALLS:
        families.append([_resampled(classes, metric, *pair) for pair in pairs])
    for metric in _OF_SCORES:
        families.append([_resampled(classes, metric, *pair) for pair in combinations(scored, 2)])
    families.append(
        [
            share_right(classes, "sensitivity", *pair, rows).with_(subset=subset)
            for _, subset, rows in classes.each()
            for pair in pairs
        ]
    )
    families.append(
        [
            paired.difference(i, j).primary(study.level).with_(model=first, versus=second, subset=of_class(label))
            for label, (paired, _) in zip(classes.names, classes.against_the_rest, strict=False)
            for (i, first), (j, second) in combinations(enumerate(scored), 2)
        ]
    )
    for family in filter(None, families):
        add_differences(store, classes.as_sampled(family), study.level)
    leading = study.plan.leading_metrics[0]
    conclude_on_lead(store, store.select(f"{leading}_difference", subset=()), study.level)


def share_right(classes: Classes, metric: str, first: str, second: str, among: Bools) -> Estimate:
    right, study = classes.right, classes.study
    found = paired_difference(f"{metric}_difference", right[first], right[second], among, study.design, study.level)
    return found.with_(model=first, versus=second)


def _resampled(classes: Classes, metric: str, first: str, second: str) -> Estimate:
    one, other = (classes.summaries[model][metric] for model in (first, second))
    primaries = classes.summary(metric, one)[0], classes.summary(metric, other)[0]
    estimate = resampled_difference(*primaries, (one.replicates, other.replicates), classes.study.level)
    return classes.cautioned(estimate).with_(model=first, versus=second)
