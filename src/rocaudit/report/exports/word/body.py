"""Writing the page's blocks as Word's paragraphs and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rocaudit.errors import InputError
from rocaudit.report.exports import looks
from rocaudit.report.exports.blocks import (
    Anchor,
    Block,
    Blocks,
    Caption,
    Cell,
    Figure,
    Group,
    Heading,
    Image,
    Listing,
    Paragraph,
    Row,
    Span,
    Table,
)
from rocaudit.report.exports.word import contents, lists, markup, widths
from rocaudit.report.exports.word.markup import border, field, shading, text, w
from rocaudit.report.exports.word.runs import STRIP_WIDTH, Runs
from rocaudit.report.exports.word.styles import CELL_PADDING, Styles

_CLASS_STYLES = {
    frozenset({"verdict", "met"}): "Report Verdict Met",
    frozenset({"verdict", "not_met"}): "Report Verdict Not Met",
    frozenset({"verdict"}): "Report Verdict",
    frozenset({"masthead"}): "Report Masthead",
    frozenset({"byline"}): "Report Byline",
    frozenset({"notes"}): "Report Notes",
    frozenset({"code"}): "Report Code",
    frozenset({"rule"}): "Report Rule",
}
_MOST_COLUMNS = 63
_BESIDE_SHARE, _GUTTER, _AUTHORED_INDENT, _QUOTE_INDENT = 0.61, 140, 140, 340


@dataclass(frozen=True)
class Place:
    """Where blocks are being written: the room across, and what their paragraphs take on."""

    room: int
    style: str = "Normal"
    # The tags and classes of the groups around it.
    within: frozenset[str] = frozenset()
    indent: int = 0
    list_depth: int = 0
    align: str = ""
    keep_with_next: bool = False
    looks: frozenset[str] = frozenset()
    size: str = ""
    loose: bool = False


class Body:
    def __init__(self, page: Blocks, styles: Styles, runs: Runs, numbering: lists.Lists, accent: str) -> None:
        self._styles, self._runs, self._lists, self._accent = styles, runs, numbering, accent
        self._targets = contents.targets(page)
        self._last_numbers: dict[str, int] = {}
        # What the next paragraph begins with, and its properties.
        self._start, self._item, self._new_page = "", "", False

    def write(self, blocks: Sequence[Block], place: Place) -> str:
        return "".join(self._block(block, place) for block in blocks)

    def _block(self, block: Block, place: Place) -> str:
        match block:
            case Anchor():
                self._start += self._runs.bookmark(block.name)
                return ""
            case Paragraph():
                return self._text(block, place)
            case Heading():
                return self._heading(block, place)
            case Listing():
                return self._listing(block, place)
            case Table():
                return self._table(block, place)
            case Figure():
                return self._figure(block, place)
            case Group():
                return self._group(block, replace(place, within=place.within | block.classes | {block.tag}))

    def _paragraph(self, runs: str, place: Place) -> str:
        # The report numbers its own headings, and its cross-references use those numbers.
        unnumbered = ("heading" in place.style.lower()) and self._styles.is_numbered(place.style)
        properties = w(
            "pPr",
            w("pStyle", val=self._styles[place.style]),
            w("keepNext") if place.keep_with_next else "",
            w("pageBreakBefore") if self._new_page else "",
            w("numPr", w("numId", val=0)) if unnumbered else self._item,
            w("ind", left=place.indent, firstLine=0) if unnumbered or (place.indent and not self._item) else "",
            w("jc", val=place.align) if place.align else "",
        )
        start, self._start, self._item, self._new_page = self._start, "", "", False
        return w("p", properties, start, runs)

    def _text(self, paragraph: Paragraph, place: Place) -> str:
        inlines = paragraph.inlines
        if place.loose:
            inlines = tuple(
                replace(x, text=x.text.replace("\u00a0to\u00a0", "\u00a0to ")) if isinstance(x, Span) else x
                for x in inlines
            )
        runs = self._runs.of(inlines, place.room - place.indent, place.looks, place.size)
        if len(inlines) == 1 and isinstance(inlines[0], Image) and "logo" in inlines[0].classes:
            # It floats beside what follows.
            self._start += runs
            return ""
        if paragraph.classes:
            style = next((style for classes, style in _CLASS_STYLES.items() if classes <= paragraph.classes), None)
            place = replace(place, style=style or place.style)
        return self._paragraph(runs, place)

    def _heading(self, heading: Heading, place: Place) -> str:
        if "nav" in place.within and heading.level <= 2:
            style = "TOC Heading"
        elif place.within & {"summary", "authored", "nav", "td"}:
            style = "Report Subheading"
        else:
            style = "Title" if heading.level == 1 else f"heading {heading.level - 1}"
        size = place.size or (markup.size(self._styles.points(place.style)) if "td" in place.within else "")
        return self._paragraph(self._runs.of(heading.content.inlines, place.room, size=size), Place(place.room, style))

    def _listing(self, listing: Listing, place: Place) -> str:
        if "nav" in place.within and (lines := contents.lines(listing, self._targets, self._runs, place.room)):
            return "".join(self._paragraph(runs, Place(place.room, style)) for style, runs in lines)
        style = "List Paragraph" if place.style == "Normal" else place.style
        style = "Report Finding" if {"summary", "small"} <= place.within and "td" not in place.within else style
        style = "Report Reference" if "references" in listing.classes else style
        depth = place.list_depth
        inner = replace(place, style=style, list_depth=depth + 1, indent=lists.indent(depth, listing.start is not None))
        numbering, written = self._lists.new(listing.start, depth), []
        for item in listing.items:
            # An item that starts with no text of its own still has its bullet.
            has_text = isinstance(next((block for block in item if not isinstance(block, Anchor)), None), Paragraph)
            self._item = numbering
            written.append(self.write(item if has_text else (Paragraph(()), *item), inner))
        return "".join(written)

    def _group(self, group: Group, place: Place) -> str:
        if group.tag == "nav" or "first-annex" in group.classes:
            self._new_page = True
        if group.tag == "nav":
            return self.write(contents.joined(group.blocks), place)
        if group.tag in ("blockquote", "dd"):
            style = "Quote" if group.tag == "blockquote" and place.style == "Normal" else place.style
            nested = style != "Quote" or place.style == "Quote"
            indent = max(place.indent, _QUOTE_INDENT if place.style == "Quote" else 0) + _QUOTE_INDENT
            return self.write(group.blocks, replace(place, style=style, indent=indent if nested else 0))
        if "authored" in group.classes:
            inner = self._filled(group.blocks, replace(place, room=place.room - _AUTHORED_INDENT, indent=0))
            bar = w("tcBorders", border("left", 2, self._accent)) + w(
                "tcMar", w("left", w=_AUTHORED_INDENT, type="dxa")
            )
            return self._frame([place.room], w("tr", _cell_markup(place.room, bar, inner)), place)
        if group.classes & {"pair", "beside"}:
            return self._side_by_side(group, place)
        return self.write(group.blocks, place)

    def _side_by_side(self, group: Group, place: Place) -> str:
        parts: list[list[Block]] = [[]]
        for block in group.blocks:
            parts[-1].append(block)
            parts += [] if isinstance(block, Anchor) else [[]]
        left = round(place.room * (_BESIDE_SHARE if "beside" in group.classes else 0.5))
        columns, written = [left, place.room - left], []
        for first in range(0, len(parts) - 1, 2):
            gutter = w("tcMar", w("right", w=_GUTTER, type="dxa"))
            cells = (
                _cell_markup(left, gutter, self._filled(parts[first], replace(place, room=left - _GUTTER))),
                _cell_markup(columns[1], "", self._filled(parts[first + 1], replace(place, room=columns[1]))),
            )
            written.append(w("tr", w("trPr", w("cantSplit")) if "pair" in group.classes else "", *cells))
        return self._frame(columns, "".join(written), place) if written else ""

    def _frame(self, columns: list[int], rows: str, place: Place) -> str:
        """A table without rules, for layout alone."""
        flush = w("tblCellMar", w("left", w=0, type="dxa"), w("right", w=0, type="dxa"))
        return _table_markup(columns, "", flush, rows) + self._gap(place)

    def _gap(self, place: Place) -> str:
        """Word joins tables that touch, and a cell must end with a paragraph."""
        return self._paragraph("", Place(place.room, "Report Gap"))

    def _filled(self, blocks: Sequence[Block], place: Place) -> str:
        return self.write(blocks, place) or self._paragraph("", place)

    def _figure(self, figure: Figure, place: Place) -> str:
        written = self.write(figure.blocks, replace(place, style="Report Figure"))
        align = "center" if "beside" in place.within else ""
        if figure.caption:
            at = Place(place.room, "Report Figure Caption", align=align, keep_with_next=bool(figure.notes))
            written += self._caption(figure.caption, at)
        written += self.write(figure.notes, Place(place.room, "Report Notes", align=align))
        return written if figure.notes or place.within & {"pair", "beside"} else written + self._gap(place)

    def _caption(self, caption: Caption, place: Place) -> str:
        bold, number = w("rPr", markup.BOLD), ""
        if caption.number:
            # Word counts for itself, and must be told where an abridged report skips numbers.
            follows = int(caption.number) == self._last_numbers.get(caption.label, 0) + 1
            self._last_numbers[caption.label] = int(caption.number)
            restart = "" if follows else f" \\r {caption.number}"
            counter = field(f"SEQ {caption.label}{restart} \\* ARABIC", caption.number, bold)
            number = w("r", bold, text(f"{caption.label} ")) + counter + w("r", bold, text(". "))
        return self._paragraph(number + self._runs.of(caption.content.inlines, place.room), place)

    def _table(self, table: Table, place: Place) -> str:
        written = (
            self._caption(table.caption, Place(place.room, "caption", keep_with_next=True)) if table.caption else ""
        )
        if table.columns:
            points = self._styles.points("Report Cell")
            # An overview's table of models must hold twenty on a page.
            largest = min(points, 9) if "models" in table.classes else points
            fit = widths.fit(table, place.room, largest, self._styles.font("Report Cell"))
            if table.columns > _MOST_COLUMNS or not fit.fits:
                name = (table.caption and table.caption.name) or "A table"
                raise InputError(
                    f"{name} has {table.columns} columns, which do not fit across the Word file's page.",
                    "Split the table, give style.word_template a wider page, or leave out the format docx.",
                )
            size = markup.size(fit.points) if fit.points < points else ""
            inner = Place(place.room, "Report Cell", place.within | {"td"}, size=size, loose=fit.loose)
            style = w("tblStyle", val=self._styles["Report Table"])
            above: dict[int, tuple[Cell, int]] = {}
            rows = "".join(self._row(table, number, fit.widths, above, inner) for number in range(len(table.rows)))
            described = w("tblLook", val="0620", firstRow=1, noHBand=1, noVBand=1)
            described += w("tblCaption", val=" ".join(table.caption.text.split())[:255]) if table.caption else ""
            written += _table_markup(fit.widths, style, described, rows)
        return written + (self.write(table.notes, Place(place.room, "Report Notes")) or self._gap(place))

    def _row(
        self, table: Table, number: int, columns: list[int], above: dict[int, tuple[Cell, int]], place: Place
    ) -> str:
        """`above` has, by column, each cell that spans rows and the last row that it covers."""
        rows = table.rows
        row, in_head = rows[number], number < len(table.head)
        place = replace(place, keep_with_next=_stays_with_next(table, number))
        own, cells, column = {cell.column: cell for cell in row.cells}, [], 0
        while column < len(columns):
            cell, last = above.get(column, (None, -1))
            merge = w("vMerge") if last >= number else ""
            if merge and cell:
                cell = replace(cell, blocks=())
            else:
                cell = own.get(column) or Cell((), False, column, 1, 1, frozenset(), (), "")
                last = number + cell.rows - 1
                above[column] = cell, last
                merge = w("vMerge", val="restart") if cell.rows > 1 else ""
            width = sum(columns[column : column + cell.columns])
            cells.append(self._cell(cell, row, table, width, merge, in_head, last == len(table.head) - 1, place))
            column += cell.columns
        # A row of long text must be able to run over a page.
        whole = in_head or not (table.classes & {"prose", "actions"} or not table.caption) or _is_short(row)
        properties = w(
            "trPr",
            w("cantSplit") if whole else "",
            w("trHeight", val=480) if "signatures" in table.classes and not in_head else "",
            w("tblHeader") if in_head else "",
        )
        return w("tr", properties, *cells)

    def _cell(
        self, cell: Cell, row: Row, table: Table, width: int, merge: str, in_head: bool, ends_head: bool, place: Place
    ) -> str:
        look, align = looks.of_cell(cell, row), looks.alignment(cell, table, in_head)
        rules = border("top", 0.5, "777777") if look.ruled else ""
        if ends_head:
            rules += border("bottom", 0.5)
        elif "spanning" in cell.classes or ("signatures" in table.classes and row is not table.rows[-1]):
            rules += border("bottom", 0.25, "777777")
        centred = table.classes & {"criteria", "signatures"}
        indent = widths.TEXT_INDENT if cell.column and cell.classes & looks.WORDS else 0
        properties = (
            w("gridSpan", val=cell.columns) if cell.columns > 1 else "",
            merge,
            w("tcBorders", rules) if rules else "",
            shading(look.fill),
            w("tcMar", w("left", w=CELL_PADDING + indent, type="dxa")) if indent else "",
            w("vAlign", val="bottom" if in_head else "center") if in_head or centred else "",
        )
        room = width - 2 * CELL_PADDING - indent
        if "picture" in cell.classes:
            room = min(room, round(STRIP_WIDTH * markup.TWIPS_PER_MM))
        inner = replace(
            place,
            room=room,
            style="Report Cell Heading" if in_head else "Report Cell",
            align="" if align == "left" else align,
            looks=frozenset(name for name in ("bold", "italic") if getattr(look, name)),
        )
        return _cell_markup(width, "".join(properties), self._filled(cell.blocks, inner))


def _is_short(row: Row) -> bool:
    return all(len(cell.text) < 600 and cell.text.count("\n") < 10 for cell in row.cells)


def _stays_with_next(table: Table, number: int) -> bool:
    """A short table stays whole. A longer one keeps three rows on each side of a page's end, and its notes."""
    rows, in_body = table.rows, number - len(table.head)
    if not _is_short(rows[number]):
        return False
    if number == len(rows) - 1:
        return bool(table.notes)
    near_an_end = in_body < 2 or number >= len(rows) - 3
    joined = "group" in rows[number].classes or rows[number + 1].classes & {"total", "test"}
    return bool("short" in table.classes or near_an_end or joined)


def _cell_markup(width: int, properties: str, content: str) -> str:
    return w("tc", w("tcPr", w("tcW", w=width, type="dxa"), properties), content)


def _table_markup(columns: list[int], style: str, further: str, rows: str) -> str:
    properties = w("tblPr", style, w("tblW", w=sum(columns), type="dxa"), w("tblLayout", type="fixed"), further)
    return w("tbl", properties, w("tblGrid", *(w("gridCol", w=width) for width in columns)), rows)
