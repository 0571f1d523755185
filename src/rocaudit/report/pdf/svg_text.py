"""Making WeasyPrint set a figure's text by the line.

By itself it sets each letter alone, from left to right. That is slow, reverses Hebrew, and leaves Arabic unjoined.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from rocaudit.report.pdf.typesetter import replaced

# With one of these, as a logo may have, each letter has its own place or spacing.
_SPACING = ("dx", "dy", "rotate", "letter-spacing", "textLength")


class _Line(str):
    """Text that a loop over its letters meets all at once."""

    def __iter__(self) -> Iterator[str]:
        return iter([str(self)])


def set_by_the_line() -> AbstractContextManager[None]:
    """WeasyPrint must be loaded already."""
    from weasyprint.svg import Node

    original = Node.text

    def text(node: Any) -> str | None:
        words: str | None = original.fget(node)
        places = max(len(node.get(axis, "").replace(",", " ").split()) for axis in "xy")
        return _Line(words) if words and places <= 1 and not any(map(node.get, _SPACING)) else words

    return replaced(Node, "text", property(text))
