"""The names of a report folder's files. No other name is ever opened, so none can lead out of the folder."""

import re
from collections.abc import Iterator
from pathlib import Path

RESULTS, ESTIMATES, PLAN = "results.json", "estimates.csv", "plan.toml"
HTML, PDF, WORD, WORKBOOK, FIGURES = "report.html", "report.pdf", "report.docx", "tables.xlsx", "figures"
SIGNATURES = "signatures.pdf"
OVERVIEW = "overview.json"
# What each format writes. FIGURES is a folder.
FORMATS = {"html": HTML, "pdf": PDF, "docx": WORD, "xlsx": WORKBOOK, "figures": FIGURES}

_FIGURE = re.compile(rf"{FIGURES}/[a-z0-9-]+\.(svg|png)")
# What file managers and file systems leave in a folder unasked.
_SYSTEM_FILES = re.compile(
    r"\._.*|\.DS_Store|\.directory|\.fseventsd|\.Spotlight-V100|\.Trashes|(eh)?thumbs\.db|desktop\.ini"
    r"|lost\+found|System Volume Information|\$RECYCLE\.BIN",
    re.IGNORECASE,
)


def format_of(name: str) -> str | None:
    """The format that writes a file of this name, if any does."""
    if name.startswith(FIGURES):
        return "figures" if _FIGURE.fullmatch(name) else None
    return next((key for key, written in FORMATS.items() if written == name), None)


def entries(folder: Path) -> list[Path]:
    """What is directly in a folder, apart from the system's own files."""
    return sorted(entry for entry in folder.iterdir() if not _SYSTEM_FILES.fullmatch(entry.name))


def names_in(folder: Path) -> Iterator[str]:
    """Its entries as a manifest would name them, with each figure in place of their folder."""
    for entry in entries(folder):
        if entry.name == FIGURES and entry.is_dir() and not entry.is_symlink():
            yield from (f"{FIGURES}/{figure.name}" for figure in entries(entry))
        else:
            yield entry.name
