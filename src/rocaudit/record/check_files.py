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
from rocaudit.record.folder import ESTIMATES, FILES, HTML, PDF, PLAN, RESULTS, check_format
from rocaudit.record.line_ends import as_written, with_lf
from rocaudit.record.manifest import MANIFEST, Manifest, sha256
from rocaudit.record.outcomes import Check


class Folder:
    """A report's files, read once, so that what is signed or mailed is what was checked."""

    def __init__(self, path: Path) -> None:
        self.on_disk: dict[str, bytes] = {}
        self.unreadable: dict[str, str] = {}
        self.manifest: Manifest | None = None
        self.results: Results | None = None
        # results.json as plain data, in the format that it was written in.
        self.stored: dict[str, Any] = {}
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
        # The files as they were written, before git converted any line ends.
        self.contents = dict(self.on_disk)
        with suppress(KeyError, ValidationError):
            self.contents[MANIFEST] = with_lf(self.on_disk[MANIFEST])
            self.manifest = Manifest.model_validate_json(self.contents[MANIFEST])
            for name in self.on_disk.keys() - {MANIFEST}:
                self.contents[name] = as_written(name, self.on_disk[name], self.manifest.files.get(name))
        with suppress(KeyError, ValueError, RecursionError):
            self.stored = json.loads(self.contents[RESULTS])
            self.results = parse_results(self.contents[RESULTS])
        # A later release would have written both files. With one alone, its version number is damage.
        if not (self.manifest or self.results) and {MANIFEST, RESULTS} <= self.contents.keys():
            check_format(MANIFEST, self.contents[MANIFEST])

    def _read(self, file: Path) -> None:
        try:
            if file.is_symlink() or not file.is_file():
                self.unreadable[file.name] = "it is a link or a folder, not a file"
            else:
                self.on_disk[file.name] = file.read_bytes()
        except OSError as error:
            self.unreadable[file.name] = str(error.strerror)


def check_hashes(folder: Folder) -> Iterator[Check]:
    if problems := list(_file_problems(folder)):
        lost = {f"{name} is missing." for name in (HTML, PDF)}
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
