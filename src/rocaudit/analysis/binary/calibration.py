"""Whether predicted probabilities match the observed rates."""

from collections.abc import Sequence

import numpy as np

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.model.messages import Note
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.assessment import assess, looks_fitted
from rocaudit.stats.probabilities.forecasts import Forecasts
from rocaudit.stats.probabilities.hosmer_lemeshow import hosmer_lemeshow
from rocaudit.stats.probabilities.lowess import Lowess
from rocaudit.stats.probabilities.recalibration import intercept_and_slope

# More curves and bands than this hide each other.
_MOST_CURVES = 3
_GROUPS, _BINS = 10, 40
# So few high probabilities may not stretch the plot until all the others sit in a corner.
_STRAY_ROWS = 20
_METRICS = (
    *("observed_over_expected", "calibration_intercept", "calibration_slope", "ici", "e50", "e90", "emax"),
    *("brier", "log_loss", "spiegelhalter", "hosmer_lemeshow"),
)


def probabilities(study: Study) -> dict[str, Floats]:
    """The models' own, and a column of PDs that is none of them, by the names that their estimates carry."""
    models, pd = study.plan.models, study.plan.credit.pd
    found = {model.name: study.sample.scores[model.score or ""] for model in study.scored if model.probability}
    if pd and study.binary and not any(model.probability and model.score == pd for model in models):
        name = pd
        while any(model.name == name and model.score != pd for model in models):
            name += " (PD)"
        found[name] = study.sample.numbers[pd]
    return found


def analyse(study: Study, store: Store) -> None:
    columns = probabilities(study)
    if study.why_no_prevalence:
        store.add(Estimate(metric, name).noted(study.why_no_prevalence) for name in columns for metric in _METRICS)
        return
    fitted = []
    for position, (name, probability) in enumerate(columns.items()):
        is_model = any(model.name == name and model.probability for model in study.scored)
        order = study.rankings[name].order if is_model else None
        forecasts = Forecasts.of(study.positive, probability, study.design, order)
        ratio = _add_measures(store, name, forecasts, study.level, drawn=position < _MOST_CURVES)
        if looks_fitted(ratio, probability):
            fitted.append(ratio)
    if columns:
        _conclude(store, list(columns), study.level)
    if fitted:
        store.warn("fitted_to_these_data", *fitted)


def _add_measures(store: Store, name: str, forecasts: Forecasts, level: float, drawn: bool) -> Estimate:
    """Returns O/E."""
    rows = forecasts.positive, forecasts.probability, forecasts.design
    smoothed, groups = Lowess(forecasts), forecasts.deciles()
    certain, wrong = forecasts.certain
    fits = intercept_and_slope(forecasts, level)
    estimates = [
        calibration.observed_over_expected(*rows, level),
        *(fit.noted("moved_inwards") if certain and not fit.notes else fit for fit in fits),
        *smoothed.gaps(),
        calibration.brier(*rows, level),
        calibration.log_loss(*rows, level),
        calibration.spiegelhalter(*rows),
        hosmer_lemeshow(groups),
    ]
    if certain:
        estimates += [Estimate("certain", value=certain), Estimate("certain_and_wrong", value=wrong)]
    ratio = store.add(estimates, model=name)[0]
    if drawn:
        _add_groups(store, name, groups, level)
        curve = _curve(name, smoothed, level)
        store.curves += [curve, _spread(name, forecasts, curve.x[-1])]
    return ratio


def _curve(name: str, smoothed: Lowess, level: float) -> Curve:
    """On an even grid, because the knots are rows' own scores."""
    forecasts, knots = smoothed.forecasts, smoothed.knots
    top = knots[-1]
    if (size := forecasts.positions.size) >= 50 * _STRAY_ROWS:
        bulk = forecasts.probability[forecasts.positions.row_at(np.array([size - 1.0 - _STRAY_ROWS]))[0]]
        top = bulk if knots[0] < bulk < 0.8 * top else top
    grid = np.linspace(knots[0], top, 101)
    decimals = 4 - int(np.log10(max(grid[-1], 1e-6)))
    lines = (smoothed.fitted.clip(0, 1), *(smoothed.band(level) or ()))
    rate, *band = (coordinates(np.interp(grid, knots, line), decimals) for line in lines)
    lower, upper = band or ((), ())
    notes = (Note("stops_short", {"size": _STRAY_ROWS}),) if top < knots[-1] else ()
    return Curve("calibration", name, (), coordinates(grid, decimals), rate, lower, upper, notes)


def _spread(name: str, forecasts: Forecasts, top: float) -> Curve:
    """The share of the rows in each of equal bins, from 0 to the end of the calibration curve."""
    edges = np.linspace(0, top or 1, _BINS + 1)
    # The probabilities are in order, so each bin is a run of them.
    ends = np.searchsorted(forecasts.probability, edges[1:-1])
    masses = [float(run.sum()) for run in np.split(forecasts.design.mass, ends)]
    return Curve("probabilities", name, x=coordinates(edges, 10), y=coordinates(np.divide(masses, sum(masses))))


def _add_groups(store: Store, name: str, groups: Sequence[Forecasts], level: float) -> None:
    for position in range(_GROUPS):
        if position < len(groups):
            positive, design = groups[position].positive, groups[position].design
            mean = Estimate("group_probability", value=design.mean(groups[position].probability))
            found = [mean, class_rate("group_rate", positive, design, level)[0]]
        else:
            found = [Estimate(metric).noted("no_such_group") for metric in ("group_probability", "group_rate")]
        store.add(found, model=name, at=at(group=float(position + 1)))


def _conclude(store: Store, names: Sequence[str], level: float) -> None:
    """One finding: a warning if any model shows a fault, else what the data say of the first."""
    models = [{metric: store.get(metric, name) for metric in _METRICS} for name in names]
    wrong = [store.find("certain_and_wrong", name) for name in names]
    assessments = assess(models, level)
    faulty = [k for k, rows in enumerate(wrong) if assessments[k] == "miscalibrated" or (rows and rows.value)]
    first = faulty[0] if faulty else 0
    ratio, slope, gap = (models[first][metric] for metric in ("observed_over_expected", "calibration_slope", "ici"))
    if faulty:
        proved_wrong = [rows for rows in [wrong[first]] if rows and rows.value]
        store.warn("miscalibrated", ratio, slope, gap, *proved_wrong, others=[names[k] for k in faulty[1:]])
    else:
        store.conclude(assessments[0], ratio, slope)
