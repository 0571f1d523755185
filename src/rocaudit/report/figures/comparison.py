"""Differences between models."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.wording.names import Names


def differences(results: Results, shown: Sequence[Estimate]) -> Figure:
    """Differences in one measure, each with the margins that criteria set for it."""
    names = Names.of(results)
    rows = [Row(names.rule(estimate), [estimate], goals=[results.goals_of(estimate)]) for estimate in shown]
    return forest(rows, [Panel(names.metric(shown[0].metric).name, reference=0)])
