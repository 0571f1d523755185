"""Estimates over named steps, such as periods or grades."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.report.drawing import charts, text
from rocaudit.report.drawing.canvas import fraction, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In millimetres. The second is the room that a chart leaves for the numbers on its vertical axis.
_LONGEST_LABEL, _TICK_ROOM = 22.0, 8.0
# With more steps than this, markers and bars run into each other.
_MOST_MARKED = 40
_SHAPES = {"small": 0.9, "half": 0.55, "wide": 0.36}


@dataclass(frozen=True)
class Line:
    """One estimate per step. `look` is the index of a series' colour, dash and marker."""

    label: str
    estimates: Sequence[Estimate | None]
    look: int = 0
    joined: bool = True


def chart(
    steps: Sequence[str],
    x_label: str,
    y_label: str,
    lines: Sequence[Line],
    size: charts.Size,
    references: Sequence[tuple[float, str]] = (),
    shape: float | None = None,
    percent: bool = False,
    logarithmic: bool = False,
) -> Figure:
    """Bars are the estimates' intervals."""
    looks: list[dict[str, Any]] = [series(line.look) | ({} if line.joined else {"linestyle": "none"}) for line in lines]
    legend: list[charts.Entry] = [(look, line.label) for look, line in zip(looks, lines, strict=True)]
    legend += [charts.reference_entry(label) for _, label in references if label]
    figure, axes = charts.chart(x_label, y_label, legend, size, shape or _SHAPES[size])
    numbers = [
        np.array([(e.value, e.lower, e.upper) if e else [None] * 3 for e in ln.estimates], float) for ln in lines
    ]
    if logarithmic:
        _logarithmic(axes, np.concatenate(numbers))

    barred = [position for position, found in enumerate(numbers) if np.isfinite(found[:, 1]).any()]
    for position, (look, found) in enumerate(zip(looks, numbers, strict=True)):
        value, lower, upper = found.T
        x = np.arange(len(steps), dtype=np.float64)
        if position in barred:
            x += (barred.index(position) - (len(barred) - 1) / 2) * min(0.12, 0.6 / len(barred))
        crowded = len(steps) > _MOST_MARKED
        axes.vlines(
            x, lower, upper, color=look["color"], linewidth=0.3 if crowded else 0.8, alpha=0.35 if crowded else None
        )
        axes.plot(x, value, markersize=1.5 if crowded else 4, clip_on=False, **look)
    for level, _ in references:
        axes.axhline(level, **charts.REFERENCE)
    if percent:
        axes.yaxis.set_major_formatter(charts.percent_tick)
    if not logarithmic:
        axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    _make_room_for_ticks(figure, axes)
    label_steps(figure, axes, steps)
    return figure


def label_steps(figure: Figure, axes: Axes, steps: Sequence[str]) -> None:
    """Name as many evenly spaced steps as fit side by side."""
    labels = [text.shortened(step, _LONGEST_LABEL) for step in steps]
    width = axes.get_position().width / fraction(figure, 1, 1)[0]
    # A long label needs room only beside its own neighbours.
    every = next(n for n in count(1) if all(_room(a, b) <= n * width / len(steps) for a, b in pairwise(labels[::n])))
    axes.set_xticks(range(0, len(steps), every), labels[::every])
    if every > 1 and len(steps) <= _MOST_MARKED:
        axes.set_xticks(range(len(steps)), minor=True)
    axes.set_xlim(-0.5, len(steps) - 0.5)
    axes.grid(False, axis="x")


def _make_room_for_ticks(figure: Figure, axes: Axes) -> None:
    """Long numbers, such as 0.003%, would push the axis's title out of the figure."""
    widest = max(text.width_of(label.get_text()) for label in axes.get_yticklabels())
    extra, _ = fraction(figure, max(widest - _TICK_ROOM, 0), 0)
    left, bottom, width, height = axes.get_position().bounds
    axes.set_position((left + extra, bottom, width - extra, height))


def _room(first: str, second: str) -> float:
    """`width_of` overestimates, which leaves the gap between the two."""
    return (text.width_of(first) + text.width_of(second)) / 2


def _logarithmic(axes: Axes, numbers: Floats) -> None:
    """For shares: logarithmic down to the power of ten below the smallest one, and linear from there to 0."""
    values, uppers = numbers[:, 0][numbers[:, 0] > 0], numbers[numbers > 0]
    top = min(float(uppers.max()) * 1.2, 1.0) if len(uppers) else 1.0
    lowest = math.floor(math.log10(max(float(values.min(initial=top / 2)), 1e-5 * top)))
    axes.set_yscale("symlog", linthresh=10.0**lowest, linscale=0.45)
    factors = (1, 3) if top / 10.0**lowest < 500 else (1,)
    axes.set_yticks([0, *(factor * 10.0**power for power in range(lowest, 1) for factor in factors)])
    axes.set_ylim(0, top)
    axes.set_yticks([], minor=True)
