"""A judged criterion in words, and as positions on a small picture."""

from dataclasses import dataclass

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.results import Judgement, Results


@dataclass(frozen=True)
class Strip:
    """Positions from 0 to 1. The goal is met between `start` and `end`."""

    start: float
    end: float
    goals: tuple[float, ...]
    point: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class CriterionText:
    subject: str
    goal: str
    estimate: str
    judged: str
    outcome: str
    met: bool
    note: str
    strip: Strip


def verdict_text(results: Results) -> tuple[str, str]:
    """A short headline, and the sentence that explains it."""
    total, met = len(results.criteria), sum(judgement.met for judgement in results.criteria)
    if not total:
        return "No criteria", "The plan set no acceptance criteria, so this report describes and gives no verdict."
    if total == 1:
        return (
            ("Criterion met", "The plan’s one criterion is met.")
            if met
            else ("Criterion not met", "The plan’s one criterion is not met.")
        )
    if met == total:
        return "Criteria met", f"{'Both' if total == 2 else f'All {total}'} of the plan’s criteria are met."
    return (
        "Criteria not met",
        f"{total - met} of the plan’s {total} criteria {'is' if total - met == 1 else 'are'} not met; all must hold.",
    )


def criterion_text(judgement: Judgement) -> CriterionText:
    criterion, estimate = judgement.criterion, judgement.estimate
    least, most = criterion.at_least, criterion.at_most
    goals = criterion.goals
    text = formats.shown(estimate, () if criterion.on == "p_value" else goals)
    signs = ("> ", "< ") if criterion.on == "bound" else ("≥ ", "≤ ")
    signs_used = [sign for sign, goal in zip(signs, (least, most), strict=True) if goal is not None]
    outcome = "Met" if judgement.met else "Not met"

    if criterion.on == "p_value":
        goal_texts = tuple(formats.exact(goal) for goal in goals)
        signs_used = [f"p {sign}" for sign in signs_used]
        judged = f"p {formats.p_value(estimate.p_value, goals)}"
        if judgement.met and most is None:
            outcome = "Met: no evidence against"
    else:
        goal_texts = text.goals
        sides = [
            f"{name} {end}"
            for name, end, g in (("lower", text.lower, least), ("upper", text.upper, most))
            if g is not None
        ]
        judged = ", ".join(sides) if criterion.on == "bound" else "estimate"

    return CriterionText(
        subject=_subject(judgement),
        goal=" and ".join(
            f"{sign}{goal}".replace(" ", "\u00a0") for sign, goal in zip(signs_used, goal_texts, strict=True)
        ),
        estimate=str(text),
        judged=judged,
        outcome=outcome,
        met=judgement.met,
        note=estimate.note,
        strip=_strip(judgement, goals),
    )


def _subject(judgement: Judgement) -> str:
    criterion, estimate = judgement.criterion, judgement.estimate
    who = " minus ".join(filter(None, (estimate.model, estimate.versus)))
    parts = [
        catalogue.metric(estimate.metric).name,
        who,
        ", ".join(part.replace("=", " = ", 1) for part in estimate.subset.split(";")),
        formats.where(estimate.at),
    ]
    subject = ", ".join(filter(None, parts))
    if estimate.versus and criterion.on == "bound" and criterion.at_least is not None:
        claim = (
            "equivalence"
            if criterion.at_most is not None
            else "superiority"
            if criterion.at_least >= 0
            else "non-inferiority"
        )
        return f"{subject} ({claim})"
    if criterion.on == "p_value" and (test := catalogue.method(estimate.method).as_test):
        return f"{subject} ({test})"
    return subject


def _strip(judgement: Judgement, goals: list[float]) -> Strip:
    criterion, estimate = judgement.criterion, judgement.estimate
    point, interval = (estimate.p_value, None) if criterion.on == "p_value" else (estimate.value, estimate.interval)
    marks = [*goals, *(interval or ()), *([] if point is None else [point])]
    low, span = min(marks), max(marks) - min(marks)

    def place(value: float) -> float:
        return round(0.12 + 0.76 * (value - low) / span, 4) if span else 0.5

    return Strip(
        start=0 if criterion.at_least is None else place(criterion.at_least),
        end=1 if criterion.at_most is None else place(criterion.at_most),
        goals=tuple(place(goal) for goal in goals),
        point=None if point is None else place(point),
        interval=interval and (place(interval[0]), place(interval[1])),
    )
