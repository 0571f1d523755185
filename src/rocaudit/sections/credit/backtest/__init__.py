"""Whether the PDs cover the defaults that followed: by grade, by segment and for the portfolio."""

from itertools import pairwise
from typing import Any

import numpy as np

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import portfolio
from rocaudit.sections.credit.scale import Scale, scale_of
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.backtest import chi_square
from rocaudit.study import Study

Result = tuple[Estimate, float | None]


def compute(study: Study) -> Part:
    credit = study.plan.credit
    scale = scale_of(study) if credit.grade else None
    details = {"pd": portfolio.pd_column(study), "ordered_by": scale and scale.ordered_by}
    part = Part(details=details | {"recur": portfolio.borrowers_recur(study), "cohorts": [], "segments": {}})
    slim = portfolio.narrowed(study, credit.exposure)
    overall = _add_rate(part, slim)
    by_grade: dict[str, Result] = {}
    if scale:
        for period, cohort in portfolio.cohorts(portfolio.narrowed(study, credit.exposure, scale.column)):
            found = _add_grades(part, cohort, scale, period)
            by_grade = by_grade or found
    for column in study.plan.data.groups:
        if column != credit.grade:
            part.details["segments"][column] = rows = []
            for name, view in slim.views(column, study.sample.factors[column]):
                _add_rate(part, view)
                rows.append({"name": name, "subset": view.subset})
    _describe(part, study, overall, by_grade)
    return portfolio.with_lights(part, study)


def _add_rate(part: Part, view: Study) -> Result:
    _add_exposure(part, view)
    return portfolio.add_default_rate(part, view)


def _add_exposure(part: Part, view: Study) -> None:
    if column := view.plan.credit.exposure:
        amounts = view.sample.numbers[column] * view.design.mass
        total, defaulted = float(amounts.sum()), float(amounts[view.positive].sum())
        share = Estimate("exposure_defaulted", numerator=defaulted, denominator=total)
        if obstacle := view.prevalence_obstacle or ("" if total else "Not estimable: there is no exposure."):
            share = share.with_(note=obstacle)
        else:
            share = share.with_(value=min(defaulted / total, 1))
        part.add([Estimate("exposure", value=total), share], subset=view.subset)


def _add_grades(part: Part, cohort: Study, scale: Scale, period: str) -> dict[str, Result]:
    found: dict[str, Result] = {}
    rows: list[dict[str, Any]] = []
    slim = portfolio.narrowed(cohort, cohort.plan.credit.exposure)
    for name, view in portfolio.within(slim, scale.column, scale.of(cohort)):
        found[name] = _add_rate(part, view)
        rows.append({"name": name, "subset": view.subset})
    if period:  # Its default rate is among the results by period.
        _add_exposure(part, cohort)
    part.details["cohorts"].append({"period": period, "subset": cohort.subset, "grades": rows})

    no_pd = "" if portfolio.pd_column(cohort) else portfolio.NO_PD
    if obstacle := cohort.prevalence_obstacle or no_pd or portfolio.obstacle_to_tests(cohort):
        test = Estimate("grade_chi_square", method="grade_chi_square", note=obstacle)
    else:
        test = chi_square(*np.array([(e.numerator, e.denominator, pd or 0) for e, pd in found.values()]).T)
    part.add(test, subset=cohort.subset)
    return found


def _describe(part: Part, study: Study, overall: Result, by_grade: dict[str, Result]) -> None:
    rate, pd = overall
    if rate.value is not None and pd is not None:
        text = f"The default rate is {formats.percent(rate.value, 2)} against a mean PD of {formats.percent(pd, 2)}"
        if rate.p_value is not None:
            verdict = "the PD is too low" if portfolio.rejects(rate, study) else "no evidence that the PD is too low"
            text += f": {verdict} (Jeffreys, {formats.p_equals(rate.p_value)})"
        low = [name for name, (grade, _) in by_grade.items() if portfolio.rejects(grade, study)]
        tested = formats.counted(sum(grade.p_value is not None for grade, _ in by_grade.values()), "grade")
        grades = f" The test rejects in {len(low)} of {tested}: {formats.listed(low)}." if low else ""
        part.conclude(f"{text}.{grades}")

    known = [(name, pd) for name, (_, pd) in by_grade.items() if pd is not None]
    falls = [(a, b) for (a, first), (b, second) in pairwise(known) if second < first * (1 - 1e-6)]
    if falls:
        part.warn(
            f"The PD falls from grade {falls[0][0]} to {falls[0][1]}, though credit.grades must run from best to worst."
        )


SECTION = Section("backtest", "Back-test of the PDs", compute, portfolio.is_about_defaults, f"{__name__}.figures")
