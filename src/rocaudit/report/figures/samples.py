"""A forest plot of the samples."""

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


def side_by_side(results: Results, overall: Sequence[Estimate]) -> Figure:
    """A panel for each of the `overall` estimates, which are the main sample's, and a row for each sample."""
    index, names, column = results.index, Names.of(results), results.plan.data.sample or ""
    rows = [
        Row(name, [index.find(e.metric, e.model, subset=level(column, name), at=e.at) for e in overall])
        for name in results.rows.samples
    ]
    titles = [f"{names.metric(e.metric).name} of {names.rule(e)}" for e in overall]
    return forest(
        rows, [Panel(t, e.value, results.plan.place_of(e.model)) for t, e in zip(titles, overall, strict=True)]
    )
