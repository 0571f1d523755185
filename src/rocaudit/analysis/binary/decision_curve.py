"""Whether acting on each probability does more good than treating everyone or no one."""

from itertools import combinations

import numpy as np

from rocaudit.analysis.binary.comparison import comparable, noting_left_out
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.plan import Model
from rocaudit.stats.classification.net_benefit import DecisionCurve, net_benefit_difference

_STEPS = 50
# With clusters each interval costs a pass over the rows, so the band's width is interpolated between fewer.
_CLUSTERED_STRIDE = 10
# More bands than this hide each other, and more models than this are each compared with the first alone.
FEW_MODELS = 3
_DECIMALS = 7


def applies(study: Study) -> bool:
    return bool(study.plan.profile != "credit" and study.plan.analysis.decision_thresholds and _models(study))


def analyse(study: Study, store: Store) -> None:
    models, listed = _models(study), sorted(set(study.plan.analysis.decision_thresholds))
    if reason := study.why_no_prevalence:
        for threshold in listed:
            withheld = [Estimate("net_benefit_treat_all")]
            for metric in ("net_benefit", "net_benefit_gain", "net_benefit_over_default"):
                withheld += [Estimate(metric, model.name) for model in models]
            store.add((estimate.noted(reason) for estimate in withheld), at=at(threshold=threshold))
        return

    steps = steps_to(listed[-1])
    thresholds = sorted({*steps, *listed})
    banded = thresholds if study.design.cluster is None else sorted({*steps[::_CLUSTERED_STRIDE], *listed})
    for position, model in enumerate(models):
        curve = DecisionCurve(study.positive, _probability(study, model), thresholds, study.design)
        with_band = position == 0 or len(models) <= FEW_MODELS
        benefits = {t: curve.net_benefit(t, study.level) for t in (banded if with_band else listed)}
        for threshold in listed:
            if position == 0:
                store.add(curve.treat_all(threshold, study.level), at=at(threshold=threshold))
            gains = [curve.gain(threshold, study.level), curve.over_default(threshold, study.level)]
            store.add([benefits[threshold], *gains], model=model.name, at=at(threshold=threshold))
        values = [curve.value(threshold) for threshold in thresholds]
        store.curves.append(outline(model.name, thresholds, values, benefits if with_band else {}))
    grid, prevalence = np.array(thresholds), study.design.mean(study.positive)
    store.curves.append(
        Curve("treat_all", x=tuple(thresholds), y=coordinates((prevalence - grid) / (1 - grid), _DECIMALS))
    )

    for first, second in combinations(models, 2):
        if first is models[0] or len(models) <= FEW_MODELS:
            _add_differences(study, store, first, second, listed)


def steps_to(highest: float) -> list[float]:
    """The thresholds at which a curve is drawn."""
    # Ten significant digits keep a step such as 0.3 from falling just above a score of 0.3.
    return [float(f"{step:.10g}") for step in np.linspace(0, highest, _STEPS + 1)[:-1]]


def _models(study: Study) -> list[Model]:
    return [model for model in study.scored if model.probability]


def _probability(study: Study, model: Model) -> Floats:
    """Results that count as wrong are infinite, and at a threshold of 0 even they are treated."""
    return np.maximum(study.sample.scores[model.score or ""], 0)


def _add_differences(study: Study, store: Store, first: Model, second: Model, thresholds: list[float]) -> None:
    view = comparable(study, first, second)
    probabilities = _probability(view, first), _probability(view, second)
    for threshold in thresholds:
        found = net_benefit_difference(view.positive, *probabilities, threshold, view.design, view.level)
        found = found.with_(model=first.name, versus=second.name)
        store.add(noting_left_out(found, study, view), at=at(threshold=threshold), versus_at=at(threshold=threshold))


def outline(name: str, thresholds: list[float], values: list[float], benefits: dict[float, Estimate]) -> Curve:
    """The band's width is interpolated between the intervals of `benefits`."""
    margins = {t: np.subtract(e.interval, e.value or 0) for t, e in benefits.items() if e.interval}
    band = [np.interp(thresholds, list(margins), side) + values for side in zip(*margins.values(), strict=True)]
    lower, upper = (coordinates(end, _DECIMALS) for end in band or ((), ()))
    return Curve("net_benefit", name, (), tuple(thresholds), coordinates(values, _DECIMALS), lower, upper)
