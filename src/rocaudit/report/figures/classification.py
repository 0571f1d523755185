"""Page one's chart for models that give no score."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocaudit.model.results import Results
from rocaudit.report.drawing.charts import WIDTHS, Size
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CLASSES = 10


def rates(results: Results, size: Size) -> Figure:
    """The share of each class that the first model calls rightly. Of many classes, it shows the weakest."""
    index, names, model = results.index, Names.of(results), results.plan.models[0].name
    if results.binary:
        found = [index.select(metric, model=model, subset=())[0] for metric in ("sensitivity", "specificity")]
        labels = list(results.classes[::-1])
    else:
        found = [e for e in index.select("sensitivity", model=model) if e.value is not None]
        found = sorted(found, key=lambda estimate: estimate.value or 0)[:_MOST_CLASSES]
        labels = [estimate.subset[0][1] or "" for estimate in found]
    rows = [Row(names.of_class(label), [estimate]) for label, estimate in zip(labels, found, strict=True)]
    title = "Agreement" if results.plan.data.reference == "comparator" else "Called rightly"
    return forest(rows, [Panel(title)], WIDTHS[size], numbered=False)
