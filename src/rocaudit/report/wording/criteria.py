"""The verdict and each judged criterion in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement, Verdict, holds
from rocaudit.plan import Criterion
from rocaudit.report import numbers
from rocaudit.report.numbers import NO_BREAK
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.notes import notes_text
from rocaudit.text import listed

# A bound at one-sided 5% is the weakest that reviewers take for one.
_LEAST_USUAL_LEVEL = 0.9
_ON_ESTIMATE, _ON_SILENCE = "the estimate alone", "a test that found nothing against it"


@dataclass(frozen=True)
class CriterionText:
    subject: str
    # The method and its level.
    basis: str
    required: tuple[str, ...]
    found: str
    outcome: str
    state: Verdict
    note: str

    def __str__(self) -> str:
        return (
            f"{self.outcome}: {self.subject}. Required {' and '.join(self.required)}; found {self.found} "
            f"({self.basis}). {self.note}"
        ).rstrip()


def verdict_text(judgements: Sequence[Judgement]) -> tuple[str, str]:
    """A headline that says what a pass rests on, and the sentence that explains it."""
    if not judgements:
        return "No criteria", "The plan set no acceptance criteria, so this report describes and gives no verdict."
    primary = [judgement for judgement in judgements if judgement.criterion.role == "primary"]
    total, failed = len(primary), sum(not judgement.met for judgement in primary)
    noun = "Criterion" if total == 1 else "Criteria"
    kind = f"{'primary ' if total < len(judgements) else ''}{noun.lower()}"
    secondary = _secondary([judgement for judgement in judgements if judgement.criterion.role == "secondary"])
    if failed and total == 1:
        return f"{noun} not met", f"The plan’s one {kind} is not met.{secondary}"
    if failed:
        are = "is" if failed == 1 else "are"
        return f"{noun} not met", f"{failed} of the plan’s {total} {kind} {are} not met; all must hold.{secondary}"

    grounds = Counter(map(_ground, primary))
    weak = [_ground(judgement) for judgement in primary if _is_weak(judgement)]
    if len(grounds) == 1:
        doubt, on = f" on {weak[0]}" if weak else "", f", on {next(iter(grounds))}"
    else:
        doubt = f", {len(weak)} of {total} without a usual confidence bound" if weak else ""
        on = ": " + listed((f"{size} on {ground}" for ground, size in grounds.items()), len(grounds))
    every = {1: f"The plan’s one {kind} is", 2: f"Both {kind} are"}.get(total, f"All {total} {kind} are")
    caution = " That does not rule out chance." if weak and len(grounds) == 1 else ""
    return f"{noun} met{doubt}", f"{every} met{on}.{caution}{secondary}"


def _ground(judgement: Judgement) -> str:
    criterion = judgement.criterion
    if criterion.on == "estimate":
        return _ON_ESTIMATE
    if criterion.on == "p_value":
        return _ON_SILENCE if criterion.at_most is None else f"a test at {numbers.share(criterion.at_most)}"
    if criterion.alpha:
        return f"a one-sided {numbers.share(1 - criterion.alpha)} bound"
    return f"the bound of a {numbers.share(judgement.estimate.level or 0)} interval"


def _is_weak(judgement: Judgement) -> bool:
    criterion = judgement.criterion
    if criterion.on == "bound":
        return (judgement.estimate.level or 0) < _LEAST_USUAL_LEVEL
    return criterion.on == "estimate" or criterion.at_most is None or criterion.at_most > 1 - _LEAST_USUAL_LEVEL


def _secondary(judgements: Sequence[Judgement]) -> str:
    outcomes = Counter(_outcome(judgement).lower() for judgement in judgements)
    if len(judgements) < 2:
        return "".join(f" The secondary criterion is {outcome}." for outcome in outcomes)
    counts = (f"{size} {'is' if size == 1 else 'are'} {outcome}" for outcome, size in outcomes.items())
    return f" Of the secondary criteria, {listed(counts)}."


def _outcome(judgement: Judgement) -> str:
    return {True: "Met", False: "Not met", None: "Not tested"}[judgement.met]


def criterion_text(judgement: Judgement, names: Names) -> CriterionText:
    criterion, estimate = judgement.criterion, judgement.estimate
    on_test = criterion.on == "p_value"
    text = numbers.shown(estimate, () if on_test else criterion.goals, criterion.on)
    goals = [numbers.exact(goal) for goal in criterion.goals] if on_test else text.goals
    relations = {
        "bound": ("lower bound >", "upper bound <"),
        "estimate": ("estimate ≥", "estimate ≤"),
        "p_value": ("p ≥", "p ≤"),
    }[criterion.on]
    used = [r for r, goal in zip(relations, (criterion.at_least, criterion.at_most), strict=True) if goal is not None]
    notes = [notes_text((*judgement.notes, *estimate.notes), names), _dissent(criterion, judgement.dissent)]
    return CriterionText(
        subject=_subject(criterion, estimate, names),
        basis=_basis(criterion, estimate, judgement.met),
        required=tuple(f"{relation}{NO_BREAK}{goal}" for relation, goal in zip(used, goals, strict=True)),
        found=numbers.p_equals(estimate.p_value, criterion.goals) if on_test else str(text),
        outcome=_outcome(judgement),
        state="none" if judgement.met is None else "met" if judgement.met else "not_met",
        note=" ".join(filter(None, notes)),
    )


def _subject(criterion: Criterion, estimate: Estimate, names: Names) -> str:
    subject = names.subject(estimate.key)
    labels = ["secondary"] if criterion.role == "secondary" else []
    if estimate.versus and criterion.on == "bound" and criterion.at_least is not None:
        one_sided = "superiority" if criterion.at_least >= 0 else "non-inferiority"
        labels.append(one_sided if criterion.at_most is None else "equivalence")
    named = f"{criterion.name}: {subject}" if criterion.name else subject
    return f"{named} ({', '.join(labels)})" if labels else named


def _basis(criterion: Criterion, estimate: Estimate, met: bool | None) -> str:
    method = catalogue.method(estimate.method) if estimate.method else None
    if criterion.on == "p_value" and method:
        test = method.as_test or method.name
        return f"{test}: no evidence against" if met and criterion.at_most is None else test
    if not (method and estimate.level):
        return "no interval"
    interval = f"{method.name}, {numbers.interval_name(estimate.level)}"
    return f"{interval}: one-sided α{NO_BREAK}={NO_BREAK}{criterion.alpha:g}" if criterion.alpha else interval


def _dissent(criterion: Criterion, primary: Estimate | None) -> str:
    if primary is None:
        return ""
    method = catalogue.method(primary.method).name if primary.method else "none"
    if criterion.on == "p_value":
        found = numbers.p_equals(primary.p_value, criterion.goals)
    elif holds(criterion, primary):
        found = f"superiority needs the exact test too, which gives {numbers.p_equals(primary.p_value)}"
    else:
        found = numbers.shown(primary, criterion.goals).interval if primary.interval else "no interval that holds"
    return f"It is met by the plan’s method, but would not be by rocaudit’s primary one ({method}: {found})."
