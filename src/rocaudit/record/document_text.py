"""What a document says, apart from how it is laid out."""

import base64
import hashlib
import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pikepdf

_SVG = re.compile(r"(?<=data:image/svg\+xml;base64,)[A-Za-z0-9+/=]*")
_PAGE_NUMBER = re.compile(r"Page \d+ of \d+")
_ROLES = {"/THead": "head", "/Lbl": "marker", "/Link": "link"}
_DEEPEST = 40


class Text(NamedTuple):
    """`body` has a form feed between pages."""

    body: str
    figures: str


def html_text(content: bytes) -> Text:
    figures = [base64.b64decode(svg).decode(errors="replace") for svg in _SVG.findall(content.decode(errors="replace"))]
    return Text(_text(without_figures(content)), " ".join(map(_text, figures)))


def without_figures(content: bytes) -> str:
    return _SVG.sub("", content.decode(errors="replace"))


def _text(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^<>]*>", " ", markup, flags=re.DOTALL)).split())


class _Run(NamedTuple):
    """The text of one piece of marked content, which for WeasyPrint is at most a line."""

    role: str
    text: str


def pdf_text(content: bytes) -> Text:
    """Left out is what follows from where pages break: page numbers, leaders, repeated footers and table heads."""
    with pikepdf.open(io.BytesIO(content)) as pdf:
        reader = _PageReader(dict(pikepdf.NumberTree(pdf.Root.StructTreeRoot.ParentTree).items()))
        pages = [reader.runs(page.obj) for page in pdf.pages]
        attached = [f"[attachment {name}]" for name in pdf.attachments]
    ends = [{run for run in runs[-6:] if run.role == "text"} for runs in pages]
    footer = set.intersection(*ends) if len(pages) > 1 else set()
    # A list's bullets and numbers are painted after the rest of their page.
    markers = [run for runs in pages for run in runs if run.role == "marker"]
    # So are the entries of the contents, whose lines and page numbers also vary. Only their letters are kept.
    letters = sorted(c for runs in pages for run in runs if run.role == "contents" for c in run.text if c.isalpha())
    apart = [*sorted(run.text for run in (*footer, *markers)), *attached, "".join(letters)]
    text = " ".join(["\f".join(_body(pages, footer)), *apart])
    return Text(text, " ".join(run.text for runs in pages for run in runs if run.role == "figure"))


def _body(pages: list[list[_Run]], footer: set[_Run]) -> Iterator[str]:
    last_head = ""
    for runs in pages:
        words, head = [], ""
        for run in [*(run for run in runs if run.role not in ("figure", "marker", "contents")), _Run("end", "")]:
            if run.role == "head":
                head += f" {run.text}"
                continue
            if head and "".join(head.split()) != last_head:
                words.append(head)
                last_head = "".join(head.split())
            head = ""
            is_pointer = run.role == "link" and re.fullmatch(r"[\s.]*\d*\s*", run.text)
            if not (is_pointer or _PAGE_NUMBER.fullmatch(run.text) or run in footer):
                words.append(run.text)
        yield " ".join(words)


@dataclass
class _PageReader:
    parents: dict[int, Any]
    _characters: dict[tuple[int, int], dict[bytes, str]] = field(default_factory=dict)

    def runs(self, page: Any) -> list[_Run]:
        self._owners = self.parents.get(page.get("/StructParents"), ())
        self._pieces: list[tuple[str, list[str]]] = [("text", [])]
        self._read(page, page.Resources, ())
        runs = [_Run(role, "".join(parts)) for role, parts in self._pieces if parts]
        return [*(_Run("text", f"[{name} annotation]") for name in _marks(page)), *runs]

    def _read(self, stream: Any, resources: Any, within: tuple[tuple[int, int], ...]) -> None:
        characters: dict[bytes, str] = {}
        for instruction in pikepdf.parse_content_stream(stream):
            operator, operands = str(instruction.operator), list[Any](instruction.operands)
            if operator == "Tf":
                characters = self._font(resources.get("/Font", {}).get(operands[0]))
            elif operator in ("TJ", "Tj", "'", '"'):
                strings = operands[0] if operator == "TJ" else operands[-1:]
                self._pieces[-1][1].extend(
                    _decoded(bytes(s), characters) for s in strings if isinstance(s, pikepdf.String)
                )
            elif operator == "BDC" and not within:
                self._pieces.append((self._role(*operands), []))
            elif operator == "EMC" and not within:
                self._pieces.append(("text", []))
            elif operator == "INLINE IMAGE":
                self._pieces[-1][1].append("[image]")
            elif operator == "Do":
                self._draw(resources.XObject[operands[0]], resources, within)

    def _draw(self, drawn: Any, resources: Any, within: tuple[tuple[int, int], ...]) -> None:
        if drawn.Subtype != "/Form":
            pixels = hashlib.sha256(drawn.read_bytes(pikepdf.StreamDecodeLevel.all)).hexdigest()
            self._pieces.append(("text", [f"[image {pixels[:16]}]"]))
        elif drawn.objgen not in within:
            self._read(drawn, drawn.get("/Resources", resources), (*within, drawn.objgen))

    def _role(self, tag: Any, properties: Any) -> str:
        if tag == "/Figure":
            return "figure"
        number = properties.get("/MCID") if isinstance(properties, pikepdf.Dictionary) else None
        element = self._owners[number] if number is not None and number < len(self._owners) else None
        tags = set()
        for _ in range(_DEEPEST):
            if element is None:
                break
            tags.add(str(element.get("/S")))
            element = element.get("/P")
        # WeasyPrint tags <nav> as NonStruct.
        if {"/LI", "/NonStruct"} <= tags:
            return "contents"
        return next((role for name, role in _ROLES.items() if name in tags), "text")

    def _font(self, font: Any) -> dict[bytes, str]:
        if font is None or "/ToUnicode" not in font:
            return {}
        if font.ToUnicode.objgen not in self._characters:
            table = font.ToUnicode.read_bytes().decode("latin-1").partition("endcodespacerange")[2]
            self._characters[font.ToUnicode.objgen] = {
                bytes.fromhex(glyph): bytes.fromhex(text).decode("utf-16-be", errors="replace")
                for glyph, text in re.findall(r"<([0-9a-fA-F]{4})> *<((?:[0-9a-fA-F]{4})*)>", table)
            }
        return self._characters[font.ToUnicode.objgen]


def _decoded(glyphs: bytes, characters: dict[bytes, str]) -> str:
    if not characters:
        return glyphs.decode("latin-1")
    return "".join(characters.get(glyphs[i : i + 2], "\ufffd") for i in range(0, len(glyphs), 2))


def _marks(page: Any) -> Iterator[str]:
    """Annotations that could show something: all but bare links and invisible signatures."""
    for annotation in page.get("/Annots", ()):
        box = pikepdf.Rectangle(annotation.Rect)
        if box.width * box.height and (annotation.Subtype != "/Link" or "/AP" in annotation):
            yield str(annotation.Subtype).lstrip("/")
