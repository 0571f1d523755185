"""The differences between AUCs."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from rocaudit.model.results import Results
from rocaudit.report.drawing.forest import Panel, Row, forest


def differences(results: Results, pairs: Sequence[Sequence[str]]) -> Figure:
    rows = [Row(f"{a} minus {b}", [results.find("auc_difference", a, versus=b)]) for a, b in pairs]
    return forest(rows, [Panel("Difference in AUC", reference=0)])
