"""Making WeasyPrint set a figure's text by the line, in scripts that need it.

By itself it sets each letter alone, from left to right. That reverses Hebrew, and leaves Arabic unjoined.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Hebrew, Arabic, and the scripts of South and South-East Asia.
_NEEDS_SHAPING = re.compile("[\u0590-\u1cff\ufb1d-\ufdff\ufe70-\ufefc]")


class _Line(str):
    """Text that a loop over its letters meets all at once."""

    def __iter__(self) -> Iterator[str]:
        return iter([str(self)])


@contextmanager
def set_by_the_line() -> Iterator[None]:
    """WeasyPrint must be loaded already."""
    from weasyprint.svg import Node

    original = Node.text

    def text(node: Any) -> str | None:
        words: str | None = original.fget(node)
        return _Line(words) if words and _NEEDS_SHAPING.search(words) else words

    Node.text = property(text)
    try:
        yield
    finally:
        Node.text = original
