"""The forest plot across the endpoints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.endpoints import endpoint_table
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def across(results: Results, shown: Sequence[str]) -> Figure:
    """A panel for each measure of the table that it follows, with each criterion's goal."""
    metrics, table = endpoint_table(results)
    rows = [
        Row(
            row.name,
            [estimate for estimate, _ in row.cells],
            goals=[[] if place is None else results.criteria[place].criterion.goals for _, place in row.cells],
        )
        for row in table
        if row.name in shown
    ]
    return forest(rows, [Panel(Names.of(results).metric(metric).name) for metric in metrics], numbered=False)
