"""Each modality's mean over the readers, and the differences between modalities."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from rocaudit.analysis.chance import warn_of_reversed_scores
from rocaudit.analysis.leads import conclude_on_lead
from rocaudit.analysis.readers.reads import Reads
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset, at
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.readers.average_curve import average_curve
from rocaudit.stats.readers.methods import ReaderMethods


def analyse(study: Study, store: Store) -> None:
    reads = Reads.of(study)
    for metric in reads.plan.metrics:
        model = add_results(reads, metric, study.level, store).jackknife
        if len(reads.of_people) > 1:
            for name, value in model.components().items():
                store.add(Estimate("variance_component", at=at(metric=metric, component=name), value=value))
        if len(reads.of_people) > 2:
            store.add(model.equality_test(f"{metric}_equality"))
    if reads.plan.score:
        store.curves += _curves(reads)
        warn_of_reversed_scores(store, store.select("auc"))
    _conclude(reads, store, study.level)


def add_results(reads: Reads, metric: str, level: float, store: Store, subset: Subset = ()) -> ReaderMethods:
    """Every mean and difference of one metric. It returns the analysis of the readers' own modalities.

    A standalone model is set against each of those alone, since it has no variance between readers to pool.
    Holm's adjustment takes those pairs as a family of their own, so that adding a model changes no other result.
    """
    performance, people = reads.performances[metric], reads.of_people
    methods = ReaderMethods(performance.take(people), level)
    for place in reads.in_order:
        if place in people:
            found = methods.mean(people.index(place))
        else:
            found = reads.single(metric, place, int(np.argmax(reads.read[place].any(-1))), level)
        store.add(found, subset=subset, **reads.tags(metric, place))

    among_people = {pair: methods.difference(*map(people.index, pair)) for pair in combinations(people, 2)}
    pairs = [pair for pair in combinations(range(len(reads.modalities)), 2) if reads.standalone in pair]
    with_model = {pair: ReaderMethods(performance.take(list(pair)), level).difference(0, 1) for pair in pairs}
    for family in (among_people, with_model):
        tagged = [[e.with_(**reads.tags(metric, *pair)) for e in found] for pair, found in family.items()]
        for by_one_method in zip(*tagged, strict=True):
            store.add(with_holm(by_one_method), subset=subset)
    return methods


def _curves(reads: Reads) -> Iterator[Curve]:
    for place, name in enumerate(reads.modalities):
        readers = range(1 if place == reads.standalone else len(reads.readers))
        rankings = [reads.ranking(place, reader) for reader in readers]
        if all(ranking.has_both_classes for ranking in rankings):
            x, y = map(coordinates, average_curve(rankings))
            yield Curve("roc", name, x=x, y=y)


def _conclude(reads: Reads, store: Store, level: float) -> None:
    model = None if reads.standalone is None else reads.modalities[reads.standalone]

    def among_people(metric: str) -> list[Estimate]:
        return [e for e in store.select(f"{metric}_difference") if model not in (e.model, e.versus)]

    if reads.plan.score:
        conclude_on_lead(store, among_people("auc"), level)
    if "sensitivity" in reads.plan.metrics and len(reads.of_people) == 2:
        store.conclude("decisions_compared", *among_people("sensitivity"), *among_people("specificity"))
    if model:
        for metric in ("auc",) if reads.plan.score else reads.plan.metrics:
            pairs = [e for e in store.select(f"{metric}_difference") if model in (e.model, e.versus)]
            store.conclude("standalone_compared", *(e if e.model == model else e.reversed() for e in pairs))
