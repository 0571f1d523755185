"""The defaults by the label, set against those by the state at the end of the period."""

import numpy as np

from rocaudit import formats
from rocaudit.array_types import Ints
from rocaudit.data.sample import EMPTY
from rocaudit.model.estimate import Estimate
from rocaudit.sections.section import Part
from rocaudit.stats.credit.migration import default_states
from rocaudit.study import Study

_METRICS = ("default_by_label_only", "default_by_end_state_only")


def reconcile_defaults(
    part: Part, study: Study, states: tuple[str, ...], grades: int, end: Ints, default_grades: list[str]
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
        part.add(Estimate(metric, note="Not estimable: no exit stands for default.") for metric in _METRICS)
        return
    by_state_only, by_both = counts[exits][chosen].sum(axis=0)
    by_label_only = counts[:, 1].sum() - by_both
    part.add(
        Estimate(metric, value=value) for metric, value in zip(_METRICS, (by_label_only, by_state_only), strict=True)
    )
    if by_label_only or by_state_only:
        state = formats.listed([f"“{name}”" for name, is_default in zip(names, chosen, strict=True) if is_default])
        part.warn(
            f"The label gives {formats.counted(by_both + by_label_only, 'default')}, and {state} in "
            f"{study.plan.credit.end_grade} gives {formats.count(by_both + by_state_only)}: "
            f"{formats.count(by_label_only)} by the label alone, and {formats.count(by_state_only)} by that column "
            "alone. Migration follows the column, and all else the label.",
            "default_counts_differ",
        )
