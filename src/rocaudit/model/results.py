"""What `results.json` holds: facts, and no layout. Every document is made from this and nothing else."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from rocaudit.model.curve import Curve, Kind
from rocaudit.model.estimate import Estimate
from rocaudit.model.index import Index
from rocaudit.model.judgement import Judgement, Verdict
from rocaudit.model.keys import Subset
from rocaudit.model.messages import Finding
from rocaudit.model.provenance import RowAccount, Source
from rocaudit.plan import Plan


@dataclass(frozen=True)
class Assets:
    """The house style's files, kept so that the documents can be rebuilt: a data URI, and template sources."""

    logo: str | None
    templates: dict[str, str]


class Results(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    format_version: Literal[2] = 2
    verdict: Verdict
    date: str
    document_id: str
    software: dict[str, str]
    plan: Plan
    # Of the folder's plan.toml.
    plan_sha256: str
    # Of the protocol as it was written, and of the plan file's bytes if there was one. Release 0.1 stored neither.
    protocol_sha256: str | None = None
    plan_file_sha256: str | None = None
    completed_by_flags: tuple[str, ...]
    inputs: dict[str, Source]
    rows: RowAccount
    classes: tuple[str, ...]
    # The names of the analyses that ran.
    analyses: tuple[str, ...]
    criteria: tuple[Judgement, ...]
    findings: tuple[Finding, ...]
    estimates: tuple[Estimate, ...]
    curves: tuple[Curve, ...]
    assets: Assets

    @cached_property
    def index(self) -> Index:
        return Index(self.estimates, comparator=self.plan.data.reference == "comparator")

    @property
    def binary(self) -> bool:
        return self.plan.data.positive is not None

    def curve(self, kind: Kind, model: str = "", subset: Subset = ()) -> Curve | None:
        return next((c for c in self.curves if (c.kind, c.model, c.subset) == (kind, model, subset)), None)

    def goals_of(self, estimate: Estimate) -> list[float]:
        """The goals that criteria set for its value or bounds, in its own order of a pair."""
        signs = {estimate.key.swapped(): -1, estimate.key: 1}
        judged = [j for j in self.criteria if j.estimate.key in signs and j.criterion.on != "p_value"]
        return [signs[j.estimate.key] * goal for j in judged for goal in j.criterion.goals]

    def with_(self, **changes: object) -> "Results":
        """A copy. Unlike pydantic's own, it does not keep the index of the original."""
        return self.model_construct(**{name: getattr(self, name) for name in type(self).model_fields} | changes)
