"""How far the grades and scores have moved from the baseline."""

from collections.abc import Iterator

from rocaudit.analysis.credit import bins, drift, portfolio
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.stats.credit.stability import Spread, critical_psi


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
    if reference.scale:
        places = [at(grade=name) for name in reference.scale.names]
    else:
        places = [at(bin=place + 1.0) for place in range(len(current.masses))]
    yield from bins.shares("baseline_share", places, reference.spread)
    yield from bins.shares("current_share", places, current)
    yield from bins.terms("psi_term", places, current, reference.spread)
    for where, edge in zip(places, () if reference.edges is None else reference.edges, strict=False):
        yield bins.edge_estimate("bin_edge", edge).with_(at=where)
