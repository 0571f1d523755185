"""Each class's distribution of scores, on round bins."""

import math
from collections.abc import Iterator

import numpy as np

from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.keys import of_class
from rocaudit.model.messages import Note

_BINS = 30
_OUTLYING = 0.005


def score_histograms(study: Study) -> Iterator[Curve]:
    """Each class's share per bin. Far outliers and infinities fall into the end bins."""
    scores = {model.name: study.sample.scores[model.score or ""] for model in study.scored}
    bins = {name: _edges(score[np.isfinite(score)]) for name, score in scores.items()}
    # Probabilities are on one scale, so they share the bins of the most widely spread.
    if alike := [model.name for model in study.scored if model.probability]:
        widest = max((bins[name][0] for name in alike), key=lambda edges: edges[-1] - edges[0])
        bins |= {name: (widest, bins[name][1]) for name in alike if _lies_within(bins[name][0], widest)}

    design = study.design
    mass = None if design.count is None and design.weight is None else design.mass
    for name, (edges, clipped) in bins.items():
        # The nudge keeps 0.3 out of the bin that ends at 0.3.
        steps = (scores[name].astype(np.float64).clip(edges[0], edges[-1]) - edges[0]) / (edges[1] - edges[0]) + 1e-6
        cells = steps.astype(np.int16).clip(max=len(edges) - 2) * np.int16(2) + study.positive
        by_class = np.bincount(cells, mass, minlength=2 * (len(edges) - 1)).reshape(-1, 2).T
        notes = (Note("clipped"),) if clipped or np.isinf(scores[name]).any() else ()
        for label, totals in zip(study.sample.label.levels, by_class, strict=True):
            shares = coordinates(totals / totals.sum())
            yield Curve("scores", name, of_class(label), coordinates(edges, None), shares, notes=notes)


def _lies_within(edges: Floats, others: Floats) -> bool:
    return bool(others[0] <= edges[0] and edges[-1] <= others[-1])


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
