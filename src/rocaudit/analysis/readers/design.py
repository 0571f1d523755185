"""Who read what: the sizes of a reader study, and whether its design is whole."""

from dataclasses import replace

import numpy as np

from rocaudit.analysis.cautions import add_cautions, warn_of_scores
from rocaudit.analysis.readers.reads import Reads
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools
from rocaudit.data.reads import by_standalone, with_columns_as_models
from rocaudit.model.account import account_estimates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import level
from rocaudit.plan.readers import READER

# The smallest study in which the intervals were simulated.
_FEW_READERS, _FEW_CASES = 5, 25


def account_for_rows(study: Study, store: Store) -> None:
    plan = study.plan.readers
    assert plan is not None
    account = study.account
    store.add([Estimate("n", value=account.analysed), Estimate("excluded", value=account.excluded)])
    store.add(account_estimates(account))
    by_model = by_standalone(study.sample, plan)
    add_cautions(replace(study.take(~by_model), plan=with_columns_as_models(study.plan, plan)), store)
    if plan.standalone and plan.score:
        # Its scores may have a scale of their own.
        model = with_columns_as_models(study.plan, plan, standalone=True).models[0]
        warn_of_scores(study.take(by_model), store, model)
    if account.excluded:
        store.warn("rows_excluded")


def analyse(study: Study, store: Store) -> None:
    reads = Reads.of(study)
    read = reads.read[reads.of_people]
    readers, _, _, positives, negatives = store.add(sizes(read, reads.positive))
    for place in reads.in_order:
        name = reads.modalities[place]
        if place == reads.standalone:
            store.add(sizes(reads.read[[place], :1], reads.positive)[1:], model=name)
            continue
        store.add(sizes(reads.read[[place]], reads.positive), model=name)
        for reader, who in enumerate(reads.readers):
            classes = sizes(reads.read[[place], reader, None], reads.positive)[3:]
            store.add(classes, model=name, subset=level(READER, who))

    _conclude_on_design(store, read)
    if len(reads.readers) < _FEW_READERS:
        store.warn("few_readers", readers, least=_FEW_READERS)
    if small := [size for size in (positives, negatives) if (size.value or 0) < _FEW_CASES]:
        store.warn("few_cases", *small, least=_FEW_CASES)
    if reads.standalone is not None:
        by_model, by_people = reads.read[reads.standalone, 0], read.any((0, 1))
        lacking, extra = int((by_people & ~by_model).sum()), int((by_model & ~by_people).sum())
        if lacking or extra:
            store.warn("standalone_on_other_cases", lacking=lacking, extra=extra)


def sizes(read: Bools, positive: Bools) -> list[Estimate]:
    """`read` is by modality, reader and case. The classes' sizes count cases."""
    cases = read.any((0, 1))
    counted = {"readers": read.any((0, 2)), "cases": cases, "reads": read}
    counted |= {"positives": cases & positive, "negatives": cases & ~positive}
    return [Estimate(metric, value=int(marked.sum())) for metric, marked in counted.items()]


def _conclude_on_design(store: Store, read: Bools) -> None:
    """A block is a set of cases that some readers read in every modality, and that no other reader read."""
    ever = np.asarray(read.any(0))
    blocks = np.array(list({cases.tobytes(): cases for cases in ever}.values()))
    unpaired = int(np.count_nonzero(ever & ~read.all(0)))
    if unpaired or (blocks.sum(0) > 1).any():
        store.add(Estimate("blocks").noted("no_blocks"))
        store.warn("design_incomplete", unpaired=unpaired)
    else:
        store.add(Estimate("blocks", value=len(blocks)))
