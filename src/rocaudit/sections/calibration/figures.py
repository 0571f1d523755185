"""The calibration plot."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rocaudit import formats
from rocaudit.model.results import Results
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.canvas import series

_LEAST_EXTENT = 1e-4


def curves(results: Results) -> Figure:
    found = results.sections["calibration"]
    indices = {name: found["models"][name]["index"] for name in found["curves"]}
    legend = [charts.model_entry(index, _label(results, name), **series(index)) for name, index in indices.items()]
    legend.append(charts.reference_entry("Perfect calibration"))
    figure, axes = charts.chart("Predicted probability", "Observed rate", legend, width=72, height=72)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    # Probabilities of a rare outcome would otherwise sit in one corner.
    extent = _LEAST_EXTENT
    for name, index in indices.items():
        curve = found["curves"][name]
        if curve["band"]:
            charts.model_band(axes, index, curve["probability"], *curve["band"])
        charts.model_line(axes, index, curve["probability"], curve["rate"], marker="none")
        means, rates = (
            [results.get(metric, name, at=group["at"]).value or 0 for group in curve["groups"]]
            for metric in ("group_probability", "group_rate")
        )
        charts.model_points(axes, index, means, rates, markersize=4)
        extent = max(extent, *curve["probability"], *curve["rate"], *rates)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, extent)
    limits = (-0.01 * ticks[-1], 1.01 * ticks[-1])
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda share, _: formats.share(share))
    return figure


def _label(results: Results, name: str) -> str:
    ratio, slope = (results.get(metric, name) for metric in ("observed_over_expected", "calibration_slope"))
    return f"{name}: O/E {formats.shown(ratio).value}, slope {formats.shown(slope).value}"
