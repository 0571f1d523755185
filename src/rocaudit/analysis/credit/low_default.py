"""Each grade's most prudent PD, and how far its PD must be out before the back-test can tell."""

from collections.abc import Iterator, Sequence
from functools import partial

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.scale import Scale
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.credit.backtest import jeffreys_p
from rocaudit.stats.credit.cycle import vasicek_p
from rocaudit.stats.credit.low_default import critical_defaults, detectable_pd, most_prudent_pd

_OF_POWER = ("critical_defaults", "detectable_excess", "detectable_pd")


def prudent_pds(cohort: Study, whole: Estimate, scale: Scale | None, grades: Sequence[Estimate]) -> Iterator[Estimate]:
    """From the default rates of all the cohort's rows and of its grades. Grades of one PD count as one."""
    why_not = "counts_not_independent" if portfolio.why_no_test(cohort) else ""
    reason = cohort.why_no_prevalence or why_not
    yield _prudent_pd(whole, [whole], cohort.level, reason)
    if scale:
        reason = reason or ("" if scale.ordered_by else "grades_unordered")
        for grade, rank in zip(grades, scale.ranks, strict=True):
            no_better = [other for other, its in zip(grades, scale.ranks, strict=True) if its >= rank]
            yield _prudent_pd(grade, no_better, cohort.level, reason)


def _prudent_pd(own: Estimate, rates: Sequence[Estimate], level: float, reason: str) -> Estimate:
    bound = Estimate("pd_upper_bound", subset=own.subset, method="pluto_tasche")
    defaults, size = sum(rate.numerator or 0 for rate in rates), sum(rate.denominator or 0 for rate in rates)
    if reason or not size:
        return bound.noted(reason or "no_rows")
    return bound.with_(value=most_prudent_pd(defaults, size, level), numerator=defaults, denominator=size)


def detectable(study: Study, test: Estimate, pd: float | None) -> list[Estimate]:
    """For the test that the lights follow."""
    absent = [Estimate(metric, subset=test.subset, notes=test.notes) for metric in _OF_POWER]
    if test.p_value is None or pd is None:
        return absent
    size, correlation = int(test.denominator or 0), study.plan.credit.asset_correlation
    p_value = jeffreys_p if correlation is None else partial(vasicek_p, correlation=correlation)
    critical = critical_defaults(lambda defaults: p_value(defaults, size, pd), size, portfolio.significance(study))
    if critical is None:
        return [estimate.with_(notes=note("no_count_rejects")) for estimate in absent]
    values = critical, critical - size * pd, detectable_pd(critical, size, correlation or 0)
    return [estimate.with_(value=value, notes=()) for estimate, value in zip(absent, values, strict=True)]
