"""Thresholds chosen on the evaluated data. They show what is possible, and prove nothing."""

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.keys import LEAST_COST, YOUDEN, At
from rocaudit.plan import Model
from rocaudit.stats.roc.operating_points import Fixed, OperatingPoint, share_alone


def analyse(study: Study, store: Store) -> None:
    measures = ["sensitivity", "specificity"] + ([] if study.why_no_prevalence else ["ppv", "npv"])
    analysis = study.plan.analysis
    targets: list[tuple[Fixed, float]] = [("sensitivity", target) for target in analysis.sensitivities]
    targets += [("specificity", target) for target in analysis.specificities]
    for model in study.scored:
        ranking = study.rankings[model.name]
        for where, point in _best_points(study, model).items():
            rule = study.chosen_rule(model, where, point)
            store.add(rule.threshold_estimate)
            store.add([share_alone(ranking, point, metric) for metric in measures], **rule.tags)
        for fixed, target in dict.fromkeys(targets):
            cut = OperatingPoint(ranking, fixed, target, study.level)
            rule = study.chosen_rule(model, ((fixed, target),), cut.point)
            store.add(rule.threshold_estimate)
            store.add([cut.measure(metric) for metric in measures], **rule.tags)


def _best_points(study: Study, model: Model) -> dict[At, int]:
    ranking, analysis = study.rankings[model.name], study.plan.analysis
    # Without a threshold of its own, the model's classification is already at Youden's point.
    points = {YOUDEN: ranking.youden_point()} if model.threshold else {}
    if costs := analysis.costs:
        # A stated prevalence replaces the sample's, which sampling may have set.
        prevalence = analysis.prevalence[0] if analysis.prevalence else ranking.m / (ranking.m + ranking.n)
        gain = costs.false_negative * prevalence / ranking.m
        loss = costs.false_positive * (1 - prevalence) / ranking.n
        points[LEAST_COST] = ranking.cheapest_point(gain, loss, or_none=True)
    return points
