"""Statistics of a migration matrix: starting grades in rows and end grades in columns, both from the best."""

import math
import re
from collections.abc import Sequence

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.credit.backtest import binomial_p


def bandwidths(moves: Floats) -> tuple[float, float]:
    """The upper (downgrades) and lower (upgrades) matrix weighted bandwidths (ECB 2019).

    Each is the grades moved, over the most that the same borrowers could have moved. NaN where nobody moved that way.
    """
    place = np.arange(len(moves))
    distance = np.abs(place[:, None] - place)
    farthest = distance.max(axis=1, keepdims=True)

    def bandwidth(side: Floats) -> float:
        return float((distance * side).sum() / (farthest * side).sum()) if side.any() else math.nan

    return bandwidth(np.triu(moves, 1)), bandwidth(np.tril(moves, -1))


def z_statistics(moves: Floats, sizes: Floats) -> Floats:
    """Each cell against its neighbour nearer the diagonal (ECB 2019): negative where the farther is the larger.

    `sizes` counts each starting grade's borrowers, with those who left the scale. NaN on the diagonal
    and where both cells are empty, and infinite where one of the two holds the whole grade.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        far, near = moves / sizes[:, None], _neighbours(moves) / sizes[:, None]
        z = (near - far) / np.sqrt((far * (1 - far) + near * (1 - near) + 2 * far * near) / sizes[:, None])
    np.fill_diagonal(z, np.nan)
    return z


def exact_reversals(moves: Floats) -> Estimate:
    """The z-tests' question by exact sign tests, which hold in small grades too, with Bonferroni's adjustment.

    If a move is no more common than the one a grade shorter, it takes at most half of the borrowers who made either.
    """
    estimate = Estimate("migration_reversals", method="migration_exact", primary=False)
    either = moves + _neighbours(moves)
    tested = (either > 0) & ~np.eye(len(moves), dtype=np.bool_)
    p_values = [binomial_p(far, size, 0.5) for far, size in zip(moves[tested], either[tested], strict=True)]
    return estimate.with_(p_value=min(p_values, default=1) * max(len(p_values), 1))


def default_states(exits: Sequence[str], default_label: str, defaults: Floats, sizes: Floats) -> Bools:
    """Which ways of leaving the scale mean default: those so named, or else those whose rows are mostly defaults."""
    pattern = rf"d|(in[ _-]?)?default(ed|s)?|{re.escape(default_label)}"
    named = np.array([bool(re.fullmatch(pattern, name, re.IGNORECASE)) for name in exits], dtype=np.bool_)
    return named if named.any() else defaults > sizes / 2


def _neighbours(moves: Floats) -> Floats:
    place = np.arange(len(moves))
    return np.take_along_axis(moves, place + np.sign(place[:, None] - place), axis=1)
