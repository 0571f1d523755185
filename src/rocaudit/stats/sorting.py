"""Sorting scores, and putting rows in an order that does not depend on the file's."""

from collections.abc import Iterable

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints


def sort_descending(values: Floats | Ints | Bools) -> tuple[Ints, Bools]:
    """A stable order from the highest value, and whether each place in it starts a new value."""
    size = len(values)
    index_mask = (1 << max(size - 1, 1).bit_length()) - 1
    # NumPy sorts integers several times faster than it argsorts, so each row's index rides in
    # the low bits of its value. Subtracting from zero also makes -0.0 and 0.0 one value.
    key = np.subtract(0.0, values, dtype=np.float64).view(np.int64)
    flip = key >> 63
    flip &= np.iinfo(np.int64).max
    key ^= flip
    del flip
    key &= ~index_mask
    key |= np.arange(size, dtype=np.int32)
    key.sort()
    order = key & index_mask
    ordered = values[order]
    if (ordered[1:] > ordered[:-1]).any():
        # Values that differ only in the bits given to the index are put right here.
        key |= index_mask
        close = key[1:] == key[:-1]
        places = np.flatnonzero(np.append(close, False) | np.append(False, close))
        mended = places[np.argsort(np.subtract(0.0, ordered[places]), kind="stable")]
        order[places], ordered[places] = order[mended], ordered[mended]
    return order, starts_of_runs([ordered])


def starts_of_runs(columns: Iterable[Floats | Ints | Bools]) -> Bools:
    """Whether each row differs, in any column, from the row before it."""
    first, *others = columns
    starts = np.ones(len(first), dtype=np.bool_)
    np.not_equal(first[1:], first[:-1], out=starts[1:])
    for column in others:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def dense_ranks(order: Ints, starts: Bools) -> Ints:
    """Each row's place among the distinct values, from what `sort_descending` returned."""
    ranks = np.empty(len(order), dtype=np.int32)
    ranks[order] = np.cumsum(starts, dtype=np.int32) - 1
    return ranks


def canonical_order(label: Ints | Bools, columns: Iterable[Floats | Ints]) -> Ints:
    """Rows by descending label, then by each column in turn for as long as any are tied."""
    remaining = iter(columns)
    first = next(remaining, label)
    order, _ = sort_descending(first)
    order = order[np.argsort(-label[order].astype(np.int16), kind="stable")]
    starts = starts_of_runs([label[order], first[order]])
    for column in remaining:
        tied = np.flatnonzero(~(starts & np.append(starts[1:], True)))
        if not len(tied):
            break
        rows = order[tied]
        ranks = dense_ranks(*sort_descending(column[rows]))
        within, starts[tied] = sort_descending(-(np.cumsum(starts[tied]) * (int(ranks.max()) + 1) + ranks))
        order[tied] = rows[within]
    return order
