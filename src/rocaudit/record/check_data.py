"""Analysing the data again, and comparing every stored number with what comes out."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rocaudit.errors import InputError, quoted
from rocaudit.model.provenance import Source
from rocaudit.model.results import Results
from rocaudit.plan import Plan
from rocaudit.plan.build import BuiltPlan
from rocaudit.progress import Progress
from rocaudit.record.checks import TOLERANCE, Check, by_name, differences, differing, other_versions
from rocaudit.record.folder import RESULTS

_COMPUTING = ("rocaudit", "numpy", "scipy", "numba", "polars")
_DERIVED = {"verdict", "rows", "classes", "criteria", "findings", "headlines", "sections"}


@dataclass(frozen=True)
class Inputs:
    """`data` is a path or a table. `sheet` and `encoding` are for a file that was saved in another form."""

    data: object
    baseline: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    jobs: int | None = None

    @property
    def path(self) -> Path | None:
        is_file = isinstance(self.data, str | os.PathLike) and str(self.data) != "-"
        return Path(str(self.data)).expanduser() if is_file else None


def check_data(results: Results, inputs: Inputs, progress: Progress) -> Iterator[Check]:
    from rocaudit.analysis import analyse

    versions = other_versions(results.software, _COMPUTING)
    files = _files(results, inputs)
    try:
        built = BuiltPlan(_plan(results.plan, inputs, files), results.completed_by_flags)
        fresh = analyse(inputs.data, built, progress, inputs.jobs, results.assets)
    except InputError as error:
        other = [role for role, file in files.items() if _is_other(file, results.inputs.get(role))]
        yield from (_other_hash(role, same_numbers=False) for role in other)
        yield differing("The data cannot be analysed under the report's plan.", [str(error)], "" if other else versions)
        return

    numbers = list(_numbers(results, fresh, versions))
    same_numbers = all(check.outcome == "passed" for check in numbers)
    for role in fresh.inputs | results.inputs:
        yield _hash(role, results.inputs.get(role), fresh.inputs.get(role), same_numbers)
    yield from numbers
    yield Check("limit", "That the data are true, complete or independent of the model's training.")


def _files(results: Results, inputs: Inputs) -> dict[str, Path]:
    """The files that will be read. One that cannot be opened is the caller's slip, and no mismatch."""
    files = {"data": inputs.path} if inputs.path else {}
    if name := results.plan.credit.baseline:
        files["baseline"] = inputs.baseline or (inputs.path or Path()).parent / Path(name).name
    elif inputs.baseline:
        raise InputError("The report used no baseline.", "Drop --baseline.")
    for role, file in files.items():
        if file.is_dir() or not os.access(file, os.R_OK):
            raise InputError(f"Cannot read the {role} file {quoted([file])}.", f"Give its path with --{role}.")
    return files


def _plan(plan: Plan, inputs: Inputs, files: dict[str, Path]) -> Plan:
    reading = {"sheet": inputs.sheet or plan.data.sheet, "encoding": inputs.encoding or plan.data.encoding}
    baseline = {"baseline": str(files["baseline"])} if "baseline" in files else {}
    return plan.model_copy(
        update={"data": plan.data.model_copy(update=reading), "credit": plan.credit.model_copy(update=baseline)}
    )


def _is_other(file: Path, source: Source | None) -> bool:
    with file.open("rb") as stream:
        return source is None or hashlib.file_digest(stream, "sha256").hexdigest() != source.sha256


def _hash(role: str, stored: Source | None, fresh: Source | None, same_numbers: bool) -> Check:
    if stored is None or fresh is None:
        return Check("mismatch", f"The plan and the inputs in {RESULTS} disagree on whether there is a {role} file.")
    if stored.sha256 == fresh.sha256:
        return Check("passed", f"The SHA-256 of the {role} is the one that the report states.")
    if (stored.name == "table") != (fresh.name == "table"):
        return Check(
            "limit",
            f"That these are the very {role}: the hash of a table in memory cannot be compared with that of a file.",
        )
    return _other_hash(role, same_numbers)


def _other_hash(role: str, same_numbers: bool) -> Check:
    text = f"The SHA-256 of the {role} is not the one that the report states"
    if same_numbers:
        text += ", though no number differs. It may be the same rows in another form, or an edit that moves no result"
    return Check("mismatch", f"{text}.")


def _numbers(results: Results, fresh: Results, versions: str) -> Iterator[Check]:
    stored, recomputed = by_name(results.estimates), by_name(fresh.estimates)
    shared = {name: recomputed[name] for name in stored if name in recomputed}
    if changed := list(differences(stored, shared)):
        # Another library might move a bootstrap interval, but only another rocaudit can move the estimate itself.
        if any(differences(_values(stored), _values(shared))):
            versions = other_versions(results.software, ["rocaudit"])
        yield differing(f"Estimates in {RESULTS} differ from those that the data give.", changed, versions)
    else:
        closeness = "exactly" if stored == shared else f"within a relative {TOLERANCE:g}"
        yield Check("passed", f"All {len(stored):,} estimates were recomputed from the data, and agree {closeness}.")

    rest = [f"{name}: not stored" for name in recomputed if name not in stored]
    rest += differences(results.model_dump(include=_DERIVED), fresh.model_dump(include=_DERIVED))
    if rest:
        yield differing(
            f"Counts, findings or curves in {RESULTS} differ from those that the data give.", rest, versions
        )
    else:
        yield Check("passed", "The row counts, findings, curves and verdict were recomputed too, and agree.")


def _values(estimates: dict[str, dict[str, Any]]) -> dict[str, float | None]:
    return {name: estimate["value"] for name, estimate in estimates.items()}
