"""The defaults by the label, set against those by the state at the end of the period."""

from itertools import compress

import numpy as np

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Ints
from rocaudit.data.sample import EMPTY
from rocaudit.model.estimate import Estimate
from rocaudit.stats.credit.migration import default_states

_METRICS = ("default_by_both", "default_by_label_only", "default_by_end_state_only")


def reconcile_defaults(
    study: Study, store: Store, states: tuple[str, ...], grades: int, end: Ints, default_grades: list[str]
) -> None:
    """`states` are so many grades and then the exits, and `end` is each row's place among them."""
    counts = (
        np.bincount(2 * end + study.positive, study.design.count, 2 * len(states)).reshape(-1, 2).astype(np.float64)
    )
    exits = [place for place in range(grades, len(states)) if states[place] != EMPTY]
    names, defaults = [states[place] for place in exits], counts[exits, 1]
    chosen = default_states(names, study.sample.label.levels[1], defaults, counts[exits].sum(axis=1))
    chosen |= np.array([name in default_grades for name in names], np.bool_)
    if not chosen.any():
        store.add(Estimate(metric).noted("no_default_exit") for metric in _METRICS)
        return
    by_state_only, by_both = counts[exits][chosen].sum(axis=0)
    values = by_both, counts[:, 1].sum() - by_both, by_state_only
    found = store.add(Estimate(metric, value=value) for metric, value in zip(_METRICS, values, strict=True))
    if any(values[1:]):
        store.warn("default_counts_differ", *found, states=list(compress(names, chosen)))
