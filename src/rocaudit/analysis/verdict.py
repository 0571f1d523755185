"""Judging each criterion, in the plan's order of testing."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rocaudit.analysis.selection import by_method, select
from rocaudit.analysis.store import Store
from rocaudit.errors import InputError
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.index import Index
from rocaudit.model.judgement import Judgement, holds, in_order_of_testing
from rocaudit.model.messages import Note
from rocaudit.plan import Criterion, Plan
from rocaudit.stats.intervals.proportions import as_exact, wilson_overreaches

# Runs the named analysis again at another confidence level.
AtLevel = Callable[[str, float], Index]


def judge_all(plan: Plan, store: Store, at_level: AtLevel) -> tuple[Judgement, ...]:
    return in_order_of_testing(list(_judged(plan, store, at_level)))


def _judged(plan: Plan, store: Store, at_level: AtLevel) -> Iterator[Judgement]:
    for position, criterion in enumerate(plan.criteria, 1):
        place = f"criteria[{position}]"
        primary = select(criterion, place, store)
        section = store.section_of(primary.key)
        index: Index = store
        if criterion.alpha:
            index = at_level(section, round(1 - 2 * criterion.alpha, 12))
            primary = index.get(**primary.key._asdict())
        named = by_method(criterion, place, primary, index, plan)
        _check_can_judge(criterion, place, named)
        usual = _by_usual_rule(criterion, primary, section)
        if criterion.method is None:
            yield usual
        else:
            met = holds(criterion, named)
            yield Judgement(criterion, named, met, section, dissent=usual.estimate if met and not usual.met else None)


def _by_usual_rule(criterion: Criterion, estimate: Estimate, section: str) -> Judgement:
    """On the primary method, guarded where its bound alone would pass too easily."""
    judgement = Judgement(criterion, estimate, holds(criterion, estimate), section)
    if not (judgement.met and criterion.on == "bound" and estimate.level):
        return judgement
    if any(wilson_overreaches(estimate, goal, estimate.level) for goal in criterion.goals):
        exact = as_exact(estimate, estimate.level)
        return Judgement(criterion, exact, holds(criterion, exact), section, notes=(Note("judged_exactly"),))
    if _claims_a_difference(criterion, estimate) and (estimate.p_value or 1) >= 1 - estimate.level:
        return replace(judgement, met=False, notes=(Note("exact_test_fails"),))
    return judgement


def _claims_a_difference(criterion: Criterion, estimate: Estimate) -> bool:
    """Superiority, either way round, in a paired proportion."""
    excludes_zero = (criterion.at_least is not None and criterion.at_least >= 0) or (
        criterion.at_most is not None and criterion.at_most <= 0
    )
    return excludes_zero and estimate.method.startswith("tango")


def _check_can_judge(criterion: Criterion, place: str, estimate: Estimate) -> None:
    """What the plan alone cannot show, since it depends on the method."""
    # DeLong's method and the bootstrap test a difference but not a single AUC. A test that fails has a note.
    untested = criterion.method and estimate.p_value is None and not estimate.notes
    if criterion.on == "p_value" and (untested or not catalogue.has_test(estimate.method)):
        name = catalogue.metric(estimate.metric).in_text
        raise InputError(f"{place} is on a p-value, but {name} has no test here.", 'Remove on = "p_value".')
