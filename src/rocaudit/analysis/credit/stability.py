"""How far the grades and scores have moved from the baseline."""

from collections.abc import Iterator

from rocaudit.analysis.credit import drift, portfolio
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.stats.credit.stability import Spread, critical_psi, psi_terms


def analyse(study: Study, store: Store) -> None:
    rows, compared = portfolio.population(study), []
    for reference in drift.from_baseline(study):
        current, then = reference.spread_of(rows), reference.spread
        index, test = reference.compare(rows, current)
        compared += [index, test]
        critical = Estimate(f"{index.metric}_critical", notes=index.notes)
        if index.df:
            value = critical_psi(current.observations, then.observations, int(index.df) + 1, 1 - study.level)
            critical = critical.with_(value=value, notes=())
        sizes = Estimate("n_baseline", value=then.observations), Estimate("n_current", value=current.observations)
        store.add([critical, *sizes, *_bins(reference, current)], model=index.model)
    if estimated := [index for index in compared if index.primary and index.value is not None]:
        store.conclude("psi", estimated[0], beyond_chance=portfolio.rejects(estimated[0], study))
    drift.add_shifts(study, store, compared)


def _bins(reference: drift.Reference, current: Spread) -> Iterator[Estimate]:
    terms = psi_terms(current, reference.spread)
    for place, term in enumerate(terms):
        where = at(grade=reference.scale.names[place]) if reference.scale else at(bin=place + 1.0)
        for metric, spread in (("baseline_share", reference.spread), ("current_share", current)):
            share = Estimate(metric, at=where, numerator=spread.masses[place], denominator=spread.masses.sum())
            yield share.with_(value=spread.shares[place]) if spread.observations else share.noted("no_rows")
        part = Estimate("psi_term", at=where, value=term)
        yield part.noted("empty_sample") if part.value is None else part
        if reference.edges is not None and place < len(reference.edges):
            # An edge lies halfway between two scores, so its last digits say nothing.
            edge = Estimate("bin_edge", at=where, value=float(f"{reference.edges[place]:.6g}"))
            yield edge.noted("infinite_threshold") if edge.value is None else edge
