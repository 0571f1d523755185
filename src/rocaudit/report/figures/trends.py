"""Results by period, in the order of time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.drawing import steps
from rocaudit.report.drawing.charts import Size
from rocaudit.report.numbers import is_percent
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def measure(results: Results, series: Sequence[Estimate], name: str, size: Size) -> Figure:
    """Each of `series` is a line's estimate in any one period."""
    if series[0].metric == "observed_over_expected":
        return _chart(results, series, name, size, references=[(1, "As expected")])
    return _chart(results, series, name, size, percent=is_percent(series[0].metric))


def drift(results: Results, series: Sequence[Estimate], size: Size) -> Figure:
    limits = results.plan.credit.limits_of_psi(series[0].metric)
    highest = max(index.value or 0 for line in series for index in results.index.select(line.metric, model=line.model))
    drawn = [limits.amber, limits.red] if highest > limits.amber else [limits.amber]
    figure = _chart(results, series, "PSI", size, references=list(zip(drawn, ("Limit", ""), strict=False)))
    figure.axes[0].set_ylim(bottom=0)
    return figure


def all_drift(results: Results, size: Size) -> Figure:
    latest = max(rows.subset for rows in results.index.select("n_scored"))
    return drift(
        results, [psi for key in ("psi", "score_psi") for psi in results.index.select(key, subset=latest)], size
    )


def _chart(results: Results, series: Sequence[Estimate], y_label: str, size: Size, **options: Any) -> Figure:
    index, names = results.index, Names.of(results)
    periods = sorted(n.subset for n in index.select("n") if n.subset and n.subset[0][0] == results.plan.data.period)
    # A model keeps its look, unless it has several lines.
    own_looks = len({line.model for line in series}) == len(series)
    lines = [
        steps.Line(
            names.rule(line) or ("Grades" if line.metric == "psi" else y_label),
            [index.find(**line.key._replace(subset=period)._asdict()) for period in periods],
            results.plan.place_of(line.model) if own_looks else position,
        )
        for position, line in enumerate(series)
    ]
    return steps.chart([period[0][1] or "" for period in periods], "Period", y_label, lines, size, **options)
