"""What goes within a paragraph: text, links, bookmarks and pictures."""

import io
import re
from collections.abc import Iterable
from itertools import count
from xml.sax.saxutils import quoteattr

import PIL.Image
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part

from rocaudit.report.exports.blocks import Anchor, Blocks, Image, Inline, Span, inlines_of, walk
from rocaudit.report.exports.images import Pngs
from rocaudit.report.exports.word.markup import BOLD, ITALIC, TWIPS_PER_MM, text, w
from rocaudit.report.exports.word.styles import Styles
from rocaudit.text import printable

_EMU_PER_TWIP = 635
# In millimetres, as in templates/report.css.
_LOGO_BOX, STRIP_WIDTH = (48, 13), 22
_RTL_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# From one right-to-left letter to the last that follows it with no other letter between.
_RIGHT_TO_LEFT = re.compile(rf"({_RTL_LETTER}(?:(?:[^\w\n]|[\d_])*?{_RTL_LETTER})*)")
_LOOKS = {
    "bold": BOLD,
    "italic": ITALIC,
    "strike": w("strike"),
    "underline": w("u", val="single"),
    "superscript": w("vertAlign", val="superscript"),
    "subscript": w("vertAlign", val="subscript"),
}


class Runs:
    def __init__(self, document: Document, styles: Styles, page: Blocks, pngs: Pngs, tallest: int) -> None:
        self._part, self._styles, self._pngs, self._tallest = document.part, styles, pngs, tallest
        links = {inline.link for inline in inlines_of(page) if isinstance(inline, Span)}
        targets = (x.name for x in walk(page) if isinstance(x, Anchor) and f"#{x.name}" in links)
        # Word takes only short, plain names. Those that start with _Ref are hidden, like its own.
        self.bookmarks = {name: f"_Ref{number}" for number, name in enumerate(dict.fromkeys(targets), 700_000_001)}
        self._unplaced = set(self.bookmarks)
        self._pictures: dict[bytes, str] = {}
        # Clear of the ids in a template's headers.
        self._ids = count(70_001)

    def bookmark(self, name: str) -> str:
        if name not in self._unplaced:
            return ""
        self._unplaced.remove(name)
        number = next(self._ids)
        return w("bookmarkStart", id=number, name=self.bookmarks[name]) + w("bookmarkEnd", id=number)

    def of(self, inlines: Iterable[Inline], room: int, looks: frozenset[str] = frozenset(), size: str = "") -> str:
        return "".join(self._span(x, looks, size) if isinstance(x, Span) else self._picture(x, room) for x in inlines)

    def _span(self, span: Span, looks: frozenset[str], size: str) -> str:
        bookmark = self.bookmarks.get(span.link[1:]) if span.link.startswith("#") else None
        outside = bool(span.link) and not span.link.startswith("#")
        looks |= span.looks
        looks -= {"subscript"} if "superscript" in looks else set()
        style = "Hyperlink" if bookmark or outside else "Report Code Word" if "code" in looks else ""
        marks = [mark if name in looks else "" for name, mark in _LOOKS.items()]
        look = "".join([w("rStyle", val=self._styles[style]) if style else "", *marks[:3], size, *marks[3:]])
        # Word orders right-to-left words rightly only in a run that is marked as such.
        pieces = enumerate(_RIGHT_TO_LEFT.split(printable(span.text)))
        runs = "".join(_run(piece, look + w("rtl") if place % 2 else look) for place, piece in pieces if piece)
        if bookmark:
            return w("hyperlink", runs, anchor=bookmark, history=1)
        if outside:
            address = self._part.relate_to(printable(span.link), RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            return f'<w:hyperlink r:id="{address}">{runs}</w:hyperlink>'
        return runs

    def _picture(self, image: Image, room: int) -> str:
        png = self._pngs.of(image)
        with PIL.Image.open(io.BytesIO(png)) as opened:
            across, down = opened.size
            width = image.width or 25.4 * across / opened.info.get("dpi", (96,))[0]
        if is_logo := "logo" in image.classes:
            width = min(width, _LOGO_BOX[0], _LOGO_BOX[1] * across / down)
        twips = min(width * TWIPS_PER_MM, room, self._tallest * across / down)
        extent = f'cx="{round(twips * _EMU_PER_TWIP)}" cy="{round(twips * _EMU_PER_TWIP * down / across)}"'
        number = next(self._ids)
        named = f'id="{number}" name="Picture {number}" descr={quoteattr(printable(image.alt))}'
        graphic = (
            f'<wp:docPr {named}/><wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
            '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {named}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{self._embedded(png)}"/>'
            "<a:stretch><a:fillRect/></a:stretch></pic:blipFill>"
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm>'
            '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic></a:graphicData></a:graphic>'
        )
        if not is_logo:
            inline = f'<wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {extent}/>{graphic}</wp:inline>'
            return w("r", w("drawing", inline))
        floating = (
            '<wp:anchor distT="0" distB="36000" distL="180000" distR="0" simplePos="0" relativeHeight="1" '
            'behindDoc="0" locked="0" layoutInCell="1" allowOverlap="0"><wp:simplePos x="0" y="0"/>'
            '<wp:positionH relativeFrom="margin"><wp:align>right</wp:align></wp:positionH>'
            '<wp:positionV relativeFrom="paragraph"><wp:posOffset>90000</wp:posOffset></wp:positionV>'
            f'<wp:extent {extent}/><wp:wrapSquare wrapText="left"/>{graphic}</wp:anchor>'
        )
        return w("r", w("drawing", floating))

    def _embedded(self, png: bytes) -> str:
        """python-docx's own way hashes every earlier picture again for each new one."""
        if png not in self._pictures:
            name = PackURI(f"/word/media/report{len(self._pictures) + 1}.png")
            part = Part(name, CONTENT_TYPE.PNG, png, self._part.package)
            self._pictures[png] = self._part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
        return self._pictures[png]


def _run(words: str, look: str) -> str:
    return w("r", w("rPr", look) if look else "", text(words))
