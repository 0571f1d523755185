"""What the credit sections share: where the PDs come from, when a test is valid, and the default rate."""

from collections.abc import Iterator
from dataclasses import replace

from rocaudit.array_types import Floats
from rocaudit.data.sample import PERIOD, Factor
from rocaudit.model.estimate import Estimate
from rocaudit.plan.credit import TrafficLights
from rocaudit.sections.section import Part
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.credit import backtest
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.study import Study

REPEATS = "No pooled test: borrowers recur across periods, so each period is tested on its own."
DEPENDENT = "No test: it needs independent rows of equal weight."
NO_PD = "No test: there is no PD. Name its column as credit.pd."


def is_about_defaults(study: Study) -> bool:
    plan = study.plan
    named = plan.credit.grade or plan.credit.pd or plan.credit.exposure
    return study.binary and bool(named or (plan.profile == "credit" and plan.fraud is None))


def pd_column(study: Study) -> str:
    """The declared PDs, or else the first model's probabilities. A challenger's never stand in for them."""
    first = study.plan.models[0]
    # A worst-case score is no PD: it would raise the mean, and so help a one-sided test pass.
    usable = first.probability and not study.account.counted_as_wrong
    return study.plan.credit.pd or (first.score if usable else None) or ""


def pds(study: Study) -> Floats | None:
    column = pd_column(study)
    return (study.sample.numbers if study.plan.credit.pd else study.sample.scores)[column] if column else None


def borrowers_recur(study: Study) -> bool:
    """With a cluster and periods but no id, the cluster is taken to be the borrower."""
    known = study.account.ids_repeat_across_periods
    return bool(study.plan.data.period and study.plan.data.cluster) if known is None else known


def independent(study: Study) -> bool:
    """Clusters of one observation each are independent rows, as a borrower's often is within a period."""
    design = study.design
    return design.weight is None and design.units() == design.observations()


def recurrence(study: Study) -> str:
    """Why these rows, being of all periods, get no test, or else nothing."""
    within_period = study.subset.startswith(f"{study.plan.data.period}=")
    return REPEATS if borrowers_recur(study) and not within_period else ""


def obstacle_to_tests(study: Study) -> str:
    """Why a test that counts each row as one borrower is not valid on these rows, or else nothing."""
    return recurrence(study) or ("" if independent(study) else DEPENDENT)


def untested(estimate: Estimate, obstacle: str) -> Estimate:
    """Without its test, if there is an obstacle to it."""
    if not obstacle or estimate.p_value is None:
        return estimate
    note = obstacle if estimate.value is None else f"{obstacle} {estimate.note}".strip()
    return estimate.with_(statistic=None, df=None, p_value=None, note=note)


def within(study: Study, column: str, factor: Factor) -> Iterator[tuple[str, Study]]:
    """As `Study.views`, but a view of a view names both, as in `quarter=2025-Q1;grade=A`."""
    for level, view in study.views(column, factor):
        yield level, replace(view, subset=f"{study.subset};{view.subset}") if study.subset else view


def cohorts(study: Study) -> Iterator[tuple[str, Study]]:
    """All rows, with no name, and then each period if tests must be run period by period."""
    yield "", study
    if borrowers_recur(study):
        yield from study.views(study.plan.data.period or "", study.sample.factors[PERIOD])


def narrowed(study: Study, *columns: str | None) -> Study:
    """With only the PDs, the periods and these columns, so that views copy less."""
    sample, kept = study.sample, {*columns, PERIOD, pd_column(study)}
    return replace(
        study,
        sample=replace(
            sample,
            predictions={},
            scores={name: column for name, column in sample.scores.items() if name in kept},
            factors={name: column for name, column in sample.factors.items() if name in kept},
            numbers={name: column for name, column in sample.numbers.items() if name in kept},
        ),
    )


def add_default_rate(part: Part, view: Study) -> tuple[Estimate, float | None]:
    """Keep the mean PD and the default rate. Returns the primary default rate, and the mean PD."""
    design, values = view.design, pds(view)
    pd = min(design.mean(values), 1.0) if values is not None and design.rows else None
    if values is not None:
        note = "" if design.rows else "Not estimable: there are no borrowers."
        part.add(Estimate("mean_pd", value=pd, note=note), subset=view.subset)

    if view.prevalence_obstacle:
        rates = [Estimate("default_rate", method="jeffreys", note=view.prevalence_obstacle)]
    elif independent(view) or not design.rows:
        rates = backtest.default_rate(design.total(view.positive), design.total(), pd, view.level)
        rates = [untested(rate, recurrence(view)) for rate in rates]
        rates = rates if values is not None else [rate.with_(note=rate.note or NO_PD) for rate in rates]
    else:
        rate = class_rate("default_rate", view.positive, design, view.level, "borrowers")[0]
        rates = [rate.with_(note=f"{obstacle_to_tests(view)} {rate.note}".strip())]
    return part.add(rates, subset=view.subset)[0], pd


def measure(study: Study, confusion: Confusion, metric: str) -> list[Estimate]:
    """A measure of a rule, unless it depends on a prevalence that these rows do not show."""
    if study.prevalence_obstacle and metric in ("alert_rate", "ppv"):
        return [Estimate(metric, note=study.prevalence_obstacle)]
    return confusion.measure(metric)


def rejects(estimate: Estimate, study: Study) -> bool:
    return estimate.p_value is not None and estimate.p_value < significance(study)


def significance(study: Study) -> float:
    return round(1 - study.level, 12)


def with_lights(part: Part, study: Study) -> Part:
    """Keep the colour that the plan's limits give each PSI and each test of the section."""
    limits, lights = study.plan.credit.traffic_lights or TrafficLights(), {}
    for estimate in part.estimates:
        is_psi = estimate.metric in ("psi", "score_psi")
        rule, judged = (limits.psi, estimate.value) if is_psi else (limits.p_value, estimate.p_value)
        if rule and judged is not None and estimate.primary and not estimate.at:
            lights["|".join((estimate.metric, estimate.model, estimate.subset))] = rule.light(judged)
    part.details |= {"lights": lights, "significance": significance(study)}
    return part
