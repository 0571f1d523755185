"""What each column of a file is. A role that could change a number is filled only where it is clear."""

from collections.abc import Sequence
from dataclasses import dataclass

from rocaudit import limits
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.data.subjects import names_a_subject
from rocaudit.starter.endpoints import ProposedEndpoint, propose_endpoints
from rocaudit.starter.models import ProposedModels, propose_models
from rocaudit.starter.names import mentions, says_only
from rocaudit.starter.steps import ProposedSample, exclusion_columns, propose_sample, unknown_codes

MOST_GROUP_LEVELS = 12
# The size that is offered for `pool_below`.
SMALL_LEVEL = 11


@dataclass(frozen=True)
class Choice:
    """The columns that could fill a role. `column` is the one that clearly does; if none, the author must choose."""

    candidates: list[ColumnPreview]
    column: ColumnPreview | None = None

    @classmethod
    def only(cls, candidates: list[ColumnPreview]) -> "Choice":
        return cls(candidates, candidates[0] if len(candidates) == 1 else None)


@dataclass(frozen=True)
class Roles:
    # By the plan's key, such as "label" or "grade".
    choices: dict[str, Choice]
    # The mean rows of a cluster, where that is enough to ask what kind they are.
    large_clusters: int | None
    models: ProposedModels
    groups: list[str]
    ages: list[str]
    unused: list[str]
    endpoints: list[ProposedEndpoint]
    # The label's values that may mean no reference result.
    unknown: list[str]
    sample: ProposedSample | None
    exclusions: list[ColumnPreview]
    has_small_levels: bool


def propose_roles(
    preview: Preview, profile: str, status: Choice | None = None, times: Sequence[ColumnPreview] = ()
) -> Roles:
    """With a time to event, `status` and `times` are the columns of the outcome."""
    free = [column for column in preview.columns if column not in times]
    sample = propose_sample(free)
    # A column that is only named like a sample may yet be the label, as `test` can be.
    free = [column for column in free if not (sample and sample.is_clear and column is sample.column)]
    choices = {"label": status or label_among(free)}
    label, unknown = choices["label"].column, []
    endpoints = [] if status else propose_endpoints(preview, free)
    # Beside a plain label with a model of its own, `diabetes` and `diabetes_risk` only describe the subject.
    taken = {name for endpoint in endpoints for name in (endpoint.label.name, *endpoint.models.columns)}
    rest = [column for column in free if column.name not in taken and column is not label]
    if label and label.name not in taken and propose_models(preview, label, rest).scores:
        endpoints, taken = [], set()
    free = [column for column in free if column.name not in taken and (endpoints or column is not label)]
    if endpoints:
        unknown = list(dict.fromkeys(code for endpoint in endpoints for code in endpoint.unknown))
    elif label and not status:
        unknown = unknown_codes(preview, label)
        preview = preview.without(label.name, unknown)
        label = preview.column(label.name)
        choices["label"] = Choice([label], label)
    exclusions = exclusion_columns(free)
    free = [column for column in free if column not in exclusions and not (sample and column is sample.column)]

    def offer(role: str, choice: Choice) -> None:
        choices[role] = choice
        free[:] = [column for column in free if column not in choice.candidates]

    def called(kind: str, *fillers: str) -> list[ColumnPreview]:
        return [column for column in free if mentions(column.name, kind) and says_only(column.name, kind, *fillers)]

    ids = [column for column in free if _is_id(column)]
    offer("cluster", Choice.only([c for c in ids if c.repeats and names_a_subject(c.name)]))
    offer("id", Choice.only([column for column in ids if not column.repeats][:1]))
    # A name cannot tell a tally from a count of visits, or a sampling weight from a body weight.
    offer("count", Choice([column for column in called("count", "row") if column.whole_numbers]))
    offer("weight", Choice([column for column in called("weight", "weight filler") if column.numeric]))
    offer("period", Choice.only(called("period", "period filler")))
    if profile == "credit":
        for role, kinds in (("pd", ["grade", "pd"]), ("end_grade", ["grade", "end"]), ("grade", ["grade"])):
            offer(role, Choice.only([c for c in free if all(mentions(c.name, kind) for kind in kinds)]))
        offer("exposure", Choice.only(called("exposure")))

    ages = [column for column in called("age") if column.numeric and column.distinct > MOST_GROUP_LEVELS][:1]
    outputs = [column for column in free if column not in (*ids, *ages)]
    models = ProposedModels() if endpoints else propose_models(preview, None if status else label, outputs)
    free = [column for column in free if column.name not in models.columns and column not in ages]
    groups = [c for c in free if c.repeats and 1 < c.distinct <= MOST_GROUP_LEVELS and not _may_be_a_result(c)]
    groups = [column for column in groups if label or endpoints or column not in choices["label"].candidates]
    groups = groups[: limits.GROUP_COLUMNS - 1] + ages

    cluster = choices["cluster"].column
    mean_rows = preview.rows // cluster.distinct if cluster else 0
    large_clusters = mean_rows if mean_rows >= limits.LARGE_CLUSTER_ROWS else None
    unused = [column for column in free if column not in groups]
    sizes = (preview.cells[column.name].unique_counts() for column in groups if column not in ages)
    return Roles(
        choices,
        large_clusters,
        models,
        groups=[column.name for column in groups],
        ages=[column.name for column in ages],
        unused=[column.name for column in unused],
        endpoints=endpoints,
        unknown=unknown,
        sample=sample,
        exclusions=exclusions,
        has_small_levels=any((size < SMALL_LEVEL).any() for size in sizes),
    )


def label_among(columns: list[ColumnPreview]) -> Choice:
    """Clear if one column's name says so, or if one is called a class and no other column has two values."""
    possible = [
        column
        for column in columns
        if 1 < column.distinct <= limits.CLASSES
        and (column.whole_numbers or not column.numeric)
        and not mentions(column.name, "output", "score")
    ]
    named = [column for column in possible if mentions(column.name, "label", "class")]
    plainly = [column for column in named if says_only(column.name, "label", "class", "label filler")]
    two_valued = [column for column in possible if column.distinct == 2 and column not in named]
    strongly = [column for column in named if mentions(column.name, "label")]
    rivals = strongly or named + two_valued
    is_clear = len(rivals) == 1 and rivals[0] in plainly
    return Choice(named + two_valued or possible, rivals[0] if is_clear else None)


def _is_id(column: ColumnPreview) -> bool:
    is_named = names_a_subject(column.name) or mentions(column.name, "id")
    # A column called `case` with two values tells cases from controls.
    return is_named and (column.whole_numbers or not column.numeric) and column.distinct > 2


def _may_be_a_result(column: ColumnPreview) -> bool:
    """Subgroups cut by an outcome or by a model's output would mislead."""
    return mentions(column.name, "label", "output", "score", "rating") or (column.numeric and not column.whole_numbers)
