"""Cumulative incidence by risk group, over the numbers at risk."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.canvas import LINE_HEIGHT, series
from rocaudit.report.wording.horizon import time_unit
from rocaudit.text import capitalised

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS_PER_MM = 72 / 25.4
# Millimetres from the time axis to the heading of the numbers at risk.
_DROP = 13.0


def curves(results: Results) -> Figure:
    found = [curve for curve in results.curves if curve.kind == "incidence"]
    sizes, last = results.index.select("at_risk"), len(found) - 1
    labels = [f"Group {place + 1}" for place in range(len(found))]
    remarks = {0: ", lowest risk", last: ", highest risk"} if last else {}
    legend = [charts.model_entry(place, label + remarks.get(place, "")) for place, label in enumerate(labels)]
    x_label = capitalised(time_unit(results.plan) or "time")
    figure, axes = charts.chart(x_label, "Observed risk", legend[::-1], below=LINE_HEIGHT * (len(found) + 1) + 1)
    for place, curve in enumerate(found):
        charts.model_line(axes, place, curve.x, curve.y, drawstyle="steps-post")
    times = list(dict.fromkeys(float(size.at[1][1] or 0) for size in sizes))
    axes.set_xticks(times, [numbers.exact(time) for time in times])
    axes.set(xlim=(0, times[-1]), ylim=(0, 1.05 * max(1e-4, *(curve.y[-1] for curve in found))))
    axes.locator_params(axis="y", nbins=5)
    axes.yaxis.set_major_formatter(charts.percent_tick)

    def write(time: float, line: int, text: str, right: float = 0, **style: Any) -> None:
        from matplotlib.transforms import offset_copy

        down = (_DROP + line * LINE_HEIGHT) * _POINTS_PER_MM
        place = offset_copy(axes.get_xaxis_transform(), figure, right * _POINTS_PER_MM, -down, "points")
        axes.text(time, 0, text, transform=place, va="center", **style)

    write(0, 0, "Number at risk", -4, fontweight="bold")
    for line, place in enumerate(reversed(range(len(found))), 1):
        colour = series(place)["color"]
        write(times[-1], line, labels[place], 10, color=colour)
        for time, size in zip(times, sizes[place * len(times) :], strict=False):
            write(time, line, numbers.count(size.value or 0), ha="center", color=colour)
    return figure
