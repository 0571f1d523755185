"""From a plan and a table to Results."""

import hashlib
import math
import os
import platform
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import rocaudit
from rocaudit import limits
from rocaudit.assets import read_assets
from rocaudit.data.baseline import read_baseline
from rocaudit.data.dataset import read_dataset
from rocaudit.errors import InputError
from rocaudit.model.estimate import Estimate
from rocaudit.model.provenance import RowAccount
from rocaudit.model.results import Assets, Results, reported_as
from rocaudit.plan.build import BuiltPlan
from rocaudit.plan.stored import as_toml, results_in_place_of, without_paths
from rocaudit.preparation import check_absent_results, in_canonical_order, with_defaults_from_data
from rocaudit.progress import Progress
from rocaudit.sections.registry import SECTIONS
from rocaudit.sections.section import Part
from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.study import Study
from rocaudit.verdict import judge_all, verdict_of

_LIBRARIES = ("numpy", "scipy", "numba", "polars", "matplotlib", "jinja2", "weasyprint")
_REHEARSAL_ROWS = 200
_REHEARSAL_RESAMPLES = 32
# With less work than this (rows times resamples) the analysis is quicker than a rehearsal would be.
_LONG_WORK = 100_000_000


def analyse(
    source: object, built: BuiltPlan, progress: Progress, jobs: int | None = None, assets: Assets | None = None
) -> Results:
    """`source` is a path or a table; None is the plan's own file. `assets` stands in for the style's files."""
    plan = built.plan
    source = plan.data.file if source is None else source
    if source is None:
        raise InputError("No data are named.", "Give a data file, or file under [data] in the plan.")
    assets, date = assets or read_assets(plan.style), report_date()
    progress.stage("Reading the data")
    dataset = read_dataset(source, plan)
    baseline = read_baseline(_baseline_path(plan.credit.baseline, source), plan) if plan.credit.baseline else None
    plan = with_defaults_from_data(plan, dataset)
    check_absent_results(plan, dataset, ())

    progress.stage("Sorting")
    dataset = replace(dataset, sample=in_canonical_order(dataset.sample, plan))
    labelled = dataset.labelled
    resampling = Resampling(plan.analysis.n_resamples, plan.analysis.seed, jobs, progress.advance)
    study = Study(plan, dataset.sample, dataset.account, resampling, labelled, baseline, scored_rows=dataset.scored)
    if plan.criteria and study.design.rows * resampling.n_resamples > _LONG_WORK:
        check_absent_results(plan, dataset, judge_all(plan, _estimates(rehearsal(study), Progress())[0]))
    estimates, parts = _estimates(study, progress)
    judgements = judge_all(plan, estimates)
    check_absent_results(plan, dataset, judgements)

    named = isinstance(source, str | os.PathLike) and str(source) != "-"
    data = plan.data.model_copy(update={"file": dataset.source.name if named else None})
    stored = without_paths(plan.model_copy(update={"data": data}))
    plan_sha256 = hashlib.sha256(as_toml(stored, built.protocol_sha256).encode()).hexdigest()
    # Without the protocol's hash, so that running the folder's own plan again gives the same id.
    serial = hashlib.sha256((as_toml(stored) + dataset.source.sha256).encode()).hexdigest()[:10].upper()
    return Results(
        verdict=verdict_of(judgements),
        date=date,
        document_id=plan.style.document_id or f"RA-{serial}",
        software=software(),
        plan=stored,
        plan_sha256=plan_sha256,
        protocol_sha256=built.protocol_sha256,
        plan_file_sha256=built.plan_file_sha256,
        completed_by_flags=built.completed_by_flags,
        inputs={"data": dataset.source} | ({"baseline": baseline.source} if baseline else {}),
        rows=dataset.account,
        classes=dataset.sample.label.levels,
        criteria=judgements,
        findings=tuple(replace(f, section=name) for name, part in parts.items() for f in part.findings),
        headlines=tuple(
            e.key._replace(metric=reported_as(e.metric, plan)) for p in parts.values() for e in p.headlines
        ),
        estimates=tuple(estimates),
        sections={name: _plain(part.details) for name, part in parts.items()},
        assets=assets,
    )


def check_against_data(source: object, built: BuiltPlan, progress: Progress, jobs: int | None) -> RowAccount:
    """Refuse whatever `analyse` would, by running it with the fewest resamples and keeping no result."""
    quick = built.plan.analysis.model_copy(update={"n_resamples": limits.MIN_RESAMPLES})
    return analyse(source, built._replace(plan=built.plan.model_copy(update={"analysis": quick})), progress, jobs).rows


def _baseline_path(named: str, source: object) -> str:
    """A report folder's plan has only the baseline's name, so the file is looked for beside the data."""
    if isinstance(source, str | os.PathLike) and results_in_place_of(Path(named), "credit", "baseline"):
        return str(Path(source).parent / Path(named).name)
    return named


def rehearsal(study: Study) -> Study:
    """A study of a few rows. It gives estimates of the same keys, so criteria can be checked on it at once."""
    rows = np.unique(np.linspace(0, study.design.rows - 1, _REHEARSAL_ROWS).astype(np.int64))
    labelled = study.labelled and study.labelled.take(np.arange(min(_REHEARSAL_ROWS, study.labelled.design.rows)))
    resampling = Resampling(_REHEARSAL_RESAMPLES, seed=0)
    return replace(study, sample=study.sample.take(rows), labelled=labelled, resampling=resampling)


def software() -> dict[str, str]:
    versions = {name: version(name) for name in _LIBRARIES}
    return {"rocaudit": rocaudit.__version__, "python": platform.python_version(), **versions}


def _estimates(study: Study, progress: Progress) -> tuple[list[Estimate], dict[str, Part]]:
    parts = {}
    for section in SECTIONS:
        if section.applies(study):
            progress.stage(f"Computing: {section.title.lower()}")
            parts[section.name] = section.compute(study)
    estimates = [estimate for part in parts.values() for estimate in part.estimates]
    if study.plan.data.reference == "comparator":
        estimates = [estimate.with_(metric=reported_as(estimate.metric, study.plan)) for estimate in estimates]
    return estimates, parts


def report_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return (datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)).date().isoformat()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH cannot be {epoch!r}.", "Give seconds since 1970, or unset it.") from None


def _plain(details: Any) -> Any:
    """As JSON gives it back, so that a stored report renders like a fresh one."""
    if isinstance(details, np.ndarray | np.generic):
        details = details.tolist()
    if isinstance(details, dict):
        return {str(key): _plain(value) for key, value in details.items()}
    if isinstance(details, list | tuple):
        return [_plain(value) for value in details]
    return None if isinstance(details, float) and not math.isfinite(details) else details
