"""Numbering a document's tables, figures and table notes as its templates run."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase

from rocaudit.model import catalogue
from rocaudit.text import listed

_MARKS = [*ascii_lowercase, *("".join(pair) for pair in product(ascii_lowercase, repeat=2))]


@dataclass(frozen=True)
class Entry:
    anchor: str
    number: str
    title: str
    of_endpoint: bool = False


@dataclass(frozen=True)
class Section(Entry):
    annex: bool = False


class Outline:
    def __init__(self) -> None:
        self.tables: list[Entry] = []
        self.figures: list[Entry] = []
        # The name of the endpoint whose annex is being written.
        self.endpoint = ""
        self._notes: list[str] = []
        # The measures in the table that is being written, by method.
        self._methods: dict[str, list[str]] = {}

    def table(self, title: str) -> Entry:
        return self._next(self.tables, "table", title)

    def figure(self, title: str) -> Entry:
        return self._next(self.figures, "figure", title)

    def mark(self, note: str) -> str:
        """The letter of a note beneath the table that is being written."""
        if note not in self._notes:
            self._notes.append(note)
        return _MARKS[self._notes.index(note)]

    def take_notes(self) -> list[tuple[str, str]]:
        notes, self._notes = self._notes, []
        return list(zip(_MARKS, notes, strict=False))

    def used(self, methods: Iterable[tuple[str, str]]) -> str:
        """Record a cell's (metric, method) pairs. It prints nothing."""
        for metric, method in methods:
            self._methods.setdefault(catalogue.method(method).name, []).append(catalogue.metric(metric).in_text)
        return ""

    def take_methods(self) -> str:
        """The sentence that names the methods of the table that was just written."""
        methods, self._methods = self._methods, {}
        by_measures: dict[str, list[str]] = {}
        for name, measures in methods.items():
            by_measures.setdefault(listed(measures, 6), []).append(name)
        if len(by_measures) < 2:
            return "".join(f"Method: {_either(names)}." for names in by_measures.values())
        return f"Methods: {'; '.join(f'{_either(names)} for {measures}' for measures, names in by_measures.items())}."

    def _next(self, entries: list[Entry], kind: str, title: str) -> Entry:
        number, title = len(entries) + 1, f"{self.endpoint}: {title}" if self.endpoint else title
        entries.append(Entry(f"{kind}-{number}", f"{kind.capitalize()} {number}", title, bool(self.endpoint)))
        return entries[-1]


def _either(methods: list[str]) -> str:
    """Some rules pick their method by the size of the data. estimates.csv has each row's."""
    return " or ".join(methods)
