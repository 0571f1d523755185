"""The checks that need only the folder: each file against the manifest, and the data files against each other."""

import csv
import io
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path

from pydantic import ValidationError

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.plan import Plan
from rocaudit.record.checks import Check, differences, differing, first_few, other_versions
from rocaudit.record.estimates_csv import COLUMNS, as_csv
from rocaudit.record.folder import ESTIMATES, FILES, PLAN, RESULTS, check_format
from rocaudit.record.manifest import MANIFEST, Manifest, sha256
from rocaudit.verdict import judge_all, verdict_of


class Folder:
    """A report's files, read once, so that what is signed or mailed is what was checked."""

    def __init__(self, path: Path) -> None:
        self.contents: dict[str, bytes] = {}
        self.unreadable: dict[str, str] = {}
        self.manifest: Manifest | None = None
        self.results: Results | None = None
        try:
            present = {entry.name for entry in path.iterdir()}
        except OSError as error:
            raise InputError(f"Cannot read {quoted([path])}: {error.strerror}.", "Give a report's folder.") from None
        own = present & {MANIFEST, *FILES}
        if not own - {PLAN}:
            raise InputError(f"{quoted([path])} holds no report.", "Give the folder that `rocaudit report` wrote.")
        self.others = sorted(present - own)
        for name in own:
            self._read(path / name)
        with suppress(KeyError, ValidationError):
            self.manifest = Manifest.model_validate_json(self.contents[MANIFEST])
        with suppress(KeyError, ValidationError):
            self.results = Results.model_validate_json(self.contents[RESULTS])
        # A later release would have written both files. With one alone, its version number is damage.
        if not (self.manifest or self.results) and {MANIFEST, RESULTS} <= self.contents.keys():
            check_format(MANIFEST, self.contents[MANIFEST])

    def _read(self, file: Path) -> None:
        try:
            if file.is_symlink() or not file.is_file():
                self.unreadable[file.name] = "it is a link or a folder, not a file"
            else:
                self.contents[file.name] = file.read_bytes()
        except OSError as error:
            self.unreadable[file.name] = str(error.strerror)


def check_hashes(folder: Folder) -> Iterator[Check]:
    if problems := list(_file_problems(folder)):
        yield from (Check("mismatch", problem) for problem in problems)
    else:
        yield Check("passed", f"The manifest is intact, and its {len(folder.contents) - 1} files have their hashes.")
    if folder.others:
        yield Check("limit", f"Anything about {quoted(folder.others)}: no part of the report.")


def _file_problems(folder: Folder) -> Iterator[str]:
    manifest, contents = folder.manifest, folder.contents
    listed = manifest.files if manifest else {}
    for name in (MANIFEST, *FILES):
        if name in folder.unreadable:
            yield f"{name} cannot be read: {folder.unreadable[name]}."
        elif name not in contents:
            if name in (MANIFEST, RESULTS, ESTIMATES, PLAN, *listed):
                yield f"{name} is missing."
        elif name == MANIFEST:
            if manifest is None or manifest.as_bytes() != contents[name]:
                yield f"{name} is damaged or was edited."
        elif manifest and name not in listed:
            yield f"{name} is not listed in the manifest."
        elif manifest and listed[name] != sha256(contents[name]):
            yield f"{name} has changed: its SHA-256 is not the one in the manifest."
    if foreign := listed.keys() - set(FILES):
        yield f"{MANIFEST} lists {quoted(sorted(foreign))}, which no report holds."


def check_agreement(folder: Folder) -> Iterator[Check]:
    """Whoever edits one file and renews its hash still leaves it at odds with the others."""
    results = folder.results
    if results is None:
        if RESULTS in folder.contents:
            yield _unparsed(folder)
        return
    found = [
        Check("mismatch", f"{name} does not agree with {RESULTS}.", details)
        for name, compare in ((MANIFEST, _in_manifest), (ESTIMATES, _in_estimates), (PLAN, _in_plan))
        if name in folder.contents and (details := first_few(compare(folder, results)))
    ]
    if details := first_few(_in_verdict(results)):
        versions = other_versions(results.software, ["rocaudit"])
        found.append(differing(f"The verdict in {RESULTS} does not follow from its estimates.", details, versions))
    yield from found
    if not found and {MANIFEST, ESTIMATES, PLAN} <= folder.contents.keys():
        yield Check("passed", f"{ESTIMATES}, {PLAN} and the verdict agree with {RESULTS}.")


def _unparsed(folder: Folder) -> Check:
    """A later release may add keys, which this one cannot read."""
    content, versions = folder.contents[RESULTS], ""
    if folder.manifest and folder.manifest.files.get(RESULTS) == sha256(content):
        versions = other_versions(folder.manifest.software, ["rocaudit"])
    return differing(f"{RESULTS} cannot be read as a report's results.", (), versions)


def _in_manifest(folder: Folder, results: Results) -> Iterator[str]:
    if folder.manifest:
        own = {"files", "checksum", "rendered_with"}
        yield from differences(
            folder.manifest.model_dump(exclude=own), Manifest.of(results, {}).model_dump(exclude=own)
        )


def _in_estimates(folder: Folder, results: Results) -> Iterator[str]:
    stored, expected = folder.contents[ESTIMATES], as_csv(results.estimates)
    if stored == expected.encode():
        return
    cells: list[str] = []
    with suppress(csv.Error):
        tables = (csv.reader(io.StringIO(text, newline="")) for text in (stored.decode(errors="replace"), expected))
        for number, (row, wanted) in enumerate(zip_longest(*tables, fillvalue=[""]), 1):
            cells += differences(_by_column(row), _by_column(wanted), f"row {number} ({wanted[0] or 'extra'})")
    yield from cells or ["its quoting, line ends or extra cells differ"]


def _by_column(row: list[str]) -> Mapping[str, str]:
    return dict(zip(COLUMNS, row, strict=False))


def _in_plan(folder: Folder, results: Results) -> Iterator[str]:
    content = folder.contents[PLAN]
    try:
        plan = Plan.model_validate(tomllib.loads(content.decode()))
        yield from differences(plan.model_dump(), results.plan.model_dump())
    except ValueError:
        yield "it is not a valid plan"
    if sha256(content) != results.plan_sha256:
        yield "its SHA-256 is not the one that the report states"


def _in_verdict(results: Results) -> Iterator[str]:
    try:
        judgements = judge_all(results.plan, results.estimates)
    except (InputError, LookupError) as error:
        yield str(error)
        return
    yield from differences(results.verdict, verdict_of(judgements), "verdict")
    yield from differences([asdict(j) for j in results.criteria], [asdict(j) for j in judgements], "criteria")
