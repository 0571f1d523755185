"""The heat map of the calls, and the ROC curve of each class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rocaudit.model.keys import of_class
from rocaudit.model.results import Results
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.heat_map import heat_map
from rocaudit.report.drawing.panels import unit_squares
from rocaudit.report.fitting import class_headings
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def confusion(results: Results, model: str, truth_title: str) -> Figure:
    size = len(results.classes)
    cells = np.array([cell.value for cell in results.index.select("confusion", model=model)]).reshape(size, size).T
    totals = cells.sum(axis=0)
    headings = class_headings(results)
    return heat_map(
        cells / np.where(totals > 0, totals, 1), headings.labels, headings.marks, "Model’s call", truth_title
    )


def roc(results: Results, classes: Sequence[str]) -> Figure:
    names, models = Names.of(results), [model.name for model in results.plan.models if model.class_scores]
    labels = dict(zip(results.classes, class_headings(results).labels, strict=True))
    legend = [charts.model_entry(results.plan.place_of(model), model) for model in models]
    figure, panels = unit_squares(
        [labels[name] for name in classes],
        3 if len(results.classes) in (3, 5, 6) else min(len(results.classes), 4),
        f"1 − {names.metric('specificity').in_text}",
        names.metric("sensitivity").name,
        [*legend, charts.reference_entry("Chance")],
    )
    for name, axes in zip(classes, panels, strict=True):
        axes.plot([0, 1], [0, 1], **charts.REFERENCE)
        curves = [curve for model in models if (curve := results.curve("roc", model, of_class(name)))]
        for curve in curves:
            charts.model_line(axes, results.plan.place_of(curve.model), curve.x, curve.y)
        if not curves:
            axes.text(0.3, 0.8, "No curve", ha="center")
    return figure
