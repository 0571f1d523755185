"""The bins behind a PSI, as estimates."""

from collections.abc import Iterator, Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At
from rocaudit.stats.credit.stability import Spread, psi_terms


def edge_estimate(metric: str, edge: float) -> Estimate:
    """An edge lies halfway between two values, so its last digits say nothing."""
    estimate = Estimate(metric, value=float(f"{edge:.6g}"))
    return estimate.noted("infinite_threshold") if estimate.value is None else estimate


def shares(metric: str, bins: Sequence[At], spread: Spread) -> Iterator[Estimate]:
    for where, mass, share in zip(bins, spread.masses, spread.shares, strict=True):
        estimate = Estimate(metric, at=where, numerator=mass, denominator=spread.masses.sum())
        yield estimate.with_(value=share) if spread.observations else estimate.noted("no_rows")


def terms(metric: str, bins: Sequence[At], current: Spread, reference: Spread) -> Iterator[Estimate]:
    for where, term in zip(bins, psi_terms(current, reference), strict=True):
        part = Estimate(metric, at=where, value=term)
        yield part.noted("empty_sample") if part.value is None else part
