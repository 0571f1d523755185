"""How well the grades rank now, against the figures recorded at development."""

import math

from scipy import special

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.scale import Scale, scale_of
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.data.sample import PERIOD
from rocaudit.model.estimate import Estimate
from rocaudit.stats.roc.auc import Auc


def applies(study: Study) -> bool:
    credit = study.plan.credit
    recorded = credit.initial_auc is not None or credit.initial_ks is not None
    return bool(credit.grade or (recorded and study.scored))


def analyse(study: Study, store: Store) -> None:
    credit = study.plan.credit
    scale = scale_of(study) if credit.grade else None
    model = "" if scale else study.scored[0].name
    # The score's own measures are of all rows, so with PDs those of the performing rows get names of their own.
    has_pds = portfolio.is_about_defaults(study) and portfolio.pd_column(study)
    prefix = "grade_" if scale else "performing_" if has_pds else ""
    store.add(Estimate(metric, model, value=value) for metric, value in credit.initial_ranking.items())
    rows = portfolio.performing(portfolio.narrowed(study, scale.column) if scale else study)
    found = [
        estimate.with_(model=model, subset=cohort.subset)
        for cohort in portfolio.cohorts(rows)
        for estimate in _estimates(cohort, scale, prefix)
    ]
    store.add(portfolio.latest_first(found, study))
    if (change := store.find("auc_change", model)) and change.value is not None:
        _conclude(study, store, store.get("auc_initial", model), change)


def _estimates(cohort: Study, scale: Scale | None, prefix: str) -> list[Estimate]:
    """Without grades, the first score stands in for them."""
    credit = cohort.plan.credit
    auc = None
    if scale and not scale.ordered_by:
        aucs, ks = [Estimate("grade_auc", notes=scale.why_unordered)], Estimate("grade_ks", notes=scale.why_unordered)
    else:
        ranking = scale.ranking(cohort) if scale else cohort.rankings[cohort.scored[0].name]
        auc = Auc.of(ranking) if scale else cohort.paired.aucs[0]
        aucs = [estimate.with_(metric=f"{prefix}auc") for estimate in auc.closed_forms(cohort.level)]
        ks = Estimate(f"{prefix}ks")
        ks = ks.with_(value=ranking.ks) if ranking.has_both_classes else ks.noted("one_class")

    estimates = [*aucs, aucs[0].rescaled(f"{prefix}gini", 2, -1), ks] if prefix else []
    if credit.initial_auc is not None:
        change = aucs[0].rescaled("auc_change", 1, -credit.initial_auc).with_(method="initial_auc")
        if auc and not auc.why_no_variance:
            # The ECB's (2019) statistic S, which takes the initial AUC as known.
            statistic = (credit.initial_auc - auc.value) / math.sqrt(auc.variance)
            change = change.with_(statistic=statistic, p_value=float(special.ndtr(-statistic)))
        elif not change.notes:
            change = change.noted("auc_has_no_variance")
        change = portfolio.untested(change, portfolio.recurrence(cohort))
        estimates += [change, change.rescaled("gini_change", 2)]
    if credit.initial_ks is not None:
        estimates.append(ks.rescaled("ks_change", 1, -credit.initial_ks))
    return estimates


def _conclude(study: Study, store: Store, initial: Estimate, change: Estimate) -> None:
    several_periods = PERIOD in study.sample.factors and len(study.sample.factors[PERIOD].levels) > 1
    if portfolio.rejects(change, study):
        store.conclude("auc_fallen", initial, change)
    elif change.p_value is None or several_periods:
        # An AUC over many periods can hide a fall in the latest, so it earns no reassurance.
        store.conclude("auc_change", initial, change, pooled=several_periods)
    else:
        store.conclude("auc_not_fallen", initial, change)
