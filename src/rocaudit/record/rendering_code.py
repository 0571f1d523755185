"""Telling whether a folder's documents were made by the code that is installed, whatever its version number."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

# Everything that stands between the results and the documents, as patterns within each package.
_SOURCES = {
    "rocaudit": (
        *("report/**/*", "model/**/*", "plan/**/*", "text.py", "limits.py"),
        *("record/folder.py", "record/estimates_csv.py"),
    ),
    "rocaudit.templates": ("*",),
}
_SUFFIXES = (".py", ".j2", ".css", ".toml", ".xml")


@cache
def rendering_sha256() -> str:
    """Of the source, with its line ends normalised."""
    digests = {}
    for package, patterns in _SOURCES.items():
        home = Path(str(files(package)))
        for file in (file for pattern in patterns for file in home.glob(pattern) if file.suffix in _SUFFIXES):
            source = file.read_text(encoding="utf-8")
            digests[f"{package}/{file.relative_to(home).as_posix()}"] = hashlib.sha256(source.encode()).hexdigest()
    return hashlib.sha256("".join(f"{digests[name]} {name}\n" for name in sorted(digests)).encode()).hexdigest()
