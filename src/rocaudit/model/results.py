"""What `results.json` holds. Every document is made from this and nothing else."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate, Key
from rocaudit.model.provenance import RowAccount, Source
from rocaudit.plan import Criterion, Plan

Verdict = Literal["met", "not_met", "none"]


@dataclass(frozen=True)
class Finding:
    """A sentence or two for page one. `section` names where the evidence is."""

    kind: Literal["result", "warning"]
    text: str
    section: str = ""
    code: str = ""


@dataclass(frozen=True)
class Judgement:
    """A criterion, the estimate that it selected (in the criterion's order of a pair), and the outcome."""

    criterion: Criterion
    estimate: Estimate
    met: bool


@dataclass(frozen=True)
class Assets:
    """The house style's files, kept so that the documents can be rebuilt: a data URI, and template sources."""

    logo: str | None
    templates: dict[str, str]


class Results(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    format_version: Literal[1] = 1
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
    criteria: tuple[Judgement, ...]
    findings: tuple[Finding, ...]
    headlines: tuple[Key, ...]
    estimates: tuple[Estimate, ...]
    # Each section that applies, in order, with the curves and layout that its estimates do not hold.
    sections: dict[str, dict[str, Any]]
    assets: Assets

    def find(
        self, metric: str, model: str = "", *, versus: str = "", subset: str = "", at: str = "", method: str = ""
    ) -> Estimate | None:
        """One estimate: the primary one, unless a method is named."""
        methods = self.methods_of(metric, model, versus=versus, subset=subset, at=at)
        return next((e for e in methods if (e.method == method if method else e.primary)), None)

    def get(self, metric: str, model: str = "", **where: str) -> Estimate:
        """As `find`, for an estimate that must be there."""
        found = self.find(metric, model, **where)
        if found is None:
            raise KeyError(f"There is no estimate of {metric!r} for model {model!r} with {where}.")
        return found

    def model_index(self, name: str) -> int:
        return [model.name for model in self.plan.models].index(name)

    def methods_of(
        self, metric: str, model: str = "", *, versus: str = "", subset: str = "", at: str = ""
    ) -> list[Estimate]:
        """One estimate by each of its methods."""
        return self._by_key.get(Key(reported_as(metric, self.plan), model, versus, subset, at), [])

    @cached_property
    def _by_key(self) -> dict[Key, list[Estimate]]:
        by_key: dict[Key, list[Estimate]] = {}
        for estimate in self.estimates:
            by_key.setdefault(estimate.key, []).append(estimate)
        return by_key


def reported_as(metric: str, plan: Plan) -> str:
    """The metric's name under this plan."""
    return catalogue.AS_AGREEMENT.get(metric, metric) if plan.data.reference == "comparator" else metric
