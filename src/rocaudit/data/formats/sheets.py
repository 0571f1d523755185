"""Workbooks: xlsx, xls and ods."""

import io
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from rocaudit import limits
from rocaudit.array_types import Ints
from rocaudit.data.cells import PADDING, folded, text_of
from rocaudit.data.formats.blanks import Span, find_blanks
from rocaudit.data.formats.contents import Batch, Contents, damaged
from rocaudit.data.formats.far_cells import check_no_far_cell
from rocaudit.data.formats.layouts import check_layout
from rocaudit.data.request import Request
from rocaudit.data.texts import as_text
from rocaudit.errors import InputError, quoted, suggest

_SHEET_ADVICE = "Choose one with --sheet or data.sheet, or with sheet in its join."


class _Sheet(NamedTuple):
    name: str
    visible: bool
    cells: CalamineSheet
    header_row: int
    top: list[list[str]]
    # Empty columns on the left are not among the cells.
    first_column: int

    @property
    def header(self) -> list[str]:
        return self.top[self.header_row - 1]


def read_workbook(raw: bytes, format: str, request: Request) -> Contents:
    try:
        return _contents(CalamineWorkbook.from_filelike(io.BytesIO(raw)), raw, format, request)
    except (CalamineError, BadZipFile, KeyError, OSError, ParseError, zlib.error) as error:
        raise damaged("workbook", error, "Remove any password, and save it again as xlsx or CSV.") from None


def _contents(workbook: CalamineWorkbook, raw: bytes, format: str, request: Request) -> Contents:
    sheet = _choose_sheet(workbook, raw, format, request)
    check_layout(sheet.top, sheet.header_row - 1, request)
    positions = request.locate(sheet.header, f"the header (row {sheet.header_row} of sheet {quoted([sheet.name])})")
    unused = request.unused_subjects(sheet.header)
    numbers, values = _body(sheet, {*positions.values(), *unused.values()})
    place = "row {} of sheet " + quoted([sheet.name])
    columns = {}
    for name, position in positions.items():
        is_text = name in request.categories + request.identifiers
        columns[name] = _column(values[position], "." if is_text else request.decimal or ".")
    # The search unpacks the sheet once more, so it is made only where a cell could be hiding something.
    if numbers and any(map(_may_hide_something, columns.values())):
        blanks = find_blanks(workbook, raw, format, workbook.sheet_names.index(sheet.name))
        rows = np.array(numbers) - 1
        for name, position in positions.items():
            cells = _Cells(name, position + sheet.first_column, rows, place)
            if request.names:
                cells.check_saved(blanks.unsaved)
            may_repeat = name not in request.scores + request.numbers
            columns[name] = columns[name].gather(cells.sources(blanks.merged, columns[name], may_repeat))
    others = {name: _column(values[position]) for name, position in unused.items()}
    return Contents(format, [Batch(columns, numbers, others)], place=place, sheet=sheet.name)


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """From row 1 on. A failed formula is kept, since an empty cell in its place would drop its row."""
    return sheet.iter_rows(preserve_errors=True, empty_as_none=True)


def _body(sheet: _Sheet, positions: Collection[int]) -> tuple[list[int], dict[int, list[Any]]]:
    """The numbers of the rows below the header that are not empty, and their cells at these positions."""
    numbers = []
    columns: dict[int, list[Any]] = {position: [] for position in positions}
    for number, row in islice(enumerate(_rows(sheet.cells), 1), sheet.header_row, None):
        if any(cell.strip(PADDING) if type(cell) is str else cell is not None for cell in row):
            numbers.append(number)
            for position, cells in columns.items():
                cells.append(row[position])
    return numbers, columns


def _column(cells: list[Any], decimal: str = ".") -> pl.Series:
    """Numbers if it holds nothing else. Among text, a number is written with the decimal mark that the text has."""
    if set(map(type, cells)) <= {float, int, type(None)}:
        return pl.Series(cells, dtype=pl.Float64)
    texts = [cell if cell is None or type(cell) is str else _text(cell, decimal) for cell in cells]
    return pl.Series(texts, dtype=pl.String)


def _text(cell: object, decimal: str = ".") -> str:
    if type(cell) is float:
        return repr(cell + 0).removesuffix(".0").replace(".", decimal)
    return cell.value if isinstance(cell, CellError) else text_of(cell)


def _may_hide_something(cells: pl.Series) -> bool:
    """A merged cell is empty, and a formula with no saved value is empty or, like all the others, 0."""
    return cells.has_nulls() or (cells.n_unique() == 1 and as_text(cells[:1]).item() == "0")


class _Cells(NamedTuple):
    """Where a wanted column's cells are in the sheet, counting from 0."""

    name: str
    column: int
    rows: Ints
    place: str

    def check_saved(self, unsaved: list[Span]) -> None:
        for span in unsaved:
            if span.column == self.column and span.first >= self.rows[0]:
                raise InputError(
                    f"{self._where(span.first)}: the formula has no saved value.",
                    "Open the workbook in a spreadsheet and save it, or write values in place of formulas.",
                )

    def sources(self, merged: list[Span], values: pl.Series, may_repeat: bool) -> Ints:
        """For each cell, the position of the one whose value it shows: its own, or the first of its merged range."""
        sources, empty = np.arange(len(self.rows)), values.is_null().to_numpy()
        for span in sorted(span for span in merged if span.column == self.column):
            start, end = np.searchsorted(self.rows, np.array([span.first, span.last + 1], self.rows.dtype))
            if end - start < 2 or self.rows[start] != span.first or empty[start] or not empty[start + 1 : end].all():
                continue
            if not may_repeat:
                raise InputError(
                    f"{self._where(span.first)}: a number is merged over several rows, so it may be their sum.",
                    "Unmerge the cells, and give each row its own number.",
                )
            sources[start:end] = start
        return sources

    def _where(self, row: int) -> str:
        return f"In {self.place.replace('{}', str(row + 1), 1)}, column {quoted([self.name])}"


def _choose_sheet(workbook: CalamineWorkbook, raw: bytes, format: str, request: Request) -> _Sheet:
    """The one that is named, or else the only visible one with the wanted columns."""
    names = workbook.sheet_names
    if request.sheet is not None:
        named = [name for name in names if folded(name) == folded(request.sheet)]
        if not named:
            raise InputError(f"The workbook has no sheet {quoted([request.sheet])}.", suggest(request.sheet, names))
        names = [request.sheet] if request.sheet in named else named[:1]
    for name in names:
        check_no_far_cell(raw, format, workbook.sheet_names.index(name), name)
    sheets = [sheet for name in names if (sheet := _read_sheet(workbook, name, request))]
    sheets = [sheet for sheet in sheets if sheet.visible] or sheets
    if not sheets:
        raise InputError(f"There is nothing in sheet {quoted(names)}.", "Give a table with a header and rows.")
    if not request.names:
        return max(sheets, key=lambda sheet: sheet.cells.height)
    most = max(request.matches(sheet.header) for sheet in sheets)
    best = [sheet for sheet in sheets if request.matches(sheet.header) == most]
    if len(best) > 1 and (most == len(request.names) or (most and request.optional)):
        raise InputError(
            f"The sheets {quoted(sheet.name for sheet in best)} each have the wanted columns.",
            "Keep one in the workbook." if request.optional and not request.required else _SHEET_ADVICE,
        )
    return best[0]


def _read_sheet(workbook: CalamineWorkbook, name: str, request: Request) -> _Sheet | None:
    cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if cells.start is None:
        return None
    top = [list(map(_text, row)) for row in islice(_rows(cells), limits.HEADER_LINES)]
    visible = workbook.sheets_metadata[workbook.sheet_names.index(name)].visible == SheetVisibleEnum.Visible
    return _Sheet(name, visible, cells, request.header_among(top) + 1, top, cells.start[1])
