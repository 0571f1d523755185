"""Workbooks: xlsx, xls and ods."""

import zlib
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import fastexcel
import numpy as np
import polars as pl

from rocaudit import limits
from rocaudit.array_types import Ints
from rocaudit.data.cells import PADDING, folded
from rocaudit.data.formats.blanks import Span, find_blanks
from rocaudit.data.formats.contents import Batch, Contents, damaged
from rocaudit.data.formats.far_cells import check_no_far_cell
from rocaudit.data.formats.frames import first_rows
from rocaudit.data.formats.layouts import check_layout
from rocaudit.data.request import Request
from rocaudit.data.texts import as_text
from rocaudit.errors import InputError, quoted, suggest

_SHEET_ADVICE = "Choose one with --sheet or data.sheet, or with sheet in its join."
_ERRORS = {
    "Div0": "#DIV/0!",
    "NA": "#N/A",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Value": "#VALUE!",
}


class _Sheet(NamedTuple):
    name: str
    visible: bool
    # Every cell as text, from row 1 on.
    cells: pl.DataFrame
    header_row: int
    top: list[list[str]]
    # Empty columns on the left are not among the cells.
    first_column: int

    @property
    def header(self) -> list[str]:
        return self.top[self.header_row - 1]


def read_workbook(raw: bytes, format: str, request: Request) -> Contents:
    try:
        workbook = fastexcel.read_excel(raw)
        sheet = _choose_sheet(workbook, raw, format, request)
        check_layout(sheet.top, sheet.header_row - 1, request)
        where = f"row {sheet.header_row} of sheet {quoted([sheet.name])}"
        positions = request.locate(sheet.header, f"the header ({where})")
        exact = _load(workbook, sheet.name, "float").to_polars()
        numeric = _numeric_columns(workbook, sheet) if request.decimal == "," else set()
    except (fastexcel.FastExcelError, BadZipFile, KeyError, ParseError, zlib.error) as error:
        raise damaged("workbook", error, "Remove any password, and save it again as xlsx or CSV.") from None

    filled = sheet.cells.select(pl.any_horizontal(pl.all().fill_null("").str.strip_chars(PADDING) != "")).to_series()
    rows = filled.arg_true()
    rows = rows.filter(rows >= sheet.header_row)
    place = "row {} of sheet " + quoted([sheet.name]).replace("{", "{{").replace("}", "}}")
    columns = {}
    for name, position in positions.items():
        text, numbers = sheet.cells.to_series(position).gather(rows), exact.to_series(position).gather(rows)
        is_typed = position in numeric and name not in request.categories + request.identifiers
        columns[name] = numbers if is_typed else _at_full_precision(text, numbers)
    # The search unpacks the sheet once more, so it is made only where a cell could be hiding something.
    if any(cells.has_nulls() or (cells.cast(pl.String) == "0").all() for cells in columns.values()):
        blanks = find_blanks(raw, format, workbook.sheet_names.index(sheet.name))
        for name, position in positions.items():
            cells = _Cells(name, position + sheet.first_column, rows.to_numpy(), place)
            if request.names:
                cells.check_saved(blanks.unsaved)
            may_repeat = name not in request.scores + request.numbers
            columns[name] = columns[name].gather(cells.sources(blanks.merged, columns[name], may_repeat))
    unused = request.unused_subjects(sheet.header).items()
    subjects = first_rows({name: sheet.cells.to_series(position).gather(rows) for name, position in unused})
    return Contents(format, [Batch(columns, (rows + 1).to_list())], place=place, sheet=sheet.name, subjects=subjects)


class _Cells(NamedTuple):
    """Where a wanted column's cells are in the sheet, counting from 0."""

    name: str
    column: int
    rows: Ints
    place: str

    def check_saved(self, unsaved: list[Span]) -> None:
        for span in unsaved:
            if span.column == self.column and len(self.rows) and span.first >= self.rows[0]:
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
        return f"In {self.place.format(row + 1)}, column {quoted([self.name])}"


def _load(workbook: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    # skip_rows=0 keeps empty rows at the top, so that rows are numbered as the spreadsheet shows them.
    return workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _at_full_precision(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """fastexcel writes a number as text to nine decimals only."""
    shortened = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return as_text(numbers).zip_with(shortened, text)


def _numeric_columns(workbook: fastexcel.ExcelReader, sheet: _Sheet) -> set[int]:
    """Columns of real numbers, as opposed to text. A declared decimal comma does not apply to them."""
    body = workbook.load_sheet(sheet.name, header_row=None, skip_rows=sheet.header_row, schema_sample_rows=None)
    return {position for position, column in enumerate(body.selected_columns) if column.dtype in ("int", "float")}


def _choose_sheet(workbook: fastexcel.ExcelReader, raw: bytes, format: str, request: Request) -> _Sheet:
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


def _read_sheet(workbook: fastexcel.ExcelReader, name: str, request: Request) -> _Sheet | None:
    sheet = _load(workbook, name, "string")
    if not sheet.width:
        return None
    cells = _with_error_cells(sheet)
    top = [list(row) for row in cells.head(limits.HEADER_LINES).fill_null("").iter_rows()]
    position = request.header_among(top)
    return _Sheet(name, sheet.visible == "visible", cells, position + 1, top, sheet.selected_columns[0].absolute_index)


def _with_error_cells(sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    """A failed formula reads as the spreadsheet shows it. fastexcel would leave it empty, and so drop its row."""
    batch, failed = sheet.to_arrow_with_errors()
    columns = pl.DataFrame(batch).get_columns()
    shown: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for cell in failed.errors if failed else ():
        row, column = cell.offset_position
        shown[column][row] = next((text for kind, text in _ERRORS.items() if f"Error({kind})" in cell.detail), "#ERROR")
    for column, texts in shown.items():
        columns[column] = columns[column].scatter(list(texts), list(texts.values()))
    return pl.DataFrame(columns)
