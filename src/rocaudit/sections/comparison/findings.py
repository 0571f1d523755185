"""Which model is ahead, and whether the data show it."""

from collections.abc import Sequence

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import reported_as
from rocaudit.sections.section import Part
from rocaudit.study import Study

_NOT_ALIKE = "which does not make them equivalent"


def describe_lead(part: Part, study: Study, differences: Sequence[Estimate]) -> None:
    leader, best = max(zip(study.rankings, study.paired.aucs, strict=True), key=lambda named: named[1].value)
    leads = [e if e.model == leader else e.reversed() for e in differences if leader in (e.model, e.versus)]
    if len(leads) == 1:
        part.conclude(_of_two(leads[0], study.level))
        return
    shown = [e.versus for e in leads if _excludes_zero(e) and e.p_adjusted and e.p_adjusted < 1 - study.level]
    unshown = [e.versus for e in leads if e.versus not in shown]
    clauses = [f"show it ahead of {formats.listed(shown)}"] if shown else []
    clauses += [f"do not show it ahead of {formats.listed(unshown)}, {_NOT_ALIKE}"] if unshown else []
    highest = "shares" if any(e.value == 0 for e in leads) else "has"
    part.conclude(
        f"{leader} {highest} the highest AUC, {formats.shown(best.primary(study.level)).value}. "
        f"In paired tests with Holm’s adjustment, the data {', but '.join(clauses)}."
    )


def _of_two(lead: Estimate, level: float) -> str:
    if lead.value == 0:
        return f"{lead.model} and {lead.versus} have the same AUC on these data."
    text = formats.shown(lead)
    agrees = lead.p_value is not None and (lead.p_value < 1 - level) == _excludes_zero(lead)
    evidence = [f"paired {formats.interval_name(level)} {text.interval}"] + [formats.p_equals(lead.p_value)] * agrees
    verdict = (
        "The data show this lead." if _excludes_zero(lead) else f"The data do not show a difference, {_NOT_ALIKE}."
    )
    return f"{lead.model} is ahead of {lead.versus} by {text.value} in AUC ({'; '.join(evidence)}). {verdict}"


def describe_calls(part: Part, study: Study, *differences: Estimate) -> None:
    clauses = []
    for difference, metric in zip(differences, ("sensitivity", "specificity"), strict=True):
        name = catalogue.metric(reported_as(metric, study.plan)).in_text
        if difference.value is not None:
            shown = "which the data show" if _excludes_zero(difference) else "which may be chance"
            clauses.append(f"{formats.with_interval(difference, study.level)} in {name}, {shown}")
    if clauses:
        part.conclude(f"{differences[0].model} minus {differences[0].versus} is {', and '.join(clauses)}.")


def _excludes_zero(difference: Estimate) -> bool:
    return difference.interval is not None and (difference.interval[0] > 0 or difference.interval[1] < 0)
