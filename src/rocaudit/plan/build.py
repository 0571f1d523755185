"""One plan from a file and from flags, with errors that name the key."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rocaudit.errors import InputError, quoted, suggest
from rocaudit.plan.base import as_text
from rocaudit.plan.credit import Credit
from rocaudit.plan.criteria import check_criteria
from rocaudit.plan.data import Data
from rocaudit.plan.endpoints import check_endpoints, endpoint_plans, naming_endpoint
from rocaudit.plan.protocol import protocol_sha256
from rocaudit.plan.schema import Analysis, Plan
from rocaudit.plan.steps import as_file
from rocaudit.plan.syntax import parse
from rocaudit.plan.time_to_event import check_time_to_event

Document = dict[str, Any]
PlanSource = Plan | Mapping[str, Any] | str | Path | None


class Flags(TypedDict, total=False):
    """Shorthand for a plan: the command line's flags and `validate`'s keywords."""

    profile: str | None
    title: str | None
    label: str | None
    positive: object
    scores: str | Sequence[str] | None
    predictions: str | Sequence[str] | None
    class_scores: Mapping[str, str] | None
    direction: str | None
    threshold: float | Sequence[float] | None
    groups: str | Sequence[str] | None
    id: str | None
    period: str | None
    period_unit: str | None
    baseline: str | Path | None
    grade: str | None
    features: str | Sequence[str] | None
    cluster: str | None
    cluster_kind: str | None
    count: str | None
    weight: str | None
    sheet: str | None
    encoding: str | None
    decimal: str | None
    n_resamples: int | None
    seed: int | None
    confidence_level: float | None


class BuiltPlan(NamedTuple):
    plan: Plan
    # Keys that a plan with criteria left to flags. The report discloses them.
    completed_by_flags: tuple[str, ...] = ()
    protocol_sha256: str | None = None
    plan_file_sha256: str | None = None


# These say how to open the file, or what to call the report, so they rescue no criterion.
_HARMLESS = {"title", "data.sheet", "data.encoding", "data.decimal"}
PATH_KEYS = (
    ("data", "file"),
    ("credit", "baseline"),
    ("report", "previous"),
    ("style", "logo"),
    ("style", "templates"),
    ("style", "word_template"),
)
_NO_LABEL = (
    "No label column is named. Give --label, or label under [data] in the plan. "
    "To report only the stability of scores, give --baseline or --period."
)
_NO_MODEL = "No model is named. Give --score, --prediction or --class-score, or [[models]] in the plan."


def build_plan(source: PlanSource, flags: Flags) -> BuiltPlan:
    """Lay the flags over the plan, and check all that can be checked without data."""
    written, file_sha256 = _document(source)
    try:
        merged = _with_flags(written, flags)
    except (TypeError, AttributeError):
        validated(written)  # A table of the wrong type: let the schema name it.
        raise
    plan = validated(merged)
    completed = _completed_by_flags(written, merged, plan) if plan.criteria else ()
    check_time_to_event(plan)
    check_endpoints(plan)
    for name, own in endpoint_plans(plan).items():
        with naming_endpoint(plan, name):
            if name:
                validated(own.model_dump(exclude_unset=True, exclude={"criteria"}))
            check_criteria(own)
    return BuiltPlan(plan, completed, protocol_sha256({"data": {}} | merged), file_sha256)


def _completed_by_flags(written: Document, merged: Document, plan: Plan) -> tuple[str, ...]:
    """Flags may complete a plan with criteria, but not change it."""
    outputs = written.get("models") or written.get("readers")
    partial = not (written.get("endpoints") or (outputs and written.get("data", {}).get("label")))
    # The default level is part of every criterion, even in a partial plan.
    stated = {"analysis": {"confidence_level": Analysis().confidence_level} | written.get("analysis", {})}
    before = dict(leaves(written | stated if partial else validated(written).model_dump()))
    flagged = {key for key, _ in leaves(merged)} - _HARMLESS
    after = dict(leaves(plan.model_dump()))
    completed = [k for k in after if k in flagged and before.get(k) is None and (partial or k == "data.positive")]
    changed = [
        key
        for key in (before if partial else before | after)
        if key not in (*_HARMLESS, *completed) and _plain(before.get(key)) != _plain(after.get(key))
    ]
    if changed:
        raise InputError(
            f"The plan has criteria, so a flag may not change its analysis, and this would change {changed[0]}.",
            "Drop the flag, or edit the plan.",
        )
    return tuple(completed)


def validated(document: Document) -> Plan:
    try:
        plan = Plan.model_validate({"data": {}} | document)
    except ValidationError as error:
        # A misspelt key also makes the intended one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(_explain(first)) from None
    if not (plan.endpoints or plan.can_monitor or (plan.data.label and (plan.models or plan.readers))):
        lacks_model = not plan.models and (plan.data.label or plan.credit.baseline or plan.data.period)
        raise InputError(_NO_MODEL if lacks_model else _NO_LABEL)
    return plan


def _document(source: PlanSource) -> tuple[Document, str | None]:
    """The keys as written, and the SHA-256 of the file if there is one."""
    if isinstance(source, Plan):
        return source.model_dump(exclude_unset=True), None
    if source is None or isinstance(source, Mapping):
        return _with_joined_files(dict(source or {}), as_file), None
    path = Path(source)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open the plan {quoted([path])}: {error.strerror}.", "Check the path.") from None
    document = parse(content, path)
    for table, key in PATH_KEYS:
        if isinstance(document.get(table), dict) and isinstance(document[table].get(key), str):
            document[table][key] = str(path.parent / document[table][key])
    document = _with_joined_files(document, lambda file: str(path.parent / file) if isinstance(file, str) else file)
    return document, hashlib.sha256(content).hexdigest()


def _with_joined_files(document: Document, change: Callable[[object], object]) -> Document:
    """A copy in which each join's `file` is changed. Whatever has the wrong shape is left for the schema to name."""
    data = document.get("data")
    if not isinstance(data, Mapping) or not data.get("join"):
        return document
    joins = [
        {**join, "file": change(join["file"])} if isinstance(join, Mapping) and "file" in join else join
        for join in _listed(data["join"])
    ]
    return document | {"data": {**data, "join": joins}}


def _with_flags(written: Document, flags: Flags) -> Document:
    given: Document = {name: value for name, value in flags.items() if value is not None and _listed(value)}
    if unknown := given.keys() - Flags.__annotations__.keys():
        raise InputError(f"{quoted(unknown)} is not an option.", suggest(min(unknown), Flags.__annotations__))
    merged = copy.deepcopy(written)
    for name, value in given.items():
        if name in Plan.model_fields:
            merged[name] = value
        elif name in Data.model_fields:
            merged.setdefault("data", {})[name] = value
        elif name in Analysis.model_fields:
            merged.setdefault("analysis", {})[name] = value
        elif name in Credit.model_fields:
            merged.setdefault("credit", {})[name] = str(value) if isinstance(value, Path) else value

    named = [{"score": column} for column in _listed(given.get("scores", ()))]
    named += [{"prediction": column} for column in _listed(given.get("predictions", ()))]
    named += [{"class_scores": dict(given["class_scores"])}] if given.get("class_scores") else []
    if named:
        planned = merged.get("models", [])
        merged["models"] = [next((dict(m) for m in planned if new.items() <= m.items()), new) for new in named]

    scored = [model for model in merged.get("models", []) if model.get("score")]
    thresholds = _listed(given.get("threshold", ()))
    if thresholds and merged.get("models") and (not scored or len(thresholds) not in (1, len(scored))):
        raise InputError(
            f"There are {len(thresholds)} thresholds for {len(scored)} score columns.",
            "Give one for all scores or one per score; a plan can list several per model.",
        )
    for position, model in enumerate(scored):
        if thresholds:
            model["threshold"] = thresholds[position % len(thresholds)]
    for model in merged.get("models", []):
        if "direction" in given and not model.get("prediction"):
            model["direction"] = given["direction"]
    return merged


def _listed(value: Any) -> list[Any]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(value) if isinstance(value, list | tuple) else [value]


def _plain(value: Any) -> list[str]:
    """A value as written and the same value once validated compare equal in this form."""
    return [str(as_text(item)).strip().removesuffix(".0") for item in _listed(value)]


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(node, Mapping):
        for name, child in node.items():
            yield from leaves(child, f"{key}.{name}".lstrip("."))
    elif isinstance(node, list | tuple) and node and isinstance(node[0], Mapping):
        for position, child in enumerate(node, 1):
            yield from leaves(child, f"{key}[{position}]")
    else:
        yield key, node


def _explain(problem: ErrorDetails) -> str:
    location = problem["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"The plan has an unknown key, {key}. {suggest(str(location[-1]), _known_keys(location[:-1]))}"
    if problem["type"] == "missing":
        return f"The plan lacks {key}. Add it."
    if problem["type"] == "value_error":
        return f"In {key or 'the plan'}: {problem['ctx']['error']}."
    if problem["type"] == "tuple_type" and isinstance(problem["input"], Mapping):
        return f"{key} must be a list of tables. Head each one with [[{key}]]."
    if problem["type"] == "too_long":
        return f"{key} has more entries than the limit of {problem['ctx']['max_length']}. Split the report."
    rule = problem["msg"].replace("tuple", "list").replace("Tuple", "List")
    return f"{key} cannot be {quoted([problem['input']])}. {rule}."


def _known_keys(location: Sequence[int | str]) -> list[str]:
    table: Any = Plan
    for part in location:
        if isinstance(part, str):
            annotation = table.model_fields[part].annotation
            table = next(t for t in (annotation, *get_args(annotation)) if hasattr(t, "model_fields"))
    return list(table.model_fields)
