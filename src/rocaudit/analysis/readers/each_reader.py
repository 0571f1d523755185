"""Each reader's own results."""

from itertools import combinations

import numpy as np

from rocaudit.analysis.readers.reads import Reads
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import level
from rocaudit.plan.readers import READER
from rocaudit.stats.readers.methods import ReaderMethods

# Two equal results can differ by this much, when their sums were taken in different orders.
_ROUNDING = 1e-12


def analyse(study: Study, store: Store) -> None:
    reads = Reads.of(study)
    people, subsets = reads.of_people, [level(READER, name) for name in reads.readers]
    for metric, performance in reads.performances.items():
        methods = ReaderMethods(performance.take(people), study.level)
        for place, modality in enumerate(people):
            for reader, subset in enumerate(subsets):
                found = [*reads.single(metric, modality, reader, study.level), *methods.of_reader(place, reader)]
                store.add(found, subset=subset, **reads.tags(metric, modality))
        for first, second in combinations(people, 2):
            gains, tags = performance.values[first] - performance.values[second], reads.tags(metric, first, second)
            gains[np.abs(gains) < _ROUNDING] = 0
            for gain, subset in zip(gains, subsets, strict=True):
                store.add(Estimate(f"{metric}_difference", value=gain), subset=subset, **tags)
            if metric == "auc" and len(people) == 2:
                names = [reads.modalities[first], reads.modalities[second]]
                higher = [int(np.count_nonzero(side * gains > 0)) for side in (1, -1)]
                store.conclude("readers_ahead", modalities=names, higher=higher, readers=len(subsets))

    if below := [auc for auc in store.select("auc") if auc.subset and auc.interval and auc.interval[1] < 0.5]:
        store.warn("reader_below_chance", *below)
