"""Differences between models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.wording.names import Names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def differences(results: Results, shown: Sequence[Estimate]) -> Figure:
    """Differences in one measure, each with the margins that criteria set for it."""
    names = Names.of(results)
    rows = [Row(names.rule(estimate), [estimate], goals=[results.goals_of(estimate)]) for estimate in shown]
    return forest(rows, [Panel(names.metric(shown[0].metric).name, reference=0)])
