"""What `results.json` holds: facts, and no layout. Every document is made from this and nothing else."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from rocaudit.model.curve import Curve, Kind
from rocaudit.model.estimate import Estimate
from rocaudit.model.index import Index
from rocaudit.model.judgement import Judgement, Verdict
from rocaudit.model.keys import Subset
from rocaudit.model.messages import Finding
from rocaudit.model.previous import Previous
from rocaudit.model.provenance import RowAccount, Source
from rocaudit.plan import Plan
from rocaudit.plan.endpoints import endpoint_plans
from rocaudit.plan.stored import as_toml


@dataclass(frozen=True)
class Assets:
    """The house style's files, kept so that the documents can be rebuilt: a data URI, and template sources."""

    logo: str | None
    templates: dict[str, str]
    # The Word template, in base64.
    word_template: str | None = None


@dataclass(frozen=True)
class EndpointFacts:
    name: str
    rows: RowAccount
    classes: tuple[str, ...]
    analyses: tuple[str, ...]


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
    # With endpoints, the three fields above are the first one's.
    endpoints: tuple[EndpointFacts, ...] = ()
    criteria: tuple[Judgement, ...]
    findings: tuple[Finding, ...]
    estimates: tuple[Estimate, ...]
    curves: tuple[Curve, ...]
    assets: Assets
    previous: Previous | None = None

    @cached_property
    def index(self) -> Index:
        return Index(self.estimates, comparator=self.plan.data.reference == "comparator")

    @cached_property
    def changes(self) -> tuple[Estimate, ...]:
        return self.previous.changes(self.estimates) if self.previous else ()

    @property
    def marked(self) -> tuple[Estimate, ...]:
        """The estimates in the order by which a page's marks name them."""
        earlier = self.previous.estimates if self.previous else ()
        return *self.estimates, *(j.estimate for j in self.criteria), *earlier, *self.changes

    @property
    def binary(self) -> bool:
        return self.plan.data.positive is not None and not self.plan.data.time and self.has_outcomes

    @property
    def has_outcomes(self) -> bool:
        return bool(self.classes)

    @property
    def has_no_defaults(self) -> bool:
        return any(finding.code == "no_defaults" for finding in self.findings)

    def curve(self, kind: Kind, model: str = "", subset: Subset = ()) -> Curve | None:
        return next((c for c in self.curves if (c.kind, c.model, c.subset) == (kind, model, subset)), None)

    def goals_of(self, estimate: Estimate) -> list[float]:
        """The goals that criteria set for its value or bounds, in its own order of a pair."""
        signs = {estimate.key.swapped(): -1, estimate.key: 1}
        judged = [j for j in self.criteria if j.estimate.key in signs and j.criterion.on != "p_value"]
        return [signs[j.estimate.key] * goal for j in judged for goal in j.criterion.goals]

    def of_endpoint(self, name: str) -> "Results":
        """The results as if that endpoint were the whole study. Without endpoints, the name is empty."""
        return self._by_endpoint[name] if self.endpoints else self

    @cached_property
    def _by_endpoint(self) -> dict[str, "Results"]:
        plans = endpoint_plans(self.plan)
        return {
            own.name: self.with_(
                plan=plans[own.name],
                rows=own.rows,
                classes=own.classes,
                analyses=own.analyses,
                endpoints=(),
                criteria=tuple(j for j in self.criteria if j.estimate.endpoint == own.name),
                findings=tuple(finding for finding in self.findings if finding.endpoint == own.name),
                estimates=tuple(estimate for estimate in self.estimates if estimate.endpoint == own.name),
                curves=tuple(curve for curve in self.curves if curve.endpoint == own.name),
            )
            for own in self.endpoints
        }

    def with_(self, **changes: Any) -> "Results":
        """A copy. Unlike pydantic's own, it keeps nothing that was derived from the original, unless it still holds."""
        copy = self.model_construct(**{name: getattr(self, name) for name in type(self).model_fields} | changes)
        if "index" in vars(self) and not changes.keys() & {"estimates", "plan"}:
            vars(copy)["index"] = self.index
        return copy


def default_document_id(plan: Plan, inputs: Mapping[str, Source]) -> str:
    """Without the protocol's hash, so that running a folder's own plan again gives the same id."""
    content = as_toml(plan) + "".join(source.sha256 for source in inputs.values())
    return f"RA-{hashlib.sha256(content.encode()).hexdigest()[:10].upper()}"
