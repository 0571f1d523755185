"""How well the grades rank now, against the figures recorded at development."""

import math

from scipy import special

from rocaudit import formats
from rocaudit.data.sample import PERIOD
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import lights, portfolio
from rocaudit.sections.credit.scale import Scale, scale_of
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc.auc import ONE_CLASS, Auc
from rocaudit.study import Study


def compute(study: Study) -> Part:
    credit = study.plan.credit
    scale = scale_of(study) if credit.grade else None
    model = "" if scale else study.scored[0].name
    part = Part(details={"model": model, "periods": [], "ordered_by": scale and scale.ordered_by})
    # The score's own measures are of all rows, so with PDs those of the performing rows get names of their own.
    has_pds = portfolio.is_about_defaults(study) and portfolio.pd_column(study)
    prefix = part.details["prefix"] = "grade_" if scale else "performing_" if has_pds else ""
    rows = portfolio.performing(portfolio.narrowed(study, scale.column) if scale else study)
    for period, cohort in portfolio.cohorts(rows):
        found = part.add(_estimates(cohort, scale, prefix), model=model, subset=cohort.subset)
        if period:
            part.details["periods"].append({"name": period, "subset": cohort.subset})
        elif change := next((e for e in found if e.metric == "auc_change" and e.value is not None), None):
            _describe(part, study, change)
    return lights.with_lights(part, study)


def _estimates(cohort: Study, scale: Scale | None, prefix: str) -> list[Estimate]:
    """Without grades, the first score stands in for them."""
    credit = cohort.plan.credit
    auc = None
    if scale and not scale.ordered_by:
        current, ks = (Estimate(metric, note=scale.order_obstacle) for metric in ("grade_auc", "grade_ks"))
    else:
        ranking = scale.ranking(cohort) if scale else cohort.rankings[cohort.scored[0].name]
        auc = Auc.of(ranking) if scale else cohort.paired.aucs[0]
        current = auc.primary(cohort.level).with_(metric=f"{prefix}auc")
        ks = (
            Estimate(f"{prefix}ks", value=ranking.ks)
            if ranking.has_both_classes
            else Estimate(f"{prefix}ks", note=ONE_CLASS)
        )

    estimates = [current, current.rescaled(f"{prefix}gini", 2, -1), ks] if prefix else []
    if credit.initial_auc is not None:
        change = current.rescaled("auc_change", 1, -credit.initial_auc).with_(method="initial_auc")
        if auc and auc.obstacle:
            change = change.with_(note=change.note or "No test: the AUC’s variance is zero, or rests on too few cases.")
        elif auc:
            statistic = (credit.initial_auc - auc.value) / math.sqrt(auc.variance)
            change = change.with_(statistic=statistic, p_value=float(special.ndtr(-statistic)))
        change = portfolio.untested(change, portfolio.recurrence(cohort))
        estimates += [change, change.rescaled("gini_change", 2)]
    if credit.initial_ks is not None:
        estimates.append(ks.rescaled("ks_change", 1, -credit.initial_ks))
    return estimates


def _describe(part: Part, study: Study, change: Estimate) -> None:
    initial = study.plan.credit.initial_auc or 0
    now = formats.number(initial + (change.value or 0))
    text = f"The AUC of {change.model or 'the grades'} is {now}, against {formats.number(initial)} at development"
    several_periods = PERIOD in study.sample.factors and len(study.sample.factors[PERIOD].levels) > 1
    if portfolio.rejects(change, study):
        part.conclude(f"{text}: it has fallen ({formats.p_equals(change.p_value)}).", "auc_fallen")
    elif change.p_value is None or several_periods:
        # An AUC over many periods can hide a fall in the latest, so it earns no reassurance.
        part.conclude(f"{text}{', taking all periods together' if several_periods else ''}.", "auc_change")
    else:
        part.conclude(f"{text}: no evidence of a fall ({formats.p_equals(change.p_value)}).", "auc_not_fallen")


def applies(study: Study) -> bool:
    credit = study.plan.credit
    recorded = credit.initial_auc is not None or credit.initial_ks is not None
    return study.binary and bool(credit.grade or (recorded and study.scored))


SECTION = Section("development", "Ranking against development", compute, applies)
