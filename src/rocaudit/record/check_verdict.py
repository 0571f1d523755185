"""Whether a stored verdict follows from the stored judgements, and each of those from the estimate that it stores.

Which estimate a criterion selects, and which may judge one, were for the release that wrote the folder to decide.
Only what a goal means is repeated here from the verdict's own code, since no release may change that.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rocaudit.model.catalogue import AS_AGREEMENT
from rocaudit.record.outcomes import differences

Stored = Mapping[str, Any]
JUDGED_ON = {"bound": ("lower", "upper"), "estimate": ("value",), "p_value": ("p_value",)}
_KEY = ("metric", "model", "versus", "subset", "at")


def verdict_faults(results: Stored) -> Iterator[str]:
    """`results` is results.json as plain data."""
    try:
        yield from _faults(results)
    except (TypeError, AttributeError):
        yield "a judgement holds a value of the wrong type"


def _faults(results: Stored) -> Iterator[str]:
    judgements, plan = results["criteria"], results["plan"]
    yield from differences([j["criterion"] for j in judgements], plan.get("criteria", []), "criteria")
    for position, judgement in enumerate(judgements, 1):
        criterion, estimate, place = judgement["criterion"], judgement["estimate"], f"criteria[{position}]"
        if not _is_named_by(criterion, estimate):
            yield f"{place}: it is judged on an estimate that it does not name"
        if not _is_among(estimate, results["estimates"], plan.get("analysis", {}).get("confidence_level", 0.95)):
            yield f"{place}: it is judged on numbers that are not among the estimates"
        yield from differences(judgement["met"], _holds(criterion, estimate), f"{place}.met")
    verdict = "met" if all(judgement["met"] for judgement in judgements) else "not_met"
    yield from differences(results["verdict"], verdict if judgements else "none", "verdict")


def _holds(criterion: Stored, estimate: Stored) -> bool:
    on, least, most = criterion.get("on", "bound"), criterion.get("at_least"), criterion.get("at_most")
    numbers = [estimate.get(field) for field in JUDGED_ON[on]]
    low, high = numbers[0], numbers[-1]
    if low is None or high is None:
        return False
    if on == "bound":
        return (least is None or low > least) and (most is None or high < most)
    return (least is None or low >= least) and (most is None or high <= most)


def _is_named_by(criterion: Stored, estimate: Stored) -> bool:
    named = {field: criterion.get(field) for field in _KEY[1:]} | {"subset": criterion.get("subset") or ""}
    return estimate["metric"] in (criterion["metric"], AS_AGREEMENT.get(criterion["metric"])) and all(
        text is None or _parts(text) == _parts(estimate.get(field, "")) for field, text in named.items()
    )


def _parts(text: str) -> list[str]:
    """`threshold = 0.30` and `threshold=0.3` have the same parts."""

    def normalised(part: str) -> str:
        try:
            return repr(float(part) + 0.0)
        except ValueError:
            return part.strip()

    return [normalised(part) for part in re.split("[/;=]", text)]


def _is_among(judged: Stored, estimates: Sequence[Stored], level: float) -> bool:
    """A judged estimate is a primary one as it stands, with its pair reversed, or with the exact interval."""
    primary = [e for e in estimates if e["metric"] == judged["metric"] and e.get("primary", True)]
    forms = [*primary, *(_reversed(e) for e in primary if e.get("versus"))]
    if judged.get("method") == "clopper_pearson":
        forms += [_exact(e, level) for e in primary if e.get("method") == "wilson" and e.get("denominator")]
    fields = (*_KEY, "value", "lower", "upper", "p_value")
    return any(
        not any(differences([judged.get(field) for field in fields], [form.get(field) for field in fields]))
        for form in forms
    )


def _reversed(estimate: Stored) -> Stored:
    negated = {
        field: None if estimate.get(source) is None else -estimate[source]
        for field, source in (("value", "value"), ("lower", "upper"), ("upper", "lower"))
    }
    at = "/".join(reversed(estimate.get("at", "").split("/")))
    return {**estimate, **negated, "model": estimate["versus"], "versus": estimate.get("model"), "at": at}


def _exact(estimate: Stored, level: float) -> Stored:
    from rocaudit.stats.intervals.proportions import clopper_pearson_interval

    lower, upper = clopper_pearson_interval(estimate.get("numerator") or 0, estimate["denominator"], level)
    return {**estimate, "lower": float(lower), "upper": float(upper)}
