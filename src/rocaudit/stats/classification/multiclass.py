"""Calls among many classes, and the measures that summarise them over the classes."""

from collections.abc import Iterable

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.classification.confusion import Tables, kappa, mcc


def top_class(scores: Iterable[Floats]) -> tuple[Ints, Bools]:
    """Each row's class of highest score, and whether another shares that score. The earliest class wins a tie."""
    remaining = iter(scores)
    best = next(remaining)
    called, tied = np.zeros(len(best), dtype=np.int8), np.zeros(len(best), dtype=np.bool_)
    for code, score in enumerate(remaining, 1):
        higher = score > best
        tied = (tied & ~higher) | (score == best)
        called = np.where(higher, np.int8(code), called)
        best = np.maximum(best, score)
    return called, tied


def table_summaries(tables: Tables) -> dict[str, Floats]:
    """From tables with the true class in rows. A class that is never called has a PPV of 0 in the averages.

    Sensitivity and specificity are averaged over the classes that have rows, and PPV and F1 over those that
    have rows or calls, so that calling a class that does not occur is not free.
    """
    right, truth, called = np.diagonal(tables, axis1=-2, axis2=-1), tables.sum(-1), tables.sum(-2)
    rest = truth.sum(-1, keepdims=True) - truth
    present, seen = truth > 0, truth + called > 0
    # With weights, a margin's spread over a single class is rounding error and not zero.
    varied = (present.sum(-1) > 1) & ((called > 0).sum(-1) > 1)
    with np.errstate(all="ignore"):
        ppv, f1 = np.where(called > 0, right / called, 0), 2 * right / (truth + called)
        specificity = np.where(rest > 0, (1 - (called - right) / rest).clip(0, 1), np.nan)
        return {
            "kappa": kappa(tables).clip(-1, 1),
            "mcc": np.where(varied, mcc(tables).clip(-1, 1), np.nan),
            "macro_sensitivity": _mean(right / truth, present),
            "macro_specificity": _mean(specificity, present),
            "macro_ppv": _mean(ppv, seen),
            "macro_f1": _mean(f1, seen),
            "weighted_ppv": _mean(ppv, truth),
            "weighted_f1": _mean(f1, truth),
        }


def auc_summaries(pairs: Tables) -> dict[str, Floats]:
    """Cell (i, j) is twice the mass of the pairs in which class i's score puts an i above a j; (i, i) is i's mass.

    Classes without rows are left out.
    """
    sizes, apart = np.diagonal(pairs, axis1=-2, axis2=-1), ~np.eye(pairs.shape[-1], dtype=np.bool_)
    possible = 2 * sizes[..., :, None] * sizes[..., None, :] * apart
    flat = (*pairs.shape[:-2], -1)
    with np.errstate(all="ignore"):
        against_rest = (pairs * apart).sum(-1) / possible.sum(-1)
        found = {
            "auc_hand_till": _mean((pairs / possible).reshape(flat), possible.reshape(flat) > 0),
            "macro_auc": _mean(against_rest, sizes > 0),
            "weighted_auc": _mean(against_rest, sizes),
        }
    # Sums of weights can leave a perfect AUC a rounding error either side of 1.
    return {metric: np.where(value > 1 - 1e-13, 1.0, value) for metric, value in found.items()}


def _mean(values: Floats, weights: Floats | Bools) -> Floats:
    return np.asarray(np.where(weights > 0, values * weights, 0).sum(-1) / weights.sum(-1))
