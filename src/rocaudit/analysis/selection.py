"""Finding the one estimate that a criterion names."""

from collections.abc import Callable, Sequence

from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.index import Index
from rocaudit.model.keys import is_spelling_of, spelled
from rocaudit.plan import Criterion, Plan

# Each field of a criterion that selects: how it is spelled, and whether a user's text names it.
_FIELDS: dict[str, tuple[Callable[[Estimate], str], Callable[[str, Estimate], bool]]] = {
    "model": (lambda e: e.model, lambda text, e: text == e.model),
    "versus": (lambda e: e.versus, lambda text, e: text == e.versus),
    "subset": (lambda e: spelled(e.subset), lambda text, e: is_spelling_of(text, e.subset)),
    "at": (lambda e: spelled(*e.key.sides), lambda text, e: is_spelling_of(text, *e.key.sides)),
}
# These take every row for an independent one of equal weight.
_FOR_INDEPENDENT_ROWS = ("wilson", "clopper_pearson", "jeffreys", "binomial", "tango")


def select(criterion: Criterion, place: str, index: Index) -> Estimate:
    """The estimate by its primary method. `place` names the criterion in errors."""
    metric = index.reported_as(criterion.metric)
    found = index.select(metric)
    if not found:
        raise InputError(
            f"{place}.metric is {quoted([metric])}, which this analysis does not give.",
            suggest(metric, index.metrics()),
        )
    if catalogue.metric(metric).difference and (criterion.model or criterion.versus):
        found += [estimate.reversed() for estimate in found]

    wanted = {
        "model": criterion.model,
        "versus": criterion.versus,
        "subset": criterion.subset or "",
        "at": criterion.at,
    }
    for field, text in wanted.items():
        if text is not None:
            offered = [name for name in _spellings(found, field) if name]
            found = [estimate for estimate in found if _FIELDS[field][1](text, estimate)]
            if not found:
                advice = suggest(text, offered) if offered else f"Remove {field}."
                raise InputError(
                    f"{place} selects no estimate: there is no {metric} with {field} {quoted([text])}.", advice
                )

    # Results with absent ones counted a given way are a side analysis, selected only by name.
    found = [e for e in found if not e.exploratory and (criterion.at or "absent" not in dict(e.at))]
    if not found:
        raise InputError(
            f"{place} would rest on a threshold chosen from the same data, which can meet no criterion.",
            "Give the model its pre-specified threshold.",
        )
    for field in ("model", "versus", "at"):
        if len(choices := _spellings(found, field)) > 1:
            raise InputError(f"{place} selects {len(found)} estimates.", f"Set {field} to one of {quoted(choices)}.")
    return found[0]


def by_method(criterion: Criterion, place: str, primary: Estimate, index: Index, plan: Plan) -> Estimate:
    """The same estimate by the method that the criterion names, if it names one."""
    methods = {estimate.method: estimate for estimate in index.methods_of(**primary.key._asdict())}
    if criterion.method is None or criterion.method in methods:
        return methods[criterion.method] if criterion.method else primary
    offered = [name for name in methods if name]
    advice = f"Choose from {quoted(offered)}, or remove method." if offered else "Remove method."
    ignores_design = criterion.method in _FOR_INDEPENDENT_ROWS or (criterion.method == "delong" and plan.data.cluster)
    if ignores_design and (plan.data.cluster or plan.data.weight):
        ignored = "clusters" if plan.data.cluster else "weights"
        raise InputError(f"{place}.method is {quoted([criterion.method])}, which ignores the {ignored}.", advice)
    raise InputError(f"{place}.method is {quoted([criterion.method])}, which is not given for this estimate.", advice)


def _spellings(estimates: Sequence[Estimate], field: str) -> list[str]:
    return list(dict.fromkeys(map(_FIELDS[field][0], estimates)))
