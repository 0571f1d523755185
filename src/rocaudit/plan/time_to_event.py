"""What a plan with `data.time` must say, and what it cannot."""

from collections.abc import Iterator
from itertools import combinations

from rocaudit.errors import InputError, quoted
from rocaudit.plan.data import Data
from rocaudit.plan.schema import Plan

_OWN_KEYS = ("horizon", "censored", "competing")
# Keys are allowed by name, so that one which is added for another kind of study is refused here and not ignored.
_ALLOWED = {
    "data": {
        *("time", *_OWN_KEYS, "file", "sheet", "encoding", "decimal", "label", "positive", "unknown", "id", "count"),
        *("groups", "breaks", "pool_below", "missing", "equivocal", "join", "exclude"),
    },
    "models": {"name", "version", "score", "direction", "threshold", "probability", "levels"},
    "analysis": {"confidence_level", "decision_thresholds", "n_resamples", "seed"},
}
_ALLOWED_WHOLE = ("profile", "title", "criteria", "statements", "report", "style")
_ADVICE = {
    "data.cluster": "Its intervals need independent rows. Give one row for each subject; a site can go in groups.",
    "data.weight": "Its intervals need rows of equal weight. Give the whole cohort, or a simple random sample of it.",
    "data.sampling": "The observed risk needs a whole cohort, or a simple random sample of it.",
    'data.missing = "worst_case"': 'A censored row has no worst result. Use missing = "exclude".',
    "endpoints": "Give each outcome a plan of its own.",
    "models.prediction": "Name that column as a score, with a threshold.",
}


def status_codes(data: Data) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The labels of censoring, of the event and of competing events."""
    return ("0",) if data.censored is None else data.censored, (data.positive or "1",), data.competing or ()


def check_time_to_event(plan: Plan) -> None:
    data = plan.data
    if not data.time:
        for key in (key for key in _OWN_KEYS if getattr(data, key) is not None):
            raise InputError(f"data.{key} needs a column of follow-up times.", "Name it with time under [data].")
        return
    for key in _inapplicable(plan):
        raise InputError(f"{key} cannot be used with a time to event (data.time).", _ADVICE.get(key, "Remove it."))
    if data.horizon is None:
        raise InputError(
            "data.time needs a horizon, the time by which the models predict the event.",
            f"Add horizon under [data], in the unit of {quoted([data.time])}.",
        )
    if data.time in (data.label, *data.groups, *(model.score for model in plan.models)):
        raise InputError(
            f"The column {quoted([data.time])} is the follow-up time, and also the label, a group or a score.",
            "Follow-up is part of the outcome. Give each use its own column.",
        )
    if data.censored == ():
        raise InputError("data.censored is empty.", "List the label of a row whose follow-up ends without an event.")
    if data.positive is None and "cens" in data.label.casefold():
        raise InputError(
            f"In a column called {quoted([data.label])}, 1 could mean the event or censoring.",
            "Name the event with positive, and censoring with censored, under [data].",
        )
    kinds = dict(zip(("censored", "positive", "competing"), status_codes(data), strict=True))
    for first, second in combinations(kinds, 2):
        if shared := {*kinds[first]} & {*kinds[second]}:
            raise InputError(
                f"{quoted(shared)} is both data.{first} and data.{second}.",
                "Give each its own labels. Unless the plan says otherwise, positive is 1 and censored is 0.",
            )


def _inapplicable(plan: Plan) -> Iterator[str]:
    if plan.profile == "credit":
        yield 'profile = "credit"'
    if plan.data.missing == "worst_case":
        yield 'data.missing = "worst_case"'
    if plan.report.previous:
        yield "report.previous"
    for name, given in plan.model_dump(exclude_defaults=True, exclude=set(_ALLOWED_WHOLE)).items():
        if name in _ALLOWED:
            tables = given if name == "models" else [given]
            yield from (f"{name}.{key}" for table in tables for key in table if key not in _ALLOWED[name])
        elif given:
            yield name
