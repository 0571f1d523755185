"""Which sums of amounts must be withheld, so that none tells the amount of one or two rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.model.estimate import NUMBERS, Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design

FEWEST_ROWS = 3
WITHHELD = note("withheld")


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Each row's cell. The cells are printed in tables of `width`, such as the grades of each period in turn."""

    codes: Ints
    cells: int
    width: int


def sums_by_cell(breakdown: Breakdown, amounts: Floats, positive: Bools, design: Design) -> Floats:
    """For each cell, the sum over all its rows and that over its positives."""
    return _by_class(breakdown.codes, breakdown.cells, positive, amounts * design.mass)[:, :2]


def withheld_sums(breakdowns: Sequence[Breakdown], amounts: Floats, positive: Bools, design: Design) -> list[Bools]:
    """Which of the sums that `sums_by_cell` gives for each breakdown may not be shown. Give the total as one too.

    This is cell suppression. A sum is sensitive if one or two rows with an amount make it up, and that over a cell's
    negatives counts, being the difference of the other two. Each table withholds its sensitive sums and the next
    smallest. Then the others are released from the largest down, except any that would let a sensitive sum be worked
    out from those released so far, in whichever tables they stand.
    """
    rows = np.flatnonzero(amounts)
    breakdowns = [Breakdown(b.codes[rows].astype(np.int64), b.cells, b.width) for b in breakdowns]
    positive, design = positive[rows], design.take(rows)
    sizes = [_sizes(breakdown, positive, design) for breakdown in breakdowns]
    hidden = np.concatenate(
        [
            _within_table(table)
            for b, own in zip(breakdowns, sizes, strict=True)
            for table in own.reshape(-1, b.width, 3)
        ]
    )
    if hidden.any():
        hidden = _across_tables(hidden, np.concatenate(sizes), breakdowns, positive)
    # A share needs its whole, and the positives' sum alone would narrow down a withheld whole.
    hidden[:, 1] |= hidden[:, 0]
    return np.split(hidden[:, :2], np.cumsum([breakdown.cells for breakdown in breakdowns])[:-1])


class ShareGuard:
    """Checks the shares of all amounts that several rules call, one rule after another.

    A share is withheld if one or two rows with an amount are all that its rule calls, or misses, or calls otherwise
    than a rule whose share was released.
    """

    def __init__(self, amounts: Floats, design: Design) -> None:
        self._rows = np.flatnonzero(amounts)
        self._design = design.take(self._rows)
        self._released = [np.zeros(len(self._rows), np.bool_), np.ones(len(self._rows), np.bool_)]

    def checked(self, share: Estimate, calls: Bools) -> Estimate:
        called = calls[self._rows]
        if any(0 < self._design.observations(called != other) < FEWEST_ROWS for other in self._released):
            return share.with_(**dict.fromkeys(NUMBERS), notes=WITHHELD)
        self._released.append(called)
        return share


def _by_class(codes: Ints, cells: int, positive: Bools, values: Floats | None) -> Floats:
    """Each cell's sum over all rows, over positives and over negatives."""
    negatives, positives = np.bincount(2 * codes.astype(np.int64) + positive, values, 2 * cells).reshape(-1, 2).T
    return np.column_stack([positives + negatives, positives, negatives]).astype(np.float64)


def _sizes(breakdown: Breakdown, positive: Bools, design: Design) -> Floats:
    """The rows behind each sum, or the subjects if they are fewer than three."""
    sizes = _by_class(breakdown.codes, breakdown.cells, positive, design.count)
    if design.cluster is None or design.sites:
        return sizes
    for column, among in enumerate((np.ones_like(positive), positive, ~positive)):
        codes, subjects = breakdown.codes[among], design.cluster[among].astype(np.int64)
        first, last = np.full(breakdown.cells, np.iinfo(np.int64).max), np.full(breakdown.cells, -1)
        np.minimum.at(first, codes, subjects)
        np.maximum.at(last, codes, subjects)
        has_third = np.bincount(codes, (first[codes] < subjects) & (subjects < last[codes]), breakdown.cells) > 0
        sizes[:, column] = np.where(has_third, sizes[:, column], np.minimum(sizes[:, column], 1 + (first < last)))
    return sizes


def _is_small(sizes: Floats) -> Bools:
    return (sizes > 0) & (sizes < FEWEST_ROWS)


def _within_table(sizes: Floats) -> Bools:
    """The sensitive sums, with the next smallest until what the total leaves for all of them is not sensitive."""
    hidden = _is_small(sizes)
    hidden[:, 1] |= hidden[:, 2]
    for column, parts in ((0, [0]), (1, [1, 2])):
        chosen = hidden[:, column]
        if not chosen.any():
            continue
        for cell in np.argsort(sizes[:, column], kind="stable"):
            # A sum of nothing is known to be 0, and so hides no other.
            if sizes[cell, parts].all() and not chosen[cell]:
                chosen[cell] = True
                if not _is_small(sizes[chosen][:, parts].sum(axis=0)).any():
                    break
        hidden[:, 1] |= hidden[:, 0]
    return hidden


def _across_tables(hidden: Bools, sizes: Floats, breakdowns: Sequence[Breakdown], positive: Bools) -> Bools:
    """Withhold every sum that would complete a way of working out a sensitive one."""
    # Most reports withhold nothing, and need not wait for SciPy's sparse matrices to load.
    from rocaudit.stats.credit.sum_audit import SumAudit

    hidden = hidden.copy()
    # Two sums of one row each are sensitive together too.
    single = (sizes == 1) & [False, True, True]
    audit = SumAudit([(b.codes, b.cells) for b in breakdowns], positive, _is_small(sizes), single)
    order = np.argsort(-sizes.ravel(), kind="stable")
    order = order[(order % 3 != 2) & ~hidden.ravel()[order] & (sizes.ravel()[order] > 0)]
    for batch in audit.in_batches(order):
        for place, index in enumerate(batch.sums):
            cell, column = divmod(int(index), 3)
            if not hidden[cell, 0]:
                hidden[cell, column] = not batch.release(place)
    return hidden
