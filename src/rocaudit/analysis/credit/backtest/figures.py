"""Each grade's PD against its default rate."""

from matplotlib.figure import Figure

from rocaudit import formats
from rocaudit.model.results import Results
from rocaudit.report.drawing import steps


def grades(results: Results) -> Figure:
    rows = results.sections["backtest"]["cohorts"][0]["grades"]
    level = formats.interval_name(results.plan.analysis.confidence_level)
    rates = [results.find("default_rate", subset=row["subset"]) for row in rows]
    pds = [results.find("mean_pd", subset=row["subset"]) for row in rows]
    lines = [steps.Line(f"Default rate, with its {level}", rates, joined=False)]
    lines += [steps.Line("PD", pds, look=1)] * any(pds)
    return steps.chart(
        [row["name"] for row in rows], "Grade", "Share of borrowers", lines, percent=True, logarithmic=True
    )
