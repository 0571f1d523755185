"""How well the grades rank now, against the figures recorded at development."""

import math

import numpy as np
from scipy import special

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import portfolio
from rocaudit.sections.credit.scale import Scale, scale_of
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc.auc import ONE_CLASS, Auc
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.study import Study


def compute(study: Study) -> Part:
    credit = study.plan.credit
    scale = scale_of(study) if credit.grade else None
    model = "" if scale else study.scored[0].name
    part = Part(details={"model": model, "periods": [], "ordered_by": scale and scale.ordered_by})
    for period, cohort in portfolio.cohorts(portfolio.narrowed(study, scale.column) if scale else study):
        found = part.add(_estimates(cohort, scale), model=model, subset=cohort.subset)
        if period:
            part.details["periods"].append({"name": period, "subset": cohort.subset})
        elif change := next((e for e in found if e.metric == "auc_change" and e.value is not None), None):
            _describe(part, study, change)
    return portfolio.with_lights(part, study)


def _estimates(cohort: Study, scale: Scale | None) -> list[Estimate]:
    """Without grades, the first score stands in for them, and its own measures exist already."""
    credit = cohort.plan.credit
    auc = None
    if scale and not scale.ordered_by:
        current, ks = (Estimate(metric, note=scale.order_obstacle) for metric in ("grade_auc", "grade_ks"))
    else:
        ranking = _ranking_of_grades(cohort, scale) if scale else cohort.rankings[cohort.scored[0].name]
        auc = Auc.of(ranking) if scale else cohort.paired.aucs[0]
        current = auc.primary(cohort.level).with_(metric="grade_auc")
        ks = (
            Estimate("grade_ks", value=ranking.ks) if ranking.has_both_classes else Estimate("grade_ks", note=ONE_CLASS)
        )

    estimates = [current, current.rescaled("grade_gini", 2, -1), ks] if scale else []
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


def _ranking_of_grades(cohort: Study, scale: Scale) -> Ranking:
    codes, design = scale.of(cohort).codes, cohort.design
    if design.cluster is not None:
        return Ranking(cohort.positive, scale.ranks[codes], design)
    pooled, cell = design.pooled(codes * np.int16(2) + cohort.positive, 2 * len(scale.names))
    return Ranking(cell % 2 == 1, scale.ranks[cell // 2], pooled)


def _describe(part: Part, study: Study, change: Estimate) -> None:
    initial = study.plan.credit.initial_auc or 0
    now = formats.number(initial + (change.value or 0))
    text = f"The AUC of {change.model or 'the grades'} is {now}, against {formats.number(initial)} at development"
    if change.p_value is not None:
        verdict = "it has fallen" if portfolio.rejects(change, study) else "no evidence of a fall"
        text += f": {verdict} ({formats.p_equals(change.p_value)})"
    part.conclude(f"{text}.")


def applies(study: Study) -> bool:
    credit = study.plan.credit
    recorded = credit.initial_auc is not None or credit.initial_ks is not None
    return study.binary and bool(credit.grade or (recorded and study.scored))


SECTION = Section("development", "Ranking against development", compute, applies)
