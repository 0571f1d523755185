"""Whether borrowers crowd into a few grades, and more so than at development."""

import math

import numpy as np
from scipy import special

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.scale import Scale, scale_of_population
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.stats.credit.stability import (
    Spread,
    coefficient_of_variation,
    concentration_rise,
    concentration_z,
    herfindahl,
)
from rocaudit.stats.distributions import with_holm


def analyse(study: Study, store: Store) -> None:
    scale = scale_of_population(study).without_default_grades()
    grades, significance = len(scale.names), portfolio.significance(study)
    then = _at_development(study, scale)
    initial = coefficient_of_variation(then.masses) if isinstance(then, Spread) else then
    found, rises = [Estimate("n_grades", value=grades)], []
    if initial is not None:
        found.append(portfolio.over_grades("concentration_cv_initial", initial))
        found.append(portfolio.over_grades("herfindahl_initial", herfindahl(initial, grades)))
    powerless = initial is not None and _lowest_p(initial, grades) >= significance

    for cohort in portfolio.cohorts(
        portfolio.performing(portfolio.narrowed(portfolio.population(study), scale.column))
    ):
        spread = scale.spread(cohort.sample.factors[scale.column], cohort.design)
        cv = coefficient_of_variation(spread.masses)
        index = portfolio.untested(_tested_index(cv, initial, grades), portfolio.recurrence(cohort))
        if powerless and index.p_value is not None:
            index = index.noted("cannot_reject", significance=significance)
        index = index.with_(subset=cohort.subset)
        found += [portfolio.over_grades("concentration_cv", cv).with_(subset=cohort.subset), index]
        if then is not None:
            rises.append(concentration_rise(index, spread, then))
    rises = with_holm(rises)
    store.add(portfolio.latest_first([*found, *rises], study))
    if risen := portfolio.confirmed_among(rises, study):
        store.warn("concentration_risen", *risen)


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
        return index.noted("no_initial_cv")
    if cv == 0:
        return index.with_(p_value=1).noted("exactly_even")
    statistic = concentration_z(cv, initial, grades)
    return index.with_(statistic=statistic, p_value=float(special.ndtr(-statistic)))


def _lowest_p(initial: float, grades: int) -> float:
    """The smallest p-value that any spread over these grades could give."""
    if grades < 2:
        return 1.0
    possible = np.linspace(0, math.sqrt(grades - 1), 2001)[1:]
    return float(special.ndtr(-max(concentration_z(cv, initial, grades) for cv in possible)))
