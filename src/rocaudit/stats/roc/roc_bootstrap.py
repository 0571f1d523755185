"""Bootstrap replicates of the AUC."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rocaudit.array_types import Floats, Ints
from rocaudit.stats.bootstrap.resampling import Resampling, Units, resample
from rocaudit.stats.design import Design
from rocaudit.stats.roc.ranking import Ranking


@dataclass(frozen=True, eq=False)
class RocReplicates:
    """One value per replicate, NaN where a draw of clusters lacks a class."""

    auc: Floats


class Sweep:
    """One model's rows, laid out for the kernel. Calling it turns blocks of draws into AUCs."""

    def __init__(self, ranking: Ranking, unit: Ints | None, weight: Floats | None) -> None:
        """`unit` and `weight` are per row of the ranking, whose positives must come first."""
        order, positive = ranking.order, ranking.sorted_positive
        self.unit = order if unit is None else unit[order].astype(np.int32)
        self.weight = np.empty(0) if weight is None else weight[order]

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
        """Shaped (blocks, 1, lanes)."""
        from rocaudit.stats.bootstrap.compiled import sweep

        found = np.zeros((len(blocks), 3, blocks.shape[2]))
        sweep.sweep_roc(blocks, self.unit, self.weight, self.middles, self.ends, self.tied, found)
        pairs = found[:, [sweep.POSITIVES]] * found[:, [sweep.NEGATIVES]]
        return found[:, [sweep.TWICE_AREA]] / np.where(pairs > 0, 2 * pairs, np.nan)


def bootstrap_roc(rankings: Sequence[Ranking], resampling: Resampling) -> list[RocReplicates]:
    """Resample within class, or whole clusters, with the same draws for every model.

    Rows must be in `canonical_order`.
    """
    if not rankings[0].has_both_classes:
        return [RocReplicates(np.full(resampling.n_resamples, np.nan)) for _ in rankings]
    design, positive = rankings[0].design, rankings[0].positive
    units = Units.of(design, [ranking.score for ranking in rankings], within=positive)
    if (rows := units.rows) is not None:
        drawn = Design(len(rows), count=units.sizes)
        rankings = [Ranking(positive[rows], ranking.score[rows], drawn) for ranking in rankings]
    sweeps = [Sweep(ranking, units.of_row, units.weights(design)) for ranking in rankings]
    values = resample(units, lambda blocks: np.hstack([sweep(blocks) for sweep in sweeps]), resampling, "roc")
    return [RocReplicates(aucs) for aucs in values.clip(0, 1)]
