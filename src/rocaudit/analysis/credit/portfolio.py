"""What the credit sections share: where the PDs come from, when a test is valid, and the default rate."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rocaudit import formats
from rocaudit.array_types import Floats
from rocaudit.data.sample import EMPTY, PERIOD, Factor
from rocaudit.model.estimate import Estimate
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


def performing(study: Study) -> Study:
    """Without the rows at a PD of 100%. The ECB's tests take only customers who are not in default at the start."""
    values = pds(study) if is_about_defaults(study) else None
    if values is None or not (in_default := values == 1).any():
        return study
    return replace(study, sample=study.sample.take(~in_default))


def population(study: Study) -> Study:
    """Every scored row, with or without an outcome. It may lack a score, a grade or a period."""
    return replace(study, sample=study.scored_rows) if study.scored_rows else study


def all_periods(study: Study, rows: Study | None = None) -> Factor:
    """The periods of the study's rows, or of `rows`, with a level for every period that has an outcome or a score.

    Rows without a period are in a last level, EMPTY.
    """
    own = (rows or study).sample.factors[PERIOD]
    names = {*study.sample.factors[PERIOD].levels, *population(study).sample.factors[PERIOD].levels}
    levels = (*sorted(names - {EMPTY}), *({EMPTY} & {*own.levels}))
    if levels == own.levels:
        return own
    return Factor(levels, np.array([levels.index(name) for name in own.levels], np.int16)[own.codes])


def places(study: Study, subsets: Sequence[str], most: int = 8) -> str:
    """Subsets in words: all those that span the periods, and then at most so many by period, from the latest."""
    prefix = f"{study.plan.data.period}="
    dated = sorted((s for s in subsets if s.startswith(prefix)), key=lambda s: s.partition(";")[0], reverse=True)
    undated = [subset for subset in subsets if not subset.startswith(prefix)]
    words = [s.removeprefix(prefix).replace(";", " ", 1).replace("=", " ", 1) for s in (*undated, *dated)]
    return formats.listed([word or "the portfolio" for word in words], len(undated) + most)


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
        for name, view in study.views(study.plan.data.period or "", study.sample.factors[PERIOD]):
            if name != EMPTY:
                yield name, view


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


def default_rates(view: Study) -> tuple[Estimate | None, list[Estimate]]:
    """The mean PD if there are PDs, and the default rate by each method, the primary one first."""
    design, values = view.design, pds(view)
    pd = min(design.mean(values), 1.0) if values is not None and design.rows else None
    mean_pd = Estimate("mean_pd", value=pd, note="" if design.rows else "Not estimable: there are no borrowers.")

    if view.prevalence_obstacle:
        rates = [Estimate("default_rate", method="clopper_pearson_jeffreys", note=view.prevalence_obstacle)]
    elif independent(view) or not design.rows:
        rates = backtest.default_rate(design.total(view.positive), design.total(), pd, view.level)
        rates = [untested(rate, recurrence(view)) for rate in rates]
        rates = rates if values is not None else [rate.with_(note=rate.note or NO_PD) for rate in rates]
    else:
        rate = class_rate("default_rate", view.positive, design, view.level, "borrowers")[0]
        rates = [rate.with_(note=f"{obstacle_to_tests(view)} {rate.note}".strip())]
    return None if values is None else mean_pd, rates


def measure(study: Study, confusion: Confusion, metric: str) -> list[Estimate]:
    """A measure of a rule, unless it depends on a prevalence that these rows do not show."""
    if study.prevalence_obstacle and metric in ("alert_rate", "ppv"):
        return [Estimate(metric, note=study.prevalence_obstacle)]
    return confusion.measure(metric)


def over_grades(metric: str, value: float) -> Estimate:
    """A measure of concentration."""
    note = "" if math.isfinite(value) else "Not estimable: it needs two grades or more, and something in them."
    return Estimate(metric, value=value, note=note)


def rejects(estimate: Estimate, study: Study) -> bool:
    return estimate.p_value is not None and estimate.p_value < significance(study)


def significance(study: Study) -> float:
    return round(1 - study.level, 12)
