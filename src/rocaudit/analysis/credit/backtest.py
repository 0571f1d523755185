"""Whether the PDs cover the defaults that followed: by grade, by period, by segment and for the portfolio."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.exposure import exposures
from rocaudit.analysis.credit.lights import add_with_lights, light
from rocaudit.analysis.credit.scale import Scale, scale_of
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset, level
from rocaudit.model.messages import note
from rocaudit.stats.credit.backtest import chi_square, default_rate, inversions
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.stats.multiplicity import with_holm_by_family


@dataclass(frozen=True)
class _Defaults:
    """Some rows' mean PD if there are PDs, and their default rate by each method, the primary one first."""

    subset: Subset
    mean_pd: Estimate | None
    rates: list[Estimate]

    @property
    def estimates(self) -> list[Estimate]:
        return [estimate.with_(subset=self.subset) for estimate in (self.mean_pd, *self.rates) if estimate]


def analyse(whole: Study, store: Store) -> None:
    plan = whole.plan
    scale = scale_of(whole) if plan.credit.grade else None
    segments = [column for column in plan.data.groups if column != plan.credit.grade]
    study = portfolio.performing(portfolio.narrowed(whole, plan.credit.exposure, plan.credit.grade, *segments))
    if portfolio.pd_column(study):
        store.add(Estimate("in_default_at_start", value=whole.design.observations() - study.design.observations()))

    slim = portfolio.narrowed(study)
    families: dict[str, list[_Defaults]] = defaultdict(list, portfolio=[_defaults(slim)])
    if plan.data.period:
        families["period"] = [_defaults(view) for _, view in slim.views(plan.data.period, portfolio.all_periods(slim))]
    all_grades, order_tests, worse = [], [], {}
    for cohort in portfolio.cohorts(study):
        slim = portfolio.narrowed(cohort)
        if scale:
            grades = [_defaults(view) for _, view in slim.views(scale.column, scale.of(cohort))]
            families["grade"] += grades
            all_grades.append(_all_grades_test(cohort, grades).with_(subset=cohort.subset))
            for test, against in _order_tests(cohort, scale, grades):
                order_tests.append(test)
                worse[test.subset] = against
        for column in segments:
            families["segment"] += [_defaults(view) for _, view in slim.views(column, cohort.sample.factors[column])]

    found = [[estimate for rows in family for estimate in rows.estimates] for family in families.values()]
    exact = with_holm_by_family([[e for e in family if e.method == "binomial"] for family in found])
    others = [e for family in found for e in family if e.method != "binomial"]
    order_tests = with_holm(order_tests)
    too_low = portfolio.confirmed_among(exact, study)
    has_red = any(light(estimate, study) == "red" for estimate in others)
    _conclude(study, store, families["portfolio"][0], in_doubt=bool(too_low) or has_red)
    add_with_lights(study, store, [*others, *exact, *all_grades, *order_tests])
    if plan.credit.exposure:
        store.add(exposures(study, scale, segments))

    if (in_default := store.find("in_default_at_start")) and in_default.value:
        store.warn("in_default_at_start", in_default)
    if scale and portfolio.pd_column(study):
        _warn_of_falling_pds(store, scale)
    if too_low:
        store.warn("pd_too_low", *too_low)
    if inverted := portfolio.confirmed_among(order_tests, study):
        store.warn("grades_inverted", *inverted, worse=[worse[test.subset] for test in inverted])


def _defaults(view: Study) -> _Defaults:
    design, values = view.design, portfolio.pds(view)
    pd = min(design.mean(values), 1.0) if values is not None and design.rows else None
    if view.why_no_prevalence:
        rates = [Estimate("default_rate", method="clopper_pearson_jeffreys").noted(view.why_no_prevalence)]
    elif portfolio.independent(view) or not design.rows:
        rates = default_rate(design.total(view.positive), design.total(), pd, view.level)
        rates = [portfolio.untested(rate, portfolio.recurrence(view)) for rate in rates]
        rates = [rate.noted("no_pd") if values is None and not rate.notes else rate for rate in rates]
    else:
        rates = class_rate("default_rate", view.positive, design, view.level)
        rates = [rate.noted(portfolio.why_no_test(view)) for rate in rates]
    mean_pd = Estimate("mean_pd", value=pd).noted("" if design.rows else "no_rows")
    return _Defaults(view.subset, None if values is None else mean_pd, rates)


def _all_grades_test(cohort: Study, grades: Sequence[_Defaults]) -> Estimate:
    no_pd = "" if portfolio.pd_column(cohort) else "no_pd"
    if reason := cohort.why_no_prevalence or no_pd or portfolio.why_no_test(cohort):
        return Estimate("grade_chi_square", method="grade_chi_square").noted(reason)
    rows = [(g.rates[0].numerator, g.rates[0].denominator, (g.mean_pd and g.mean_pd.value) or 0) for g in grades]
    return chi_square(*np.array(rows).T)


def _order_tests(cohort: Study, scale: Scale, grades: Sequence[_Defaults]) -> Iterator[tuple[Estimate, str]]:
    """Each grade's test, and the worse grade that it is set against."""
    unordered = "" if scale.ordered_by else "grades_unordered"
    untestable = cohort.why_no_prevalence or unordered or portfolio.why_no_test(cohort)
    rates = [grade.rates[0] for grade in grades]
    found = inversions([rate.numerator or 0 for rate in rates], [rate.denominator or 0 for rate in rates])
    for place, (worse, test) in enumerate(found):
        tied = worse is not None and scale.ranks[place] == scale.ranks[worse]
        if reason := untestable or ("same_pd" if tied else ""):
            test = test.with_(value=None, p_value=None, notes=note(reason))
        yield test.with_(subset=grades[place].subset), "" if worse is None else scale.names[worse]


def _conclude(study: Study, store: Store, whole: _Defaults, in_doubt: bool) -> None:
    """The portfolio's test is no reassurance while some part of it is in doubt."""
    rate, pd = whole.rates[0], whole.mean_pd
    if rate.value is None or pd is None or pd.value is None:
        return
    rejected = portfolio.rejects(rate, study)
    if rejected or rate.p_value is None or in_doubt:
        store.conclude("default_rate", rate, pd, rejected=rejected)
    else:
        store.conclude("pd_not_rejected", rate, pd)


def _warn_of_falling_pds(store: Store, scale: Scale) -> None:
    pds = [store.get("mean_pd", subset=level(scale.column, name)) for name in scale.names]
    known = [(pd, pd.value) for pd in pds if pd.value is not None]
    if falls := [(a, b) for (a, first), (b, second) in pairwise(known) if second < first * (1 - 1e-6)]:
        store.warn("pds_out_of_order", *falls[0])
