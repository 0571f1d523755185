"""The forest plot of adverse-impact ratios."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FOUR_FIFTHS = 0.8


def ratios(results: Results, shown: Sequence[Estimate]) -> Figure:
    assert results.plan.fairness
    rows = []
    for column, own in groupby(shown, key=lambda ratio: ratio.subset[0][0]):
        rows.append(Row(f"{column}, against {results.plan.fairness.reference[column]}", [None], heading=True))
        rows += [Row(ratio.subset[0][1] or "", [ratio], goals=[[_FOUR_FIFTHS]]) for ratio in own]
    return forest(rows, [Panel("Adverse-impact ratio", 1, results.plan.place_of(shown[0].model))])
