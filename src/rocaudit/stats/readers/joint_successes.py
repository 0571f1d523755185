"""How many pairs of cases two columns both put in the right order, in n log n time."""

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.bootstrap.compiled import kernel


def joint_successes(positive: Bools, read: Bools, ranks: Ints) -> Floats:
    """For each two columns, the sum over pairs of the product of their successes, where a tie succeeds by one half."""
    shape = read.shape[:2]
    read, ranks = read.reshape(-1, len(positive)), ranks.reshape(-1, len(positive))
    places = np.where(read, ranks, -1).astype(np.int32)
    sums = np.zeros((len(places), len(places)))
    for column, own in enumerate(places):
        order = np.argsort(own)[np.count_nonzero(own < 0) :]
        sums[column, column:] = sums[column:, column] = _against(positive, order, own, places[column:])
    return sums.reshape(*shape, *shape)


@kernel
def _against(positive: Bools, order: Ints, own: Ints, others: Ints) -> Floats:
    """Walk up one column's scores, keeping the negatives passed so far in a Fenwick tree of the other's ranks.

    A positive looks the tree up before and after the negatives that tie with it go in, and each look counts half.
    """
    sums = np.zeros(len(others))
    for column in range(len(others)):
        other = others[column]
        tree, at_rank = np.zeros(len(other) + 1, np.int32), np.zeros(len(other), np.int32)
        quarters = start = 0
        while start < len(order):
            stop = start
            while stop < len(order) and own[order[stop]] == own[order[start]]:
                stop += 1
            tied = order[start:stop]
            quarters += _halves_won(positive, tied, other, tree, at_rank)
            for case in tied:
                if not positive[case] and other[case] >= 0:
                    at_rank[other[case]] += 1
                    node = other[case] + 1
                    while node < len(tree):
                        tree[node] += 1
                        node += node & -node
            quarters += _halves_won(positive, tied, other, tree, at_rank)
            start = stop
        sums[column] = quarters / 4
    return sums


@kernel
def _halves_won(positive: Bools, cases: Ints, ranks: Ints, tree: Ints, at_rank: Ints) -> int:
    """Over the positives among these cases: two for each negative of the tree below it, and one for each tie."""
    halves = 0
    for case in cases:
        if positive[case] and ranks[case] >= 0:
            node = ranks[case]
            halves += at_rank[node]
            while node > 0:
                halves += 2 * tree[node]
                node -= node & -node
    return halves
