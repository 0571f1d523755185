"""The empty document, rocaudit's own or the house's, with its page, footer and properties."""

import base64
import io
from datetime import datetime
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Mm

from rocaudit.errors import InputError
from rocaudit.model.results import Results
from rocaudit.report.exports import looks
from rocaudit.report.exports.word.markup import field, parsed, size, text, w
from rocaudit.report.exports.word.styles import Styles
from rocaudit.text import one_line

# Width, height, then the margins clockwise from the top, in millimetres, as in templates/print.css.
_PAGES = {"A4": (210, 297, 19, 25, 24, 25), "Letter": (215.9, 279.4, 12, 28, 16.4, 27.9)}
_MEASURES = ("page_width", "page_height", "top_margin", "right_margin", "bottom_margin", "left_margin")
_FONT = "Times New Roman"
_LONGEST_PROPERTY = 255


def empty_document(results: Results) -> Document:
    stored = results.assets.word_template
    document = _house(stored) if stored else _own()
    section = document.sections[0]
    for name, millimetres in zip(_MEASURES, _PAGES[results.plan.style.paper], strict=True):
        if not stored or getattr(section, name) is None:
            setattr(section, name, Mm(millimetres))
    if not stored:
        section.footer_distance = Mm(17 if results.plan.style.paper == "A4" else 10)

    properties = document.core_properties
    properties.title = one_line(results.plan.title)[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = one_line(results.plan.style.organisation or "")[
        :_LONGEST_PROPERTY
    ]
    properties.identifier = properties.subject = one_line(results.document_id)[:_LONGEST_PROPERTY]
    properties.comments = f"Made by rocaudit {results.software.get('rocaudit', '')}"
    properties.language = "en-GB"
    properties.created = properties.modified = datetime.fromisoformat(results.date)
    return document


def text_area(document: Document) -> tuple[int, int]:
    """The width of a column of text, and the height of the page within its margins."""
    section: Any = document.sections[0]
    width = section.page_width - section.left_margin - section.right_margin - (section.gutter or 0)
    height = section.page_height - abs(section.top_margin) - abs(section.bottom_margin)
    columns = int(next(iter(section._sectPr.xpath("w:cols/@w:num")), 1))
    gap = int(next(iter(section._sectPr.xpath("w:cols/@w:space")), 720))
    twip = docx.shared.Twips(1)
    return (width // twip - gap * (columns - 1)) // columns, height // twip


def add_footers(document: Document, styles: Styles, results: Results) -> None:
    """The document's id goes on every page, below any footer of the house's, with a page number if that has none."""
    section = document.sections[0]
    pages = [(section.header, section.footer)]
    if section.different_first_page_header_footer:
        pages.append((section.first_page_header, section.first_page_footer))
    if document.settings.odd_and_even_pages_header_footer:
        pages.append((section.even_page_header, section.even_page_footer))
    for header, footer in pages:
        present = [part._element for part in (header, footer) if not part.is_linked_to_previous]
        element = footer._element
        if element not in present:
            element[:] = []
        codes = (code for part in present for code in part.xpath(".//w:instrText/text() | .//w:fldSimple/@w:instr"))
        numbered = any("PAGE" in code.upper().split() for code in codes)
        number = w("r", text("\tPage ")) + field("PAGE", "1") + w("r", text(" of ")) + field("NUMPAGES", "1")
        style = w("pPr", w("pStyle", val=styles["Report Footer"]))
        element.extend(parsed(w("p", style, w("r", text(looks.footer(results))), "" if numbered else number)))


def _house(stored: str) -> Document:
    """`analysis.word_template` has checked and emptied it."""
    try:
        return docx.Document(io.BytesIO(base64.b64decode(stored)))
    except Exception:
        raise InputError(
            "The Word template that results.json holds is damaged.", "Give the file again as style.word_template."
        ) from None


def _own() -> Document:
    """python-docx's blank document, without its author, its thumbnail and its many styles."""
    document = docx.Document()
    kept = {RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.STYLES, RELATIONSHIP_TYPE.SETTINGS}
    for relationships in (document.part.package.rels, document.part.rels):
        for name in [name for name, relationship in relationships.items() if relationship.reltype not in kept]:
            del relationships[name]
    run = w("rPr", w("rFonts", ascii=_FONT, hAnsi=_FONT, cs=_FONT), size(12), w("lang", val="en-GB"))
    defaults = w("docDefaults", w("rPrDefault", run), w("pPrDefault", w("pPr", w("widowControl"))))
    document.styles.element[:] = parsed(defaults)
    # Without this, Word opens it in compatibility mode.
    mode = w("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15)
    document.settings.element[:] = parsed(w("compat", mode))
    for grid in document.element.body.sectPr.findall(qn("w:docGrid")):
        grid.getparent().remove(grid)
    return document
