"""Whether acting on each probability does more good than treating everyone or no one."""

from typing import Any

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.sections.section import Part, Section
from rocaudit.stats.classification.net_benefit import DecisionCurve
from rocaudit.study import Rule, Study

_STEPS = 50
# With clusters each interval costs a pass over the rows, so the band's width is interpolated between fewer.
_CLUSTERED_STRIDE = 10
# More bands than this hide each other.
_MOST_BANDS = 3
_DECIMALS = 7


def applies(study: Study) -> bool:
    wanted = study.plan.profile != "credit" and study.plan.analysis.decision_thresholds
    return bool(wanted and study.binary and _models(study))


def compute(study: Study) -> Part:
    models = _models(study)
    listed = {Rule.given(models[0], t).at: t for t in sorted(study.plan.analysis.decision_thresholds)}
    part = Part(details={"listed": listed, "models": {}, "why_not": ""})
    if reason := study.prevalence_obstacle:
        for at in listed:
            part.add(Estimate("net_benefit_treat_all", note=reason), at=at)
            for metric in ("net_benefit", "net_benefit_gain", "net_benefit_over_default"):
                part.add([Estimate(metric, model.name, note=reason) for model in models], at=at)
        part.details["why_not"] = reason.removeprefix("Not given: ").capitalize()
        return part

    # Ten significant digits keep a step such as 0.3 from falling just above a score of 0.3.
    steps = [float(f"{step:.10g}") for step in np.linspace(0, max(listed.values()), _STEPS + 1)[:-1]]
    thresholds = sorted({*steps, *listed.values()})
    banded = thresholds if study.design.cluster is None else sorted({*steps[::_CLUSTERED_STRIDE], *listed.values()})
    for position, model in enumerate(models):
        # Results that count as wrong are infinite, and at a threshold of 0 even they are treated.
        probability = np.maximum(study.sample.scores[model.score or ""], 0)
        curve = DecisionCurve(study.positive, probability, thresholds, study.design)
        with_band = position == 0 or len(models) <= _MOST_BANDS
        benefits = {t: curve.net_benefit(t, study.level) for t in (banded if with_band else listed.values())}
        for at, threshold in listed.items():
            if position == 0:
                part.add(curve.treat_all(threshold, study.level), at=at)
            gains = [curve.gain(threshold, study.level), curve.over_default(threshold, study.level)]
            part.add([benefits[threshold], *gains], model=model.name, at=at)
        part.details["models"][model.name] = _outline(curve, benefits if with_band else {})
    grid, prevalence = np.array(thresholds), study.design.mean(study.positive)
    part.details |= {"thresholds": grid, "treat_all": ((prevalence - grid) / (1 - grid)).round(_DECIMALS)}
    return part


def _models(study: Study) -> list[Model]:
    return [model for model in study.scored if model.probability]


def _outline(curve: DecisionCurve, benefits: dict[float, Estimate]) -> dict[str, Any]:
    values = np.array([curve.value(threshold) for threshold in curve.thresholds])
    margins = {t: np.subtract(e.interval, e.value or 0) for t, e in benefits.items() if e.interval}
    band = [values + np.interp(curve.thresholds, list(margins), side) for side in zip(*margins.values(), strict=True)]
    return {"net_benefit": values.round(_DECIMALS), "band": [end.round(_DECIMALS) for end in band]}


SECTION = Section("decision_curve", "Decision curve", compute, applies, figures=f"{__name__}.figures")
