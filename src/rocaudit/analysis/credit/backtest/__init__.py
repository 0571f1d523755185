"""Whether the PDs cover the defaults that followed: by grade, by period, by segment and for the portfolio."""

from collections import defaultdict
from typing import Any

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import lights, portfolio
from rocaudit.sections.credit.backtest import findings
from rocaudit.sections.credit.backtest.exposure import add_exposure
from rocaudit.sections.credit.scale import Scale, scale_of
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.backtest import chi_square, inversions
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.multiplicity import with_holm_by_family
from rocaudit.study import Study


def compute(whole: Study) -> Part:
    plan = whole.plan
    scale = scale_of(whole) if plan.credit.grade else None
    segments = [column for column in plan.data.groups if column != plan.credit.grade]
    study = portfolio.performing(portfolio.narrowed(whole, plan.credit.exposure, plan.credit.grade, *segments))
    details = {"pd": portfolio.pd_column(study), "ordered_by": scale and scale.ordered_by}
    part = Part(details=details | {"recur": portfolio.borrowers_recur(study), "cohorts": []})
    if portfolio.pd_column(study):
        part.add(Estimate("in_default_at_start", value=whole.design.observations() - study.design.observations()))

    # The exact tests wait here, by what they are of, until all are known and can be adjusted together.
    exact: dict[str, list[Estimate]] = defaultdict(list)
    slim = portfolio.narrowed(study)
    _add_rate(part, slim, exact["portfolio"])
    if plan.data.period:
        for _, view in slim.views(plan.data.period, portfolio.all_periods(slim)):
            _add_rate(part, view, exact["period"])
    order_tests: list[Estimate] = []
    for period, cohort in portfolio.cohorts(study):
        described: dict[str, Any] = {"period": period, "subset": cohort.subset, "grades": [], "segments": {}}
        slim = portfolio.narrowed(cohort)
        if scale:
            rates = []
            for name, view in portfolio.within(slim, scale.column, scale.of(cohort)):
                rates.append(_add_rate(part, view, exact["grade"]))
                described["grades"].append({"name": name, "subset": view.subset})
            part.add(_all_grades_test(cohort, rates), subset=cohort.subset)
            order_tests += _order_tests(cohort, scale, [rate for rate, _ in rates], described["grades"])
        for column in segments:
            described["segments"][column] = rows = []
            for name, view in portfolio.within(slim, column, cohort.sample.factors[column]):
                _add_rate(part, view, exact["segment"])
                rows.append({"name": name, "subset": view.subset})
        part.details["cohorts"].append(described)
    part.add([*with_holm_by_family(list(exact.values())), *with_holm(order_tests)])
    if plan.credit.exposure:
        add_exposure(part, study, scale, segments)
    findings.describe(part, study)
    return lights.with_lights(part, study)


def _add_rate(part: Part, view: Study, exact: list[Estimate]) -> tuple[Estimate, float | None]:
    """Returns the primary default rate, and the mean PD."""
    mean_pd, rates = portfolio.default_rates(view)
    for estimate in filter(None, [mean_pd, *rates]):
        (exact if estimate.method == "binomial" else part.estimates).append(estimate.with_(subset=view.subset))
    return rates[0], mean_pd.value if mean_pd else None


def _all_grades_test(cohort: Study, rates: list[tuple[Estimate, float | None]]) -> Estimate:
    no_pd = "" if portfolio.pd_column(cohort) else portfolio.NO_PD
    if obstacle := cohort.prevalence_obstacle or no_pd or portfolio.obstacle_to_tests(cohort):
        return Estimate("grade_chi_square", method="grade_chi_square", note=obstacle)
    return chi_square(*np.array([(rate.numerator, rate.denominator, pd or 0) for rate, pd in rates]).T)


def _order_tests(cohort: Study, scale: Scale, rates: list[Estimate], grades: list[dict[str, Any]]) -> list[Estimate]:
    """Also notes in `grades` the worse grade that each is tested against."""
    unordered = "" if scale.ordered_by else scale.order_obstacle
    obstacle = cohort.prevalence_obstacle or unordered or portfolio.obstacle_to_tests(cohort)
    tests = []
    found = inversions([rate.numerator or 0 for rate in rates], [rate.denominator or 0 for rate in rates])
    for grade, (worse, test) in enumerate(found):
        tied = worse is not None and scale.ranks[grade] == scale.ranks[worse]
        if reason := obstacle or ("No test: the next grade has the same PD." if tied else ""):
            test = test.with_(value=None, p_value=None, note=reason)
        grades[grade]["worse"] = None if worse is None else scale.names[worse]
        tests.append(test.with_(subset=grades[grade]["subset"]))
    return tests


SECTION = Section("backtest", "Back-test of the PDs", compute, portfolio.is_about_defaults, f"{__name__}.figures")
