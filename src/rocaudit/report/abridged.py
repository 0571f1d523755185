"""Keeping a large report readable: what is not printed keeps its number, and is accounted for in its place.

The plain `Outline` prints everything, and the workbook and the figure files are made with that one.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from rocaudit.model.results import Results
from rocaudit.report import layout, selection
from rocaudit.report.cells import Cell
from rocaudit.report.outline import Entry, Outline, Table, Writer
from rocaudit.report.selection import Flags, Line
from rocaudit.report.wording import omissions
from rocaudit.report.wording.omissions import LeftOut

# A report with no more estimates than this is printed whole. Zeros, which fill a wide matrix, do not count.
MOST_ESTIMATES = 3000
# A series of like tables ends once it has filled about two pages. A table's caption, headings and notes count too.
_SERIES_LINES, _FRAME_LINES = 110, 4
_HELD = Markup("<!--line-->")
_MARK = 'class="abridged"'


def outline_for(results: Results) -> Outline:
    size = sum(estimate.value != 0 for estimate in results.estimates)
    is_large = size > MOST_ESTIMATES or layout.endpoints_in_brief(results)
    return AbridgedOutline(results) if is_large and results.plan.report.abridge else Outline()


def is_abridged(page: str) -> bool:
    return _MARK in page


@dataclass
class _Series:
    """Tables that differ only in their period, their rule or their block of models."""

    used: int = 0
    left_out: LeftOut = field(default_factory=LeftOut)

    def takes(self, height: int, is_grave: bool) -> bool:
        """Whether it prints one more table. Those behind a criterion or a caution get as much room again."""
        after = self.used + height + _FRAME_LINES
        is_next = not self.left_out.tables and (after <= _SERIES_LINES or not self.used)
        if taken := is_next or (is_grave and self.used < 2 * _SERIES_LINES):
            self.used = after
        return taken


class AbridgedOutline(Outline):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._flags = Flags(results)
        self._series: dict[tuple[str, str], _Series] = defaultdict(_Series)
        # The lines of the table that is being filled, each with what writes it.
        self._held: list[tuple[Line, Writer]] | None = None
        # Within `elsewhere`, what it has left out so far.
        self._elsewhere: LeftOut | None = None
        self._accounted_for: set[LeftOut] = set()

    def _line(self, cells: Sequence[Cell], style: str, write: Writer) -> str:
        """It is written only once its table is known to print it, so that no other line leaves a note."""
        if self._held is None:
            return write()
        self._held.append((self._flags.line(cells, style), write))
        return _HELD

    def filled_table(self, title: str, write: Writer, series: str = "", whole: bool = False) -> Table:
        held: list[tuple[Line, Writer]] = []
        self._held = held
        body = write()
        self._held = None
        if not body.strip():
            return Table(None, "")
        lines = [line for line, _ in held]
        if self._elsewhere:
            self._elsewhere.add_table(self._number("table", title), lines)
            return Table(None, "")

        kept = set(range(len(lines)))
        if selection.is_long(lines) and not whole:
            kept = selection.in_context(lines, selection.leading(lines))
        own = self._series[self.endpoint, series or title.removesuffix(", continued")]
        is_grave = bool(selection.flagged(lines, "criterion", "warning"))
        if not (whole or own.takes(sum(lines[place].height for place in kept), is_grave)):
            own.left_out.add_table(self._number("table", title), lines)
            return Table(None, self._account_for(own.left_out))

        written = (write_line() if place in kept else "" for place, (_, write_line) in enumerate(held))
        entry, body = self.table(title), Markup(re.sub(_HELD, lambda _: next(written), body))
        if len(kept) == len(lines):
            return Table(entry, body)
        return Table(entry, body, omissions.extent(lines, kept), _marked(omissions.of_table(entry, lines, kept)))

    def plotted(self, cells: Sequence[Sequence[Cell]]) -> tuple[list[int], str]:
        lines = [self._flags.line(own) for own in cells]
        if not selection.is_long(lines):
            return super().plotted(cells)
        kept = selection.leading(lines)
        return sorted(kept), f" {omissions.of_plot(lines, kept)}"

    def figure(self, title: str) -> Entry:
        if not self._elsewhere:
            return super().figure(title)
        self._elsewhere.figures.append(self._number("figure", title))
        return self._elsewhere.figures[-1]

    def elsewhere(self, caller: Writer) -> str:
        if self._elsewhere:
            return caller()
        left_out = self._series[self.endpoint, ""].left_out
        self._elsewhere, self.draws = left_out, False
        caller()
        self._elsewhere, self.draws = None, True
        return self._account_for(left_out)

    def _account_for(self, left_out: LeftOut) -> str:
        """One paragraph speaks for them all, where the first would stand."""
        if left_out in self._accounted_for:
            return ""
        self._accounted_for.add(left_out)
        return self.later(lambda: Markup('<p class="notes">{}</p>\n').format(_marked(omissions.of_left_out(left_out))))


def _marked(text: str) -> Markup:
    return Markup(f"<span {_MARK}>{{}}</span>").format(text)
