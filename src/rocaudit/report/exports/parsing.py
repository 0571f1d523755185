"""Reading the rendered HTML into blocks. Markup that has no block is refused, so nothing goes missing unseen."""

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias
from urllib.parse import unquote_to_bytes

from lxml import etree

from rocaudit.errors import InputError, quoted
from rocaudit.report.exports.blocks import (
    Anchor,
    Block,
    Blocks,
    Caption,
    Cell,
    Classes,
    Figure,
    Group,
    Heading,
    Image,
    Inline,
    Listing,
    Paragraph,
    Row,
    Span,
    Table,
)

Element: TypeAlias = etree._Element

_LOOKS = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var"), "italic"),
    **dict.fromkeys(("code", "kbd", "samp"), "code"),
    **dict.fromkeys(("u", "ins"), "underline"),
    **dict.fromkeys(("s", "del"), "strike"),
    "sup": "superscript",
    "sub": "subscript",
}
_PLAIN_INLINES = {"a", "span", "small", "abbr", "time", "bdi", "wbr"}
_GROUPS = {"div", "section", "main", "header", "footer", "article", "aside", "address", "nav", "blockquote", "dl", "dd"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"style", "meta", "title", "template", "colgroup"}
_LINK_STARTS = ("#", "http://", "https://", "mailto:")
MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "in": 25.4, "pt": 25.4 / 72, "px": 25.4 / 96, "": 25.4 / 96}
# It ends the paragraph before a block, even if that block is empty.
_BREAK = Group("", frozenset(), ())
_SPACES = re.compile(r"[ \t\r\n]+")


def parse(html: str) -> Blocks:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(html.encode(), parser)
    body = None if root is None else root.find("body")
    return () if body is None else _blocks(body, Span(""))


def refusal(what: str) -> InputError:
    return InputError(
        f"The report has {what}, which the formats docx, xlsx and figures cannot take.",
        "Change the replaced template that writes it, or use --format html,pdf.",
    )


def _blocks(element: Element, look: Span, classes: Classes = frozenset()) -> Blocks:
    """An element's content, with each run of text and images as a paragraph of these classes."""
    blocks: list[Block] = []
    inlines: list[Inline] = []
    for part in (*_content(element, look), _BREAK):
        if isinstance(part, Span | Image):
            inlines.append(part)
        elif isinstance(part, Anchor) and any(isinstance(x, Image) or x.text.strip() for x in inlines):
            # Within a paragraph, so a link leads to that paragraph's start.
            blocks.append(part)
        else:
            if trimmed := _trimmed(inlines):
                blocks.append(Paragraph(trimmed, classes))
            inlines = []
            blocks += [] if part is _BREAK else [part]
    return tuple(blocks)


def _content(element: Element, look: Span) -> Iterator[Block | Inline]:
    if element.text:
        yield Span(_SPACES.sub(" ", element.text), look.looks, look.link)
    for child in element:
        if child.tag not in _UNSEEN and child.get("hidden") is None:
            yield from _element(child, look)
        if child.tail:
            yield Span(_SPACES.sub(" ", child.tail), look.looks, look.link)


def _element(element: Element, look: Span) -> Iterator[Block | Inline]:
    if element.tag in _LOOKS or element.tag in _PLAIN_INLINES or element.tag in ("br", "img"):
        yield from (*_anchor(element), *_inline(element, look))
    else:
        yield from (_BREAK, *_anchor(element), *_block(element, look))


def _inline(element: Element, look: Span) -> Iterable[Block | Inline]:
    if element.tag == "br":
        return [Span("\n")]
    if element.tag == "img":
        return [_image(element)]
    if element.tag in _LOOKS:
        look = replace(look, looks=look.looks | {_LOOKS[str(element.tag)]})
    if element.tag == "a" and (link := element.get("href")):
        if not link.lower().startswith(_LINK_STARTS):
            raise refusal(f"a link to {quoted([link])}")
        look = replace(look, link=link)
    return _content(element, look)


def _block(element: Element, look: Span) -> Blocks:
    tag, classes = str(element.tag), _classes(element)
    if tag == "p":
        return _blocks(element, look, classes)
    if tag == "dt":
        return _blocks(element, replace(look, looks=look.looks | {"bold"}))
    if tag == "pre":
        text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
        return (Paragraph((Span(text.strip("\n")),), frozenset({"code"})),)
    if tag == "hr":
        return (Paragraph((), frozenset({"rule"})),)
    if tag in _HEADINGS:
        return (*_anchors_in(element), Heading(_HEADINGS[tag], _line(element)))
    if tag in ("ul", "ol"):
        _only(element, "li")
        items = tuple((*_anchor(item), *_blocks(item, look)) for item in element)
        return (Listing(items, _whole(element, "start", 0) if tag == "ol" else None, classes),)
    if tag == "table":
        return (_table(element),)
    if tag == "figure":
        return (_figure(element, look),)
    if tag not in _GROUPS:
        raise refusal(f"the element <{tag}>")
    blocks = _blocks(element, look)
    if "table" in classes and blocks and isinstance(blocks[0], Table):
        notes = tuple(block for block in blocks[1:] if isinstance(block, Paragraph))
        if len(notes) == len(blocks) - 1:
            return (replace(blocks[0], notes=notes, classes=classes | blocks[0].classes),)
    return (Group(tag, classes, blocks),)


def _figure(element: Element, look: Span) -> Figure:
    """Its caption runs on from the title to an explanation. The contents say where the title ends."""
    caption = _caption(element, "figcaption")
    blocks = _blocks(element, look)
    if not caption or not caption.content.inlines or not isinstance(first := caption.content.inlines[0], Span):
        return Figure(blocks, caption, ())
    listed = element.xpath("string(ancestor::*/nav//a[@href = $link])", link=f"#{element.get('id')}")
    title = _SPACES.sub(" ", listed).strip() or first.text.partition(". ")[0].removesuffix(".")
    if not first.text.startswith(f"{title}."):
        return Figure(blocks, caption, ())
    rest = _trimmed([replace(first, text=first.text[len(title) + 1 :]), *caption.content.inlines[1:]])
    caption = replace(caption, content=Paragraph((replace(first, text=title),)))
    return Figure(blocks, caption, (Paragraph(rest),) if rest else ())


def _table(element: Element) -> Table:
    caption = _caption(element, "caption")
    _only(element, "colgroup", "thead", "tbody", "tfoot", "tr")
    for part in element.iterchildren("thead", "tbody", "tfoot"):
        _only(part, "tr")
    head, body = element.findall("thead/tr"), element.xpath("tbody/tr | tr") + element.findall("tfoot/tr")
    return Table(caption, _rows(head), _rows(body), classes=_classes(element))


def _rows(elements: list[Element]) -> tuple[Row, ...]:
    rows = []
    covered: set[tuple[int, int]] = set()
    for place, element in enumerate(elements):
        _only(element, "th", "td")
        cells: list[Cell] = []
        column = 0
        for cell in element:
            while (place, column) in covered:
                column += 1
            across, down = _whole(cell, "colspan", 1), min(_whole(cell, "rowspan", 1), len(elements) - place)
            covered |= {(place + below, column + right) for below in range(1, down) for right in range(across)}
            blocks = (*(() if cells else _anchor(element)), *_anchor(cell), *_blocks(cell, Span("")))
            marks = tuple(cell.get("data-numbers", "").split())
            align = re.search(r"text-align:\s*(left|center|right)", cell.get("style", ""))
            cells.append(
                Cell(blocks, cell.tag == "th", column, across, down, _classes(cell), marks, align[1] if align else "")
            )
            column += across
        rows.append(Row(tuple(cells), _classes(element)))
    return tuple(rows)


def _caption(parent: Element, tag: str) -> Caption | None:
    """It is taken out of its parent."""
    element = parent.find(tag)
    if element is None:
        return None
    inlines = _line(element).inlines
    etree.strip_elements(parent, tag, with_tail=False)
    first = inlines[0].text if inlines and isinstance(inlines[0], Span) else ""
    if numbered := re.fullmatch(r"(Table|Figure) (\d+)\.\s*", first):
        return Caption(numbered[1], numbered[2], Paragraph(_trimmed(inlines[1:])))
    return Caption("", "", Paragraph(inlines))


def _line(element: Element) -> Paragraph:
    parts = [part for part in _content(element, Span("")) if not isinstance(part, Anchor)]
    inlines = [part for part in parts if isinstance(part, Span | Image)]
    if len(inlines) < len(parts):
        raise refusal(f"a paragraph, list or table within <{element.tag!s}>")
    return Paragraph(_trimmed(inlines), _classes(element))


def _image(element: Element) -> Image:
    source = element.get("src", "")
    found = re.match(r"data:image/(svg\+xml|png|jpeg)[^,]*?(;base64)?,", source)
    if not found:
        raise refusal(f"the image {quoted([source])}, not a data URI of SVG, PNG or JPEG")
    try:
        content = base64.b64decode(source[found.end() :]) if found[2] else unquote_to_bytes(source[found.end() :])
    except binascii.Error:
        raise refusal(f"the damaged image {quoted([source])}") from None
    stated = f"{element.get('style', '')}; width: {element.get('width', '')};"
    size = re.search(r"(?<![-\w])width:\s*(\d+\.?\d*)(mm|cm|in|pt|px|)\s*;", stated)
    width = float(size[1]) * MM_PER_UNIT[size[2]] if size else None
    return Image(content, found[1] == "svg+xml", element.get("alt", ""), width, _classes(element))


def _trimmed(inlines: Iterable[Inline]) -> tuple[Inline, ...]:
    """Without the spaces that a browser would not show, and with neighbours of one look joined."""
    kept: list[Inline] = []

    def end_line() -> None:
        if kept and isinstance(last := kept[-1], Span) and last.text.endswith(" "):
            kept[-1:] = [replace(last, text=last.text[:-1])] if last.text != " " else []

    for inline in inlines:
        if isinstance(inline, Span):
            if inline.text == "\n":
                end_line()
            if not kept or (isinstance(kept[-1], Span) and kept[-1].text[-1] in " \n"):
                inline = Span(inline.text.lstrip(" "), inline.looks, inline.link)
            if not inline.text:
                continue
        kept.append(inline)
    end_line()
    joined: list[Inline] = []
    for inline in kept:
        last = joined[-1] if joined else None
        if (
            isinstance(inline, Span)
            and isinstance(last, Span)
            and (last.looks, last.link) == (inline.looks, inline.link)
        ):
            joined[-1] = replace(last, text=last.text + inline.text)
        else:
            joined.append(inline)
    return tuple(joined)


def _only(element: Element, *tags: str) -> None:
    for child in element:
        if child.tag not in tags:
            raise refusal(f"<{child.tag!s}> directly within <{element.tag!s}>")
    if stray := "".join([element.text or "", *(child.tail or "" for child in element)]).strip():
        raise refusal(f"the text {quoted([stray])} directly within <{element.tag!s}>")


def _whole(element: Element, attribute: str, least: int) -> int:
    value = element.get(attribute, "")
    return max(int(value), least) if value.isdecimal() else 1


def _classes(element: Element) -> Classes:
    return frozenset(element.get("class", "").split())


def _anchor(element: Element) -> tuple[Anchor, ...]:
    return (Anchor(name),) if (name := element.get("id")) else ()


def _anchors_in(element: Element) -> list[Anchor]:
    return [anchor for inner in element.iterdescendants() for anchor in _anchor(inner)]
