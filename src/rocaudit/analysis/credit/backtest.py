"""Whether the PDs cover the defaults that followed: by grade, by period, by segment and for the portfolio."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rocaudit.analysis.credit import low_default, portfolio
from rocaudit.analysis.credit.exposure import exposures
from rocaudit.analysis.credit.scale import Scale, scale_of
from rocaudit.analysis.lights import light
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.data.sample import EMPTY, PERIOD
from rocaudit.errors import InputError
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset, level
from rocaudit.model.messages import note
from rocaudit.stats.credit.backtest import chi_square, default_rate, inversions
from rocaudit.stats.credit.cycle import normal_test, vasicek_p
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
    def pd(self) -> float | None:
        return self.mean_pd.value if self.mean_pd else None

    @property
    def test(self) -> Estimate:
        """The one that lights and findings follow: with an asset correlation, the test that allows for it."""
        return next((rate for rate in self.rates if rate.method == "vasicek"), self.rates[0])

    @property
    def estimates(self) -> list[Estimate]:
        return [estimate for estimate in (self.mean_pd, *self.rates) if estimate]


def analyse(whole: Study, store: Store) -> None:
    plan = whole.plan
    if plan.credit.asset_correlation is not None and not portfolio.pd_column(whole):
        raise InputError("credit.asset_correlation is for the test of PDs, and there are none.", "Name credit.pd.")
    scale = scale_of(whole) if plan.credit.grade else None
    segments = [column for column in plan.data.groups if column != plan.credit.grade]
    study = portfolio.performing(portfolio.narrowed(whole, plan.credit.exposure, plan.credit.grade, *segments))
    if portfolio.pd_column(study):
        store.add(Estimate("in_default_at_start", value=whole.design.observations() - study.design.observations()))

    slim = portfolio.narrowed(study)
    families: dict[str, list[_Defaults]] = defaultdict(list, portfolio=[_defaults(slim)])
    if plan.data.period:
        families["period"] = [_defaults(view) for _, view in slim.views(plan.data.period, portfolio.all_periods(slim))]
    further: list[Estimate] = []
    order_tests, worse = [], {}
    for cohort in portfolio.cohorts(study):
        slim = portfolio.narrowed(cohort)
        grades = [_defaults(view) for _, view in slim.views(scale.column, scale.of(cohort))] if scale else []
        total = next(rows for rows in (*families["portfolio"], *families["period"]) if rows.subset == cohort.subset)
        further += low_default.prudent_pds(cohort, total.rates[0], scale, [grade.rates[0] for grade in grades])
        if portfolio.pd_column(study) and cohort.subset in ((), _latest_period(study)):
            further += [e for rows in (total, *grades) for e in low_default.detectable(study, rows.test, rows.pd)]
        if scale:
            families["grade"] += grades
            further.append(_all_grades_test(cohort, grades).with_(subset=cohort.subset))
            for test, against in _order_tests(cohort, scale, grades):
                order_tests.append(test)
                worse[test.subset] = against
        for column in segments:
            families["segment"] += [_defaults(view) for _, view in slim.views(column, cohort.sample.factors[column])]

    found = [[estimate for rows in family for estimate in rows.estimates] for family in families.values()]
    behind_warning = "binomial" if plan.credit.asset_correlation is None else "vasicek"
    exact = with_holm_by_family([[e for e in family if e.method == behind_warning] for family in found])
    others = [e for family in found for e in family if e.method != behind_warning]
    over_periods = list(_normal_tests(study, scale)) if plan.data.period and portfolio.pd_column(study) else []
    order_tests = with_holm(order_tests)
    too_low = portfolio.confirmed_among(exact, study)
    has_red = any(light(estimate, plan) == "red" for estimate in (*others, *exact, *over_periods))
    drifts = [test for test in over_periods[:1] if portfolio.rejects(test, study) and not test.notes]
    _conclude(study, store, families["portfolio"][0], in_doubt=bool(too_low or drifts) or has_red)
    if drifts:
        store.conclude("pd_low_over_periods", *drifts)
    store.add(portfolio.latest_first([*others, *exact, *over_periods, *further, *order_tests], study))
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
    elif portfolio.independent(design) or not design.rows:
        rates = default_rate(design.total(view.positive), design.total(), pd, view.level)
        rates = [portfolio.untested(rate, portfolio.recurrence(view)) for rate in rates]
        rates = [rate.noted("no_pd") if values is None and not rate.notes else rate for rate in rates]
    else:
        rates = class_rate("default_rate", view.positive, design, view.level)
        rates = [rate.noted(portfolio.why_no_test(view)) for rate in rates]
    if rates[0].numerator == 0 and pd and (rates[0].p_value or 1) < _suspect_p(view):
        rates[0] = rates[0].noted("rejects_without_defaults")
    if (correlation := view.plan.credit.asset_correlation) is not None:
        rates.append(_with_correlation(rates[0], pd, correlation))
    mean_pd = Estimate("mean_pd", subset=view.subset, value=pd).noted("" if design.rows else "no_rows")
    return _Defaults(view.subset, None if values is None else mean_pd, [r.with_(subset=view.subset) for r in rates])


def _suspect_p(study: Study) -> float:
    """A p-value below this would count against a PD, in a finding or by its light."""
    limits = study.plan.credit.traffic_lights
    return max(portfolio.significance(study), limits.p_value.amber if limits and limits.p_value else 0)


def _with_correlation(rate: Estimate, pd: float | None, correlation: float) -> Estimate:
    """It is tested wherever the rate is. It has no interval, since that of the rate takes defaults as independent."""
    test = rate.with_(method="vasicek", primary=False, std_error=None, lower=None, upper=None)
    if rate.p_value is None or pd is None:
        return test
    return test.with_(p_value=vasicek_p(rate.numerator or 0, rate.denominator or 0, pd, correlation), notes=())


def _latest_period(study: Study) -> Subset:
    """Of those with outcomes."""
    period = study.plan.data.period
    return level(period, max({*study.sample.factors[PERIOD].levels} - {EMPTY}, default="")) if period else ()


def _normal_tests(study: Study, scale: Scale | None) -> Iterator[Estimate]:
    """Of the portfolio and then of each grade. They need only each period's rate, so any design will do."""
    slim = portfolio.narrowed(study)
    grades = (view for _, view in slim.views(scale.column, scale.of(study))) if scale else ()
    for view in (slim, *grades):
        periods, values, mass = view.sample.factors[PERIOD], portfolio.pds(view), view.design.mass
        assert values is not None
        sizes = np.bincount(periods.codes, mass, len(periods.levels))
        excess = np.bincount(periods.codes, mass * (view.positive.astype(np.float64) - values), len(sizes))
        dated = (sizes > 0) & (np.array(periods.levels) != EMPTY)
        test = normal_test((excess[dated] / sizes[dated]).tolist()).with_(subset=view.subset)
        if view.why_no_prevalence:
            yield test.with_(statistic=None, p_value=None, notes=note(view.why_no_prevalence))
        else:
            yield test.with_(value=view.design.mean(view.positive)) if view.design.rows else test


def _all_grades_test(cohort: Study, grades: Sequence[_Defaults]) -> Estimate:
    no_pd = "" if portfolio.pd_column(cohort) else "no_pd"
    if reason := cohort.why_no_prevalence or no_pd or portfolio.why_no_test(cohort):
        return Estimate("grade_chi_square", method="grade_chi_square").noted(reason)
    rows = [(g.rates[0].numerator, g.rates[0].denominator, g.pd or 0) for g in grades]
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
    rate, pd = whole.test, whole.mean_pd
    if study.has_no_defaults:
        store.conclude("prudent_pd", Estimate("pd_upper_bound"))
    if rate.value is None or pd is None or pd.value is None:
        return
    rejected = portfolio.rejects(rate, study) and bool(rate.numerator)
    if rejected or rate.p_value is None or in_doubt or not rate.numerator:
        store.conclude("default_rate", rate, pd, rejected=rejected)
    else:
        store.conclude("pd_not_rejected", rate, pd)


def _warn_of_falling_pds(store: Store, scale: Scale) -> None:
    pds = [store.get("mean_pd", subset=level(scale.column, name)) for name in scale.names]
    known = [(pd, pd.value) for pd in pds if pd.value is not None]
    if falls := [(a, b) for (a, first), (b, second) in pairwise(known) if second < first * (1 - 1e-6)]:
        store.warn("pds_out_of_order", *falls[0])
