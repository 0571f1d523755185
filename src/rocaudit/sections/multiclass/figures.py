"""The heat map, the ROC curve of each class, and the subgroups."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rocaudit.model import catalogue
from rocaudit.model.results import Results, reported_as
from rocaudit.report.drawing import charts
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.drawing.heat_map import heat_map
from rocaudit.report.drawing.panels import unit_squares


def confusion(results: Results, model: str, truth_title: str) -> Figure:
    details, names = results.sections["multiclass"], results.classes
    cells = [
        [results.get("confusion", model, subset=f"class={truth}", at=f"called={called}").value for truth in names]
        for called in names
    ]
    totals = np.array(details["true_totals"])
    shares = np.array(cells, dtype=np.float64) / np.where(totals > 0, totals, 1)
    return heat_map(shares, details["labels"], details["marks"], "Model’s call", truth_title)


def roc(results: Results, codes: Sequence[int]) -> Figure:
    details = results.sections["multiclass"]
    legend = [charts.model_entry(results.model_index(name), name) for name in details["curves"]]
    sensitivity, specificity = (catalogue.metric(reported_as(m, results.plan)) for m in ("sensitivity", "specificity"))
    figure, panels = unit_squares(
        [details["labels"][code] for code in codes],
        3 if len(results.classes) in (3, 5, 6) else min(len(results.classes), 4),
        f"1 − {specificity.in_text}",
        sensitivity.name,
        [*legend, charts.reference_entry("Chance")],
    )
    for code, axes in zip(codes, panels, strict=True):
        axes.plot([0, 1], [0, 1], **charts.REFERENCE)
        for name, curves in details["curves"].items():
            if curve := curves[code]:
                charts.model_line(axes, results.model_index(name), curve["fpr"], curve["tpr"])
        if not curve:
            axes.text(0.3, 0.8, "No curve", ha="center")
    return figure


def subgroups(results: Results, model: str, shown: Sequence[Mapping[str, Any]]) -> Figure:
    metrics = results.sections["multiclass"]["by_group"]
    overall = [results.get(metric, model) for metric in metrics]
    rows = [Row("All rows", overall)]
    for column in dict.fromkeys(level["column"] for level in shown):
        rows.append(Row(column))
        rows += [
            Row(level["name"], [results.find(m, model, subset=level["subset"]) for m in metrics], level["small"])
            for level in shown
            if level["column"] == column
        ]
    return forest(rows, [Panel(catalogue.metric(e.metric).name, e.value) for e in overall], results.model_index(model))
