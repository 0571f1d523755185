"""Which rows were analysed, and what became of the rest."""

from rocaudit.analysis.cautions import add_cautions
from rocaudit.analysis.credit.outcomes import add_outcome_findings
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.account import account_estimates
from rocaudit.model.estimate import Estimate
from rocaudit.stats.intervals.proportions import class_rate

# A common minimum for the events, and the non-events, of a validation study.
FEW_EVENTS = 100


def analyse(study: Study, store: Store) -> None:
    account, design = study.account, study.design
    store.add([Estimate("n", value=account.analysed), Estimate("excluded", value=account.excluded)])
    if design.cluster is not None:
        store.add(Estimate("clusters", value=design.units()))
    if study.binary:
        add_class_sizes(study, store)
        store.add(class_rate("prevalence", study.positive, design, study.level))
        if design.cluster is not None:
            store.add(Estimate("positive_clusters", value=design.units(study.positive)))
    store.add(account_estimates(account))

    if study.plan.data.round_scores is not None:
        rankings = study.rankings if study.has_outcomes and not study.has_no_defaults else {}
        bounds = [Estimate("auc_rounding_bound", name, value=r.tied_share / 2) for name, r in rankings.items()]
        store.warn("scores_rounded", *sorted(store.add(bounds), key=lambda bound: bound.value or 0)[-1:])
    add_cautions(study, store)
    if account.excluded > add_outcome_findings(study, store):
        store.warn("rows_excluded")
    if account.counted_as_wrong:
        store.warn("counted_as_wrong")
    label, fewest = min(account.analysed_by_class.items(), key=lambda item: item[1], default=("", 0))
    if fewest < FEW_EVENTS and study.binary and not study.has_no_defaults:
        store.warn("few_events", label=label, advised=FEW_EVENTS)


def add_class_sizes(view: Study, store: Store) -> None:
    sides = {"positives": view.positive, "negatives": ~view.positive}
    store.add(
        (Estimate(name, value=view.design.observations(rows)) for name, rows in sides.items()), subset=view.subset
    )
