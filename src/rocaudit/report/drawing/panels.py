"""Small unit squares in a grid, with one legend beneath."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import LINE_HEIGHT, TEXT_WIDTH, add_axes, fraction, new_figure
from rocaudit.report.drawing.charts import Entry, handles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LEFT, _GAP, _TICKS, _LARGEST, _TITLE_LINES = 13.0, 5.0, 5.5, 56.0, 4


def unit_squares(
    titles: Sequence[str], columns: int, x_label: str, y_label: str, legend: Sequence[Entry]
) -> tuple[Figure, list[Axes]]:
    side = min((TEXT_WIDTH - _LEFT) / columns - _GAP, _LARGEST)
    titles = [_at_most(text.wrapped(title, side + _GAP - 2), _TITLE_LINES) for title in titles]
    labels = [text.wrapped(label, TEXT_WIDTH - 20) for _, label in legend]
    in_one_line = sum(text.width_of(label) + 18 for label in labels) < TEXT_WIDTH
    legend_height = 2 + (LINE_HEIGHT + 0.6) * (1 if in_one_line else sum(map(text.line_count, labels)))
    pitch = _TICKS + side + LINE_HEIGHT * max(map(text.line_count, titles)) + 5
    rows, bottom = math.ceil(len(titles) / columns), legend_height + LINE_HEIGHT + 1
    left = _LEFT + (TEXT_WIDTH - _LEFT - columns * (side + _GAP)) / 2
    figure = new_figure(TEXT_WIDTH, bottom + rows * pitch)

    panels = []
    for place, title in enumerate(titles):
        row, column = divmod(place, columns)
        axes = add_axes(figure, left + column * (side + _GAP), bottom + (rows - 1 - row) * pitch + _TICKS, side, side)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set_yticks([0, 0.5, 1], [""] * 3 if column else ["0", "0.5", "1"])
        axes.text(0.5, 1.03, title, ha="center", va="bottom", transform=axes.transAxes)
        axes.grid()
        panels.append(axes)
    middle = left + (min(columns, len(titles)) * (side + _GAP) - _GAP) / 2
    figure.text(*fraction(figure, middle, legend_height + 1), x_label, ha="center", va="bottom")
    y_at = fraction(figure, left - _LEFT + 2.5, bottom + _TICKS + ((rows - 1) * pitch + side) / 2)
    figure.text(*y_at, y_label, ha="center", va="center", rotation=90)
    spacing = {"handlelength": 3, "labelspacing": 0.3, "borderpad": 0, "borderaxespad": 0.2}
    figure.legend(handles(legend), labels, loc="lower center", ncols=len(labels) if in_one_line else 1, **spacing)
    return figure, panels


def _at_most(wrapped: str, most: int) -> str:
    lines = wrapped.split("\n")
    return wrapped if len(lines) <= most else "\n".join(lines[:most])[:-1] + "…"
