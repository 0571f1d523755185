"""The shares of the grades, or of a score's bins, at baseline and now."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from rocaudit.model.results import Results
from rocaudit.report.drawing import charts, steps
from rocaudit.report.drawing.canvas import GREY, series


def shares(results: Results, position: int) -> Figure:
    compared = results.sections["stability"]["compared"][position]
    looks: dict[str, dict[str, Any]] = {
        "baseline": {"facecolor": "#d9d9d9", "edgecolor": GREY, "linewidth": 0.5},
        "current": {"facecolor": series(0)["color"], "linewidth": 0},
    }
    legend: list[charts.Entry] = [(Patch(**look), side.capitalize()) for side, look in looks.items()]
    x_label = "Bin, from the lowest scores to the highest" if compared["model"] else "Grade"
    figure, axes = charts.chart(x_label, "Share of rows", legend, height=38)
    for (side, look), offset in zip(looks.items(), (-0.2, 0.2), strict=True):
        axes.bar(np.arange(len(compared["bins"])) + offset, compared[side]["shares"], 0.38, **look)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    steps.label_steps(axes, compared["bins"])
    return figure
