"""From a plan and a table to Results."""

import hashlib
import os
import platform
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path

import rocaudit
from rocaudit import limits
from rocaudit.analysis.assets import read_assets
from rocaudit.analysis.endpoint import AnalysedEndpoint, analyse_endpoint
from rocaudit.analysis.lights import check_limits_apply
from rocaudit.data.baseline import read_baseline
from rocaudit.data.dataset import read_datasets
from rocaudit.errors import InputError
from rocaudit.model.judgement import Judgement, in_order_of_testing, verdict_of
from rocaudit.model.messages import Finding
from rocaudit.model.provenance import report_date
from rocaudit.model.results import Assets, Results, default_document_id
from rocaudit.plan import Plan
from rocaudit.plan.build import BuiltPlan
from rocaudit.plan.endpoints import criteria_of, endpoint_plans, naming_endpoint, with_endpoint_plans
from rocaudit.plan.stored import as_toml, results_in_place_of, without_paths
from rocaudit.progress import Progress

_LIBRARIES = ("numpy", "scipy", "numba", "polars", "matplotlib", "jinja2", "weasyprint")


def analyse(
    source: object,
    built: BuiltPlan,
    progress: Progress,
    jobs: int | None = None,
    assets: Assets | None = None,
    wanted_pairs: Collection[tuple[str, str]] = (),
) -> Results:
    """`source` is a path or a table; None is the plan's own file. `assets` stands in for the style's files.

    The `wanted_pairs` of models are compared within subgroups, even where not every pair is.
    The findings have no text yet: `report.wording` gives it.
    """
    plan = built.plan
    source = plan.data.file if source is None else source
    if source is None:
        raise InputError("No data are named.", "Give a data file, or file under [data] in the plan.")
    assets, date = assets or read_assets(plan.style), report_date()
    progress.stage("Reading the data")
    plans, endpoints = endpoint_plans(plan), []
    for (name, own), dataset in zip(plans.items(), read_datasets(source, list(plans.values())), strict=True):
        baseline = read_baseline(_baseline_path(own.credit.baseline, source), own) if own.credit.baseline else None
        with naming_endpoint(plan, name):
            endpoints.append(analyse_endpoint(name, own, dataset, baseline, progress, jobs, wanted_pairs))
    first, judgements = endpoints[0], _in_plans_order(plan, endpoints)

    named = isinstance(source, str | os.PathLike) and str(source) != "-"
    plan = with_endpoint_plans(plan, {endpoint.facts.name: endpoint.plan for endpoint in endpoints})
    data = plan.data.model_copy(update={"file": first.inputs["data"].name if named else None})
    plan = without_paths(plan.model_copy(update={"data": data}))
    plan_sha256 = hashlib.sha256(as_toml(plan, built.protocol_sha256).encode()).hexdigest()
    findings = [finding for endpoint in endpoints for finding in endpoint.findings(judgements)]
    if built.completed_by_flags:
        findings.append(Finding("warning", "completed_by_flags", "provenance"))
    results = Results(
        verdict=verdict_of(judgements),
        date=date,
        document_id=plan.style.document_id or default_document_id(plan, first.inputs),
        software=software(),
        plan=plan,
        plan_sha256=plan_sha256,
        protocol_sha256=built.protocol_sha256,
        plan_file_sha256=built.plan_file_sha256,
        completed_by_flags=built.completed_by_flags,
        inputs=first.inputs,
        rows=first.facts.rows,
        classes=first.facts.classes,
        analyses=first.facts.analyses,
        endpoints=tuple(endpoint.facts for endpoint in endpoints) if plan.endpoints else (),
        criteria=judgements,
        findings=tuple(findings),
        estimates=tuple(estimate for endpoint in endpoints for estimate in endpoint.estimates()),
        curves=tuple(curve for endpoint in endpoints for curve in endpoint.curves()),
        assets=assets,
    )
    # The limits of a bank's whole year also serve a report that can measure only some of it.
    if results.has_outcomes and not results.has_no_defaults:
        check_limits_apply(plan, results.estimates)
    return results


def _in_plans_order(plan: Plan, endpoints: Sequence[AnalysedEndpoint]) -> tuple[Judgement, ...]:
    """The order of testing runs across the endpoints."""
    placed = {
        place: judgement
        for endpoint in endpoints
        for place, judgement in zip(criteria_of(plan, endpoint.facts.name), endpoint.judgements, strict=True)
    }
    return in_order_of_testing([placed[place] for place in sorted(placed)])


def with_fewest_resamples(built: BuiltPlan) -> BuiltPlan:
    """For a run that is made only to see whether anything is refused."""
    quick = built.plan.analysis.model_copy(update={"n_resamples": limits.MIN_RESAMPLES})
    return built._replace(plan=built.plan.model_copy(update={"analysis": quick}))


def software() -> dict[str, str]:
    versions = {name: version(name) for name in _LIBRARIES}
    return {"rocaudit": rocaudit.__version__, "python": platform.python_version(), **versions}


def _baseline_path(named: str, source: object) -> str:
    """A report folder's plan has only the baseline's name, so the file is looked for beside the data."""
    if isinstance(source, str | os.PathLike) and results_in_place_of(Path(named), "credit", "baseline"):
        return str(Path(source).parent / Path(named).name)
    return named
