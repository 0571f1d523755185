"""A square table of shares as shaded cells, in a few greys that stay apart in print."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import FAINT, LINE_HEIGHT, TEXT_WIDTH, add_axes, fraction, new_figure
from rocaudit.report.drawing.charts import handles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Each shade's upper limit, its name and its grey.
_SHADES = (
    (0.05, "to 5%", "#e2e2e2"),
    (0.2, "to 20%", "#bababa"),
    (0.5, "to 50%", "#909090"),
    (0.8, "to 80%", "#555555"),
    (np.inf, "over 80%", "#111111"),
)
_WIDEST_LABEL, _TALLEST, _TITLE, _LEGEND, _GAP = 52.0, 165.0, 7.0, 9.0, 1.5
# The least pitch, in millimetres, of a number in a cell and of a line of text.
_NUMBER_ROOM, _TEXT_ROOM = 6.5, 3.6


def heat_map(shares: Floats, labels: Sequence[str], marks: Sequence[str], row_title: str, column_title: str) -> Figure:
    """Columns carry the short `marks`. Rows carry the full `labels` if those fit, and otherwise the marks too."""
    size = len(marks)
    marks = [text.wrapped(mark, _WIDEST_LABEL) for mark in marks]
    rows = [text.wrapped(label, _WIDEST_LABEL) for label in labels]
    tallest = max(map(text.line_count, rows)) * LINE_HEIGHT + 1
    if size > 14 or size * tallest > _TALLEST:
        rows, tallest = marks, 0
    mark_width = max(map(text.width_of, marks))
    left = _TITLE + max(text.width_of(line) for row in rows for line in row.split("\n")) + _GAP
    # Crowded marks alternate between opposite edges.
    crowded = (TEXT_WIDTH - left - 1) / size < _TEXT_ROOM
    margin = 1 + (mark_width + _GAP) * crowded
    pitch = min((TEXT_WIDTH - left - margin) / size, max(14, mark_width + 2))
    turned = mark_width > pitch
    width, height = size * pitch, size * max(min(pitch, 11, max(80 / size, _NUMBER_ROOM)), tallest)
    left += (TEXT_WIDTH - left - margin - width) / 2
    top = _TITLE + (mark_width if turned else LINE_HEIGHT) + _GAP

    figure = new_figure(TEXT_WIDTH, top + height + margin + _LEGEND)
    bottom = margin + _LEGEND
    axes = add_axes(figure, left, bottom, width, height)
    _draw_cells(axes, shares, numbered=pitch >= _NUMBER_ROOM)
    for place, (row, mark) in enumerate(zip(rows, marks, strict=True)):
        x, y = left + (place + 0.5) * pitch, bottom + height * (1 - (place + 0.5) / size)
        far = crowded and place % 2
        row_at = fraction(figure, left + width + _GAP if far else left - _GAP, y)
        figure.text(*row_at, row, ha="left" if far else "right", va="center")
        mark_at = fraction(figure, x, bottom - _GAP if far else bottom + height + _GAP)
        figure.text(*mark_at, mark, ha="center", va="top" if far else "bottom", rotation=90 * turned)
    row_width = max(text.width_of(line) for row in rows for line in row.split("\n"))
    title = {"ha": "center", "va": "center", "weight": "bold"}
    figure.text(*fraction(figure, left + width / 2, bottom + height + top - _TITLE / 2), column_title, title)
    figure.text(
        *fraction(figure, left - row_width - _GAP - _TITLE / 2, bottom + height / 2), row_title, title, rotation=90
    )
    key = [("none", "white"), *((name, grey) for _, name, grey in _SHADES)]
    swatches = handles([({"facecolor": grey, "edgecolor": "black", "linewidth": 0.4}, name) for name, grey in key])
    figure.legend(swatches, [name for name, _ in key], loc="lower center", ncols=len(key), columnspacing=1.2)
    return figure


def _draw_cells(axes: Axes, shares: Floats, numbered: bool) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    size = len(shares)
    axes.set(xlim=(0, size), ylim=(size, 0), xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    shade = np.where(shares > 0, np.searchsorted([limit for limit, _, _ in _SHADES], shares), -1)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    # One path for each shade keeps the SVG small, and the PDF quick, with 2,500 cells.
    for index, (_, _, grey) in enumerate(_SHADES):
        if len(corners := np.argwhere(index == shade.T)):
            path = Path.make_compound_path_from_polys(corners[:, None] + square)
            axes.add_artist(PathPatch(path, facecolor=grey, linewidth=0))
    lines = np.arange(1, size) if numbered else np.arange(5, size, 5)
    look: dict[str, Any] = {"color": FAINT if numbered else "#777777", "linewidth": 0.3}
    axes.hlines(lines, 0, size, **look)
    axes.vlines(lines, 0, size, **look)
    for row, column in np.argwhere(shade >= 0) if numbered else ():
        colour = "white" if shade[row, column] >= 3 else "black"
        axes.text(column + 0.5, row + 0.5, _whole_percent(shares[row, column]), ha="center", va="center", color=colour)


def _whole_percent(share: float) -> str:
    return "<1" if share < 0.01 else ">99" if 0.99 < share < 1 - 1e-12 else f"{100 * share:.0f}"
