"""A workbook's cells that calamine reads as empty, though they are not: merged cells and unsaved formulas."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell\s+ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_FORMULA = re.compile(
    rb"<(?:\w+:)?c( [^>]*[^/>])>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Span(NamedTuple):
    """Rows of one column, all counted from 0, with the last included."""

    column: int
    first: int
    last: int


class Blanks(NamedTuple):
    merged: list[Span]
    unsaved: list[Span]


def find_blanks(workbook: CalamineWorkbook, raw: bytes, format: str, sheet: int) -> Blanks:
    """`sheet` is the sheet's position in the workbook."""
    if format != "xls":
        with ZipFile(io.BytesIO(raw)) as archive:
            if format == "ods":
                return _ods_blanks(archive, sheet)
            if "xl/workbook.xml" in archive.namelist():
                return _xlsx_blanks(archive, sheet)
    # The binary formats save the value of every formula.
    ranges = workbook.get_sheet_by_index(sheet, load_merged_cells=True).merged_cell_ranges
    return Blanks([Span(column, first, last) for (first, column), (last, _) in ranges], [])


def xlsx_parts(archive: ZipFile, sheet: int) -> tuple[ElementTree.Element, str]:
    """The workbook's own XML, and the name in the archive of this sheet's."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    link = next(value for key, value in book.findall("{*}sheets/{*}sheet")[sheet].items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(item.attrib["Target"] for item in links if item.get("Id") == link)
    return book, "xl/" + target.lstrip("/").removeprefix("xl/")


def _xlsx_blanks(archive: ZipFile, sheet: int) -> Blanks:
    book, part = xlsx_parts(archive, sheet)
    xml = archive.read(part)

    ranges = _MERGED.findall(xml) if b"mergeCell" in xml else []
    merged = [Span(column_number(letters), int(first) - 1, int(last) - 1) for letters, first, last in ranges]
    formulas = _FORMULA.findall(xml) if re.search(rb"f[ >/]", xml) else []
    # XlsxWriter saves 0 for every formula, and asks the spreadsheet to work them out on opening.
    postponed = any(item.get("fullCalcOnLoad") in ("1", "true") for item in book.findall("{*}calcPr"))
    all_stand_ins = postponed and all(value == b"0" for _, value in formulas)
    unsaved = []
    for attributes, value in formulas:
        is_unsaved = all_stand_ins or not (value or b't="str"' in attributes)
        if is_unsaved and (cell := re.search(rb'\br="([A-Z]+)(\d+)"', attributes)):
            unsaved.append(Span(column_number(cell[1]), int(cell[2]) - 1, int(cell[2]) - 1))
    return Blanks(merged, unsaved)


def column_number(letters: bytes) -> int:
    return int(sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))) - 1


def _ods_blanks(archive: ZipFile, sheet: int) -> Blanks:
    blanks = Blanks([], [])
    xml = archive.read("content.xml")
    if b"number-rows-spanned" not in xml and b":formula=" not in xml:
        return blanks
    for row, column, cell in ods_cells(xml, sheet):
        if (rows := int(cell.get(f"{_ODS_TABLE}number-rows-spanned", 1))) > 1:
            blanks.merged.append(Span(column, row, row + rows - 1))
        if cell.get(f"{_ODS_TABLE}formula") and cell.get(ODS_TYPE) is None and not len(cell):
            blanks.unsaved.append(Span(column, row, row))
    return blanks


def ods_cells(xml: bytes, sheet: int) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """Each cell with its row and column, from 0. One that repeats is given once."""
    row = 0
    table = list(ElementTree.fromstring(xml).iter(f"{_ODS_TABLE}table"))[sheet]
    for cells in table.iter(f"{_ODS_TABLE}table-row"):
        column = 0
        for cell in cells:
            yield row, column, cell
            column += int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
        row += int(cells.get(f"{_ODS_TABLE}number-rows-repeated", 1))
