"""Numbering a document's tables, figures and table notes as its templates run."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase

from markupsafe import Markup

from rocaudit.model import catalogue
from rocaudit.report.cells import Cell
from rocaudit.text import listed

_MARKS = [*ascii_lowercase, *("".join(pair) for pair in product(ascii_lowercase, repeat=2))]

# The body of a template's `call` block.
Writer = Callable[[], str]


@dataclass(frozen=True)
class Entry:
    anchor: str
    number: str
    title: str
    of_endpoint: bool = False


@dataclass(frozen=True)
class Section(Entry):
    annex: bool = False


@dataclass(frozen=True)
class Table:
    """With no `entry` it is not printed, and `body` stands in its place."""

    entry: Entry | None
    body: str
    # If only some of its lines are printed: how many, and what a reader should know of the others.
    extent: str = ""
    note: str = ""


class Outline:
    def __init__(self, draws: bool = True) -> None:
        # Whether the figure that is being written will be seen.
        self.draws = draws
        # Those that are printed.
        self.tables: list[Entry] = []
        self.figures: list[Entry] = []
        # The name of the endpoint whose annex is being written.
        self.endpoint = ""
        # The main sections that have tables in the annex of further results.
        self.with_further: list[str] = []
        self._counts: Counter[str] = Counter()
        self._later: list[Writer] = []
        self._notes: list[str] = []
        # The measures in the table that is being written, by method.
        self._methods: dict[str, list[str]] = {}

    def table(self, title: str) -> Entry:
        self.tables.append(self._number("table", title))
        return self.tables[-1]

    def figure(self, title: str) -> Entry:
        self.figures.append(self._number("figure", title))
        return self.figures[-1]

    def filled_table(self, title: str, write: Writer, series: str = "", whole: bool = False) -> Table:
        body = write()
        return Table(self.table(title), body) if body.strip() else Table(None, "")

    def line(self, cells: Sequence[Cell], style: str, caller: Writer) -> str:
        return caller()

    def plotted(self, cells: Sequence[Sequence[Cell]]) -> tuple[list[int], str]:
        """The places of the lines that a forest plot shows, and what to say of the others."""
        return list(range(len(cells))), ""

    def elsewhere(self, caller: Writer) -> str:
        """Round tables and figures that only the workbook and the figure files need."""
        return caller()

    def add_further(self, section: str) -> str:
        self.with_further.append(section)
        return ""

    def later(self, caller: Writer) -> Markup:
        """A place for words that depend on what follows them. `finished` writes them."""
        self._later.append(caller)
        return Markup(f"<!--later {len(self._later) - 1}-->")

    def finished(self, page: str) -> str:
        return re.sub(r"<!--later (\d+)-->", lambda place: self._later[int(place[1])](), page)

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

    def _number(self, kind: str, title: str) -> Entry:
        self._counts[kind] += 1
        number, title = self._counts[kind], f"{self.endpoint}: {title}" if self.endpoint else title
        return Entry(f"{kind}-{number}", f"{kind.capitalize()} {number}", title, bool(self.endpoint))


def _either(methods: list[str]) -> str:
    """Some rules pick their method by the size of the data. estimates.csv has each row's."""
    return " or ".join(methods)
