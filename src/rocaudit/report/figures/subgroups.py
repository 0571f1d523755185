"""Forest plots of the subgroups."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import level
from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def levels(results: Results, overall: Sequence[Estimate], sizes: Sequence[Estimate]) -> Figure:
    """A panel for each of the `overall` estimates, and a row for each level whose size is given."""
    index, names = results.index, Names.of(results)
    rows, previous = [Row(f"All {names.rows}", overall)], None
    for size in sizes:
        ((column, name),) = size.subset
        if column != previous:
            tests = [index.find(f"{e.metric}_heterogeneity", e.model, subset=level(column), at=e.at) for e in overall]
            rows.append(Row(column, tests, heading=True))
        estimates = [index.find(e.metric, e.model, subset=size.subset, at=e.at) for e in overall]
        rows.append(Row(name or "", estimates, small=bool(size.notes)))
        previous = column
    several = len({estimate.model for estimate in overall}) > 1
    titles = [f"{names.metric(e.metric).name}{f' of {e.model}' if several else ''}" for e in overall]
    return forest(
        rows, [Panel(t, e.value, results.plan.place_of(e.model)) for t, e in zip(titles, overall, strict=True)]
    )
