"""A chart with its legend beneath, where long names have room."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rocaudit import formats
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import DASHES, GREY, LINE_HEIGHT, add_axes, fraction, new_figure, series

Entry = tuple[Artist, str]
REFERENCE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (2, 2))}

_WIDTH, _MARGIN, _AXIS_ROOM, _HANDLE = 124.0, 3.0, 13.0, 15.0


def chart(
    x_label: str, y_label: str, legend: Sequence[Entry], width: float = 102, height: float = 58
) -> tuple[Figure, Axes]:
    """`width` and `height` are those of the plotting area, in millimetres."""
    labels = [text.wrapped(label, _WIDTH - _HANDLE - _MARGIN) for _, label in legend]
    legend_height = sum(text.line_count(label) * LINE_HEIGHT + 0.6 for label in labels)
    figure = new_figure(_WIDTH, _MARGIN + height + _AXIS_ROOM + legend_height)
    axes = add_axes(figure, (_WIDTH - width + _AXIS_ROOM) / 2, _AXIS_ROOM + legend_height, width, height)
    axes.set_xlabel(text.wrapped(x_label, width).split("\n")[0])
    axes.set_ylabel(y_label)
    axes.grid()
    if legend:
        figure.legend(
            [handle for handle, _ in legend],
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, fraction(figure, 0, legend_height + 1)[1]),
            handlelength=3,
            labelspacing=0.3,
            borderpad=0,
            borderaxespad=0,
        )
    return figure, axes


def unit_square(x_label: str, y_label: str, legend: Sequence[Entry]) -> tuple[Figure, Axes]:
    figure, axes = chart(x_label, y_label, legend, width=72, height=72)
    ticks = [0, 0.2, 0.4, 0.6, 0.8, 1]
    axes.set(xticks=ticks, yticks=ticks, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure, axes


def percent_tick(share: float, position: object = None) -> str:
    return formats.share(round(share, 10) + 0.0).replace("-", formats.MINUS)


def model_entry(index: int, label: str, **style: Any) -> Entry:
    return Line2D([], [], **_curve_look(index) | style), label


def reference_entry(label: str) -> Entry:
    return Line2D([], [], **REFERENCE), label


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
