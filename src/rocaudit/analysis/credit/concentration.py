"""Whether borrowers crowd into a few grades, and more so than at development."""

import math

import numpy as np
from scipy import special

from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import lights, portfolio
from rocaudit.sections.credit.scale import Scale, scale_of_population
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.stability import (
    Spread,
    coefficient_of_variation,
    concentration_rise,
    concentration_z,
    herfindahl,
)
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.multiplicity import confirmed
from rocaudit.study import Study

_NO_INITIAL = "No test: it needs a baseline with grades, or credit.initial_cv."


def compute(study: Study) -> Part:
    scale = scale_of_population(study).without_default_grades()
    grades = len(scale.names)
    then = _at_development(study, scale)
    initial = coefficient_of_variation(then.masses) if isinstance(then, Spread) else then
    part = Part(details={"grades": grades, "periods": []})
    if initial is not None:
        part.add(
            [
                portfolio.over_grades("concentration_cv_initial", initial),
                portfolio.over_grades("herfindahl_initial", herfindahl(initial, grades)),
            ]
        )
    powerless = initial is not None and _lowest_p(initial, grades) >= portfolio.significance(study)

    rows, rises = portfolio.performing(portfolio.narrowed(portfolio.population(study), scale.column)), []
    for period, cohort in portfolio.cohorts(rows):
        spread = scale.spread(cohort.sample.factors[scale.column], cohort.design)
        cv = coefficient_of_variation(spread.masses)
        index = portfolio.untested(_tested_index(cv, initial, grades), portfolio.recurrence(cohort))
        if powerless and not index.note:
            index = index.with_(
                note=f"No spread over these grades could give a p-value below {portfolio.significance(study):g}."
            )
        part.add([portfolio.over_grades("concentration_cv", cv), index], subset=cohort.subset)
        if then is not None:
            rises.append(concentration_rise(index, spread, then).with_(subset=cohort.subset))
        if period:
            part.details["periods"].append({"name": period, "subset": cohort.subset})
    if risen := [test.subset for test in part.add(with_holm(rises)) if confirmed(test, study.level)]:
        text = f"Borrowers crowd into fewer grades than at development, in {portfolio.places(study, risen)}."
        part.warn(text, "concentration_risen")
    lights.with_lights(part, study)
    if powerless:  # A test that cannot fail earns no green light.
        part.details["lights"] = {key: light for key, light in part.details["lights"].items() if light != "Green"}
    return part


def _at_development(study: Study, scale: Scale) -> Spread | float | None:
    """The plan's coefficient of variation, or else the baseline's spread."""
    baseline = study.baseline
    if study.plan.credit.initial_cv is not None or not (baseline and baseline.grade):
        return study.plan.credit.initial_cv
    return scale.spread(baseline.grade, baseline.design)


def _tested_index(cv: float, initial: float | None, grades: int) -> Estimate:
    index = portfolio.over_grades("herfindahl", herfindahl(cv, grades)).with_(method="concentration")
    if index.value is None:
        return index
    if initial is None:
        return index.with_(note=_NO_INITIAL)
    if cv == 0:
        return index.with_(p_value=1, note="The spread is exactly even, so concentration cannot have risen.")
    statistic = concentration_z(cv, initial, grades)
    return index.with_(statistic=statistic, p_value=float(special.ndtr(-statistic)))


def _lowest_p(initial: float, grades: int) -> float:
    """The smallest p-value that any spread over these grades could give."""
    if grades < 2:
        return 1.0
    possible = np.linspace(0, math.sqrt(grades - 1), 2001)[1:]
    return float(special.ndtr(-max(concentration_z(cv, initial, grades) for cv in possible)))


SECTION = Section("concentration", "Concentration", compute, lambda study: bool(study.plan.credit.grade))
