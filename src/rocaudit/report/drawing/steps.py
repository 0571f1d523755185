"""Estimates over named steps, such as periods or grades."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.report.drawing import charts, text
from rocaudit.report.drawing.canvas import series

_WIDTH, _LONGEST_LABEL = 102.0, 22.0
# With more steps than this, markers and bars run into each other.
_MOST_MARKED = 40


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
    references: Sequence[tuple[float, str]] = (),
    percent: bool = False,
    logarithmic: bool = False,
) -> Figure:
    """Bars are the estimates' intervals. On a logarithmic axis, a value of 0 is drawn at the foot."""
    looks: list[dict[str, Any]] = [series(line.look) | ({} if line.joined else {"linestyle": "none"}) for line in lines]
    legend: list[charts.Entry] = [(Line2D([], [], **look), line.label) for look, line in zip(looks, lines, strict=True)]
    legend += [charts.reference_entry(label) for _, label in references if label]
    figure, axes = charts.chart(x_label, y_label, legend, width=_WIDTH, height=44)
    numbers = [
        np.array([(e.value, e.lower, e.upper) if e else [None] * 3 for e in ln.estimates], float) for ln in lines
    ]
    foot = _logarithmic(axes, np.concatenate(numbers)) if logarithmic else -math.inf

    barred = [position for position, found in enumerate(numbers) if np.isfinite(found[:, 1]).any()]
    for position, (look, found) in enumerate(zip(looks, numbers, strict=True)):
        value, lower, upper = np.maximum(found, foot).T
        x = np.arange(len(steps), dtype=np.float64)
        if position in barred:
            x += (barred.index(position) - (len(barred) - 1) / 2) * min(0.12, 0.6 / len(barred))
        crowded = len(steps) > _MOST_MARKED
        axes.vlines(x, lower, upper, color=look["color"], linewidth=0.3 if crowded else 0.8)
        axes.plot(x, value, markersize=1.5 if crowded else 4, clip_on=False, **look)
    for level, _ in references:
        axes.axhline(level, **charts.REFERENCE)
    if percent:
        axes.yaxis.set_major_formatter(lambda share, _: numbers.share(round(share, 12)))
    if not logarithmic:
        axes.locator_params(axis="y", nbins=5)
    label_steps(axes, steps)
    return figure


def label_steps(axes: Axes, steps: Sequence[str]) -> None:
    """Name as many evenly spaced steps as fit side by side."""
    labels = [text.wrapped(step, _LONGEST_LABEL) for step in steps]
    labels = [label.split("\n")[0] + "…" * ("\n" in label) for label in labels]
    every = math.ceil(len(steps) * (max(map(text.width_of, labels)) + 1) / _WIDTH)
    axes.set_xticks(range(0, len(steps), every), labels[::every])
    if every > 1 and len(steps) <= _MOST_MARKED:
        axes.set_xticks(range(len(steps)), minor=True)
    axes.set_xlim(-0.5, len(steps) - 0.5)
    axes.grid(False, axis="x")


def _logarithmic(axes: Axes, numbers: Floats) -> float:
    """Set the axis for shares. Returns its foot."""
    values, uppers = numbers[:, 0][numbers[:, 0] > 0], numbers[numbers > 0]
    top = float(uppers.max()) * 1.2 if len(uppers) else 1.0
    foot = max(min(float(values.min()) if len(values) else top, top / 3) / 4, 1e-6 * top)
    axes.set(yscale="log", ylim=(foot, top))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3) if top / foot < 2000 else (1,)))
    axes.yaxis.set_minor_locator(NullLocator())
    return foot
