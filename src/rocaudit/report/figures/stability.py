"""The shares of the grades, or of a score's bins, at baseline and now."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocaudit.model.results import Results
from rocaudit.report.drawing import charts, steps
from rocaudit.report.drawing.canvas import GREY, series
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def shares(results: Results, model: str, size: charts.Size = "wide") -> Figure:
    looks: dict[str, dict[str, Any]] = {
        "baseline": {"facecolor": "#d9d9d9", "edgecolor": GREY, "linewidth": 0.5},
        "current": {"facecolor": series(0)["color"], "linewidth": 0},
    }
    legend: list[charts.Entry] = [(look, side.capitalize()) for side, look in looks.items()]
    x_label = "Bin, from the lowest scores" if model else "Grade"
    y_label = f"Share of {Names.of(results).rows}"
    figure, axes = charts.chart(x_label, y_label, legend, size, shape={"wide": 0.32, "half": 0.5}.get(size, 0.65))
    for (side, look), offset in zip(looks.items(), (-0.2, 0.2), strict=True):
        bins = results.index.select(f"{side}_share", model=model)
        axes.bar(np.arange(len(bins)) + offset, [share.value or 0 for share in bins], 0.38, **look)
    axes.yaxis.set_major_formatter(charts.percent_tick)
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    steps.label_steps(figure, axes, [str(n if model else share.at[0][1]) for n, share in enumerate(bins, 1)])
    return figure


def first(results: Results, size: charts.Size) -> Figure:
    """Of the grades, or else of the first score that the baseline has."""
    return shares(results, next(rows.model for rows in results.index.select("n_baseline") if rows.value), size)
