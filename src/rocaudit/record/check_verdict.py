"""Whether a stored verdict follows from the stored judgements, and each of those from the estimate that it stores.

Which estimate a criterion selects, and which may judge one, were for the release that wrote the folder to decide.
What a goal means is in `model.judgement`, and no release may change that.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from rocaudit.model.catalogue import AS_AGREEMENT
from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement, holds, in_order_of_testing, verdict_of
from rocaudit.model.keys import spelled
from rocaudit.model.results import Results
from rocaudit.plan import Criterion
from rocaudit.record.outcomes import differences


def verdict_faults(results: Results) -> Iterator[str]:
    judgements = results.criteria
    planned = [criterion.model_dump() for criterion in results.plan.criteria]
    yield from differences([judgement.criterion.model_dump() for judgement in judgements], planned, "criteria")
    expected = in_order_of_testing([replace(judgement, met=_is_met(judgement)) for judgement in judgements])
    for position, (judgement, again) in enumerate(zip(judgements, expected, strict=True), 1):
        criterion, place = judgement.criterion, f"criteria[{position}]"
        if not _is_named_by(criterion, judgement.estimate):
            yield f"{place}: it is judged on an estimate that it does not name"
        if not _is_among(judgement.estimate, results, criterion.method, criterion.alpha) or (
            judgement.dissent and not _is_among(judgement.dissent, results, None, criterion.alpha)
        ):
            yield f"{place}: it is judged on numbers that are not among the estimates"
        yield from differences(judgement.met, again.met, f"{place}.met")
    yield from differences(results.verdict, verdict_of(judgements), "verdict")


def _is_met(judgement: Judgement) -> bool:
    estimate = judgement.estimate
    claimed = any(note.code == "exact_test_fails" for note in judgement.notes)
    test_fails = claimed and (estimate.p_value or 1) >= 1 - (estimate.level or 0)
    return holds(judgement.criterion, estimate) and not test_fails


def _is_named_by(criterion: Criterion, estimate: Estimate) -> bool:
    texts = (
        (criterion.endpoint, estimate.endpoint),
        (criterion.model, estimate.model),
        (criterion.versus, estimate.versus),
        (criterion.subset or "", spelled(estimate.subset)),
        (criterion.at, spelled(*estimate.key.sides)),
    )
    return (
        estimate.metric in (criterion.metric, AS_AGREEMENT.get(criterion.metric))
        and not estimate.exploratory
        and all(named is None or _parts(named) == _parts(found) for named, found in texts)
    )


def _parts(text: str) -> list[str]:
    """`threshold = 0.30` and `threshold=0.3` have the same parts. Release 0.1 read names that way too."""

    def normalised(part: str) -> str:
        try:
            return repr(float(part) + 0.0)
        except ValueError:
            return part.strip()

    return [normalised(part) for part in re.split("[/;=]", text)]


def _is_among(judged: Estimate, results: Results, method: str | None, alpha: float | None) -> bool:
    """A judged estimate is a listed one as it stands, with its pair reversed, or with the exact interval.

    At a level of its own it shares only the value with the listed one, and the rest needs the data.
    """
    usual = results.plan.analysis.confidence_level
    level = 1 - 2 * alpha if alpha else usual
    if judged.level is not None and any(differences(judged.level, level)):
        return False
    listed = [
        estimate
        for estimate in results.estimates
        if (estimate.metric, estimate.endpoint) == (judged.metric, judged.endpoint)
        and (estimate.method == method if method else estimate.primary)
    ]
    forms = [form for e in listed for form in (e, e.reversed()) if form.key == judged.key and (form is e or e.versus)]
    if judged.method == "clopper_pearson" and not method:
        from rocaudit.stats.intervals.proportions import as_exact

        forms = [as_exact(form, level) if form.method == "wilson" and form.denominator else form for form in forms]
    fields = ["value"] if any(differences(level, usual)) else ["method", "value", "lower", "upper", "p_value"]
    return any(
        not any(differences([getattr(judged, field) for field in fields], [getattr(form, field) for field in fields]))
        for form in forms
    )
