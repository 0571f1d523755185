"""Numbering a document's headings, tables, figures and table notes as its templates run."""

from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase, ascii_uppercase

_MARKS = [*ascii_lowercase, *("".join(pair) for pair in product(ascii_lowercase, repeat=2))]


@dataclass(frozen=True)
class Entry:
    anchor: str
    number: str
    title: str


class Outline:
    def __init__(self) -> None:
        self.tables: list[Entry] = []
        self.figures: list[Entry] = []
        self._notes: list[str] = []

    def table(self, title: str) -> Entry:
        return _next(self.tables, "table", title)

    def figure(self, title: str) -> Entry:
        return _next(self.figures, "figure", title)

    def mark(self, note: str) -> str:
        """The letter of a note beneath the table that is being written."""
        if note not in self._notes:
            self._notes.append(note)
        return _MARKS[self._notes.index(note)]

    def take_notes(self) -> list[tuple[str, str]]:
        notes, self._notes = self._notes, []
        return list(zip(_MARKS, notes, strict=False))


def _next(entries: list[Entry], kind: str, title: str) -> Entry:
    entries.append(Entry(f"{kind}-{len(entries) + 1}", f"{kind.capitalize()} {len(entries) + 1}", title))
    return entries[-1]


def number_sections(sections: list[tuple[str, str, bool]]) -> dict[str, Entry]:
    """From each section's name, title and whether it is an appendix."""
    numbers, letters = (str(n) for n in range(1, len(sections) + 1)), iter(ascii_uppercase)
    return {name: Entry(name, next(letters if appendix else numbers), title) for name, title, appendix in sections}
