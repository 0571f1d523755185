"""A chart and its legend, and each model's lines in it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from rocaudit.report import numbers
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import DASHES, GREY, LINE_HEIGHT, TEXT_WIDTH, add_axes, fraction, new_figure, series

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# A line of a legend: the look of its line or, with a "facecolor", of its swatch, and its label.
Entry = tuple[dict[str, Any], str]
REFERENCE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (2, 2))}
_LEGEND: dict[str, Any] = {
    "handlelength": 2.2,
    "handletextpad": 0.5,
    "columnspacing": 1,
    "labelspacing": 0.25,
    "borderpad": 0,
    "borderaxespad": 0,
}
# More bands than this hide each other.
MOST_BANDS = 3

# Page one's chart is "small". Two "half" ones share a row, and a "wide" one has its legend at its side.
Size = Literal["small", "half", "wide"]
WIDTHS = {"small": 63.0, "half": 78.0, "wide": TEXT_WIDTH}
_WIDE_AXES, _MARGIN, _Y_AXIS, _X_AXIS, _HANDLE = 96.0, 2.5, 13.5, 10.5, 11.0


def chart(
    x_label: str, y_label: str, legend: Sequence[Entry], size: Size = "wide", shape: float = 0.45, below: float = 0
) -> tuple[Figure, Axes]:
    """`shape` is the plotting area's height over its width. `below` leaves millimetres free beneath it."""
    width = WIDTHS[size]
    axes_width = width - _Y_AXIS - _MARGIN - 1 if size != "wide" else _WIDE_AXES if shape < 0.7 else 62
    left = _Y_AXIS if size != "wide" else _Y_AXIS + (_WIDE_AXES - axes_width) / 2
    beside = left + axes_width + 6
    labels = [text.wrapped(label, (width - beside if size == "wide" else width) - _HANDLE) for _, label in legend]
    in_pairs = size != "wide" and all(text.width_of(label) + _HANDLE < width / 2 + 1 for label in labels)
    lines = math.ceil(len(labels) / 2) if in_pairs else sum(map(text.line_count, labels))
    legend_height = lines * (LINE_HEIGHT + 0.4)
    bottom = _X_AXIS + below + (0 if size == "wide" else legend_height)
    height = max(_MARGIN + axes_width * shape + bottom, legend_height + 2 * _MARGIN)

    figure = new_figure(width, height)
    axes = add_axes(figure, left, height - _MARGIN - axes_width * shape, axes_width, axes_width * shape)
    axes.set_xlabel(text.shortened(x_label, axes_width + 10))
    axes.set_ylabel(text.shortened(y_label, axes_width * shape + 10))
    axes.grid()
    if legend:
        anchor = (beside, height - _MARGIN) if size == "wide" else (width / 2, legend_height)
        figure.legend(
            handles(legend),
            labels,
            loc="upper left" if size == "wide" else "upper center",
            bbox_to_anchor=fraction(figure, *anchor),
            ncols=2 if in_pairs else 1,
            **_LEGEND,
        )
    return figure, axes


def handles(legend: Sequence[Entry]) -> list[Artist]:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    return [Patch(**look) if "facecolor" in look else Line2D([], [], **look) for look, _ in legend]


def unit_square(x_label: str, y_label: str, legend: Sequence[Entry], size: Size) -> tuple[Figure, Axes]:
    figure, axes = chart(x_label, y_label, legend, size, shape=0.9)
    ticks = [0, 0.2, 0.4, 0.6, 0.8, 1]
    axes.set(xticks=ticks, yticks=ticks, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure, axes


def round_ticks(low: float, high: float) -> Sequence[float]:
    from matplotlib.ticker import MaxNLocator

    return MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)


def percent_tick(share: float, position: object = None) -> str:
    return numbers.share(round(share, 10) + 0.0).replace("-", numbers.MINUS)


def model_entry(index: int, label: str, **style: Any) -> Entry:
    return _curve_look(index) | style, label


def reference_entry(label: str) -> Entry:
    return REFERENCE, label


def model_line(axes: Axes, index: int, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
    spread: dict[str, Any] = {"markevery": (0.06 + 0.05 * (index % 6), 0.33), "markersize": 3.5}
    axes.plot(x, y, **_curve_look(index) | spread | style)


def model_points(axes: Axes, index: int, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
    look: dict[str, Any] = series(index) | {"linestyle": "none", "clip_on": False}
    axes.plot(x, y, **look | style)


def _curve_look(index: int) -> dict[str, Any]:
    """Markers along a curve pass for data, so a curve has them only once the dash patterns run out."""
    return series(index) | ({"marker": "none"} if index < len(DASHES) else {})


def model_band(axes: Axes, index: int, x: Sequence[float], lower: Sequence[float], upper: Sequence[float]) -> None:
    axes.fill_between(x, lower, upper, color=series(index)["color"], alpha=0.16, linewidth=0)
