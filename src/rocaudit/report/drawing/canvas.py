"""Figures of an exact size in millimetres, each model's look, and blanks that stand in for figures in a draft."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TEXT_WIDTH = 160.0
FONT_POINTS = 9.5
LINE_HEIGHT = 4.2
GREY, FAINT = "#555555", "#dddddd"

_MM_PER_INCH = 25.4
_COLOURS = ("#17406b", "#c8551b", "#00805e", "#8e4a9c", "#2b8cc4", "#8a6d00", "#b3264a")
DASHES = ("solid", (0, (4, 1.6)), (0, (1, 1.3)), (0, (5, 1.4, 1, 1.4)))
_MARKERS = "os^DvPX<>*hp"
# While a draft is written, this numbers its blanks.
_BLANKS: ContextVar[Iterator[int] | None] = ContextVar("blanks", default=None)


@dataclass(frozen=True)
class Picture:
    svg: str
    width: float


class _Sized(BaseException):
    """Ends the drawing of a figure as soon as its size is known."""


def series(index: int) -> dict[str, Any]:
    """The look of the index-th model. Dash and marker differ as well as colour, for greyscale."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": DASHES[index % len(DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


def new_figure(width: float, height: float) -> Figure:
    inches = (width / _MM_PER_INCH, height / _MM_PER_INCH)
    if _BLANKS.get():
        raise _Sized(*inches)
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    figure = Figure(figsize=inches, dpi=72)
    FigureCanvasSVG(figure)
    return figure


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Fixed places are nearly twice as quick as a layout engine."""
    (x, y), (w, h) = fraction(figure, left, bottom), fraction(figure, width, height)
    return figure.add_axes((x, y, w, h))


def fraction(figure: Figure, x: float, y: float) -> tuple[float, float]:
    return x / _MM_PER_INCH / figure.get_figwidth(), y / _MM_PER_INCH / figure.get_figheight()


def picture(draw: Callable[[], Figure]) -> Picture:
    if blanks := _BLANKS.get():
        return _blank(draw, next(blanks))
    from rocaudit.report.drawing.svg import as_svg, house_look

    with house_look():
        figure = draw()
        return Picture(as_svg(figure), figure.get_figwidth() * _MM_PER_INCH)


@contextmanager
def blank_figures() -> Iterator[None]:
    """Within it a picture is empty, but has the size that it would have. That needs no matplotlib."""
    before = _BLANKS.set(count())
    try:
        yield
    finally:
        _BLANKS.reset(before)


def _blank(draw: Callable[[], Figure], number: int) -> Picture:
    try:
        draw()
    except _Sized as sized:
        width, height = sized.args
    size = f'width="{width * 72:f}pt" height="{height * 72:f}pt"'
    return Picture(f'<svg xmlns="http://www.w3.org/2000/svg" id="blank-{number}" {size}/>', width * _MM_PER_INCH)
