"""What page one must say where outcomes are missing: for all rows, for the latest periods, or any default."""

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.data.sample import EMPTY, NO_RESULT, PERIOD
from rocaudit.errors import InputError, quoted


def add_outcome_findings(study: Study, store: Store) -> int:
    """Returns how many of the excluded rows only await their outcomes, which is no cause for a warning."""
    if not study.has_outcomes:
        if not (study.baseline or study.plan.fairness) and len({*portfolio.all_periods(study).levels} - {EMPTY}) < 2:
            raise InputError(
                "There are no outcomes, no baseline and only one period, so there is nothing to report.",
                "Give the labels, a baseline, or the rows of two periods or more.",
            )
        # An empty column may be a failed export, where a plan without a label is meant so.
        (store.warn if study.plan.data.label else store.conclude)("no_outcomes")
        return 0
    if study.has_no_defaults:
        store.warn("no_defaults")
    if not (study.plan.data.period and study.scored_rows and study.binary):
        return 0
    rows = portfolio.population(study).sample
    periods, labelled = rows.factors[PERIOD], rows.label.codes != NO_RESULT
    latest = max({*study.sample.factors[PERIOD].levels} - {EMPTY}, default="")
    later = [code for code, name in enumerate(periods.levels) if name != EMPTY and name > latest]
    size = sum(rows.design.observations((periods.codes == code) & ~labelled) for code in later)
    if size:
        store.conclude("awaiting_outcomes", periods=sorted(periods.levels[code] for code in later), size=size)
    return size


def check_criteria_can_be_judged(study: Study, store: Store) -> None:
    """A criterion on performance is neither met nor dropped for want of outcomes: the plan is refused."""
    if study.has_outcomes and not study.has_no_defaults:
        return
    for position, criterion in enumerate(study.plan.criteria, 1):
        if not store.select(criterion.metric):
            lacking = "no row defaulted" if study.has_outcomes else "there are no outcomes"
            raise InputError(
                f"criteria[{position}] is on {criterion.metric}, which is not given: {lacking}.",
                f"Remove it for this report. These can be judged: {quoted(_judgeable(store))}.",
            )


def _judgeable(store: Store) -> list[str]:
    usual = ("psi", "score_psi", "feature_psi", "herfindahl", "approval_rate", "default_rate", "pd_upper_bound")
    return [metric for metric in usual if store.select(metric)]
