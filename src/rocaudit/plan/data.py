"""The plan's [data] table: the files, and the role of each column."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rocaudit import limits
from rocaudit.errors import quoted
from rocaudit.plan.base import Name, OneOrMore, Proposed, repeated
from rocaudit.plan.steps import Aggregate, Exclude, Join


class Data(Proposed):
    file: str | None = None
    sheet: Name | None = None
    encoding: Name | None = None
    decimal: Literal[".", ","] | None = None

    join: Annotated[OneOrMore[Join], Field(max_length=limits.JOINS)] = ()
    exclude: Annotated[OneOrMore[Exclude], Field(max_length=limits.EXCLUSIONS)] = ()
    aggregate: Aggregate | None = None
    sample: Name | None = None
    main_sample: Name | None = None
    sample_order: OneOrMore[Name] = ()

    # Empty where each endpoint has its own, or where only stability is measured.
    label: Name | Literal[""] = ""
    positive: Name | None = None
    classes: tuple[Name, ...] = ()
    # With a time to event, `label` says how follow-up ended. plan/time_to_event.py has the rules.
    time: Name | None = None
    horizon: Annotated[float, Field(gt=0)] | None = None
    censored: OneOrMore[Name] | None = None
    competing: OneOrMore[Name] | None = None
    unknown: OneOrMore[Name] = ()
    id: Name | None = None
    cluster: Name | None = None
    cluster_kind: Literal["subject", "site"] | None = None
    count: Name | None = None
    weight: Name | None = None
    groups: Annotated[OneOrMore[Name], Field(max_length=limits.GROUP_COLUMNS)] = ()
    breaks: dict[Name, OneOrMore[float]] = Field(default_factory=dict)
    pool_below: Annotated[int, Field(ge=2)] | None = None
    period: Name | None = None
    period_unit: Literal["month", "quarter", "year"] | None = None
    date_format: Name | None = None

    missing: Literal["exclude", "worst_case"] | None = None
    equivocal: OneOrMore[Name] = ()
    sampling: Literal["cohort", "case_control"] = "cohort"
    reference: Literal["standard", "comparator"] = "standard"
    round_scores: Annotated[int, Field(ge=-12, le=12)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _aggregated_rows_are_no_clusters(cls, given: object) -> object:
        if isinstance(given, dict) and isinstance(aggregate := given.get("aggregate"), dict):
            is_same = "by" in aggregate and given.get("cluster") == aggregate["by"]
            return given | {"cluster": None, "cluster_kind": None} if is_same else given
        return given

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        if reasons := repeated(rule.reason for rule in self.exclude):
            raise ValueError(f"two exclusions have the reason {quoted(reasons)}. Give each its own")
        if self.aggregate and self.count:
            raise ValueError("aggregate needs a row for each observation, and cannot be used with count. Remove one")
        if self.sample and not self.main_sample:
            raise ValueError("sample needs main_sample, the level whose rows give the results. Add it")
        if (self.main_sample or self.sample_order) and not self.sample:
            raise ValueError("main_sample and sample_order need a column named by sample. Add it")
        if self.sample in (*self.groups, self.cluster or "", self.period or "", self.label):
            raise ValueError(
                f"sample names {self.sample!r}, which is also a group, the cluster, the period or the label"
            )
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.count and self.weight:
            raise ValueError(
                "count and weight cannot be used together. Use count for repeated rows, or weight for sampling weights"
            )
        if self.cluster_kind and not self.cluster:
            raise ValueError("cluster_kind needs a column named by cluster. Add cluster, or remove cluster_kind")
        if len(set(self.groups)) < len(self.groups):
            raise ValueError("groups names a column twice. Name each once")
        for column, breaks in self.breaks.items():
            if not breaks or any(low >= high for low, high in pairwise(breaks)):
                raise ValueError(f"the breaks of {column!r} must rise, such as [50, 65]")
        return self
