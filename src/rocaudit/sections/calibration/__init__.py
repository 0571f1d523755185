"""Whether predicted probabilities match the observed rates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.sections.calibration.findings import describe_calibration
from rocaudit.sections.section import Part, Section
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.forecasts import Forecasts
from rocaudit.stats.probabilities.hosmer_lemeshow import hosmer_lemeshow
from rocaudit.stats.probabilities.lowess import Lowess
from rocaudit.stats.probabilities.recalibration import intercept_and_slope, inward_shifts
from rocaudit.study import Study

# More curves and bands than this hide each other.
_MOST_CURVES = 3
_GROUPS = 10
# So few high probabilities may not stretch the plot until all the others sit in a corner.
_STRAY_ROWS = 20
_METRICS = (
    *("observed_over_expected", "calibration_intercept", "calibration_slope", "ici", "e50", "e90", "emax"),
    *("brier", "log_loss", "spiegelhalter", "hosmer_lemeshow"),
)


@dataclass(frozen=True)
class _Source:
    """A column of probabilities. `index` gives it the look that it has in every figure."""

    name: str
    index: int
    pd_column: str = ""

    def forecasts(self, study: Study) -> Forecasts:
        if self.pd_column:
            return Forecasts.of(study.positive, study.sample.numbers[self.pd_column], study.design)
        ranking = study.rankings[self.name]
        return Forecasts.of(study.positive, ranking.score, study.design, ranking.order)


def compute(study: Study) -> Part:
    sources = _sources(study)
    names = [source.name for source in sources]
    others = [model.name for model in study.plan.models if model.name not in names]
    part = Part(details={"models": {}, "curves": {}, "others": others})
    if not sources:
        part.details["why_not"] = _why_none(study)
    elif obstacle := study.prevalence_obstacle:
        for name in names:
            part.add([Estimate(metric, note=obstacle) for metric in _METRICS], model=name)
        part.details["why_not"] = obstacle.removeprefix("Not given: ").capitalize()
    else:
        for position, source in enumerate(sources):
            _assess(part, source, source.forecasts(study), study.level, drawn=position < _MOST_CURVES)
        pd = next((source.name for source in sources if source.pd_column), None)
        describe_calibration(part, names, pd, study.level)
    return part


def _sources(study: Study) -> list[_Source]:
    if not study.binary:
        return []
    models, pd = study.plan.models, study.plan.credit.pd
    sources = [_Source(model.name, index) for index, model in enumerate(models) if model.probability and model.score]
    if pd and not any(model.probability and model.score == pd for model in models):
        name, taken = pd, {model.name for model in models if model.score != pd}
        while name in taken:
            name += " (PD)"
        sources.append(_Source(name, len(models), pd))
    return sources


def _why_none(study: Study) -> str:
    if not study.binary:
        return "rocaudit assesses it only where there are two classes and one probability."
    if not study.scored:
        return "The models give classes and no probabilities."
    return "No score is a probability: each lies outside 0 to 1, falls as risk rises, or is declared not to be one."


def _assess(part: Part, source: _Source, forecasts: Forecasts, level: float, drawn: bool) -> None:
    rows = forecasts.positive, forecasts.probability, forecasts.design
    curve, groups = Lowess(forecasts), forecasts.deciles()
    certain, wrong = forecasts.certain
    moved = "Probabilities of exactly 0 or 1 were moved inwards for this fit." if certain else ""
    estimates = [
        calibration.observed_over_expected(*rows, level),
        *(fit.with_(note=fit.note or moved) for fit in intercept_and_slope(forecasts, level)),
        *curve.gaps(),
        calibration.brier(*rows, level),
        calibration.log_loss(*rows, level),
        calibration.spiegelhalter(*rows),
        hosmer_lemeshow(groups),
    ]
    part.add(estimates, model=source.name)
    shifts = [f"{shift:.2g}" for shift in inward_shifts(forecasts) or ()] if certain else []
    part.details["models"][source.name] = {"index": source.index, "certain": certain, "wrong": wrong, "shifts": shifts}
    if drawn:
        part.details["curves"][source.name] = _outline(curve, level) | {
            "groups": _add_groups(part, source.name, groups, level)
        }


def _outline(curve: Lowess, level: float) -> dict[str, Any]:
    """On an even grid, because the knots are rows' own scores."""
    forecasts, top = curve.forecasts, curve.knots[-1]
    if (size := forecasts.positions.size) >= 50 * _STRAY_ROWS:
        bulk = forecasts.probability[forecasts.positions.row_at(np.array([size - 1.0 - _STRAY_ROWS]))[0]]
        top = bulk if curve.knots[0] < bulk < 0.8 * top else top
    grid = np.linspace(curve.knots[0], top, 101)
    decimals = 4 - int(np.log10(max(grid[-1], 1e-6)))
    rate, *band = (np.interp(grid, curve.knots, line) for line in (curve.fitted.clip(0, 1), *(curve.band(level) or ())))
    return {
        "rows_beyond": _STRAY_ROWS if top < curve.knots[-1] else 0,
        "probability": grid.round(decimals),
        "rate": rate.round(decimals),
        "band": [end.round(decimals) for end in band],
    }


def _add_groups(part: Part, name: str, groups: list[Forecasts], level: float) -> list[dict[str, Any]]:
    described = []
    for position in range(_GROUPS):
        at = f"group={position + 1}"
        if position >= len(groups):
            note = "No such group: ties leave fewer than ten."
            part.add([Estimate(metric, note=note) for metric in ("group_probability", "group_rate")], model=name, at=at)
            continue
        positive, design = groups[position].positive, groups[position].design
        mean = Estimate("group_probability", value=design.mean(groups[position].probability))
        rate = class_rate("group_rate", positive, design, level)[0]
        part.add([mean, rate], model=name, at=at)
        described.append({"at": at, "rows": design.observations(), "positives": design.observations(positive)})
    return described


SECTION = Section("calibration", "Calibration", compute, figures=f"{__name__}.figures")
