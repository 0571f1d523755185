"""The figures of a reader study."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset
from rocaudit.model.results import Results
from rocaudit.plan.readers import READER
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.canvas import GREY, series
from rocaudit.report.drawing.charts import Size
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.readers import means, modalities
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RING: dict[str, Any] = {"marker": "o", "markersize": 5.5, "markerfacecolor": "white", "markeredgewidth": 1.2}
_AXES = "1 − specificity", "Sensitivity"


def roc(results: Results, size: Size = "half") -> Figure:
    """Each modality's average curve, and its mean decision."""
    names, plan = modalities(results), results.plan.readers
    assert plan is not None
    legend = [charts.model_entry(look, name, **({} if plan.score else _RING)) for look, name in enumerate(names)]
    legend.append(charts.reference_entry("Chance"))
    if plan.score and "sensitivity" in plan.metrics:
        legend.append((_RING | {"color": "black", "linestyle": "none"}, "Decisions" if plan.decision else "Threshold"))
    figure, axes = charts.unit_square(*_AXES, legend, size)
    axes.plot([0, 1], [0, 1], **charts.REFERENCE)
    for look, name in enumerate(names):
        if curve := results.curve("roc", name):
            charts.model_line(axes, look, curve.x, curve.y)
        if "sensitivity" in plan.metrics and None not in (e.value for e in means(results, name).values()):
            charts.model_points(axes, look, *_points(results, name, [()]), zorder=3, **_RING)
    return figure


def decisions(results: Results, first: str, second: str) -> Figure:
    """Each reader's sensitivity and specificity in two modalities, joined by a line."""
    looks = {name: modalities(results).index(name) for name in (first, second)}
    legend = [charts.model_entry(look, name, **series(look) | {"linestyle": "none"}) for name, look in looks.items()]
    figure, axes = charts.chart(*_AXES, legend, "half", shape=0.9)
    points = [_points(results, name, _readers(results)) for name in looks]
    (x1, y1), (x2, y2) = points
    axes.plot([x1, x2], [y1, y2], color=GREY, linewidth=0.6)
    for look, (x, y) in zip(looks.values(), points, strict=True):
        charts.model_points(axes, look, x, y)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(charts.percent_tick)
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    return figure


def aucs(results: Results, first: str, second: str) -> Figure:
    """Each reader's AUC in one modality against that in another."""
    y, x = (
        [results.index.get("auc", name, subset=s).value or 0 for s in _readers(results)] for name in (first, second)
    )
    legend = [charts.model_entry(0, "A reader", linestyle="none", marker="o"), charts.reference_entry("No difference")]
    figure, axes = charts.chart(f"AUC, {second}", f"AUC, {first}", legend, "half", shape=0.9)
    margin = 0.01 + (max(*x, *y) - min(*x, *y)) / 10
    ends = max(min(*x, *y) - margin, 0), min(max(*x, *y) + margin, 1)
    axes.plot(ends, ends, **charts.REFERENCE)
    charts.model_points(axes, 0, x, y)
    axes.set(xlim=ends, ylim=ends)
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    return figure


def subgroups(results: Results, overall: Sequence[Estimate], sizes: Sequence[Estimate]) -> Figure:
    """A panel for each of the `overall` differences, and a row for each level whose size is given."""
    names = Names.of(results)
    rows, previous = [Row(f"All {names.rows}", overall)], None
    for size in sizes:
        ((column, name),) = size.subset
        if column != previous:
            rows.append(Row(column, [None] * len(overall), heading=True))
        found = [results.index.find(**each.key._replace(subset=size.subset)._asdict()) for each in overall]
        rows.append(Row(name or "", found, small=bool(size.notes)))
        previous = column
    return forest(rows, [Panel(names.metric(each.metric).name, reference=0) for each in overall])


def _readers(results: Results) -> list[Subset]:
    subsets = (size.subset for size in results.index.select("positives") if size.subset)
    return [subset for subset in dict.fromkeys(subsets) if subset[0][0] == READER]


def _points(results: Results, modality: str, subsets: Sequence[Subset]) -> tuple[list[float], list[float]]:
    at = means(results, modality)["sensitivity"].at
    specificity, sensitivity = (
        [results.index.get(metric, modality, subset=subset, at=at).value or 0 for subset in subsets]
        for metric in ("specificity", "sensitivity")
    )
    return [1 - value for value in specificity], sensitivity
