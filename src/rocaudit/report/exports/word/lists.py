"""Word's own bullets and numbering."""

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.parts.numbering import NumberingPart

from rocaudit.report.exports.word.markup import parsed, w

_LEVELS = 9


def indent(depth: int, numbered: bool) -> int:
    return (400 if numbered else 240) + 300 * min(depth, _LEVELS - 1)


class Lists:
    def __init__(self, document: Document) -> None:
        main = document.part
        if not any(relationship.reltype == RELATIONSHIP_TYPE.NUMBERING for relationship in main.rels.values()):
            empty = parse_xml(f"<w:numbering {nsdecls('w')}/>")
            part = NumberingPart(PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING, empty, main.package)
            main.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
        self._element = main.numbering_part.element
        self._kinds = {numbered: self._define(numbered) for numbered in (False, True)}

    def new(self, start: int | None, depth: int) -> str:
        """The property that makes a paragraph an item of a new list, which counts from `start` or has bullets."""
        depth, numbering = min(depth, _LEVELS - 1), self._element.add_num(self._kinds[start is not None])
        if start is not None:
            numbering.add_lvlOverride(depth).add_startOverride(start)
        return w("numPr", w("ilvl", val=depth), w("numId", val=numbering.numId))

    def _define(self, numbered: bool) -> int:
        number = 1 + max(map(int, self._element.xpath("w:abstractNum/@w:abstractNumId")), default=0)
        levels = (
            w(
                "lvl",
                w("start", val=1),
                w("numFmt", val="decimal" if numbered else "bullet"),
                w("lvlText", val=f"%{depth + 1}." if numbered else "•–"[depth % 2]),
                w("lvlJc", val="left"),
                w("pPr", w("ind", left=indent(depth, numbered), hanging=indent(0, numbered))),
                ilvl=depth,
            )
            for depth in range(_LEVELS)
        )
        (definition,) = parsed(w("abstractNum", w("multiLevelType", val="multilevel"), *levels, abstractNumId=number))
        self._element.insert(len(self._element.xpath("w:numPicBullet | w:abstractNum")), definition)
        return number
