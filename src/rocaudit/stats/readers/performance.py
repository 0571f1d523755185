"""Each reader's result in each modality, with what every case adds to it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints

# A variance needs so many readers, and so many cases of a class.
FEWEST = 2

Index = list[int] | Bools | slice
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Performance:
    """One metric. Arrays run over modalities, then readers, then cases. A column is one reader in one modality."""

    metric: str
    positive: Bools
    read: Bools
    # Each case's placement: the share of its pairs that the reader put in the right order, or 1 for a right decision.
    placements: Floats
    # For the AUC, how many of the column's scores lie below each one.
    ranks: Ints | None = None

    @classmethod
    def of_scores(cls, positive: Bools, scores: Floats) -> "Performance":
        """The AUC, with ties counted as one half, from one sort of each column. An unread case has a score of NaN."""
        read = ~np.isnan(scores)
        ranks, ends = _runs_of_ties(scores)

        def share_below(among: Bools) -> Floats:
            columns = np.arange(ranks[..., 0].size).reshape(*ranks.shape[:2], 1)
            width = len(positive) + 1
            counts = np.bincount((columns * width + ends)[read & among], minlength=columns.size * width)
            running = counts.reshape(*ranks.shape[:2], width).cumsum(-1)
            twice = np.take_along_axis(running, ranks, -1) + np.take_along_axis(running, ends, -1)
            return np.asarray(twice / np.maximum(2 * running[..., -1:], 1))

        placements = np.where(positive, share_below(~positive), 1 - share_below(positive))
        return cls("auc", positive, read, placements * read, ranks)

    @classmethod
    def of_decisions(cls, metric: str, positive: Bools, called: Floats) -> "Performance":
        """Sensitivity or specificity, from decisions of 1, 0 or NaN."""
        return cls(metric, positive, ~np.isnan(called), (called == positive).astype(np.float64))

    @property
    def classes(self) -> list[Bools]:
        """The classes whose cases the metric rests on."""
        both = [self.positive, ~self.positive]
        return {"auc": both, "sensitivity": both[:1], "specificity": both[1:]}[self.metric]

    @cached_property
    def sizes(self) -> Ints:
        """For each of those classes, how many of its cases each column read."""
        return np.array([(self.read & among).sum(-1) for among in self.classes])

    @cached_property
    def values(self) -> Floats:
        """NaN for a column that lacks a class."""
        totals = (self.placements * self.classes[0]).sum(-1)
        return np.where(self.sizes.all(0), totals / np.maximum(self.sizes[0], 1), np.nan)

    @property
    def usable(self) -> Bools:
        """The columns that have a variance: those with two or more cases of each class."""
        return np.asarray((self.sizes >= FEWEST).all(0))

    @property
    def fully_crossed(self) -> bool:
        return bool((self.read == self.read[0, 0]).all())

    def cases(self, modality: int) -> int:
        """How many cases were read in a modality, of the smaller of the metric's classes."""
        read = self.read[modality].any(0)
        return min(int(np.count_nonzero(read & among)) for among in self.classes)

    def jackknife_terms(self) -> Floats:
        """Terms whose `column_products` are the covariances when each case is left out in turn.

        Without a case, a value moves by the case's residual over the other cases of its class, so nothing is
        computed again. A case that a column did not read moves nothing, which serves any design.
        """
        cases = np.count_nonzero(self.read.any((0, 1)) & np.any(self.classes, axis=0))
        return math.sqrt(1 - 1 / cases) * self._residuals(self.sizes - 1.0)

    def delong_terms(self) -> Floats:
        """The same for the covariances of DeLong and others (1988), which need a fully crossed design."""
        return self._residuals(np.sqrt(self.sizes * (self.sizes - 1.0)))

    def take(self, modalities: Index = _ALL, readers: Index = _ALL) -> "Performance":
        ranks = None if self.ranks is None else self.ranks[modalities][:, readers]
        read, placements = self.read[modalities][:, readers], self.placements[modalities][:, readers]
        return Performance(self.metric, self.positive, read, placements, ranks)

    def _residuals(self, divisors: Floats) -> Floats:
        residuals = np.where(self.read & self.usable[..., None], self.placements - self.values[..., None], 0)
        by_class = zip(self.classes, np.maximum(divisors, 1), strict=True)
        return np.asarray(residuals * sum(among / divisor[..., None] for among, divisor in by_class))


def column_products(by_case: Floats) -> Floats:
    """For each two columns, the sum over the cases of their product. Indexed by modality, reader, modality, reader."""
    modalities, readers, cases = by_case.shape
    flat = by_case.reshape(modalities * readers, cases)
    return (flat @ flat.T).reshape(modalities, readers, modalities, readers)


def _runs_of_ties(scores: Floats) -> tuple[Ints, Ints]:
    """How many of its column's scores lie below each score, and how many not above it. NaN sorts last."""
    order = np.argsort(scores, axis=-1)
    ordered, places = np.take_along_axis(scores, order, -1), np.arange(scores.shape[-1])
    starts = np.ones(scores.shape, np.bool_)
    starts[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    stops = np.where(np.roll(starts, -1, -1), places + 1, len(places))
    below, not_above = np.empty_like(order), np.empty_like(order)
    np.put_along_axis(below, order, np.maximum.accumulate(starts * places, -1), -1)
    np.put_along_axis(not_above, order, np.minimum.accumulate(stops[..., ::-1], -1)[..., ::-1], -1)
    return below, not_above
