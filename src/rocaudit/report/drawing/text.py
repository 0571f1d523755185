"""Fitting users' text into a figure."""

import re
import unicodedata

from rocaudit.report.drawing.canvas import FONT_POINTS
from rocaudit.text import one_line

_MM_PER_EM = FONT_POINTS * 25.4 / 72


def width_of(text: str) -> float:
    """A slight overestimate in millimetres, since a browser may choose another font."""
    return _MM_PER_EM * sum(_ems(character) for character in text)


def wrapped(text: str, width: float) -> str:
    """The text broken into lines of at most `width` millimetres, within words where it must be."""
    lines = [""]
    for word in re.findall(r"[^ _/-]*[ _/-]|[^ _/-]+", one_line(text)):
        for piece in [word] if width_of(word) <= width else word:
            if lines[-1] and width_of(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def shortened(text: str, width: float) -> str:
    """The text on one line, cut with an ellipsis if it is wider."""
    first, *rest = wrapped(text, width).split("\n")
    return f"{first}…" if rest else first


def line_count(text: str) -> int:
    return text.count("\n") + 1


def _ems(character: str) -> float:
    if character in "MW@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in " \u00a0.,:;()/ijlt":
        return 0.3
    return 0.78 if character.isupper() or character in "mw" or ord(character) > 0x24F else 0.51
