"""WordprocessingML (ECMA-376, part 1) as text, which is far quicker to build than python-docx's objects.

Word insists on the order of elements that the standard gives. Lengths are in twips, a twentieth of a point.
"""

from typing import Any
from xml.sax.saxutils import escape, quoteattr

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

TWIPS_PER_MM = 1440 / 25.4


def w(tag: str, /, *children: str, **attributes: object) -> str:
    """An element. Its children are markup, so text must come through `text` or `field`."""
    given = "".join(f" w:{name}={quoteattr(str(value))}" for name, value in attributes.items())
    content = "".join(children)
    return f"<w:{tag}{given}>{content}</w:{tag}>" if content else f"<w:{tag}{given}/>"


def text(words: str) -> str:
    kept = escape(words).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    kept = kept.replace("\t", '</w:t><w:tab/><w:t xml:space="preserve">')
    return f'<w:t xml:space="preserve">{kept}</w:t>'


def field_start(instruction: str, look: str = "") -> str:
    code = f'<w:instrText xml:space="preserve"> {escape(instruction)} </w:instrText>'
    parts = (w("fldChar", fldCharType="begin"), code, w("fldChar", fldCharType="separate"))
    return "".join(w("r", look, part) for part in parts)


FIELD_END = w("r", w("fldChar", fldCharType="end"))


def field(instruction: str, shown: str, look: str = "") -> str:
    """A field, with what it shows until Word updates it."""
    return field_start(instruction, look) + w("r", look, text(shown)) + FIELD_END


def border(side: str, points: float, colour: str = "000000", gap: int = 0) -> str:
    return w(side, val="single", sz=round(points * 8), space=gap, color=colour)


def shading(fill: str) -> str:
    return w("shd", val="clear", color="auto", fill=fill) if fill else ""


def size(points: float) -> str:
    return w("sz", val=round(points * 2)) + w("szCs", val=round(points * 2))


BOLD, ITALIC = w("b") + w("bCs"), w("i") + w("iCs")


def parsed(markup: str) -> list[Any]:
    """The elements, ready to go into a part of the document."""
    return list(parse_xml(f"<w:body {nsdecls('w', 'r', 'wp', 'a', 'pic')}>{markup}</w:body>"))
