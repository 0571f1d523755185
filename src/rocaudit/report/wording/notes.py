"""Notes in words, from the TOML files beside this one."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from rocaudit.model.messages import Note
from rocaudit.report import numbers
from rocaudit.report.wording.names import Names
from rocaudit.text import listed


def note_text(note: Note, names: Names) -> str:
    """A note's text may use its arguments, and {row}, {rows}, {cluster} and {clusters}."""
    nouns = {"row": names.row, "rows": names.rows, "cluster": names.cluster, "clusters": names.clusters}
    arguments = {name: _in_words(name, value, names) for name, value in note.arguments.items()}
    return _texts()[note.code].format(**nouns, **arguments)


def notes_text(notes: Iterable[Note], names: Names) -> str:
    return " ".join(note_text(note, names) for note in notes)


def _in_words(name: str, value: Any, names: Names) -> str:
    if name == "size":
        return names.counted(value)
    if isinstance(value, list | tuple):
        return listed(value)
    return value if isinstance(value, str) else numbers.count(value) if value == round(value) else f"{value:g}"


@cache
def _texts() -> dict[str, str]:
    topics = (file for file in files(__package__).iterdir() if file.name.endswith("_notes.toml"))
    return {code: text for file in topics for code, text in tomllib.loads(file.read_text(encoding="utf-8")).items()}
