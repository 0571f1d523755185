"""Forest plots: labelled rows of estimates, each drawn beside its own numbers, in one or two panels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import LINE_HEIGHT, TEXT_WIDTH, add_axes, fraction, new_figure, series
from rocaudit.report.drawing.charts import REFERENCE, percent_tick

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROW_GAP, _GAP, _INDENT, _NARROWEST_PLOT, _AXIS = 0.3, 3.0, 2.0, 17.0, 5.5
# Of a plot that stands alone as a chart.
_LEAST_HEIGHT = 30.0
_TICK_LABEL = 8.5


@dataclass(frozen=True)
class Row:
    """One estimate per panel. A `heading` shows their p-values, and a `small` row gets hollow markers."""

    label: str
    estimates: Sequence[Estimate | None]
    heading: bool = False
    small: bool = False
    # For each panel, the goals to mark in this row, such as a non-inferiority margin.
    goals: Sequence[Sequence[float]] = ()


@dataclass(frozen=True)
class Panel:
    title: str
    reference: float | None = None
    # The index of its model's look.
    look: int = 0


def forest(rows: Sequence[Row], panels: Sequence[Panel], width: float = TEXT_WIDTH, numbered: bool = True) -> Figure:
    """Without `numbered`, the numbers are left to a table beside it."""
    columns = [_columns(rows, position) if numbered else [] for position in range(len(panels))]
    indent = _INDENT if any(row.heading for row in rows) or not numbered else 0
    widest = max(text.width_of(row.label) for row in rows) + indent
    if width - min(widest, 26) - sum(map(_width_of, columns)) < len(panels) * (_NARROWEST_PLOT + _GAP):
        columns = [texts[-1:] for texts in columns]
    room = width - sum(map(_width_of, columns)) - len(panels) * (_NARROWEST_PLOT + _GAP)
    left = max(min(widest + 1, room, 0.4 * width), 18)
    plot_width = (width - left - sum(map(_width_of, columns))) / len(panels) - _GAP

    labels = [text.wrapped(row.label, left - indent + _GAP / 2) for row in rows]
    titles = [text.wrapped(panel.title, (width - left) / len(panels) - _GAP) for panel in panels]
    heights = np.array([text.line_count(label) * LINE_HEIGHT + _ROW_GAP for label in labels])
    if not numbered:
        heights *= max(_LEAST_HEIGHT / heights.sum(), 1)
    height = float(heights.sum()) + 1
    middles = height - (np.cumsum(heights) - heights / 2)
    figure = new_figure(width, _AXIS + height + 1.5 + LINE_HEIGHT * max(map(text.line_count, titles)))

    def write(x: float, y: float, words: str, **style: str) -> None:
        figure.text(*fraction(figure, x, _AXIS + y), words, {"va": "center_baseline"} | style)

    for row, label, middle in zip(rows, labels, middles, strict=True):
        write(0.2 if row.heading else 0.2 + indent, middle, label, weight="bold" if row.heading else "normal")
    # Plots with no numbers between them need room for their outer ticks.
    several_bare = len(panels) > 1 and not numbered
    by_metric: dict[str, Axes] = {}
    for position, (panel, title, texts) in enumerate(zip(panels, titles, columns, strict=True)):
        axes = add_axes(
            figure, left + (_GAP if texts else 0), _AXIS, plot_width - (_GAP if several_bare else 0), height
        )
        axes.set(ylim=(0, height), yticks=[])
        # Panels of one measure share a scale, so that they can be compared.
        metric = next((e.metric for row in rows if not row.heading and (e := row.estimates[position])), "")
        if by_metric.setdefault(metric, axes) is not axes:
            axes.sharex(by_metric[metric])
        _draw_panel(axes, rows, middles.tolist(), position, panel, ticks=max(2, min(int(plot_width / 12), 5)))
        write(
            left + (plot_width + _GAP + _width_of(texts)) / 2,
            height + 1,
            title,
            ha="center",
            va="bottom",
            weight="bold",
        )
        left += plot_width + _GAP
        for column in texts:
            left += _width_of([column])
            for row, words, middle in zip(rows, column, middles, strict=True):
                if words:
                    write(left - 0.5, middle, words, ha="right", style="italic" if row.heading else "normal")
    for axes in by_metric.values():
        _thin_ticks(axes, plot_width)
    return figure


def _thin_ticks(axes: Axes, width: float) -> None:
    """Keep every other tick where their labels would touch."""
    low, high = axes.get_xlim()
    ticks = [tick for tick in axes.get_xticks() if low <= tick <= high]
    if len(ticks) > 2 and width * (ticks[1] - ticks[0]) / (high - low) < _TICK_LABEL:
        axes.set_xticks(ticks[::2])


def _columns(rows: Sequence[Row], position: int) -> list[list[str]]:
    """A panel's fractions, if it has any, and its estimates."""
    fractions, results = [], []
    for row in rows:
        estimate = row.estimates[position]
        counted = estimate and estimate.denominator and not (row.heading or estimate.versus)
        fractions.append(
            "/".join(map(numbers.count, (estimate.numerator, estimate.denominator))) if estimate and counted else ""
        )
        if row.heading:
            results.append(numbers.p_equals(estimate.p_value) if estimate and estimate.p_value else "")
        else:
            results.append(str(numbers.shown(estimate)) if estimate else numbers.ABSENT)
    return [fractions, results] if any(fractions) else [results]


def _width_of(columns: Sequence[Sequence[str]]) -> float:
    return sum(max(map(text.width_of, column)) + 1.5 for column in columns)


def _draw_panel(axes: Axes, rows: Sequence[Row], middles: list[float], position: int, panel: Panel, ticks: int) -> None:
    drawn = [
        (y, e, row) for y, row in zip(middles, rows, strict=True) if (e := row.estimates[position]) and not row.heading
    ]
    look = series(panel.look)
    axes.spines["left"].set_visible(False)
    axes.tick_params(bottom=True, length=2, width=0.6, pad=1)
    axes.locator_params(axis="x", nbins=ticks, steps=[1, 2, 5, 10])
    if drawn and catalogue.metric(drawn[0][1].metric).scale in ("percent", "rate", "points"):
        axes.xaxis.set_major_formatter(percent_tick)
    if panel.reference is not None:
        axes.axvline(panel.reference, **REFERENCE)
    # One broken line draws far quicker than one line per row.
    bars = [(x, y) for y, e, _ in drawn if e.interval for x in (*e.interval, np.nan)]
    axes.plot([x for x, _ in bars], [y for _, y in bars], color=look["color"], linewidth=1.1)
    if goals := [(goal, y) for y, _, row in drawn if row.goals for goal in row.goals[position]]:
        axes.plot(*zip(*goals, strict=True), "|", color="black", markersize=11, markeredgewidth=1.6)
    for hollow in (False, True):
        if points := [(e.value, y) for y, e, row in drawn if e.value is not None and row.small == hollow]:
            face = "white" if hollow else look["color"]
            axes.plot(
                *zip(*points, strict=True), look["marker"], color=look["color"], markerfacecolor=face, markersize=4
            )
