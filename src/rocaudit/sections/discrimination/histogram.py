"""Each class's distribution of scores, on round bins."""

import math

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.stats.design import Design

_BINS = 30
_OUTLYING = 0.005


def histogram(score: Floats, positive: Bools, design: Design) -> dict[str, object]:
    """Each class's share per bin. Far outliers and infinities fall into the end bins."""
    edges, clipped = _edges(score[np.isfinite(score)])
    step = edges[1] - edges[0]
    # The nudge keeps 0.3 out of the bin that ends at 0.3.
    bins = (
        ((score.astype(np.float64).clip(edges[0], edges[-1]) - edges[0]) / step + 1e-6)
        .astype(np.int16)
        .clip(max=len(edges) - 2)
    )
    mass = None if design.count is None and design.weight is None else design.mass
    totals = np.bincount(bins * np.int16(2) + positive, mass, minlength=2 * (len(edges) - 1)).reshape(-1, 2).T
    shares = (totals / totals.sum(axis=1, keepdims=True)).round(5)
    clipped = clipped or bool(np.isinf(score).any())
    return {"edges": edges, "negatives": shares[0], "positives": shares[1], "clipped": clipped}


def _edges(finite: Floats) -> tuple[Floats, bool]:
    if not len(finite):
        return np.array([-1.0, 0.0, 1.0]), False
    lowest, highest = float(finite.min()), float(finite.max())
    if highest - lowest <= _BINS and max(-lowest, highest) < 1e9 and (finite == np.round(finite)).all():
        return np.arange(lowest - 0.5, highest + 1), False
    low, high = (float(x) for x in np.quantile(finite, [_OUTLYING, 1 - _OUTLYING], method="nearest"))
    if high == low or highest / 3 - lowest / 3 < high - low:
        low, high = lowest, highest
    low, high = (min(max(end, -1e300), 1e300) for end in (low, high))
    rough = max((high - low) / _BINS, abs(high) * 1e-9, 1e-280)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 2.5, 4, 5, 10, 20) if power * multiple >= rough)
    first = math.floor(low / step)
    edges = step * np.arange(first, max(math.ceil(high / step), first + 1) + 1, dtype=np.float64)
    return edges, (low, high) != (lowest, highest)
