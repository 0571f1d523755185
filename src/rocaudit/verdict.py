"""Selecting the estimate that each criterion names, and judging it."""

from collections.abc import Sequence

from rocaudit import formats
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Judgement, Verdict, reported_as
from rocaudit.plan import Criterion, Plan
from rocaudit.stats.intervals.proportions import as_exact, wilson_overreaches


def judge_all(plan: Plan, estimates: Sequence[Estimate]) -> tuple[Judgement, ...]:
    primary = [estimate for estimate in estimates if estimate.primary]
    judgements = []
    for position, criterion in enumerate(plan.criteria, 1):
        key = f"criteria[{position}]"
        estimate = _select(criterion, key, primary, plan)
        _check_can_judge(criterion, key, estimate, plan)
        if criterion.on == "bound":
            estimate = _guarded(criterion, estimate, plan.analysis.confidence_level)
        judgements.append(Judgement(criterion, estimate, _holds(criterion, estimate)))
    return tuple(judgements)


def verdict_of(judgements: Sequence[Judgement]) -> Verdict:
    if not judgements:
        return "none"
    return "met" if all(judgement.met for judgement in judgements) else "not_met"


def _guarded(criterion: Criterion, estimate: Estimate, level: float) -> Estimate:
    """The exact interval in place of a Wilson interval that would pass too easily."""
    if not (_holds(criterion, estimate) and any(wilson_overreaches(estimate, goal, level) for goal in criterion.goals)):
        return estimate
    note = "Judged on the exact interval: at this count Wilson’s bound passes too easily."
    return as_exact(estimate, level).with_(note=note)


def _holds(criterion: Criterion, estimate: Estimate) -> bool:
    least, most = criterion.at_least, criterion.at_most
    if criterion.on == "bound":
        if estimate.interval is None:
            return False
        return (least is None or estimate.interval[0] > least) and (most is None or estimate.interval[1] < most)
    judged = estimate.value if criterion.on == "estimate" else estimate.p_value
    return judged is not None and (least is None or judged >= least) and (most is None or judged <= most)


def _select(criterion: Criterion, key: str, primary: Sequence[Estimate], plan: Plan) -> Estimate:
    metric = reported_as(criterion.metric, plan)
    found = [estimate for estimate in primary if estimate.metric == metric]
    if not found:
        known = dict.fromkeys(estimate.metric for estimate in primary)
        raise InputError(
            f"{key}.metric is {quoted([metric])}, which this analysis does not give.", suggest(metric, known)
        )
    if catalogue.metric(metric).difference and (criterion.model or criterion.versus):
        found += [estimate.reversed() for estimate in found]

    wanted = {
        "model": criterion.model,
        "versus": criterion.versus,
        "subset": "=".join(part.strip() for part in (criterion.subset or "").split("=", 1)),
        "at": criterion.at and _as_spelled(criterion.at),
    }
    for field, value in wanted.items():
        if value is None:
            continue
        offered = dict.fromkeys(getattr(estimate, field) for estimate in found)
        found = [e for e in found if getattr(e, field) in (value, field == "subset" and criterion.subset)]
        if not found:
            advice = suggest(value, filter(None, offered)) if any(offered) else f"Remove {field}."
            raise InputError(f"{key} selects no estimate: there is no {metric} with {field} {quoted([value])}.", advice)

    # Results with absent ones counted a given way are a side analysis, selected only by name.
    found = [e for e in found if not e.exploratory and (criterion.at or "absent=" not in e.at)]
    if not found:
        raise InputError(
            f"{key} would rest on a threshold chosen from the same data, which can meet no criterion.",
            "Give the model its pre-specified threshold.",
        )
    for field in ("model", "versus", "at"):
        if len(choices := dict.fromkeys(getattr(estimate, field) for estimate in found)) > 1:
            raise InputError(f"{key} selects {len(found)} estimates.", f"Set {field} to one of {quoted(choices)}.")
    return found[0]


def _as_spelled(at: str) -> str:
    """`threshold = 0.30` selects `threshold=0.3`."""
    for separator in "/;=":
        if separator in at:
            return separator.join(_as_spelled(part) for part in at.split(separator))
    try:
        return formats.spelled(float(at))
    except ValueError:
        return at.strip()


def _check_can_judge(criterion: Criterion, key: str, estimate: Estimate, plan: Plan) -> None:
    metric = catalogue.metric(estimate.metric)
    # A goal of 80 for 80% could never be met or, with at_most, never be missed.
    if (criterion.on == "p_value" or metric.scale in ("percent", "points") or "auc" in estimate.metric) and any(
        abs(goal) > 1 for goal in criterion.goals
    ):
        raise InputError(f"{key} has a goal outside the range of its measure.", "Write 80% as 0.80.")
    if criterion.on == "p_value":
        if not catalogue.has_test(estimate.method):
            advice = f'{estimate.note} Remove on = "p_value".'.strip()
            raise InputError(f"{key} is on a p-value, but {metric.in_text} has no test here.", advice)
        return
    if metric.test:
        raise InputError(f"{key} names a test, which has no value to judge.", 'Add on = "p_value".')
    designs = [name for name, used in (("clustered", plan.data.cluster), ("weighted", plan.data.weight)) if used]
    for design in designs or ["independent"]:
        if criterion.on == "bound" and not catalogue.bound_is_tested(estimate.metric, design):
            raise InputError(
                f"{key} is on a confidence bound, but that of {metric.in_text} is not shown to keep false passes "
                f"under 5% with {design} rows.",
                'Add on = "estimate" to judge the estimate itself.',
            )
