"""Statistics of a migration matrix: starting grades in rows and end grades in columns, both from the best."""

import math

import numpy as np

from rocaudit.array_types import Floats


def bandwidths(moves: Floats) -> tuple[float, float]:
    """The upper (downgrades) and lower (upgrades) matrix weighted bandwidths. NaN where nobody moved that way."""
    place = np.arange(len(moves))
    distance = np.abs(place[:, None] - place)
    farthest = distance.max(axis=1, keepdims=True)

    def bandwidth(side: Floats) -> float:
        return float((distance * side).sum() / (farthest * side).sum()) if side.any() else math.nan

    return bandwidth(np.triu(moves, 1)), bandwidth(np.tril(moves, -1))


def z_statistics(moves: Floats, sizes: Floats) -> Floats:
    """Each cell against its neighbour nearer the diagonal: negative where the farther cell is the larger.

    `sizes` counts each starting grade's borrowers, with those who left the scale. NaN on the diagonal
    and where both cells are empty, and infinite where one of the two holds the whole grade.
    """
    place = np.arange(len(moves))
    neighbours = np.take_along_axis(moves, place + np.sign(place[:, None] - place), axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        far, near = moves / sizes[:, None], neighbours / sizes[:, None]
        z = (near - far) / np.sqrt((far * (1 - far) + near * (1 - near) + 2 * far * near) / sizes[:, None])
    np.fill_diagonal(z, np.nan)
    return z
