"""Ranking, the rate of positives, calibration and drift, period by period."""

from rocaudit import formats
from rocaudit.array_types import Floats
from rocaudit.data.sample import PERIOD
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import drift, portfolio
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.stability import MODERATE_PSI
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.stats.probabilities.calibration import brier, observed_over_expected
from rocaudit.study import Study

_IS_REFERENCE = "This period is the reference."


def compute(study: Study) -> Part:
    plan = study.plan
    column = plan.data.period or ""
    if column in plan.data.groups:
        raise InputError(
            f"The column {quoted([column])} is both the period and a group.",
            "Remove it from data.groups: periods have a section of their own.",
        )
    rules = [rule for model in plan.models if study.binary for rule in study.rules(model) if not rule.exploratory]
    measures = ["alert_rate", "ppv", "sensitivity"] if plan.fraud else ["sensitivity", "specificity"]
    rate = "default_rate" if portfolio.is_about_defaults(study) else "prevalence" if study.binary else ""
    part = Part(details={"periods": [], "rate": rate, "rules": [rule.tags for rule in rules], "measures": measures})
    part.details |= {"scored": [model.name for model in study.scored], "probabilities": list(_probabilities(study))}

    outputs = [model.score for model in study.scored]
    slim = (
        study
        if any(rule.model.prediction for rule in rules)
        else portfolio.narrowed(study, plan.credit.grade, *outputs)
    )
    references = drift.from_baseline(study) if study.baseline else None
    too_low = []
    for name, view in slim.views(column, study.sample.factors[PERIOD]):
        part.details["periods"].append({"name": name, "subset": view.subset})
        part.add(Estimate("n", value=view.design.observations()), subset=view.subset)
        if rate == "default_rate":
            too_low += [name] * portfolio.rejects(portfolio.add_default_rate(part, view)[0], study)
        elif rate:
            part.add(class_rate(rate, view.positive, view.design, view.level), subset=view.subset)
        _add_models(part, view)
        for rule in rules:
            confusion = view.confusion(rule)
            part.add([portfolio.measure(view, confusion, key)[0] for key in measures], **rule.tags, subset=view.subset)
        if references is None:
            references = drift.from_period(study, view)
            unmeasured = [Estimate(r.metric, r.model, method="psi_chi_square", note=_IS_REFERENCE) for r in references]
            part.add(unmeasured, subset=view.subset)
        else:
            part.add(reference.psi(view, reference.spread_of(view)) for reference in references)
    part.details["drifts"] = [{"metric": r.metric, "model": r.model} for r in references or ()]
    _describe(part, study, too_low)
    return portfolio.with_lights(part, study)


def _probabilities(study: Study) -> dict[str, Floats]:
    """The models' own, and a column of PDs that is none of them, by the names that they have for all rows."""
    models, pd = study.plan.models, study.plan.credit.pd
    found = {model.name: study.sample.scores[model.score or ""] for model in study.scored if model.probability}
    if pd and study.binary and not any(model.probability and model.score == pd for model in models):
        name = pd
        while any(model.name == name and model.score != pd for model in models):
            name += " (PD)"
        found[name] = study.sample.numbers[pd]
    return found


def _add_models(part: Part, view: Study) -> None:
    for model, auc in zip(view.scored, view.paired.aucs if view.scored else (), strict=True):
        primary = auc.primary(view.level)
        part.add([primary, primary.rescaled("gini", 2, -1)], model=model.name, subset=view.subset)
    for name, probability in _probabilities(view).items():
        for metric, measure in (("observed_over_expected", observed_over_expected), ("brier", brier)):
            if view.prevalence_obstacle:
                estimate = Estimate(metric, note=view.prevalence_obstacle)
            else:
                estimate = measure(view.positive, probability, view.design, view.level)
            part.add(estimate, model=name, subset=view.subset)


def _describe(part: Part, study: Study, too_low: list[str]) -> None:
    periods, sentences = part.details["periods"], []
    if too_low:
        share = f"{len(too_low)} of {formats.counted(len(periods), 'period')}"
        sentences.append(f"The Jeffreys test finds the PD too low in {share}: {formats.listed(too_low)}.")
    for first in part.details["drifts"][:1]:
        indices = [e for e in part.estimates if (e.metric, e.model) == (first["metric"], first["model"])]
        shifted = [
            period["name"]
            for period, index in zip(periods, indices, strict=True)
            # In a small period, chance alone passes the conventional limit.
            if (index.value or 0) > MODERATE_PSI and (index.p_value is None or portfolio.rejects(index, study))
        ]
        if shifted:
            subject = first["model"] or "the grades"
            sentences.append(f"The PSI of {subject} is above {MODERATE_PSI:.2f} in {formats.listed(shifted)}.")
    if sentences:
        part.conclude(" ".join(sentences))
    if portfolio.borrowers_recur(study) and study.design.cluster is None:
        part.warn(
            f"The same {study.plan.data.id} recurs across periods, yet intervals over all periods take rows as "
            "independent, and may be too narrow. Name that column as the cluster too."
        )


SECTION = Section(
    "trends", "Results by period", compute, lambda study: bool(study.plan.data.period), f"{__name__}.figures"
)
