"""The ROC and precision-recall curves, and the scores by class."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.results import Results, reported_as
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.canvas import series

# More bands than this hide each other.
_MOST_BANDS = 3
_RING: dict[str, Any] = {"marker": "o", "markersize": 5.5, "markerfacecolor": "white", "markeredgewidth": 1.2}


def roc(results: Results) -> Figure:
    curves = results.sections["discrimination"]["models"]
    points = {name: _operating_points(results, name) for name in curves}
    legend = [*_legend(results, "auc", "AUC"), charts.reference_entry("Chance")]
    if any(points.values()):
        legend.append((Line2D([], [], color="black", linestyle="none", **_RING), "Pre-specified threshold"))
    sensitivity, specificity = (
        catalogue.metric(reported_as(metric, results.plan)) for metric in ("sensitivity", "specificity")
    )
    figure, axes = charts.unit_square(f"1 − {specificity.in_text}", sensitivity.name, legend)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    for position, (name, curve) in enumerate(curves.items()):
        index = results.model_index(name)
        if len(curves) <= _MOST_BANDS or position == 0:
            charts.model_band(axes, index, curve["band_fpr"], curve["band_lower"], curve["band_upper"])
        charts.model_line(axes, index, curve["fpr"], curve["tpr"])
        if points[name]:
            charts.model_points(axes, index, *zip(*points[name], strict=True), zorder=3, **_RING)
    return figure


def _operating_points(results: Results, name: str) -> list[tuple[float, float]]:
    rules = results.sections["classification"]["rules"]
    planned = [rule["at"] for rule in rules if rule["model"] == name and not rule["exploratory"]]
    return [
        (1 - (results.get("specificity", name, at=at).value or 0), results.get("sensitivity", name, at=at).value or 0)
        for at in planned
    ]


def precision_recall(results: Results) -> Figure:
    prevalence = results.get("prevalence").value
    legend = [
        *_legend(results, "average_precision", "average precision"),
        charts.reference_entry(f"No skill: the prevalence, {formats.percent(prevalence)}"),
    ]
    figure, axes = charts.unit_square("Recall (sensitivity)", "Precision (PPV)", legend)
    axes.axhline(prevalence or 0, **charts.REFERENCE)
    for name, curve in results.sections["discrimination"]["models"].items():
        precision = [curve["precision"][0], *curve["precision"]]
        charts.model_line(axes, results.model_index(name), curve["tpr"], precision, drawstyle="steps-pre")
    return figure


def distribution(results: Results, name: str) -> Figure:
    model = results.plan.model(name)
    histogram = results.sections["discrimination"]["models"][name]["histogram"]
    edges = np.array(histogram["edges"])
    colour = series(results.model_index(name))["color"]
    looks = {
        "positives": {"facecolor": colour, "edgecolor": "none"},
        "negatives": {"facecolor": "#c4c4c4", "edgecolor": "none"},
    }
    sizes = results.rows.analysed_by_class
    legend: list[charts.Entry] = [
        (Patch(**looks[side]), f"{label}, {place} bars ({formats.counted(sizes[label], 'row')})")
        for side, label, place in zip(looks, results.classes[::-1], ("upper", "lower"), strict=True)
    ]
    thresholds = [threshold for threshold in model.threshold if edges[0] <= threshold <= edges[-1]]
    line: dict[str, Any] = charts.REFERENCE | {"color": "black", "linewidth": 0.9}
    legend += [(Line2D([], [], **line), "Pre-specified threshold")] * bool(thresholds)

    figure, axes = charts.chart("Score", "Share of the class", legend, height=42)
    for (side, look), sign in zip(looks.items(), (1, -1), strict=True):
        axes.stairs(sign * np.array(histogram[side]), edges, fill=True, **look)
    axes.axhline(0, color="black", linewidth=0.6)
    for threshold in thresholds:
        axes.axvline(threshold, **line)
    axes.yaxis.set_major_formatter(lambda share, _: charts.percent_tick(abs(share)))
    axes.locator_params(nbins=6)
    axes.set_xlim(edges[0], edges[-1])
    return figure


def _legend(results: Results, metric: str, label: str) -> list[charts.Entry]:
    return [
        charts.model_entry(results.model_index(name), f"{name}: {label} {formats.shown(results.get(metric, name))}")
        for name in results.sections["discrimination"]["models"]
    ]
