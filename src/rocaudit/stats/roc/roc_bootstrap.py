"""Bootstrap replicates of everything that is read from ROC curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rocaudit.array_types import Floats, Ints
from rocaudit.stats.bootstrap.resampling import Resampling, Units, resample
from rocaudit.stats.design import Design
from rocaudit.stats.roc.ranking import Ranking

NO_GRID = np.empty(0)


@dataclass(frozen=True, eq=False)
class RocReplicates:
    """One value per replicate, NaN where a draw of clusters lacks a class. Only `auc` needs no grid."""

    auc: Floats
    ks: Floats
    sensitivity: Floats  # one row per false-positive rate of the grid
    partial_area: Floats  # likewise

    @classmethod
    def of(cls, values: Floats) -> "RocReplicates":
        """From the rows that `Sweep` gives."""
        sensitivity, partial_area = np.split(values[2:], 2)
        return cls(values[0], values[1], sensitivity, partial_area)


class Sweep:
    """One model's rows, laid out for the kernel. Calling it turns blocks of draws into ROC statistics."""

    def __init__(self, ranking: Ranking, unit: Ints | None, weight: Floats | None, grid: Floats = NO_GRID) -> None:
        """`unit` and `weight` are per row of the ranking, whose positives must come first."""
        order, positive = ranking.order, ranking.sorted_positive
        self.unit = order if unit is None else unit[order].astype(np.int32)
        self.weight = np.empty(0) if weight is None else weight[order]
        self.grid = np.append(grid, np.inf)
        self.varying_totals = unit is not None or weight is not None
        self.totals = np.array([[ranking.m], [ranking.n]])

        # A step is a run of positives then a run of negatives, or one score that both classes share.
        mixed = np.flatnonzero(~ranking.starts[1:] & (positive[1:] != positive[:-1])) + 1
        boundary = np.append(True, np.append(positive[1:] & ~positive[:-1], True))
        if len(mixed):
            edges = np.flatnonzero(np.append(ranking.starts, True))
            level = np.searchsorted(edges, mixed)
            boundary[edges[level - 1]] = boundary[edges[level]] = True
        edges = np.flatnonzero(boundary)
        self.ends = edges[1:].astype(np.int32)
        self.middles = (edges[:-1] + np.add.reduceat(positive, edges[:-1], dtype=np.int32)).astype(np.int32)
        self.tied = np.zeros(len(self.ends), dtype=np.bool_)
        self.tied[np.searchsorted(self.ends, mixed, side="right")] = True

    def __call__(self, blocks: Ints) -> Floats:
        """Shaped (blocks, values, lanes): the AUC, KS, then the grid's sensitivities and partial areas."""
        from rocaudit.stats.bootstrap.compiled import sweep

        points = len(self.grid) - 1
        totals = np.empty((len(blocks), 2, blocks.shape[2]))
        totals[:] = self.totals
        if points and self.varying_totals:
            totals[:] = self._run(blocks, totals, self.grid[-1:])[:, : sweep.TWICE_AREA]
        found = self._run(blocks, totals, self.grid)
        m, n = found[:, [sweep.POSITIVES]], found[:, [sweep.NEGATIVES]]
        pairs = np.where(m * n > 0, m * n, np.nan)
        found[:, sweep.TWICE_AREA, None] /= 2 * pairs
        found[:, sweep.WIDEST_GAP, None] /= pairs
        found[:, sweep.ON_GRID : sweep.ON_GRID + points] *= n / pairs
        found[:, sweep.ON_GRID + points :] /= 2 * pairs
        return found[:, sweep.TWICE_AREA :]

    def _run(self, blocks: Ints, totals: Floats, grid: Floats) -> Floats:
        from rocaudit.stats.bootstrap.compiled import sweep

        found = np.zeros((len(blocks), sweep.ON_GRID + 2 * (len(grid) - 1), blocks.shape[2]))
        sweep.sweep_roc(blocks, self.unit, self.weight, self.middles, self.ends, self.tied, totals, grid, found)
        return found


def bootstrap_roc(rankings: Sequence[Ranking], resampling: Resampling, grid: Floats = NO_GRID) -> list[RocReplicates]:
    """Resample within class, or whole clusters, with the same draws for every model.

    Rows must be in `canonical_order`. `grid` holds rising false-positive rates below 1.
    """
    design, positive = rankings[0].design, rankings[0].positive
    units = Units.of(design, [ranking.score for ranking in rankings], within=positive)
    if (rows := units.rows) is not None:
        drawn = Design(len(rows), count=units.sizes)
        rankings = [Ranking(positive[rows], ranking.score[rows], drawn) for ranking in rankings]
    sweeps = [Sweep(ranking, units.of_row, units.weights(design), grid) for ranking in rankings]
    values = resample(units, lambda blocks: np.hstack([sweep(blocks) for sweep in sweeps]), resampling, "roc")
    return [RocReplicates.of(part.clip(0, 1)) for part in np.split(values, len(sweeps))]
