"""Numbering a document's tables and figures as its templates run, and writing rows with their lettered notes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase

from markupsafe import Markup, escape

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

    def row(self, cells: Sequence[Cell], style: str) -> str:
        """The first cell is its heading. A template would take several times as long over a large table."""

        def write() -> str:
            written = "".join(self._cell(cell, is_heading=place == 0) for place, cell in enumerate(cells))
            return Markup(f"<tr{_attribute('class', style)}>{written}</tr>\n")

        return self._line(cells, style, write)

    def group(self, title: str, span: int) -> str:
        written = Markup('<tr class="group"><th scope="rowgroup" colspan="{}">{}</th></tr>').format(span, title)
        return self._line((), "group", lambda: written)

    def _line(self, cells: Sequence[Cell], style: str, write: Writer) -> str:
        return write()

    def _cell(self, cell: Cell, is_heading: bool) -> str:
        self.used(cell.methods)
        tag = "th" if is_heading else "td"
        attributes = ' scope="row"' if is_heading else _attribute("class", f"{cell.style} {cell.light}".strip())
        attributes += _attribute("data-numbers", " ".join(cell.marks))
        attributes += _attribute("data-criterion", "" if cell.criterion is None else str(cell.criterion))
        light = f" {cell.light.capitalize()}" if cell.light else ""
        notes = "".join(f"&nbsp;<i>({self.mark(note)})</i>" for note in cell.notes)
        return f"<{tag}{attributes}>{'<br>'.join(map(escape, cell.lines))}{light}{notes}</{tag}>"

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


def _attribute(name: str, value: str) -> str:
    return f' {name}="{escape(value)}"' if value else ""


def _either(methods: list[str]) -> str:
    """Some rules pick their method by the size of the data. estimates.csv has each row's."""
    return " or ".join(methods)
