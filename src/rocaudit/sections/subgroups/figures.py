"""Forest plots of the subgroups."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from rocaudit.model import catalogue
from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest


def levels(results: Results, rule: Mapping[str, Any], shown: Sequence[Mapping[str, Any]]) -> Figure:
    model = rule["model"]
    measures = [("auc", "")] * bool(results.plan.model(model).score)
    measures += [("sensitivity", rule["at"]), ("specificity", rule["at"])]
    overall = [results.get(metric, model, at=at) for metric, at in measures]
    rows, previous = [Row("All rows", overall)], None
    for level in shown:
        if level["column"] != previous:
            rows.append(Row(level["column"]))
        estimates = [results.find(metric, model, subset=level["subset"], at=at) for metric, at in measures]
        rows.append(Row(level["name"], estimates, level["small"]))
        previous = level["column"]
    panels = [Panel(catalogue.metric(estimate.metric).name, estimate.value) for estimate in overall]
    return forest(rows, panels, results.model_index(model))
