"""Refusing a sheet with a cell far from its table.

calamine makes room for the whole rectangle round a sheet's cells, and aborts the process if there is none.
"""

import io
import re
from zipfile import ZipFile

from rocaudit import limits
from rocaudit.data.formats.blanks import ODS_TYPE, column_number, ods_cells, xlsx_parts
from rocaudit.errors import InputError, quoted

# A table may be this much larger than the number of its filled cells.
_SPARSEST = 20
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
# A long run of cells or rows with a value after it.
_ODS_GAP = re.compile(
    rb'columns-repeated="\d{2,}"(?:(?!</table:table-row>).)*?value-type'
    rb'|rows-repeated="\d{3,}"(?:(?!</table:table>).)*?value-type',
    re.DOTALL,
)

# Rows and columns, counted from 0.
Cells = list[tuple[int, int]]


def check_no_far_cell(raw: bytes, format: str, sheet: int, name: str) -> None:
    """`sheet` is the sheet's position in the workbook. An xls sheet is never large enough to matter."""
    if format == "xls":
        return
    with ZipFile(io.BytesIO(raw)) as archive:
        cells = _ods_filled(archive, sheet) if format == "ods" else _xlsx_filled(archive, sheet)
    if not cells:
        return
    height, width = (max(places) + 1 for places in zip(*cells, strict=True))
    if height * width > max(limits.SPARSE_SHEET_CELLS, _SPARSEST * len(cells)):
        raise InputError(
            f"Sheet {quoted([name])} is nearly empty, but has something as far down as row {height} "
            f"and as far right as column {_letters(width)}.",
            "Delete what lies outside the table (Ctrl+End leads there), or copy the table to a new workbook.",
        )


def _xlsx_filled(archive: ZipFile, sheet: int) -> Cells:
    """The search is slow, so it is left out where the sheet is plainly small or dense."""
    if "xl/workbook.xml" not in archive.namelist():
        return []
    _, part = xlsx_parts(archive, sheet)
    with archive.open(part) as stream:
        corner = _DIMENSION.search(stream.read(4096))
    room = max(limits.SPARSE_SHEET_CELLS, archive.getinfo(part).file_size)
    if corner and (column_number(corner[1]) + 1) * int(corner[2]) <= room:
        return []
    xml = archive.read(part)
    # The columns A to Z are within the limit, however many rows they have.
    if not re.search(rb' r="[A-Z]{2}', xml):
        return []
    found = _FILLED.findall(xml)
    columns = {letters: column_number(letters) for letters in {letters for letters, _ in found}}
    return [(int(row) - 1, columns[letters]) for letters, row in found]


def _ods_filled(archive: ZipFile, sheet: int) -> Cells:
    xml = archive.read("content.xml")
    if not _ODS_GAP.search(xml):
        return []
    return [(row, column) for row, column, cell in ods_cells(xml, sheet) if cell.get(ODS_TYPE)]


def _letters(column: int) -> str:
    """A is 1, and AA is 27."""
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""
