"""The modalities within each subgroup of cases or of readers."""

from rocaudit.analysis.readers.design import sizes
from rocaudit.analysis.readers.modalities import add_results
from rocaudit.analysis.readers.reads import Reads
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset, level
from rocaudit.stats.readers.subgroups import SMALL_CLASS, Level, heterogeneity
from rocaudit.stats.subgroups import differing

# With fewer, a level's variance between readers is little more than a guess.
_FEW_READERS = 3


def analyse(study: Study, store: Store) -> None:
    reads = Reads.of(study)
    counts, tests = [], []
    for column, codes in reads.groups.items():
        parts = []
        for code, name in enumerate(study.sample.factors[column].levels):
            # A level that only the standalone model has is no subgroup.
            if (marked := codes == code).any():
                part, subset = reads.within(marked), level(column, name)
                counts.append(_add_sizes(part, store, subset))
                for metric in reads.plan.metrics:
                    add_results(part, metric, study.level, store, subset)
                parts.append((part, marked.any(0)))
        for metric in reads.plan.metrics:
            for modality in reads.of_people:
                levels = [Level(part.performances[metric].take([modality]), cases) for part, cases in parts]
                tests += store.add(heterogeneity(levels), subset=level(column), **reads.tags(metric, modality))

    if found := differing(tests, study.level):
        store.warn("subgroups_differ", *found)
    if small := [size for size in counts if size.notes]:
        store.warn("small_reader_subgroups", *small)


def _add_sizes(part: Reads, store: Store, subset: Subset) -> Estimate:
    readers, _, reads, *classes = store.add(sizes(part.read[part.of_people], part.positive), subset=subset)
    size = Estimate("n", value=reads.value)
    # A level such as a lesion's size has positive cases alone, and is not small for that.
    if any(0 < (each.value or 0) < SMALL_CLASS for each in classes) or (readers.value or 0) < _FEW_READERS:
        size = size.noted("small_level_of_reads", least=SMALL_CLASS, readers=_FEW_READERS)
    return store.add(size, subset=subset)[0]
