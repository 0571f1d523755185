"""The widths of a table's columns. Word would split a number that is wider than its column."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rocaudit.report.exports import looks
from rocaudit.report.exports.blocks import Cell, Image, Listing, Table, inlines_of, walk
from rocaudit.report.exports.fonts import ems
from rocaudit.report.exports.word.lists import indent
from rocaudit.report.exports.word.markup import TWIPS_PER_MM
from rocaudit.report.exports.word.runs import STRIP_WIDTH
from rocaudit.report.exports.word.styles import CELL_PADDING

# How much wider than Times a font runs, with a little to spare. Arial, at 1.11, stands for those not named.
_FONT_FACTORS = {
    1.03: ("times", "liberation serif", "stix", "calibri", "garamond"),
    1.32: ("verdana", "dejavu", "courier", "bookman", "lucida", "montserrat", "georgia", "mono", "consolas"),
}
_USUAL_FACTOR = 1.16
# A longer word, such as a hash, may be broken.
_LONGEST_WORD_EMS = 11
_SMALLEST_POINTS = 6
# Set before words that follow another column.
TEXT_INDENT = 90


@dataclass(frozen=True)
class Fit:
    widths: list[int]
    points: float
    # Whether a line may break within an interval, between its numbers.
    loose: bool
    fits: bool = True


def fit(table: Table, room: int, points: float, font: str) -> Fit:
    """Lines wrap first, then intervals, and only then is the type made smaller."""
    known = (factor for factor, names in _FONT_FACTORS.items() if any(name in font.lower() for name in names))
    factor = next(known, _USUAL_FACTOR)
    smaller = [half / 2 for half in range(round(2 * points) - 1, 2 * _SMALLEST_POINTS - 1, -1)]
    for size, loose in [(points, False), (points, True), *((size, True) for size in smaller)]:
        least, unwrapped, most = _needs(table, 20 * size * factor, loose)
        if sum(least) <= room:
            return Fit(_shared(table, room, least, unwrapped, most), size, loose)
    return Fit(least, size, loose, fits=False)


def _shared(table: Table, room: int, least: list[int], unwrapped: list[int], most: list[int]) -> list[int]:
    """Each kind of need is met in turn, as far as the room goes, and what is left is shared out."""
    if "signatures" in table.classes:
        most = [room] * table.columns
    # Short texts get a line each before long ones get more than a fair part.
    fair = [min(need, room // 4) for need in most]
    if "prose" in table.classes:
        most = [fair[0], *[room] * (table.columns - 1)]
    widths = [float(width) for width in least]
    for need in (unwrapped, fair, most):
        wanted = [max(n - width, 0) for n, width in zip(need, widths, strict=True)]
        share = min((room - sum(widths)) / (sum(wanted) or 1), 1)
        widths = [width + share * more for width, more in zip(widths, wanted, strict=True)]
    return [int(width * room / sum(widths) + 1e-6) for width in widths]


def _needs(table: Table, twips_per_em: float, loose: bool) -> tuple[list[int], list[int], list[int]]:
    """For each column: its widest word, that or its widest number with its interval, and its widest line."""
    least, unwrapped, most = ([2 * CELL_PADDING] * table.columns for _ in range(3))
    cells = [(cell, row, place < len(table.head)) for place, row in enumerate(table.rows) for cell in row.cells]
    for cell, row, in_head in sorted(cells, key=lambda item: item[0].columns):
        word, line = _cell_needs(cell, twips_per_em, in_head or looks.of_cell(cell, row).bold, loose)
        whole = cell.marks or ("criteria" in table.classes and not cell.is_heading)
        span = range(cell.column, cell.column + cell.columns)
        for widths, need in ((least, word), (unwrapped, line if whole else word), (most, line)):
            short = max(need - sum(widths[column] for column in span), 0)
            for column in span:
                widths[column] += -(-short // cell.columns)
    return least, unwrapped, most


def _cell_needs(cell: Cell, twips_per_em: float, bold: bool, loose: bool) -> tuple[int, int]:
    extra = 2 * CELL_PADDING + (TEXT_INDENT if cell.column and cell.classes & looks.WORDS else 0)
    if not cell.marks:
        if any(isinstance(inline, Image) for inline in inlines_of(cell.blocks)):
            return (round(STRIP_WIDTH * TWIPS_PER_MM) + extra,) * 2
        extra += indent(0, True) if any(isinstance(block, Listing) for block in walk(cell.blocks)) else 0
    word, line = _text_needs(cell.text, bold, loose, bool(cell.marks))
    return round(word * twips_per_em) + extra, round(line * twips_per_em) + extra


@lru_cache(maxsize=4096)
def _text_needs(text: str, bold: bool, loose: bool, is_number: bool) -> tuple[float, float]:
    word = max(ems(word, bold) for word in re.split(r"\s" if loose else "[ \n]", text))
    return word if is_number else min(word, _LONGEST_WORD_EMS), max(ems(line, bold) for line in text.split("\n"))
