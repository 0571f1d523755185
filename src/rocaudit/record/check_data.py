"""Analysing the data again, and comparing every stored number with what comes out."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import rocaudit
from rocaudit.errors import InputError, quoted
from rocaudit.model.provenance import Source
from rocaudit.model.results import Results
from rocaudit.plan import Plan
from rocaudit.plan.build import BuiltPlan
from rocaudit.plan.stored import with_joined_files
from rocaudit.progress import Progress
from rocaudit.record.check_numbers import LIBRARIES, check_numbers
from rocaudit.record.files import RESULTS
from rocaudit.record.line_ends import hashes_with_either_line_end
from rocaudit.record.outcomes import Check, differing, other_versions


@dataclass(frozen=True)
class Inputs:
    """`data` is a path or a table. `sheet` and `encoding` are for a file that was saved in another form."""

    data: object
    baseline: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    jobs: int | None = None
    # The joined files, in the plan's order, if they are not beside the data under their own names.
    joined: Sequence[Path] = ()

    @property
    def path(self) -> Path | None:
        from rocaudit.data.formats.files import from_home

        is_file = isinstance(self.data, str | os.PathLike) and str(self.data) != "-"
        return from_home(str(self.data)) if is_file else None


def check_data(results: Results, inputs: Inputs, same_rendering: bool, progress: Progress) -> Iterator[Check]:
    same_code = same_rendering and results.software.get("rocaudit") == rocaudit.__version__
    files = _files(results, inputs)
    try:
        fresh, refusal = _analyse(results, _plan(results.plan, inputs, files), inputs, same_code, progress)
    except InputError as error:
        other = [role for role, file in files.items() if not _has_hash(file, results.inputs.get(role))]
        yield from (_other_hash(role, same_numbers=False) for role in other)
        versions = "" if other else other_versions(results.software, ["rocaudit", *LIBRARIES])
        yield differing("The data cannot be analysed under the report's plan.", [str(error)], versions)
        return

    numbers = list(check_numbers(results, fresh, same_code))
    same_numbers = all(check.outcome in ("passed", "limit") and not check.details for check in numbers)
    for role in fresh.inputs | results.inputs:
        yield _hash(role, results.inputs.get(role), fresh.inputs.get(role), files.get(role), same_numbers)
    yield from numbers
    if refusal:
        yield Check("undecided", "This release would not judge the report's criteria as they stand.", (refusal,))
    yield Check("limit", "That the data are true, complete or independent of the model's training.")


def _analyse(results: Results, plan: Plan, inputs: Inputs, same_code: bool, progress: Progress) -> tuple[Results, str]:
    """Today's results. If today's rules refuse another release's criteria, they are left out, and the text says why."""
    from rocaudit.analysis.run import analyse

    # Another release may have compared more pairs of models within subgroups than this one would.
    groups = set(plan.data.groups)
    pairs = {(e.model, e.versus) for e in results.estimates if e.versus and groups.intersection(dict(e.subset))}

    def under(plan: Plan) -> Results:
        built = BuiltPlan(plan, results.completed_by_flags)
        return analyse(inputs.data, built, progress, inputs.jobs, results.assets, () if same_code else pairs)

    try:
        return under(plan), ""
    except InputError as refusal:
        if same_code or not plan.criteria or inputs.path is None:
            raise
        return under(plan.model_copy(update={"criteria": ()})), str(refusal)


def _files(results: Results, inputs: Inputs) -> dict[str, Path]:
    """The files that will be read. One that cannot be opened is the caller's slip, and no mismatch."""
    files = {"data": inputs.path} if inputs.path else {}
    if name := results.plan.credit.baseline:
        files["baseline"] = inputs.baseline or (inputs.path or Path()).parent / Path(name).name
    elif inputs.baseline:
        raise InputError("The report used no baseline.", "Drop --baseline.")
    joins = results.plan.data.join
    if inputs.joined and len(inputs.joined) != len(joins):
        raise InputError(f"The report joined {len(joins)} files.", "Give --join once for each, in the plan's order.")
    beside = [(inputs.path or Path()).parent / Path(join.file).name for join in joins]
    files |= {f"join {step}": file for step, file in enumerate(inputs.joined or beside, 1)}
    for role, file in files.items():
        if file.is_dir() or not os.access(file, os.R_OK):
            raise InputError(
                f"Cannot read the {role} file {quoted([file])}.", f"Give its path with --{role.split()[0]}."
            )
    return files


def _plan(plan: Plan, inputs: Inputs, files: dict[str, Path]) -> Plan:
    reading = {"sheet": inputs.sheet or plan.data.sheet, "encoding": inputs.encoding or plan.data.encoding}
    baseline = {"baseline": str(files["baseline"])} if "baseline" in files else {}
    plan = with_joined_files(plan, [file for role, file in files.items() if role.startswith("join")])
    return plan.model_copy(
        update={"data": plan.data.model_copy(update=reading), "credit": plan.credit.model_copy(update=baseline)}
    )


def _has_hash(file: Path, source: Source | None) -> bool:
    """Allowing for git, which may have converted the file's line ends."""
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return source is not None and (source.sha256 == digest or source.sha256 in hashes_with_either_line_end(file))


def _hash(role: str, stored: Source | None, fresh: Source | None, file: Path | None, same_numbers: bool) -> Check:
    if stored is None or fresh is None:
        return Check("mismatch", f"The plan and the inputs in {RESULTS} disagree on whether there is a {role} file.")
    if stored.sha256 == fresh.sha256:
        return Check("passed", f"{_hash_of(role)} is the one that the report states.")
    if file and file.is_file() and _has_hash(file, stored):
        return Check("passed", f"{_hash_of(role)} is the one that the report states, with other line ends.")
    if (stored.name == "table") != (fresh.name == "table"):
        return Check(
            "limit",
            f"That these are the very {role}: the hash of a table in memory cannot be compared with that of a file.",
        )
    return _other_hash(role, same_numbers)


def _hash_of(role: str) -> str:
    return f"The SHA-256 of the {role.replace('join ', 'file in join ')}"


def _other_hash(role: str, same_numbers: bool) -> Check:
    text = f"{_hash_of(role)} is not the one that the report states"
    if same_numbers:
        text += ", though no number differs. It may be the same rows in another form, or an edit that moves no result"
    return Check("mismatch", f"{text}.")
