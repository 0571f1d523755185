"""Whether releasing one more sum of amounts would let a sensitive sum be worked out.

A sum is a vector with a 1 for each of its rows, and can be worked out if it lies in the span of the released ones.
Its *residual* is the part of it outside that span. Only inner products of residuals are ever computed.

Two sums can be worked out together if their residuals cancel. There are too many pairs to track, so each residual is
known by its inner products with a few random vectors, which cancel whenever the residuals do. A chance match could
only withhold a sum needlessly.

The sums are numbered cell by cell through the breakdowns, three to a cell: all its rows, its positives, its negatives.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from rocaudit.array_types import Bools, Floats, Ints

# Rounding errors lie far below this.
_ZERO = 1e-6
# The least squared length of a sensitive sum's residual. With less, the sum is all but known, and so little is left
# unknown that a sum which would give it away can pass for one that adds nothing.
_LEAST_UNKNOWN = 1e-3
_RANDOM_VECTORS = 4
# Sums are audited in batches, so that one system of equations serves many.
_BATCH = 128


class Batch:
    """Some sums that await release. Gram-Schmidt takes each released one out of the others' residuals."""

    def __init__(self, sums: Ints, products: Floats, lengths: Floats, single: Bools) -> None:
        """The rows of `products` are these sums and then the random vectors; its columns, these and the sensitive."""
        self.sums = sums
        self.added: list[int] = []
        # The squared length of each sensitive sum's residual.
        self.lengths = lengths
        self._products, self._random = products[: len(sums)], products[len(sums) :]
        self._basis = np.empty_like(self._products)
        self._singles = len(sums) + np.flatnonzero(single)

    def release(self, place: int) -> bool:
        """Release the sum at this place, if that is safe."""
        basis = self._basis[: len(self.added)]
        left = self._products[place] - basis[:, place] @ basis
        if left[place] < _ZERO:
            return True
        direction = left / np.sqrt(left[place])
        lengths = self.lengths - direction[len(self.sums) :] ** 2
        random = self._random - np.outer(self._random[:, place] / direction[place], direction)
        if (lengths < _LEAST_UNKNOWN).any() or _any_two_cancel(random[:, self._singles]):
            return False
        self._basis[len(self.added)], self.lengths, self._random = direction, lengths, random
        self.added.append(int(self.sums[place]))
        return True


class SumAudit:
    """A breakdown that has most of the cells is *fine*, and the others are *coarse*.

    The fine cells share no rows, so their sums are taken out of a sparse matrix directly, and only the coarse ones need
    a system of equations. With periods by grades it grows with the periods plus the grades, and not with their product.
    """

    def __init__(
        self, breakdowns: Sequence[tuple[Ints, int]], positive: Bools, sensitive: Bools, single: Bools
    ) -> None:
        """A breakdown is each row's cell and the number of cells. No two `single` sums may be worked out together."""
        cells = np.array([size for _, size in breakdowns])
        self._is_fine = np.repeat(cells > cells.sum() / 2, 3 * cells)
        self._sensitive, self._single = np.flatnonzero(sensitive), single[sensitive]
        self._products = _inner_products(breakdowns, positive)
        self._random = sensitive.size + np.arange(_RANDOM_VECTORS)
        self._coarse = np.empty(0, np.int64)

    def in_batches(self, order: Ints) -> Iterator[Batch]:
        """Each batch takes account of what was released from those before it."""
        lengths = self._products.diagonal()[self._sensitive]
        for sums in np.split(order, range(_BATCH, len(order), _BATCH)):
            products = self._of_residuals(np.append(sums, self._sensitive), np.append(sums, self._random))
            batch = Batch(sums, np.ascontiguousarray(products.T), lengths, self._single)
            yield batch
            added, lengths = np.array(batch.added, np.int64), batch.lengths
            self._coarse = np.append(self._coarse, added[~self._is_fine[added]])
            for column in (0, 1):
                self._take_out(added[self._is_fine[added] & (added % 3 == column)])

    def _of_residuals(self, rows: Ints, columns: Ints) -> Floats:
        """The Schur complement of the released coarse sums, which are linearly independent."""
        coarse, wanted = self._products[self._coarse], self._products[rows]
        weights = np.linalg.solve(coarse[:, self._coarse].toarray(), coarse[:, columns].toarray())
        return np.asarray(wanted[:, columns].toarray() - wanted[:, self._coarse] @ weights)

    def _take_out(self, sums: Ints) -> None:
        """For sums that share no rows."""
        if len(sums):
            own = self._products[sums]
            self._products -= own[:, : len(self._is_fine)].T @ (own / own[:, sums].diagonal()[:, None])


def _inner_products(breakdowns: Sequence[tuple[Ints, int]], positive: Bools) -> sparse.csr_array:
    """For every two sums, how many rows they share. The last columns are for the random vectors."""
    blocks = np.empty((len(breakdowns),) * 2, object)
    for i, (codes, cells) in enumerate(breakdowns):
        halves = 2 * codes + positive
        blocks[i, i] = sparse.diags_array(np.bincount(halves, minlength=2 * cells), dtype=np.float64)
        for j, (others, size) in enumerate(breakdowns[:i]):
            shared = np.bincount(halves * size + others, minlength=2 * cells * size).reshape(-1, size)
            half, other = np.nonzero(shared)
            blocks[i, j] = sparse.coo_array((shared[half, other], (half, 2 * other + half % 2)), (2 * cells, 2 * size))
            blocks[j, i] = blocks[i, j].T
    # A cell's halves are its negatives and its positives, and each of its three sums is made of them.
    from_halves = sparse.csr_array([[1, 1], [0, 1], [1, 0]])
    sums = sparse.kron(sparse.eye_array(sum(cells for _, cells in breakdowns)), from_halves, format="coo").tocsr()
    products = sparse.csr_array(sums @ sparse.block_array(blocks, format="csr") @ sums.T)
    mixtures = np.random.default_rng(0).normal(size=(products.shape[0], _RANDOM_VECTORS))
    mixtures /= np.sqrt(np.maximum(products.diagonal(), 1))[:, None]
    return sparse.csr_array(sparse.hstack([products, sparse.csr_array(products @ mixtures)]))


def _any_two_cancel(vectors: Floats) -> bool:
    """Sorting on the first coordinate finds the few that may have an opposite."""
    first = np.sort(vectors[0])
    has_opposite = first.searchsorted(-first - _ZERO) < first.searchsorted(-first + _ZERO)
    suspects = vectors[:, np.isin(vectors[0], first[has_opposite & (first >= 0)])]
    return bool((np.abs(suspects[:, :, None] + vectors[:, None]) < _ZERO).all(axis=0).any())
