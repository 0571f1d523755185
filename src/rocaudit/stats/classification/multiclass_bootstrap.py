"""Bootstrap replicates of the summaries over classes: drawn from all rows, with the same draws for every model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rocaudit.array_types import Floats, Ints
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.bootstrap.intervals import bootstrap_estimate
from rocaudit.stats.bootstrap.resampling import Resampling, Units, resample
from rocaudit.stats.classification.confusion import Tables
from rocaudit.stats.classification.multiclass import auc_summaries, table_summaries
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import df_shrinkage
from rocaudit.stats.intervals.added_unit import ADDED_TO_MEAN, FEW_SITES, FEWEST_SITES, SINGLE_UNIT, Uncertainty
from rocaudit.stats.intervals.proportions import clopper_pearson_interval
from rocaudit.stats.sorting import canonical_order, sort_descending

# Blocks of draws to one model's tables, shaped (blocks, classes, classes, lanes).
Tabulate = Callable[[Ints], Floats]

_METHOD = "bootstrap_percentile"
_CELLS_AT_ONCE = 1 << 14
_FROM_MINUS_ONE = ("kappa", "mcc")
_FEW_ERRORS = 5


@dataclass(frozen=True, eq=False)
class Resampled:
    """A summary of the data, and of each replicate. There are no replicates of fewer than two units."""

    value: float
    replicates: Floats
    # Of clustered or unequally weighted rows.
    design: Design | None = None

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(self.value - other.value, self.replicates - other.replicates, self.design)

    def percentile(self, metric: str, level: float, test: bool = False) -> Estimate:
        if not math.isfinite(self.value):
            return Estimate(metric, method=_METHOD, notes=note("too_few_classes"))
        if not len(self.replicates):
            return Estimate(metric, method=_METHOD, value=self.value, notes=SINGLE_UNIT)
        if self.design and self.design.sites and self.design.units() < FEWEST_SITES:
            return Estimate(metric, method=_METHOD, value=self.value, notes=FEW_SITES)
        return bootstrap_estimate(metric, self.value, self.replicates, level, test=test)

    def estimates(self, metric: str, level: float, units: int, balanced_size: float) -> list[Estimate]:
        """The primary interval, then the percentile one, which passes too many models where errors are few.

        For independent rows the primary one treats the summary as a proportion of as many rows as would give its
        bootstrap variance, after Korn and Graubard (1998). Clusters and weights get the limits with one more unit.
        """
        percentile = self.percentile(metric, level)
        kept = self.replicates[np.isfinite(self.replicates)]
        constant = len(kept) > 0 and len(kept) == len(self.replicates) and np.ptp(kept) < 1e-12
        few_sites = self.design and self.design.sites and units < FEWEST_SITES
        if few_sites or not (percentile.interval or constant):
            return [percentile]
        low = -1 if metric in _FROM_MINUS_ONE else 0
        share, variance = (self.value - low) / (1 - low), ((percentile.std_error or 0) / (1 - low)) ** 2
        if self.design:
            ends = _uncertainty(variance, 1 / balanced_size, self.design).limits(share, level)
        else:
            ends = _effective_limits(share, variance, units, balanced_size, level)
        lower, upper = (low + (1 - low) * end for end in ends)
        notes = () if constant else percentile.notes
        primary = percentile.with_(method="bootstrap_effective", lower=lower, upper=upper, notes=notes)
        return [primary, percentile.with_(primary=False)]


def _effective_limits(share: float, variance: float, rows: int, balanced: float, level: float) -> tuple[float, float]:
    size = share * (1 - share) / variance if variance and 0 < share < 1 else math.inf
    # A few errors say little of the variance, and none of them may have fallen in a small class.
    if math.isinf(size) or size * min(share, 1 - share) < _FEW_ERRORS:
        size = min(size, balanced)
    size *= df_shrinkage(rows, level)
    return clopper_pearson_interval(share * size, size, level)


def _uncertainty(bootstrap_variance: float, unit_share: float, design: Design) -> Uncertainty:
    """The bootstrap's variance is short by the factor (k − 1)/k for k equal units, as the plain sandwich is."""
    if not design.sites:
        return Uncertainty(bootstrap_variance / (1 - 1 / design.units()), (ADDED_TO_MEAN * unit_share,) * 2)
    df = design.site_variance(np.zeros(design.rows), [None])[1]
    return Uncertainty(bootstrap_variance * (df + 1) / df, (unit_share, unit_share), df)


def balanced_size(truth: Ints, design: Design) -> float:
    """As many equal units as would give a plain mean over these classes its variance."""
    classes = (truth == code for code in np.flatnonzero(np.bincount(truth)))
    unit_shares = [design.unit_mass(rows) / design.total(rows) for rows in classes]
    return len(unit_shares) ** 2 / sum(unit_shares) if unit_shares else 0.0


def bootstrap_calls(
    truth: Ints, calls: Sequence[Ints], design: Design, resampling: Resampling, stream: str = "class calls"
) -> list[dict[str, Resampled]]:
    """Each model's `table_summaries`."""
    from rocaudit.stats.bootstrap.compiled.classes import total_cells

    if not design.rows:
        return [_without_rows(table_summaries) for _ in calls]
    # Rows alike in class and calls become one counted unit, so independent rows cost the same at any number.
    order = canonical_order(truth, [*calls, *(c for c in (design.weight, design.cluster) if c is not None)])
    design, columns = design.take(order), [column[order] for column in (truth, *calls)]
    units = Units.of(design, columns)
    truth, *calls = (column if units.rows is None else column[units.rows] for column in columns)
    classes = max(int(column.max()) for column in (truth, *calls)) + 1
    unit, weight = _laid_out(units, design, np.arange(len(truth)))

    def tabulate(cell: Ints, blocks: Ints) -> Floats:
        totals = np.zeros((len(blocks), classes * classes, blocks.shape[2]))
        total_cells(blocks, unit, weight, cell, totals)
        return totals.reshape(len(blocks), classes, classes, -1)

    models = [partial(tabulate, truth.astype(np.uint16) * np.uint16(classes) + c.astype(np.uint16)) for c in calls]
    return _resampled(units, design, models, classes, table_summaries, resampling, stream)


def bootstrap_scores(
    truth: Ints, scores: Sequence[Sequence[Floats]], higher: Sequence[bool], design: Design, resampling: Resampling
) -> list[dict[str, Resampled]]:
    """Each model's `auc_summaries`, from its score for each class. Rows must be in `canonical_order`."""
    from rocaudit.stats.bootstrap.compiled.classes import sweep_classes

    units = Units.of(design, [truth, *(score for model in scores for score in model)])
    rows = slice(None) if units.rows is None else units.rows
    truth = truth[rows].astype(np.uint8)

    def tabulator(model: Sequence[Floats], sign: int) -> Tabulate:
        layouts = []
        for score in model:
            order, starts = sort_descending(sign * score[rows])
            layouts.append((*_laid_out(units, design, order), truth[order], np.append(starts, True)))

        def tabulate(blocks: Ints) -> Floats:
            areas = np.zeros((len(model), len(blocks), len(model), blocks.shape[2]))
            for own, layout in enumerate(layouts):
                sweep_classes(blocks, *layout, own, areas[own])
            return areas.swapaxes(0, 1)

        return tabulate

    models = [tabulator(model, 1 if rises else -1) for model, rises in zip(scores, higher, strict=True)]
    return _resampled(units, design, models, len(scores[0]), auc_summaries, resampling, "class scores")


def _laid_out(units: Units, design: Design, order: Ints) -> tuple[Ints, Floats]:
    """The unit and weight of each of the statistic's rows, in the order that a kernel reads them."""
    weight = units.weights(design)
    unit = order if units.of_row is None else units.of_row[order]
    return unit.astype(np.uint32), np.empty(0) if weight is None else weight[order]


def _without_rows(summarise: Callable[[Tables], dict[str, Floats]]) -> dict[str, Resampled]:
    return {metric: Resampled(math.nan, np.empty(0)) for metric in summarise(np.zeros((2, 2)))}


def _resampled(
    units: Units,
    design: Design,
    models: Sequence[Tabulate],
    classes: int,
    summarise: Callable[[Tables], dict[str, Floats]],
    resampling: Resampling,
    stream: str,
) -> list[dict[str, Resampled]]:
    from rocaudit.stats.bootstrap.compiled.lanes import LANES

    def of_blocks(blocks: Ints) -> Floats:
        summaries = (summarise(np.moveaxis(tabulate(blocks), -1, 1)) for tabulate in models)
        return np.stack([values for summary in summaries for values in summary.values()], axis=1)

    def statistic(blocks: Ints) -> Floats:
        step = max(_CELLS_AT_ONCE // classes**2, 1)
        return np.concatenate([of_blocks(blocks[first : first + step]) for first in range(0, len(blocks), step)])

    # The data themselves are the draw that takes every observation once.
    once = np.ones((1, units.strata[-1], LANES), np.uint8 if units.sizes is None else np.uint64)
    if units.sizes is not None:
        once[0] = units.sizes[:, None]
    values = statistic(once)[0, :, 0]
    del once
    replicates = resample(units, statistic, resampling, stream) if design.units() > 1 else np.empty((len(values), 0))
    complex_design = None if design.is_simple() else design
    found = (Resampled(float(value), row, complex_design) for value, row in zip(values, replicates, strict=True))
    return [{metric: next(found) for metric in _without_rows(summarise)} for _ in models]
