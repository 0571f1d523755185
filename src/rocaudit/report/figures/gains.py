"""The cumulative accuracy profile, and lift by decile."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rocaudit.model.results import Results
from rocaudit.report.drawing import charts, steps
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHAPE = 0.7


def cap(results: Results) -> Figure:
    curves = {results.plan.place_of(curve.model): curve for curve in results.curves if curve.kind == "cap"}
    perfect: dict[str, Any] = charts.REFERENCE | {"linestyle": "solid"}
    legend = [charts.model_entry(look, curve.model) for look, curve in curves.items()]
    legend += [(perfect, "Perfect"), charts.reference_entry("Chance")]
    figure, axes = charts.chart(f"Share of {Names.of(results).rows}, riskiest first", "Gain", legend, "half", _SHAPE)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    axes.plot([0, results.index.get("prevalence").value or 0, 1], [0, 1, 1], **perfect)
    for look, curve in curves.items():
        charts.model_line(axes, look, curve.x, curve.y)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(charts.percent_tick)
    return figure


def lift(results: Results) -> Figure:
    models = [curve.model for curve in results.curves if curve.kind == "cap"]
    lines = [steps.Line(name, results.index.select("lift", model=name), results.plan.place_of(name)) for name in models]
    deciles = [str(decile) for decile in range(1, len(lines[0].estimates) + 1)]
    return steps.chart(deciles, "Decile, riskiest first", "Cumulative lift", lines, "half", [(1, "Chance")], _SHAPE)
