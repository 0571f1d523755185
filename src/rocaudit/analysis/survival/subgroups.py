"""What is measured in each subgroup. Each has censoring weights of its own."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.analysis.subgroups import analyse_subgroups, pairs_to_compare
from rocaudit.analysis.survival.calibration import add_ratio
from rocaudit.analysis.survival.follow_up import add_counts
from rocaudit.analysis.survival.performance import add_discrimination, add_shares
from rocaudit.plan import Model
from rocaudit.stats.subgroups import ROWS_PER_DF, Level
from rocaudit.stats.survival.measure import compare


def analyse(study: Study, store: Store) -> None:
    pairs = pairs_to_compare(study)
    analyse_subgroups(study, store, lambda view: _measure(view, store, pairs))


def _measure(view: Study, store: Store, pairs: Iterable[tuple[Model, Model]]) -> Iterator[Level]:
    follow_up, subset, aucs = view.cohort.follow_up, view.subset, view.cohort.discrimination["auc"]
    add_counts(view, store)
    store.add(view.cohort.observed.estimates(view.level), subset=subset)
    add_discrimination(view, store)
    for a, b in pairs:
        store.add(compare(aucs[a.name], aucs[b.name], view.level), model=a.name, versus=b.name, subset=subset)
    for model in view.plan.models:
        if model.probability:
            add_ratio(view, store, model.name)

    m, n = follow_up.effective_size(follow_up.cases), follow_up.effective_size(~follow_up.cases)
    for name in aucs:
        auc, size = store.get("auc", name, subset=subset), m * n / max(m + n, 1)
        variance = (auc.std_error or 0) ** 2
        yield Level(auc, variance, follow_up.rows, size, (m + n) / ROWS_PER_DF, None, (round(m), round(n)))
    for rule in chain(*view.planned_rules()):
        add_shares(view, store, rule)
        for metric, size in (("sensitivity", m), ("specificity", n)):
            share = store.get(metric, rule.model.name, subset=subset, at=rule.at)
            usable = 0 if share.value is None else size
            yield Level(share, (share.std_error or 0) ** 2, follow_up.rows, usable, math.inf, None)
