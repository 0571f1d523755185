"""Whether predicted risks match those observed by the horizon."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.stats.probabilities.assessment import assess
from rocaudit.stats.survival.calibration import Recalibration, observed_over_expected
from rocaudit.stats.survival.incidence import Incidence, risk_groups

# More curves and bands than this hide each other.
_MOST_CURVES = 3
_GROUPS, _BINS = 10, 40
# The curve is drawn between these quantiles of the risks, since beyond them it rests on the spline's shape alone.
_DRAWN = (0.01, 0.99)
_TESTS = ("observed_over_expected", "calibration_trend")


def analyse(study: Study, store: Store) -> None:
    cohort, follow_up, level = study.cohort, study.cohort.follow_up, study.level
    names = [model.name for model in study.plan.models if model.probability]
    for position, name in enumerate(names):
        add_ratio(study, store, name)
        risk = cohort.risk(name)
        fit = Recalibration(follow_up, risk)
        store.add([*fit.slope(level), fit.trend(), *fit.gaps()], model=name)
        for scores in cohort.brier_scores([name]):
            store.add(scores[name].estimates(level), model=name)
        if position < _MOST_CURVES:
            _add_groups(study, store, name)
            store.curves += _curves(name, risk, fit, level)
    if names:
        _conclude(store, names, level)


def add_ratio(view: Study, store: Store, name: str) -> None:
    cohort = view.cohort
    ratios = observed_over_expected(cohort.follow_up, cohort.observed, cohort.risk(name), view.level)
    store.add(ratios, model=name, subset=view.subset)


def _add_groups(study: Study, store: Store, name: str) -> None:
    risk = study.cohort.risk(name)
    groups = risk_groups(risk, _GROUPS)
    for position in range(_GROUPS):
        if position < len(groups):
            rate = Incidence(study.cohort.follow_up.take(groups[position])).measure("group_rate").primary(study.level)
            found = [Estimate("group_probability", value=risk[groups[position]].mean()), rate]
        else:
            found = [Estimate(metric).noted("no_such_group") for metric in ("group_probability", "group_rate")]
        store.add(found, model=name, at=at(group=float(position + 1)))


def _curves(name: str, risk: Floats, fit: Recalibration, level: float) -> Iterator[Curve]:
    lowest, highest = np.quantile(risk, _DRAWN)
    grid = np.linspace(lowest, highest, 101)
    if lines := fit.curve(grid, level):
        x, y, lower, upper = (coordinates(line, 7) for line in (grid, *lines))
        yield Curve("calibration", name, (), x, y, lower, upper)
        edges = np.linspace(0, highest or 1, _BINS + 1)
        counts = np.histogram(np.minimum(risk, edges[-1]), _BINS, (0, edges[-1]))[0]
        yield Curve("probabilities", name, x=coordinates(edges, 10), y=coordinates(counts / len(risk)))


def _conclude(store: Store, names: Sequence[str], level: float) -> None:
    """One finding: a warning if any model shows a fault, else what the data say of the first."""
    models = [{key: store.get(key, name) for key in (*_TESTS, "calibration_slope", "ici")} for name in names]
    assessments = assess(models, level, _p_values)
    faulty = [k for k, assessment in enumerate(assessments) if assessment == "miscalibrated"]
    ratio, _, slope, gap = models[faulty[0] if faulty else 0].values()
    if faulty:
        store.warn("miscalibrated", ratio, slope, gap, others=[names[k] for k in faulty[1:]])
    else:
        store.conclude(assessments[0], ratio, slope)


def _p_values(model: Mapping[str, Estimate]) -> list[float]:
    return [p_value for key in _TESTS if (p_value := model[key].p_value) is not None]
