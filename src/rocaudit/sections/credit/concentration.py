"""Whether borrowers crowd into a few grades, and more so than at development."""

import math

import numpy as np
from scipy import special

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import portfolio
from rocaudit.sections.credit.scale import Scale, scale_of
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.stability import coefficient_of_variation, concentration_z, herfindahl, masses_by_code
from rocaudit.study import Study

_TOO_FEW = "Not estimable: it needs two grades or more, and something in them."
_NO_INITIAL = "No test: it needs a baseline with grades, or credit.initial_cv."


def compute(study: Study) -> Part:
    scale, exposure = scale_of(study), study.plan.credit.exposure
    grades = len(scale.names)
    initial = _initial_cv(study, scale)
    part = Part(details={"grades": grades, "periods": []})
    if initial is not None:
        part.add(
            [_measure("concentration_cv_initial", initial), _measure("herfindahl_initial", herfindahl(initial, grades))]
        )
    powerless = initial is not None and _lowest_p(initial, grades) >= portfolio.significance(study)

    for period, cohort in portfolio.cohorts(portfolio.narrowed(study, scale.column, exposure)):
        codes = scale.of(cohort).codes
        cv = coefficient_of_variation(masses_by_code(codes, grades, cohort.design))
        index = portfolio.untested(_tested_index(cv, initial, grades), portfolio.recurrence(cohort))
        if powerless and not index.note:
            index = index.with_(
                note=f"No spread over these grades could give a p-value below {portfolio.significance(study):g}."
            )
        part.add([_measure("concentration_cv", cv), index], subset=cohort.subset)
        if exposure:
            amounts = np.bincount(codes, cohort.sample.numbers[exposure] * cohort.design.mass, minlength=grades)
            by_exposure = herfindahl(coefficient_of_variation(amounts.astype(np.float64)), grades)
            part.add(_measure("herfindahl_exposure", by_exposure), subset=cohort.subset)
        if period:
            part.details["periods"].append({"name": period, "subset": cohort.subset})
        elif portfolio.rejects(index, study):
            part.warn(f"Borrowers crowd into fewer grades than at development ({formats.p_equals(index.p_value)}).")
    portfolio.with_lights(part, study)
    if powerless:  # A test that cannot fail earns no green light.
        part.details["lights"] = {key: light for key, light in part.details["lights"].items() if light != "Green"}
    return part


def _initial_cv(study: Study, scale: Scale) -> float | None:
    baseline = study.baseline
    if study.plan.credit.initial_cv is not None or not (baseline and baseline.grade):
        return study.plan.credit.initial_cv
    codes = scale.recoded(baseline.grade).codes
    return coefficient_of_variation(masses_by_code(codes, len(scale.names), baseline.design))


def _measure(metric: str, value: float) -> Estimate:
    return Estimate(metric, value=value, note="" if math.isfinite(value) else _TOO_FEW)


def _tested_index(cv: float, initial: float | None, grades: int) -> Estimate:
    index = _measure("herfindahl", herfindahl(cv, grades)).with_(method="concentration")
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
