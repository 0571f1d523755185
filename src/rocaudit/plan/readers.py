"""The plan's `[readers]` table, for a study with one row for each read, and what a plan may hold beside it."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from rocaudit.errors import quoted
from rocaudit.plan.base import Name, Proposed

if TYPE_CHECKING:
    from rocaudit.plan.schema import Plan

# The first word of the subset that holds one reader's result.
READER = "reader"
# The keys of [data] that a reader study can have.
_ALLOWED = (
    *("file", "sheet", "encoding", "decimal", "join", "exclude", "label", "positive", "classes", "unknown"),
    *("groups", "breaks", "missing", "equivocal", "sampling"),
)
# What to say of the others, where there is more to say than "Remove it".
_ADVICE = {
    "id": "A read is known by its reader, case and modality",
    "cluster": "The intervals allow for the reads of one case, but not for cases that share a patient or a site",
    "count": "Each read needs a row of its own",
    "weight": "The methods for reader studies take no weights",
    "period": "To compare periods, name their column in groups",
    "sample": "Give each sample a report of its own",
    "aggregate": "Give the table one row for each reader, case and modality",
    "pool_below": "Merge the levels in the table",
    "round_scores": "Round the ratings in the table",
}


class Readers(Proposed):
    reader: Name
    case: Name
    modality: Name
    score: Name | None = None
    direction: Literal["higher", "lower"] = "higher"
    # For ratings in words, lowest first.
    levels: tuple[Name, ...] = ()
    decision: Name | None = None
    threshold: float | None = None
    # A reader that is a model, with a modality of its own.
    standalone: Name | None = None
    standalone_threshold: float | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.score or self.decision):
            raise ValueError("name the ratings with score, the decisions with decision, or both")
        if self.decision and self.threshold is not None:
            raise ValueError("decision and threshold are two ways to one call. Keep decision, if the readers made one")
        if not self.score and (self.levels or self.direction == "lower"):
            raise ValueError("levels and direction describe a score. Remove them, or name a score column")
        if self.levels and self.threshold is not None:
            raise ValueError("ratings in words take no threshold. Name a column of decisions, or write them as numbers")
        if self.standalone_threshold is not None and (self.threshold is None or not self.standalone):
            raise ValueError("standalone_threshold needs standalone and threshold. Add them, or remove it")
        columns = [*self.keys, *filter(None, (self.score, self.decision))]
        for column in columns:
            if columns.count(column) > 1:
                raise ValueError(f"the column {quoted([column])} is named twice. Give each role its own column")
        return self

    @property
    def keys(self) -> tuple[str, str, str]:
        """The columns that tell one read from another."""
        return self.modality, self.reader, self.case

    @property
    def metrics(self) -> tuple[str, ...]:
        of_decisions = ("sensitivity", "specificity") if self.decision or self.threshold is not None else ()
        return ("auc", *of_decisions) if self.score else of_decisions

    def threshold_of(self, standalone: bool) -> float | None:
        return self.standalone_threshold if standalone and self.standalone_threshold is not None else self.threshold


def check_reader_plan(plan: "Plan", readers: Readers) -> None:
    """Nothing that a plan asks for is silently ignored."""
    data, given = plan.data, plan.data.model_dump(exclude_defaults=True)
    if plan.models or plan.endpoints:
        raise ValueError("[readers] takes the place of models and endpoints. Remove them, and their flags")
    for key in (key for key in given if key not in _ALLOWED):
        raise ValueError(f"data.{key} cannot be used with [readers]. {_ADVICE.get(key, 'Remove it')}")
    settings = plan.analysis.model_dump(exclude_defaults=True, exclude={"confidence_level", "n_resamples", "seed"})
    asked = {
        'profile = "credit"': plan.profile == "credit",
        "[credit]": plan.credit.model_dump(exclude_defaults=True),
        "[fraud]": plan.fraud,
        "[fairness]": plan.fairness,
        'missing = "worst_case"': data.missing == "worst_case",
        "report.auc_bands": plan.report.auc_bands is not None,
        **{f"analysis.{key}": True for key in settings},
    }
    for key in filter(asked.get, asked):
        raise ValueError(f"{key} does not apply to a reader study. Remove it")
    if data.label in readers.keys:
        raise ValueError(f"the column {quoted([data.label])} is named twice. Give each role its own column")
    for column in sorted({*data.groups} & {READER, *readers.keys}):
        raise ValueError(f"groups cannot name {quoted([column])}: each reader and modality has results already")
    for position, criterion in enumerate(plan.criteria, 1):
        measure = criterion.metric.partition("_")[0]
        if measure in ("auc", "sensitivity", "specificity") and measure not in readers.metrics:
            needs = "score" if measure == "auc" else "decision or threshold"
            raise ValueError(f"criteria[{position}] is on {criterion.metric}, which needs {needs} under [readers]")
