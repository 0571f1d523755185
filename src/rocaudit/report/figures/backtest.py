"""PDs against default rates, by grade and by period."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.drawing import steps
from rocaudit.report.drawing.charts import Size

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def grades(results: Results, size: Size = "wide") -> Figure:
    rates = _rates(results, results.plan.credit.grade)
    return _chart(results, rates, "Grade", "Default rate (log scale)", size, logarithmic=True)


def periods(results: Results, size: Size = "wide") -> Figure:
    rates = sorted((r for r in _rates(results, results.plan.data.period) if r.denominator), key=lambda r: r.subset)
    figure = _chart(results, rates, "Period", "Default rate", size)
    figure.axes[0].set_ylim(bottom=0)
    return figure


def _rates(results: Results, column: str | None) -> list[Estimate]:
    return [rate for rate in results.index.select("default_rate") if [name for name, _ in rate.subset] == [column]]


def _chart(
    results: Results, rates: Sequence[Estimate], x_label: str, y_label: str, size: Size, logarithmic: bool = False
) -> Figure:
    lines = [steps.Line("Observed", rates, joined=False)]
    if results.index.find("mean_pd"):
        lines.append(steps.Line("PD", [results.index.find("mean_pd", subset=rate.subset) for rate in rates], look=1))
    names = [rate.subset[0][1] or "" for rate in rates]
    return steps.chart(names, x_label, y_label, lines, size, percent=True, logarithmic=logarithmic)
