"""Counting pairs that are ordered in both time and score, without a table of pairs."""

import numpy as np

from rocaudit.array_types import Floats, Ints
from rocaudit.stats.bootstrap.compiled import kernel


@kernel
def passed_and_lower(order: Ints, turn: Ints, rank: Ints, weight: Floats) -> Floats:
    """For each row, the weight of the rows of a lower rank that `order` passes in earlier turns. A tie counts half.

    The rows of one turn are neighbours in `order`. A Fenwick tree holds the running totals, so it takes O(n log n).
    """
    ranks = rank.max() + 1
    tree, at_rank, found = np.zeros(ranks + 1), np.zeros(ranks), np.empty(len(order))
    entered = 0
    for position in range(len(order)):
        row = order[position]
        while turn[order[entered]] != turn[row]:
            passed = order[entered]
            entered += 1
            if weight[passed]:
                at_rank[rank[passed]] += weight[passed]
                node = rank[passed] + 1
                while node <= ranks:
                    tree[node] += weight[passed]
                    node += node & -node
        total, node = at_rank[rank[row]] / 2, rank[row]
        while node:
            total += tree[node]
            node -= node & -node
        found[row] = total
    return found
