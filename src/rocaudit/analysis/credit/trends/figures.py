"""Trend plots."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from rocaudit.model import catalogue
from rocaudit.model.results import Results
from rocaudit.report.drawing import steps
from rocaudit.stats.credit.stability import LARGE_PSI, MODERATE_PSI


def rate(results: Results) -> Figure:
    metric = results.sections["trends"]["rate"]
    name = catalogue.metric(metric).name
    lines = [_line(results, name, metric, look=0)]
    lines += [line for line in [_line(results, "Mean PD", "mean_pd", look=1)] if any(line.estimates)]
    return _chart(results, name, lines, percent=True)


def auc(results: Results) -> Figure:
    lines = [_line(results, name, "auc", name) for name in results.sections["trends"]["scored"]]
    return _chart(results, "AUC", lines)


def calibration(results: Results) -> Figure:
    lines = [
        _line(results, name, "observed_over_expected", name) for name in results.sections["trends"]["probabilities"]
    ]
    return _chart(results, "Observed over expected", lines, references=[(1, "As many as expected")])


def drift(results: Results) -> Figure:
    drifts = results.sections["trends"]["drifts"]
    lines = [_line(results, found["model"] or "Grades", found["metric"], found["model"]) for found in drifts]
    highest = max((e.value or 0 for line in lines for e in line.estimates if e), default=0)
    limits = [MODERATE_PSI, LARGE_PSI] if highest > MODERATE_PSI else [MODERATE_PSI]
    label = f"The conventional {' and '.join(f'{limit:.2f}' for limit in limits)}"
    references = list(zip(limits, (label, ""), strict=False))
    figure = _chart(results, "PSI", lines, references=references)
    figure.axes[0].set_ylim(bottom=0)
    return figure


def _line(results: Results, label: str, metric: str, model: str = "", look: int | None = None) -> steps.Line:
    """A model keeps its look. Grades and their PDs take the first one that no model has."""
    names = [planned.name for planned in results.plan.models]
    if look is None:
        look = names.index(model) if model in names else len(names)
    periods = results.sections["trends"]["periods"]
    return steps.Line(label, [results.find(metric, model, subset=period["subset"]) for period in periods], look)


def _chart(results: Results, y_label: str, lines: Sequence[steps.Line], **options: Any) -> Figure:
    names = [period["name"] for period in results.sections["trends"]["periods"]]
    return steps.chart(names, "Period", y_label, lines, **options)
