"""Ranking, the rate of positives, calibration and drift, period by period."""

from collections import defaultdict

from rocaudit.array_types import Floats
from rocaudit.data.sample import EMPTY
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate, Key
from rocaudit.sections.credit import drift, lights, portfolio
from rocaudit.sections.credit.scale import scale_of
from rocaudit.sections.credit.trends.latest import add_latest_changes
from rocaudit.sections.section import Part, Section
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.stats.probabilities.calibration import brier, observed_over_expected
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.subgroups import Level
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
    scale = scale_of(study) if plan.credit.grade else None
    series: dict[Key, list[Level]] = defaultdict(list)
    for name, view in slim.views(column, portfolio.all_periods(study)):
        part.details["periods"].append({"name": name, "subset": view.subset})
        part.add(Estimate("n", value=view.design.observations()), subset=view.subset)
        if rate == "prevalence":  # Default rates are the back-test's.
            part.add(class_rate(rate, view.positive, view.design, view.level), subset=view.subset)
        _add_models(part, view, series)
        if scale and scale.ordered_by:
            ranking = scale.ranking(portfolio.performing(view))
            auc = Auc.of(ranking)
            series[Key("grade_auc")].append(Level.of_auc(ranking, auc, auc.primary(view.level)))
        for rule in rules:
            confusion = view.confusion(rule)
            part.add([portfolio.measure(view, confusion, key)[0] for key in measures], **rule.tags, subset=view.subset)
            for key in ("sensitivity", "specificity"):
                # The last method is the exact one, where there is one. Wilson's would warn of a single miss.
                series[Key(key, rule.model.name, at=rule.at)].append(confusion.as_level(confusion.measure(key)[-1]))
    add_latest_changes(part, study, series)
    _add_drift(part, study, column)
    if portfolio.borrowers_recur(study) and study.design.cluster is None:
        part.warn(
            f"The same {plan.data.id} recurs across periods, yet intervals over all periods take rows as "
            "independent, and may be too narrow. Name that column as the cluster too.",
            "id_recurs",
        )
    return lights.with_lights(part, study)


def _add_drift(part: Part, study: Study, column: str) -> None:
    rows = portfolio.narrowed(portfolio.population(study), study.plan.credit.grade, *(m.score for m in study.scored))
    references = drift.from_baseline(study) if study.baseline else None
    tests = []
    for name, view in rows.views(column, portfolio.all_periods(study, rows)):
        if name == EMPTY:
            continue
        part.add(Estimate("n_scored", value=view.design.observations()), subset=view.subset)
        if references is None:
            references = drift.from_period(study, view)
            unmeasured = [Estimate(r.metric, r.model, method="psi_chi_square", note=_IS_REFERENCE) for r in references]
            part.add(unmeasured, subset=view.subset)
            continue
        for reference in references:
            index, test = reference.compare(view, reference.spread_of(view))
            part.add(index)
            tests.append(test)
    part.details["drifts"] = [{"metric": r.metric, "model": r.model} for r in references or ()]
    drift.add_shift_tests(part, study, tests)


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


def _add_models(part: Part, view: Study, series: dict[Key, list[Level]]) -> None:
    for model, auc in zip(view.scored, view.paired.aucs if view.scored else (), strict=True):
        primary = auc.primary(view.level)
        part.add([primary, primary.rescaled("gini", 2, -1)], model=model.name, subset=view.subset)
        series[Key("auc", model.name)].append(Level.of_auc(view.rankings[model.name], auc, primary))
    for name, probability in _probabilities(view).items():
        for metric, measure in (("observed_over_expected", observed_over_expected), ("brier", brier)):
            if view.prevalence_obstacle:
                estimate = Estimate(metric, note=view.prevalence_obstacle)
            else:
                estimate = measure(view.positive, probability, view.design, view.level)
            part.add(estimate, model=name, subset=view.subset)


SECTION = Section(
    "trends", "Results by period", compute, lambda study: bool(study.plan.data.period), f"{__name__}.figures"
)
