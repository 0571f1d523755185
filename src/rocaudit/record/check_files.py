"""Reading a report's folder, and checking each file against the manifest."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rocaudit.errors import InputError, quoted
from rocaudit.model.migrations import parse_results
from rocaudit.model.results import Results
from rocaudit.record.files import ESTIMATES, HTML, PDF, PLAN, RESULTS, SIGNATURES, format_of, names_in
from rocaudit.record.folder import check_format
from rocaudit.record.line_ends import as_written, with_lf
from rocaudit.record.manifest import MANIFEST, Manifest, sha256
from rocaudit.record.outcomes import Check

# A file with one of these names is the report's. A Word file, a workbook or a figure is only if the manifest lists it.
_RESERVED = (MANIFEST, RESULTS, ESTIMATES, PLAN, HTML, PDF, SIGNATURES)


class Folder:
    """A report's files, read once, so that what is signed or mailed is what was checked."""

    def __init__(self, path: Path, without_plan: bool = False) -> None:
        """`without_plan` leaves plan.toml unread and unchecked, for a caller that knows it to be edited."""
        self.on_disk: dict[str, bytes] = {}
        self.unreadable: dict[str, str] = {}
        self.manifest: Manifest | None = None
        self.results: Results | None = None
        # results.json as plain data, in the format that it was written in.
        self.stored: dict[str, Any] = {}
        self.unchecked = {PLAN} if without_plan else set()
        try:
            present = set(names_in(path)) - self.unchecked
        except OSError as error:
            raise InputError(f"Cannot read {quoted([path])}: {error.strerror}.", "Give a report's folder.") from None
        if not present & set(_RESERVED) - {PLAN}:
            raise InputError(f"{quoted([path])} holds no report.", "Give the folder that `rocaudit report` wrote.")
        if MANIFEST in present:
            self._read(path, MANIFEST)
            with suppress(KeyError, ValidationError):
                self.manifest = Manifest.model_validate_json(with_lf(self.on_disk[MANIFEST]))
        listed = self.manifest.files if self.manifest else {}
        own = {name for name in present if name in _RESERVED or (name in listed and format_of(name))}
        self.others = sorted(present - own)
        for name in own - {MANIFEST}:
            self._read(path, name)
        # The files as they were written, before git converted any line ends.
        self.contents = {
            name: with_lf(content) if name == MANIFEST else as_written(name, content, listed.get(name))
            for name, content in self.on_disk.items()
        }
        with suppress(KeyError, ValueError, RecursionError):
            self.stored = json.loads(self.contents[RESULTS])
            self.results = parse_results(self.contents[RESULTS])
        # A later release would have written both files. With one alone, its version number is damage.
        if not (self.manifest or self.results) and {MANIFEST, RESULTS} <= self.contents.keys():
            check_format(MANIFEST, self.contents[MANIFEST])

    def _read(self, folder: Path, name: str) -> None:
        file = folder / name
        try:
            if file.is_symlink() or not file.is_file():
                self.unreadable[name] = "it is a link or a folder, not a file"
            else:
                self.on_disk[name] = file.read_bytes()
        except OSError as error:
            self.unreadable[name] = str(error.strerror)


def check_hashes(folder: Folder) -> Iterator[Check]:
    if problems := list(_file_problems(folder)):
        listed = folder.manifest.files if folder.manifest else {}
        lost = {f"{name} is missing." for name in listed if format_of(name)}
        yield from (Check("mismatch", text, code="document missing" if text in lost else "") for text in problems)
    else:
        text = f"The manifest is intact, and its {len(folder.contents) - 1} files have their hashes"
        if converted := sorted(name for name in folder.contents if folder.contents[name] != folder.on_disk[name]):
            text += f", once the line ends of {', '.join(converted)} are put back as they were written"
        yield Check("passed", f"{text}.")
    if folder.others:
        yield Check("limit", f"Anything about {quoted(folder.others)}: no part of the report.")


def _file_problems(folder: Folder) -> Iterator[str]:
    manifest, contents = folder.manifest, folder.contents
    listed = manifest.files if manifest else {}
    known = dict.fromkeys((*_RESERVED, *filter(format_of, listed)))
    for name in (name for name in known if name not in folder.unchecked):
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
    if foreign := listed.keys() - known.keys():
        yield f"{MANIFEST} lists {quoted(sorted(foreign))}, which no report holds."
