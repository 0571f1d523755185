"""Undoing what git's `core.autocrlf` does to a text file, so that its hash can still be checked."""

import hashlib
import re
from pathlib import Path

from rocaudit.record.manifest import sha256


def with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def as_written(name: str, content: bytes, digest: str | None) -> bytes:
    """The content with the line ends that give this SHA-256, or as it is if none do."""
    if name.endswith((".pdf", ".docx", ".xlsx", ".png")) or sha256(content) == digest:
        return content
    unix = with_lf(content)
    # A CSV file ends its rows with CRLF, but a line within a quoted cell with LF.
    windows = re.sub(rb'("[^"]*")|\n', lambda found: found[1] or b"\r\n", unix)
    return next((form for form in (unix, windows) if sha256(form) == digest), content)


def hashes_with_either_line_end(file: Path) -> set[str]:
    """The SHA-256 of a data file with LF throughout, and with CRLF. It may be too large to hold in memory."""
    unix, windows = hashlib.sha256(), hashlib.sha256()
    with file.open("rb") as stream:
        while lines := with_lf(b"".join(stream.readlines(1 << 20))):
            unix.update(lines)
            windows.update(lines.replace(b"\n", b"\r\n"))
    return {unix.hexdigest(), windows.hexdigest()}
