"""Page one's chart for models that give no score."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocaudit.model.results import Results
from rocaudit.report.drawing import text
from rocaudit.report.drawing.charts import WIDTHS, Size
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.fitting import class_headings
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CLASSES = 10
# In millimetres.
_LABEL_WIDTH = 24.0


def rates(results: Results, size: Size) -> Figure:
    """The share of each class that the first model calls rightly. Of many classes, it shows the weakest."""
    index, model = results.index, results.plan.models[0].name
    if results.binary:
        found = [index.select(metric, model=model, subset=())[0] for metric in ("sensitivity", "specificity")]
        labels = list(results.classes[::-1])
    else:
        found = [e for e in index.select("sensitivity", model=model) if e.value is not None]
        found = sorted(found, key=lambda estimate: estimate.value or 0)[:_MOST_CLASSES]
        labels = [estimate.subset[0][1] or "" for estimate in found]
    rows = [Row(name, [estimate]) for name, estimate in zip(_fitted(results, labels), found, strict=True)]
    title = "Agreement" if results.plan.data.reference == "comparator" else "Called rightly"
    return forest(rows, [Panel(title)], WIDTHS[size], numbered=False)


def _fitted(results: Results, labels: list[str]) -> list[str]:
    """Names that would make the chart taller than page one allows for are cut. Their marks then tell them apart."""
    names = [Names.of(results).of_class(label) for label in labels]
    if sum(text.line_count(text.wrapped(name, _LABEL_WIDTH)) for name in names) <= _MOST_CLASSES:
        return names
    if not results.binary:
        marked = dict(zip(results.classes, class_headings(results).labels, strict=True))
        names = [marked[label] for label in labels]
    return [_cut(name, _MOST_CLASSES // len(names)) for name in names]


def _cut(name: str, most_lines: int) -> str:
    shown = name
    while text.line_count(text.wrapped(shown, _LABEL_WIDTH)) > most_lines:
        name = name[:-1].rstrip()
        shown = f"{name}…"
    return shown
