"""The document's styles. One that the house's template has is used as it is, and the others are added."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docx.oxml.ns import qn

from rocaudit.report.exports import looks
from rocaudit.report.exports.word.markup import BOLD, ITALIC, border, parsed, shading, size, w

CELL_PADDING = 70


@dataclass(frozen=True)
class _Style:
    name: str
    paragraph: str = ""
    run: str = ""
    based_on: str = "Normal"
    kind: str = "paragraph"


class Styles:
    """Styles by the names that Word stores, which are English in every edition. Their ids are in its own language."""

    def __init__(self, element: Any, accent: str, text_width: int) -> None:
        self._element = element
        self._by_id = {style.get(qn("w:styleId")): style for style in element.iterchildren(qn("w:style"))}
        self._ids: dict[str, str] = {}
        for style in _own(accent, text_width):
            self._ids[style.name] = self._found(style) or self._added(style)

    def __getitem__(self, name: str) -> str:
        return self._ids[name]

    def is_numbered(self, name: str) -> bool:
        return self._setting(name, "w:pPr/w:numPr/w:numId/@w:val") not in (None, "0")

    def points(self, name: str) -> float:
        stated = self._setting(name, "w:rPr/w:sz/@w:val") or ""
        return int(stated) / 2 if stated.isdecimal() else 10

    def font(self, name: str) -> str:
        return self._setting(name, "w:rPr/w:rFonts/@w:ascii | w:rPr/w:rFonts/@w:asciiTheme") or ""

    def _setting(self, name: str, path: str) -> str | None:
        """From the style, or those that it is based on, or the document's defaults."""
        chain, style = [], self._by_id.get(self[name])
        while style is not None and style not in chain:
            chain.append(style)
            style = self._by_id.get(style.basedOn_val)
        found = [value for style in chain for value in style.xpath(path)]
        defaults = " | ".join(f"w:docDefaults/*/{option}" for option in path.split(" | "))
        return next(map(str, found or self._element.xpath(defaults)), None)

    def _found(self, wanted: _Style) -> str | None:
        tests = [
            f"translate(w:name/@w:val, '{wanted.name.upper()}', '{wanted.name.lower()}') = '{wanted.name.lower()}'"
        ]
        # Other programs do translate the names.
        if wanted.name == "Normal":
            tests.insert(0, "@w:default = '1' or @w:default = 'true'")
        if wanted.name.startswith("heading "):
            tests.append(f"w:pPr/w:outlineLvl/@w:val = {int(wanted.name[-1]) - 1}")
        ids = (x for test in tests for x in self._element.xpath(f"w:style[@w:type='{wanted.kind}'][{test}]/@w:styleId"))
        return next(map(str, ids), None)

    def _added(self, style: _Style) -> str:
        name = style.name.title().replace(" ", "")
        while name in self._by_id:
            name += "_"
        is_text = style.kind == "paragraph"
        (element,) = parsed(
            w(
                "style",
                w("name", val=style.name),
                w("basedOn", val=self[style.based_on]) if is_text and style.name != "Normal" else "",
                w("next", val=self["Normal"]) if style.name.startswith("heading") else "",
                w("qFormat") if is_text else "",
                w("pPr", style.paragraph) if is_text else "",
                w("rPr", style.run),
                style.paragraph if style.kind == "table" else "",
                type=style.kind,
                styleId=name,
                **({"default": 1} if style.name == "Normal" else {}),
                **({"customStyle": 1} if style.name.startswith("Report ") else {}),
            )
        )
        self._element.append(element)
        self._by_id[name] = element
        return name


def _spaced(before: float, after: float) -> str:
    return w("spacing", before=round(20 * before), after=round(20 * after), line=240, lineRule="auto")


def _plain(before: float, after: float, align: str = "left", left: int = 0) -> str:
    """Free of any indent or justification that the house's body text has."""
    return _spaced(before, after) + w("ind", left=left, right=0, firstLine=0) + w("jc", val=align)


def _own(accent: str, text_width: int) -> Iterator[_Style]:
    """They follow templates/report.css."""
    keep = w("keepNext") + w("keepLines")
    right_tab = w("tabs", w("tab", val="right", pos=text_width))
    ruled = w("pBdr", border("bottom", 0.75, accent, 1))
    listed = w("pBdr", border("bottom", 0.25, "CCCCCC"), border("between", 0.25, "CCCCCC")) + right_tab

    yield _Style("Normal", _spaced(0, 6))
    yield _Style("Title", keep + _plain(3, 5), BOLD + size(18))
    yield _Style("heading 1", keep + ruled + _plain(14, 5) + w("outlineLvl", val=0), BOLD + size(14))
    for level, look in enumerate((BOLD, BOLD + ITALIC, ITALIC, ITALIC), 1):
        yield _Style(f"heading {level + 1}", keep + _plain(10, 4) + w("outlineLvl", val=level), look)
    yield _Style("TOC Heading", w("outlineLvl", val=9), based_on="heading 1")
    for level in range(5):
        yield _Style(f"toc {level + 1}", listed + _plain(0, 0, left=280 * level), size(10))
    yield _Style("table of figures", listed + _plain(0, 0), size(9))
    yield _Style("caption", w("keepLines") + _plain(7, 3), size(10))
    yield _Style("Quote", _spaced(0, 6) + w("ind", left=340))
    yield _Style("List Paragraph", _spaced(0, 3))
    yield _Style("Hyperlink", run=w("color", val=looks.LINK), kind="character")

    yield _Style("Report Masthead", w("keepNext") + w("pBdr", border("top", 3, accent, 4)) + _plain(0, 0), size(10))
    yield _Style("Report Verdict", w("keepLines") + _box("777777", looks.GREY) + _plain(3, 4, left=200))
    yield _Style("Report Verdict Met", _box("1D6B35", "E6F1E8"), based_on="Report Verdict")
    yield _Style("Report Verdict Not Met", _box("A4221B", "FAE8E6"), based_on="Report Verdict")
    yield _Style("Report Subheading", keep + _plain(5, 2), BOLD)
    yield _Style("Report Finding", _spaced(0, 2) + w("jc", val="left"), size(10))
    yield _Style("Report Byline", w("keepNext") + _plain(0, 1), ITALIC + size(10))
    yield _Style("Report Notes", w("keepLines") + _plain(2, 8), size(9))
    yield _Style("Report Reference", _spaced(0, 1) + w("jc", val="left"), size(9))
    yield _Style("Report Figure", w("keepNext") + _plain(6, 0, "center"))
    yield _Style("Report Figure Caption", _spaced(3, 0), based_on="caption")
    yield _Style("Report Cell", _plain(1, 1), size(9.5))
    yield _Style("Report Cell Heading", run=BOLD, based_on="Report Cell")
    yield _Style("Report Gap", w("spacing", before=0, after=0, line=100, lineRule="exact"), size(1))
    yield _Style("Report Rule", w("pBdr", border("bottom", 0.5, "777777")) + _plain(0, 6), size(4))
    yield _Style("Report Footer", right_tab + _plain(0, 0), size(9))
    mono = w("rFonts", ascii="Courier New", hAnsi="Courier New", cs="Courier New") + size(9.5)
    yield _Style("Report Code", _plain(0, 6), mono)
    yield _Style("Report Code Word", run=mono, kind="character")
    padding = (w(side, w=CELL_PADDING, type="dxa") for side in ("left", "right"))
    rules = w("tblBorders", border("top", 1), border("bottom", 1))
    yield _Style("Report Table", w("tblPr", rules, w("tblCellMar", *padding)), kind="table")


def _box(bar: str, fill: str) -> str:
    """Shading is padded only where there is a border, so two of them have its colour."""
    sides = border("top", 0.25, fill, 3), border("left", 4, bar, 6), border("bottom", 0.25, fill, 3)
    return w("pBdr", *sides) + shading(fill)
