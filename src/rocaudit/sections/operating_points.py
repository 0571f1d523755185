"""Thresholds chosen on the evaluated data. They show what is possible, and prove nothing."""

from collections.abc import Sequence

from rocaudit.formats import spelled
from rocaudit.plan import Model
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc.operating_points import Fixed, OperatingPoint, share_alone
from rocaudit.study import LEAST_COST, YOUDEN, Study


def compute(study: Study) -> Part:
    measures = ["sensitivity", "specificity"] + ["ppv", "npv"] * (not study.prevalence_obstacle)
    part = Part(details={"measures": measures, "points": {}})
    for model in study.scored:
        ranking, best, fixed = study.rankings[model.name], _best_points(study, model), _fixed_points(study, model)
        part.details["points"][model.name] = list(dict.fromkeys([YOUDEN, *fixed, *best]))
        if not model.threshold:
            del best[YOUDEN]  # It stands in for the missing threshold, so its estimates exist already.
        for at, point in best.items():
            rule = study.chosen_rule(model, at, point)
            part.add(rule.threshold_estimate)
            part.add([share_alone(ranking, point, metric) for metric in measures], **rule.tags)
        for at, cut in fixed.items():
            rule = study.chosen_rule(model, at, cut.point)
            part.add(rule.threshold_estimate)
            part.add([cut.measure(metric) for metric in measures], **rule.tags)
    return part


def _fixed_points(study: Study, model: Model) -> dict[str, OperatingPoint]:
    analysis = study.plan.analysis
    targets: dict[Fixed, Sequence[float]] = {
        "sensitivity": analysis.sensitivities,
        "specificity": analysis.specificities,
    }
    return {
        f"{fixed}={spelled(target)}": OperatingPoint(study.rankings[model.name], fixed, target, study.level)
        for fixed in targets
        for target in targets[fixed]
    }


def _best_points(study: Study, model: Model) -> dict[str, int]:
    ranking, analysis = study.rankings[model.name], study.plan.analysis
    points = {YOUDEN: ranking.youden_point()}
    if costs := analysis.costs:
        # A stated prevalence replaces the sample's, which sampling may have set.
        prevalence = analysis.prevalence[0] if analysis.prevalence else ranking.m / (ranking.m + ranking.n)
        gain = costs.false_negative * prevalence / ranking.m
        loss = costs.false_positive * (1 - prevalence) / ranking.n
        points[LEAST_COST] = ranking.cheapest_point(gain, loss, or_none=True)
    return points


SECTION = Section("operating_points", "Exploratory operating points", compute, lambda study: bool(study.scored))
