"""The ROC and precision-recall curves, and the scores by class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rocaudit.model import keys
from rocaudit.model.curve import Curve, Kind
from rocaudit.model.keys import of_class
from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.drawing import charts, text
from rocaudit.report.drawing.canvas import add_axes, fraction, series
from rocaudit.report.drawing.charts import Size
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RING: dict[str, Any] = {"marker": "o", "markersize": 5.5, "markerfacecolor": "white", "markeredgewidth": 1.2}
_THRESHOLD: dict[str, Any] = charts.REFERENCE | {"color": "black", "linewidth": 0.9}
_NEGATIVES = "#c4c4c4"


def roc(results: Results, size: Size = "half") -> Figure:
    names, curves = Names.of(results), _curves(results, "roc")
    points = {curve.model: _operating_points(results, curve.model) for curve in curves}
    legend = [*_legend(results, curves), charts.reference_entry("Chance")]
    if any(points.values()):
        legend.append((_RING | {"color": "black", "linestyle": "none"}, "Threshold"))
    x_label, y_label = f"1 − {names.metric('specificity').in_text}", names.metric("sensitivity").name
    figure, axes = charts.unit_square(x_label, y_label, legend, size)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    for position, curve in enumerate(curves):
        look, band = results.plan.place_of(curve.model), results.curve("roc_band", curve.model)
        if band and band.lower and size != "small" and (len(curves) <= charts.MOST_BANDS or position == 0):
            charts.model_band(axes, look, band.x, band.lower, band.upper)
        charts.model_line(axes, look, curve.x, curve.y)
        if points[curve.model]:
            charts.model_points(axes, look, *zip(*points[curve.model], strict=True), zorder=3, **_RING)
    return figure


def _operating_points(results: Results, model: str) -> list[tuple[float, float]]:
    index, planned = results.index, keys.planned(results.plan.model(model))
    rates = [
        [index.get(metric, model, at=at).value or 0 for metric in ("specificity", "sensitivity")] for at in planned
    ]
    return [(1 - specificity, sensitivity) for specificity, sensitivity in rates]


def precision_recall(results: Results, size: Size = "half") -> Figure:
    prevalence, curves = results.index.get("prevalence").value, _curves(results, "precision_recall")
    legend = [*_legend(results, curves), charts.reference_entry(f"Chance, {numbers.percent(prevalence)}")]
    figure, axes = charts.unit_square("Recall (sensitivity)", "Precision (PPV)", legend, size)
    axes.axhline(prevalence or 0, **charts.REFERENCE)
    for curve in curves:
        charts.model_line(axes, results.plan.place_of(curve.model), curve.x, curve.y, drawstyle="steps-pre")
    return figure


def distributions(results: Results, models: Sequence[str]) -> Figure:
    """A panel for each model, with one vertical scale, and one horizontal scale too where the scores overlap."""
    names, labels = Names.of(results), results.classes[::-1]
    histograms = [[c for label in labels if (c := results.curve("scores", m, of_class(label)))] for m in models]
    legend: list[charts.Entry] = [
        ({"facecolor": colour}, f"{place}: {names.members(label)}")
        for colour, place, label in zip((series(0)["color"], _NEGATIVES), ("Up", "Down"), labels, strict=True)
    ]
    figure, frame = charts.chart("Score", "Share of the class", legend, "half", shape=0.9)
    left, bottom, width, height = np.divide(frame.get_position().bounds, fraction(figure, 1, 1) * 2)
    frame.set(xticks=[], yticks=[], frame_on=False)
    frame.xaxis.labelpad, frame.yaxis.labelpad = 14, 22
    up, down = (max(max(pair[side].y) for pair in histograms) for side in (0, 1))
    ends = np.array([(pair[0].x[0], pair[0].x[-1]) for pair in histograms])
    shared = np.ptp(ends) < 3 * np.ptp(ends, axis=1).min()

    pitch = (height + 5.5) / len(models)
    for place, (model, (positives, negatives)) in enumerate(zip(models, histograms, strict=True)):
        axes = add_axes(figure, left, bottom + (len(models) - 1 - place) * pitch, width, pitch - 9.5)
        axes.text(0.5, 1.02, text.shortened(model, width), ha="center", va="bottom", transform=axes.transAxes)
        axes.stairs(positives.y, positives.x, fill=True, facecolor=series(0)["color"])
        axes.stairs(-np.array(negatives.y), negatives.x, fill=True, facecolor=_NEGATIVES)
        axes.axhline(0, color="black", linewidth=0.6)
        for threshold in results.plan.model(model).threshold:
            axes.axvline(threshold, **_THRESHOLD)
        axes.set(xlim=(ends.min(), ends.max()) if shared else tuple(ends[place]), ylim=(-1.05 * down, 1.05 * up))
        axes.yaxis.set_major_formatter(lambda share, _: charts.percent_tick(abs(share)))
        axes.locator_params(axis="x", nbins=5)
        axes.locator_params(axis="y", nbins=3)
    return figure


def _curves(results: Results, kind: Kind) -> list[Curve]:
    return [curve for curve in results.curves if curve.kind == kind and not curve.subset]


def _legend(results: Results, curves: Sequence[Curve]) -> list[charts.Entry]:
    return [charts.model_entry(results.plan.place_of(curve.model), curve.model) for curve in curves]
