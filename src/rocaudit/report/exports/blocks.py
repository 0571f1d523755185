"""The page as the other formats read it: headings, paragraphs, lists, tables and figures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

Classes = frozenset[str]


@dataclass(frozen=True)
class Span:
    """Text of one look. A newline in it is a line break."""

    text: str
    # Any of bold, italic, code, underline, strike, superscript and subscript.
    looks: frozenset[str] = frozenset()
    # An address, or "#" and an anchor's name.
    link: str = ""


@dataclass(frozen=True)
class Image:
    content: bytes
    is_svg: bool
    alt: str
    # In millimetres, where the page states it.
    width: float | None
    classes: Classes


@dataclass(frozen=True)
class Anchor:
    """A place that links can lead to: the start of what follows it."""

    name: str


Inline = Span | Image


@dataclass(frozen=True)
class Paragraph:
    inlines: tuple[Inline, ...]
    classes: Classes = frozenset()

    @property
    def text(self) -> str:
        return "".join(inline.text if isinstance(inline, Span) else inline.alt for inline in self.inlines)


@dataclass(frozen=True)
class Heading:
    # 1 is the title.
    level: int
    content: Paragraph


@dataclass(frozen=True)
class Listing:
    items: tuple["Blocks", ...]
    # The first item's number, or None for bullets.
    start: int | None
    classes: Classes


@dataclass(frozen=True)
class Caption:
    """Such as "Table", "3" and the words after them. An unnumbered one has only the words."""

    label: str
    number: str
    content: Paragraph

    @property
    def name(self) -> str:
        return f"{self.label} {self.number}".strip()

    @property
    def text(self) -> str:
        return f"{self.name}. {self.content.text}" if self.number else self.content.text


@dataclass(frozen=True)
class Cell:
    blocks: "Blocks"
    is_heading: bool
    # Its first column, and how many columns and rows it covers.
    column: int
    columns: int
    rows: int
    classes: Classes
    # Which estimate and field each of its numbers is: see `report.cells.Cell.marks`.
    marks: tuple[str, ...]
    # left, center or right, where the page states it.
    align: str

    @cached_property
    def text(self) -> str:
        return text_of(self.blocks)


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    classes: Classes


@dataclass(frozen=True)
class Table:
    caption: Caption | None
    head: tuple[Row, ...]
    body: tuple[Row, ...]
    notes: tuple[Paragraph, ...] = ()
    classes: Classes = frozenset()

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        return self.head + self.body

    @cached_property
    def columns(self) -> int:
        return max((cell.column + cell.columns for row in self.rows for cell in row.cells), default=0)


@dataclass(frozen=True)
class Figure:
    blocks: "Blocks"
    caption: Caption | None
    # What the caption says after the title.
    notes: tuple[Paragraph, ...]


@dataclass(frozen=True)
class Group:
    """Blocks that belong together, such as a section, a quotation or two figures in a row."""

    tag: str
    classes: Classes
    blocks: "Blocks"


Block = Anchor | Paragraph | Heading | Listing | Table | Figure | Group
Blocks = tuple[Block, ...]


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, and those within it, in the order of reading."""
    for block in blocks:
        yield block
        match block:
            case Group():
                yield from walk(block.blocks)
            case Figure():
                yield from walk((*block.blocks, *([block.caption.content] if block.caption else []), *block.notes))
            case Heading():
                yield block.content
            case Listing():
                yield from walk(inner for item in block.items for inner in item)
            case Table():
                yield from [block.caption.content] if block.caption else []
                yield from walk(inner for row in block.rows for cell in row.cells for inner in cell.blocks)
                yield from block.notes


def text_of(blocks: Iterable[Block]) -> str:
    """The words alone, a line to each paragraph, item or row."""
    lines = []
    for block in blocks:
        match block:
            case Paragraph():
                lines.append(block.text)
            case Heading():
                lines.append(block.content.text)
            case Listing(start=start):
                for place, item in enumerate(block.items):
                    lines.append(("• " if start is None else f"{start + place}. ") + text_of(item))
            case Table():
                lines += [block.caption.text] if block.caption else []
                lines += [" | ".join(cell.text for cell in row.cells) for row in block.rows]
                lines += [note.text for note in block.notes]
            case Figure():
                lines += [text_of(block.blocks), *([block.caption.text] if block.caption else [])]
                lines += [note.text for note in block.notes]
            case Group():
                lines.append(text_of(block.blocks))
    return "\n".join(lines)


def inlines_of(blocks: Iterable[Block]) -> Iterator[Inline]:
    return (inline for block in walk(blocks) if isinstance(block, Paragraph) for inline in block.inlines)
