"""What the credit analyses share: where the PDs come from, which rows count, and when a test is valid."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.data.sample import EMPTY, PERIOD, Factor
from rocaudit.model.estimate import Estimate
from rocaudit.stats.design import Design
from rocaudit.stats.multiplicity import confirmed


def is_about_defaults(study: Study) -> bool:
    return study.plan.is_about_defaults and (study.binary or not study.has_outcomes)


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


def latest_first(estimates: Iterable[Estimate], study: Study) -> list[Estimate]:
    """Those that span the periods, and then those of each period, from the latest."""

    def period(estimate: Estimate) -> tuple[bool, str]:
        name = dict(estimate.subset).get(study.plan.data.period or "")
        return name is None, name or ""

    return sorted(estimates, key=period, reverse=True)


def confirmed_among(tests: Iterable[Estimate], study: Study) -> list[Estimate]:
    """The adjusted tests that reject."""
    return latest_first((test for test in tests if confirmed(test, study.level)), study)


def borrowers_recur(study: Study) -> bool:
    """With a cluster and periods but no id, the cluster is taken to be the borrower."""
    known = study.account.ids_repeat_across_periods
    return bool(study.plan.data.period and study.plan.data.cluster) if known is None else known


def independent(design: Design) -> bool:
    """Clusters of one observation each are independent rows, as a borrower's often is within a period."""
    return design.weight is None and design.units() == design.observations()


def recurrence(study: Study) -> str:
    """The code of the note that these rows, being of all periods, get no test, or else nothing."""
    within_period = study.plan.data.period in dict(study.subset)
    return "no_pooled_test" if borrowers_recur(study) and not within_period else ""


def why_no_test(study: Study) -> str:
    """The code of the note that a test which counts each row as one borrower is not valid here, or else nothing."""
    return recurrence(study) or ("" if independent(study.design) else "needs_independent_rows")


def untested(estimate: Estimate, reason: str) -> Estimate:
    """Without its test, if there is a reason against it."""
    if not reason or estimate.p_value is None:
        return estimate
    notes = () if estimate.value is None else estimate.notes
    return estimate.with_(statistic=None, df=None, p_value=None, notes=notes).noted(reason)


def cohorts(study: Study) -> Iterator[Study]:
    """All rows, and then each period if tests must be run period by period."""
    yield study
    if borrowers_recur(study):
        views = study.views(study.plan.data.period or "", study.sample.factors[PERIOD])
        yield from (view for name, view in views if name != EMPTY)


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


def over_grades(metric: str, value: float) -> Estimate:
    """A measure of concentration."""
    return Estimate(metric, value=value).noted("" if math.isfinite(value) else "too_few_grades")


def rejects(estimate: Estimate, study: Study) -> bool:
    return estimate.p_value is not None and estimate.p_value < significance(study)


def significance(study: Study) -> float:
    return round(1 - study.level, 12)
