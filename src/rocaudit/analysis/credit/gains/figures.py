"""The cumulative accuracy profile."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rocaudit import formats
from rocaudit.model.results import Results
from rocaudit.report.drawing import charts


def cap(results: Results) -> Figure:
    curves = results.sections["gains"]["curves"]
    perfect: dict[str, Any] = charts.REFERENCE | {"linestyle": "solid"}
    legend = [
        charts.model_entry(results.model_index(name), f"{name}: Gini {formats.shown(results.get('gini', name))}")
        for name in curves
    ]
    legend += [(Line2D([], [], **perfect), "A perfect model"), charts.reference_entry("Chance")]
    figure, axes = charts.unit_square("Share of all cases, riskiest first", "Share of the positives", legend)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    axes.plot([0, results.get("prevalence").value or 0, 1], [0, 1, 1], **perfect)
    for name, curve in curves.items():
        charts.model_line(axes, results.model_index(name), curve["cases"], curve["positives"])
    return figure
