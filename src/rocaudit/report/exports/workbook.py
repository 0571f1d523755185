"""tables.xlsx: an index, a sheet for each table, and a sheet of all the estimates."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import xlsxwriter

from rocaudit.errors import InputError
from rocaudit.model.estimate import NUMBERS, Estimate
from rocaudit.model.results import Results
from rocaudit.report.exports import looks
from rocaudit.report.exports.archive import repacked
from rocaudit.report.exports.blocks import Blocks, Cell, Group, Heading, Row, Table, walk
from rocaudit.report.exports.sheet_cells import PARTS, Number, parts_of
from rocaudit.report.flat import FlatEstimate
from rocaudit.report.wording.names import Names
from rocaudit.text import one_line, printable

_INDEX, _ESTIMATES = "Index", "All estimates"
_KEYS = ("metric", "model", "versus", "subset", "at", "endpoint", "method", "primary")
_ESTIMATE_COLUMNS = (*_KEYS, *NUMBERS, "level", "exploratory", "note")
# Widths are in characters, and heights in points.
_NARROWEST, _WIDEST, _WIDEST_PROSE, _LINE_HEIGHT, _TALLEST = 9, 48, 110, 15, 409
# Excel's own limits. A sheet has one more row, for the headings.
_LONGEST_TEXT, _MOST_ESTIMATES = 32_767, 1_048_575


@dataclass(frozen=True)
class _Listed:
    sheet: str
    title: str
    section: str
    table: Table


def workbook(page: Blocks, results: Results) -> bytes:
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as file:
        book, listed = _Book(file, results), _tables(page)
        everything = _estimates_by_sheet(results)
        _index(book.sheet(_INDEX), listed, [*everything], results)
        estimates = results.marked
        for entry in listed:
            _table(book.sheet(entry.sheet), entry, estimates)
        for name, own in everything.items():
            _all_estimates(book.sheet(name), own, Names.of(results))
    return repacked(content.getvalue(), results.date)


class _Book:
    def __init__(self, file: Any, results: Results) -> None:
        self._file, self._style = file, results.plan.style
        self._formats: dict[frozenset[tuple[str, Any]], Any] = {}
        self._footer = looks.footer(results)
        self.accent = self._style.accent
        file.set_properties(
            {
                "title": one_line(results.plan.title),
                "subject": results.document_id,
                "author": one_line(self._style.organisation or ""),
                "created": datetime.fromisoformat(results.date),
            }
        )

    def sheet(self, name: str) -> "_Sheet":
        sheet = self._file.add_worksheet(name)
        sheet.set_paper({"A4": 9, "Letter": 1}[self._style.paper])
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        # In a footer, & starts a code, and 255 characters is the most.
        sheet.set_footer(f"&L{self._footer[:110].replace('&', '&&')}&RPage &P of &N")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return _Sheet(self, sheet)

    def format(self, look: dict[str, Any]) -> Any:
        if not look:
            return None
        key = frozenset(look.items())
        if key not in self._formats:
            self._formats[key] = self._file.add_format({"valign": "top"} | look)
        return self._formats[key]


@dataclass(frozen=True)
class _Sheet:
    book: _Book
    cells: Any

    def put(self, row: int, column: int, content: Number | str | None, **look: Any) -> None:
        """Text is written as text whatever it starts with, never as a formula or a link."""
        if isinstance(content, Number):
            self.cells.write_number(row, column, content.value, self.book.format(look | {"num_format": content.format}))
        elif not content:
            self.cells.write_blank(row, column, None, self.book.format(look))
        elif len(content) > _LONGEST_TEXT:
            raise InputError(
                f"A cell of {self.cells.name} has {len(content):,} characters, and Excel takes {_LONGEST_TEXT:,}.",
                "Shorten the text, or leave out the format xlsx.",
            )
        else:
            # The prefix keeps it text when someone edits the cell.
            as_text = self.book.format(look | {"quote_prefix": True} if content[0] in "=+-@" else look)
            if content.startswith("<r>") and content.endswith("</r>"):
                # XlsxWriter would take this for its own markup.
                self.cells.write_rich_string(row, column, content[0], content[1], content[2:], as_text)
            else:
                self.cells.write_string(row, column, content, as_text)

    def put_across(self, row: int, first: int, last: int, content: Number | str, rows: int = 1, **look: Any) -> None:
        if last > first or rows > 1:
            self.cells.merge_range(row, first, row + rows - 1, last, "", self.book.format(look))
        self.put(row, first, content, **look)

    def link(self, row: int, column: int, sheet: str) -> None:
        look = self.book.format({"font_color": f"#{looks.LINK}", "underline": 1})
        self.cells.write_url(row, column, f"internal:'{sheet}'!A1", look, sheet)

    def title(self, text: str) -> None:
        self.put(0, 0, text, bold=True, font_size=13, font_color=self.book.accent)

    def fit(self, row: int, lines: int) -> None:
        """Not every spreadsheet program makes a row taller for its text, and none does for merged cells."""
        self.cells.set_row(row, min(_LINE_HEIGHT * lines, _TALLEST))


def _tables(page: Blocks) -> list[_Listed]:
    """Those without a number are the author's own, or come from a replaced template."""
    listed: dict[str, _Listed] = {}
    section, others = "Summary", 0
    in_summary = {id(x) for g in walk(page) if isinstance(g, Group) and "summary" in g.classes for x in walk(g.blocks)}
    for block in walk(page):
        if isinstance(block, Heading) and block.level == 2 and id(block) not in in_summary:
            section = one_line(block.content.text)
        elif isinstance(block, Table) and block.columns:
            name = block.caption.name if block.caption else ""
            if not name or name in listed:
                name = f"Other table {(others := others + 1)}"
            listed[name] = _Listed(name, block.caption.content.text if block.caption else "Untitled", section, block)
    return list(listed.values())


def _index(sheet: _Sheet, listed: Sequence[_Listed], of_estimates: Sequence[str], results: Results) -> None:
    sheet.cells.hide_gridlines(2)
    sheet.title(one_line(results.plan.title))
    sheet.put(1, 0, f"{looks.footer(results)} · {results.date}")
    sheet.put(2, 0, "Each estimate is shown as the report prints it. Select its cell to see it unrounded.", italic=True)
    for column, (heading, width) in enumerate({"Sheet": 16, "Title": 80, "Section": 44}.items()):
        sheet.put(4, column, heading, bold=True, top=1, bottom=1)
        sheet.cells.set_column(column, column, width)
    rows = [(entry.sheet, entry.title, entry.section) for entry in listed]
    for row, (name, *texts) in enumerate(
        [*rows, *((own, "Every estimate, by every method") for own in of_estimates)], 5
    ):
        sheet.link(row, 0, name)
        for column, text in enumerate(texts, 1):
            sheet.put(row, column, text, text_wrap=True)
    sheet.cells.freeze_panes(5, 0)


def _table(sheet: _Sheet, entry: _Listed, estimates: Sequence[Estimate]) -> None:
    table, top = entry.table, 3
    contents = {id(cell): parts_of(cell, estimates) for row in table.body for cell in row.cells}
    used: list[set[str]] = [set() for _ in range(table.columns)]
    for cell in (cell for row in table.body for cell in row.cells if cell.marks):
        used[cell.column] |= contents[id(cell)].keys()
    # The sheet's columns, each as the table's column and its part.
    columns = [(place, part) for place, parts in enumerate(used) for part in PARTS if part in (parts or {"main"})]
    spread = [[at for at, (place, _) in enumerate(columns) if place == column] for column in range(table.columns)]
    split = len(columns) > table.columns
    widths = _widths(table, contents, columns, spread)

    def across(cell: Cell) -> tuple[int, int]:
        return spread[cell.column][0], spread[cell.column + cell.columns - 1][-1]

    def lines(text: str, first: int, last: int) -> int:
        return sum(math.ceil(_length(line) / sum(widths[first : last + 1])) or 1 for line in text.split("\n"))

    sheet.cells.hide_gridlines(2)
    sheet.title(f"{entry.sheet}. {entry.title}")
    sheet.link(1, 0, _INDEX)
    for at, width in enumerate(widths):
        sheet.cells.set_column(at, at, width + 2)

    for row, heads in enumerate(table.head, top):
        rules = {"top": int(row == top), "bottom": int(heads is table.head[-1] and not split)}
        for cell in heads.cells:
            first, last = across(cell)
            align = "center" if last > first else looks.alignment(cell, table, in_head=True)
            look = rules | {"bottom": 1} if last > first and cell.text and not rules["bottom"] else rules
            look = look | {"indent": int(cell.column > 0 and align == "left")}
            sheet.put_across(
                row, first, last, cell.text, cell.rows, bold=True, text_wrap=True, align=align, valign="bottom", **look
            )
        sheet.fit(row, max((lines(cell.text, *across(cell)) for cell in heads.cells), default=1))
    start = top + len(table.head)
    if split:
        for at, (place, part) in enumerate(columns):
            named = len(spread[place]) > 1 and (part != "main" or used[place] != {"main", "note"})
            sheet.put(start, at, PARTS[part] if named else "", italic=True, bottom=1, align="right")
        start += 1

    for row, body in enumerate(table.body, start):
        sheet.fit(row, max((lines(cell.text, *across(cell)) for cell in body.cells if not cell.marks), default=1))
        for cell in body.cells:
            first, last = across(cell)
            look, parts = _look(cell, body, table), contents[id(cell)]
            if not cell.marks and (cell.columns > 1 or cell.rows > 1):
                sheet.put_across(row, first, last, parts["main"], cell.rows, **look)
                continue
            if not cell.marks and (cell.column, "main") not in columns:
                parts = {columns[first][1]: parts["main"]}
            for at in spread[cell.column]:
                sheet.put(row, at, parts.get(columns[at][1]), **look)

    for row, note in enumerate(table.notes, start + len(table.body) + 1):
        sheet.put_across(row, 0, len(columns) - 1, note.text, text_wrap=True, font_size=10)
        sheet.fit(row, lines(note.text, 0, len(columns) - 1))
    sheet.cells.freeze_panes(start, 1)
    sheet.cells.repeat_rows(0, start - 1)


def _widths(
    table: Table, contents: dict[int, dict[str, Number | str]], columns: list[tuple[int, str]], spread: list[list[int]]
) -> list[int]:
    widths, widest = [_NARROWEST] * len(columns), _WIDEST_PROSE if "prose" in table.classes else _WIDEST
    for cell in (cell for row in table.rows for cell in row.cells if cell.columns == 1):
        if id(cell) not in contents:
            # A heading wraps between its words.
            places = spread[cell.column]
            for at in places:
                widths[at] = max(
                    widths[at], min(max(map(_length, cell.text.split()), default=0) // len(places) + 1, widest)
                )
            continue
        for part, content in contents[id(cell)].items():
            at = columns.index((cell.column, part)) if (cell.column, part) in columns else spread[cell.column][0]
            text = content.printed if isinstance(content, Number) else content
            widths[at] = max(widths[at], min(max(map(_length, text.split("\n"))), widest))
    return widths


def _length(text: str) -> int:
    """In widths of a digit. Chinese, Japanese and Korean characters take two."""
    return len(text) + sum(character >= "\u2e80" for character in text)


def _look(cell: Cell, row: Row, table: Table) -> dict[str, Any]:
    look = looks.of_cell(cell, row)
    return {
        "align": looks.alignment(cell, table, in_head=False),
        "text_wrap": not cell.marks,
        # Words would otherwise touch the number before them.
        "indent": int(cell.column > 0 and bool(cell.classes & looks.WORDS)),
        "bold": look.bold,
        "italic": look.italic,
        "top": int(look.ruled),
        "bottom": int(row is table.body[-1]),
    } | ({"bg_color": f"#{look.fill}"} if look.fill else {})


def _estimates_by_sheet(results: Results) -> dict[str, list[Estimate]]:
    """An estimate that a criterion made for itself is added. XlsxWriter would drop rows past a sheet's end."""
    metrics = {judgement.estimate.metric for judgement in results.criteria}
    stored = {estimate for estimate in results.estimates if estimate.metric in metrics}
    estimates = [*results.estimates, *(j.estimate for j in results.criteria if j.estimate not in stored)]
    return {
        _ESTIMATES if number == 1 else f"{_ESTIMATES} {number}": estimates[start : start + _MOST_ESTIMATES]
        for number, start in enumerate(range(0, len(estimates) or 1, _MOST_ESTIMATES), 1)
    }


def _all_estimates(sheet: _Sheet, estimates: Sequence[Estimate], names: Names) -> None:
    """The names are those of estimates.csv."""
    headings = ("measure", *_ESTIMATE_COLUMNS, "light")
    for column, heading in enumerate(headings):
        sheet.put(0, column, heading, bold=True, bottom=1)
        sheet.cells.set_column(
            column, column, 34 if heading in ("measure", "note") else 20 if heading in _KEYS[:-1] else 14
        )
    measures = {key: names.metric(key).name for key in {estimate.metric for estimate in estimates}}
    for row, estimate in enumerate(estimates, 1):
        flat = FlatEstimate.of(estimate, names)
        values = (measures[estimate.metric], *(getattr(flat, name) for name in _ESTIMATE_COLUMNS))
        for column, value in enumerate(values):
            # These are most of the workbook's cells, and are quicker without a format.
            if isinstance(value, bool):
                sheet.cells.write_boolean(row, column, value)
            elif isinstance(value, float):
                sheet.cells.write_number(row, column, value)
            elif value:
                sheet.put(row, column, printable(value))
        if estimate.light:
            sheet.put(row, len(values), estimate.light, bg_color=f"#{looks.FILLS[estimate.light]}")
    sheet.cells.autofilter(0, 0, len(estimates), len(headings) - 1)
    sheet.cells.freeze_panes(1, 1)
    sheet.cells.repeat_rows(0)
