"""The decision curve."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rocaudit import formats
from rocaudit.model.results import Results
from rocaudit.report.drawing import charts

_TREAT_NONE: dict[str, Any] = {"color": "black", "linewidth": 0.8}
_TREAT_ALL: dict[str, Any] = charts.REFERENCE | {"linewidth": 1.0}


def curves(results: Results) -> Figure:
    found = results.sections["decision_curve"]
    thresholds = found["thresholds"]
    legend = [charts.model_entry(results.model_index(name), name) for name in found["models"]]
    legend += [(Line2D([], [], **_TREAT_ALL), "Treat all"), (Line2D([], [], **_TREAT_NONE), "Treat none")]
    figure, axes = charts.chart("Threshold probability", "Net benefit", legend)
    axes.axhline(0, **_TREAT_NONE)
    axes.plot(thresholds, found["treat_all"], **_TREAT_ALL)
    top = max(1e-6, *found["treat_all"])
    for name, curve in found["models"].items():
        index = results.model_index(name)
        if curve["band"]:
            charts.model_band(axes, index, thresholds, *curve["band"])
            top = max(top, *curve["band"][1])
        charts.model_line(axes, index, thresholds, curve["net_benefit"])
    axes.set(xlim=(0, thresholds[-1]), ylim=(-0.25 * top, 1.05 * top))
    axes.locator_params(nbins=6)
    axes.xaxis.set_major_formatter(lambda share, _: formats.share(share))
    return figure
