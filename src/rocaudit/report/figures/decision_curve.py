"""The decision curve."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rocaudit.model.results import Results
from rocaudit.report.drawing import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TREAT_NONE: dict[str, Any] = {"color": "black", "linewidth": 0.8}
_TREAT_ALL: dict[str, Any] = charts.REFERENCE | {"linewidth": 1.0}


def curves(results: Results) -> Figure:
    found = {results.plan.place_of(curve.model): curve for curve in results.curves if curve.kind == "net_benefit"}
    treat_all = results.curve("treat_all")
    assert treat_all
    legend = [charts.model_entry(look, curve.model) for look, curve in found.items()]
    legend += [(_TREAT_ALL, "Treat all"), (_TREAT_NONE, "Treat none")]
    figure, axes = charts.chart("Threshold probability", "Net benefit", legend, shape=0.36)
    axes.axhline(0, **_TREAT_NONE)
    axes.plot(treat_all.x, treat_all.y, **_TREAT_ALL)
    top = max(1e-6, *treat_all.y)
    for look, curve in found.items():
        if curve.lower:
            charts.model_band(axes, look, curve.x, curve.lower, curve.upper)
            top = max(top, *curve.upper)
        charts.model_line(axes, look, curve.x, curve.y)
    axes.set(xlim=(0, treat_all.x[-1]), ylim=(-0.25 * top, 1.05 * top))
    axes.locator_params(nbins=5)
    axes.xaxis.set_major_formatter(charts.percent_tick)
    return figure
