"""The calibration plot, over the distribution of the probabilities."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rocaudit.model.results import Results
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.canvas import add_axes, fraction, series
from rocaudit.report.drawing.charts import Size
from rocaudit.report.wording.names import Names
from rocaudit.text import capitalised

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_EXTENT = 1e-4
_HISTOGRAM = 9.0


def curves(results: Results, size: Size = "wide") -> Figure:
    found = {results.plan.place_of(curve.model): curve for curve in results.curves if curve.kind == "calibration"}
    histograms = [curve for curve in results.curves if curve.kind == "probabilities"]
    legend = [charts.model_entry(look, curve.model, **series(look)) for look, curve in found.items()]
    legend.append(charts.reference_entry("Perfect calibration"))
    below = _HISTOGRAM + 2 if histograms else 0
    figure, axes = charts.chart("Predicted probability", "Observed rate", legend, size, shape=0.8, below=below)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    # Probabilities of a rare outcome would otherwise sit in one corner.
    extent = _LEAST_EXTENT
    for look, curve in found.items():
        if curve.lower:
            charts.model_band(axes, look, curve.x, curve.lower, curve.upper)
        charts.model_line(axes, look, curve.x, curve.y, marker="none")
        groups = [e for e in results.index.select("group_rate", model=curve.model) if e.value is not None]
        means = [results.index.get("group_probability", curve.model, at=e.at).value or 0 for e in groups]
        rates = [e.value or 0 for e in groups]
        charts.model_points(axes, look, means, rates, markersize=3.5)
        extent = max(extent, *curve.x, *curve.y, *rates)
    ticks = charts.round_ticks(0, extent)
    limits = (-0.01 * ticks[-1], 1.01 * ticks[-1])
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits)
    axes.yaxis.set_major_formatter(charts.percent_tick)

    if histograms:
        left, bottom, width, _ = np.divide(axes.get_position().bounds, fraction(figure, 1, 1) * 2)
        axes.set(xlabel="", xticklabels=[])
        axes = add_axes(figure, left, bottom - below, width, _HISTOGRAM)
        axes.set(xticks=ticks, xlim=limits, yticks=[], xlabel="Predicted probability")
        axes.set_ylabel(capitalised(Names.of(results).rows)[:12], rotation=0, ha="right", va="center", fontsize=9)
        for histogram in histograms:
            line = series(results.plan.place_of(histogram.model))
            axes.stairs(
                histogram.y, histogram.x, color=line["color"], fill=len(histograms) == 1, linestyle=line["linestyle"]
            )
    axes.xaxis.set_major_formatter(charts.percent_tick)
    return figure
