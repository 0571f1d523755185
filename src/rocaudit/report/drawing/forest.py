"""Forest plots: labelled rows of estimates and their intervals, in panels side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import LINE_HEIGHT, TEXT_WIDTH, add_axes, fraction, new_figure, series
from rocaudit.report.drawing.charts import REFERENCE, percent_tick

_ROW_GAP, _PANEL_GAP, _WIDEST_LABEL, _INDENT = 1.4, 7.0, 54.0, 2.5


@dataclass(frozen=True)
class Row:
    """One estimate per panel. A row with none is a heading; a `small` one gets a hollow marker."""

    label: str
    estimates: Sequence[Estimate | None] = ()
    small: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    reference: float | None = None


def forest(rows: Sequence[Row], panels: Sequence[Panel], model_index: int = 0) -> Figure:
    width = TEXT_WIDTH if len(panels) > 1 else 136.0
    indent = _INDENT if any(not row.estimates for row in rows) else 0
    labels = [text.wrapped(row.label, _WIDEST_LABEL * (1 if row.estimates else 0.9)) for row in rows]
    left = max(text.width_of(line) for label in labels for line in label.split("\n")) + indent + 5
    panel_width = (width - left - 4 - _PANEL_GAP * (len(panels) - 1)) / len(panels)
    titles = [text.wrapped(panel.title, panel_width + 4) for panel in panels]
    bottom = 8 + LINE_HEIGHT * max(text.line_count(title) for title in titles)
    heights = np.array([text.line_count(label) * LINE_HEIGHT + _ROW_GAP for label in labels])
    height = float(heights.sum()) + 2
    middles = height - 1 - (np.cumsum(heights) - heights / 2)

    figure = new_figure(width, bottom + height + 1)
    for row, label, middle in zip(rows, labels, middles, strict=True):
        place = fraction(figure, 0.5 + (indent if row.estimates else 0), bottom + middle)
        figure.text(*place, label, va="center", weight="normal" if row.estimates else "bold")
    for position, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        axes = add_axes(figure, left + position * (panel_width + _PANEL_GAP), bottom, panel_width, height)
        axes.set(ylim=(0, height), yticks=[], xlabel=title)
        shown = [
            (y, e, row.small)
            for y, row in zip(middles, rows, strict=True)
            if row.estimates
            for e in [row.estimates[position]]
            if e
        ]
        _draw_panel(axes, shown, panel, model_index, ticks=3 if panel_width < 45 else 6)
    return figure


def _draw_panel(axes: Axes, rows: list[tuple[float, Estimate, bool]], panel: Panel, index: int, ticks: int) -> None:
    look = series(index)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    if rows and catalogue.metric(rows[0][1].metric).scale in ("percent", "points"):
        axes.xaxis.set_major_formatter(percent_tick)
    if panel.reference is not None:
        axes.axvline(panel.reference, **REFERENCE)
    # One broken line draws far quicker than one line per row.
    bars = [(x, y) for y, e, _ in rows if e.interval for x in (*e.interval, np.nan)]
    axes.plot([x for x, _ in bars], [y for _, y in bars], color=look["color"], linewidth=1.1)
    for hollow in (False, True):
        points = [(e.value, y) for y, e, small in rows if e.value is not None and small == hollow]
        if points:
            face = "white" if hollow else look["color"]
            axes.plot(*zip(*points, strict=True), look["marker"], color=look["color"], markerfacecolor=face)
