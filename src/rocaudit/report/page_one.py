"""Fitting the summary on one page: its chart, its lights, and how many findings there is room for."""

import math
from collections import defaultdict
from dataclasses import dataclass

from markupsafe import Markup

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.report.authored import excerpt
from rocaudit.report.summary import Summary
from rocaudit.report.wording.names import Names
from rocaudit.text import listed

# Heights are in millimetres, and were measured on the typeset page.
_PAGE, _FIXED, _CHART, _LINE, _SMALL_LINE, _TABLE, _TABLE_LINE = 249.0, 20.0, 72.0, 5.0, 4.15, 13.5, 4.0
# Characters in a line of findings.
_FULL_WIDTH, _BESIDE_CHART = 106, 59
_USE_CHARACTERS, _OPINION_CHARACTERS = 260, 520


@dataclass(frozen=True)
class Strip:
    """A criterion's small picture, as positions from 0 to 1. The goal is met between `start` and `end`."""

    start: float
    end: float
    goals: tuple[float, ...]
    point: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Lights:
    """One measure's traffic lights: that of all rows, and in words those of the parts."""

    name: str
    overall: Estimate | None
    parts: str
    # Whether the lights are of p-values.
    of_test: bool


@dataclass(frozen=True)
class PageOne:
    # Each is the text, and whether the rest of it is in a section.
    use: tuple[Markup, bool]
    opinion: tuple[Markup, bool]
    strips: list[Strip]
    lights: list[Lights]
    # The figure's name for `draw`, or nothing if there is no room.
    chart: str
    # Those that fit. The others open their own sections.
    findings: list[Finding]
    # How many of them stand beside the chart.
    beside_chart: int


def page_one(results: Results, summary: Summary) -> PageOne:
    plan = results.plan
    use = excerpt(plan.statements.intended_use or "", _USE_CHARACTERS)
    opinion = excerpt(plan.report.text.get("summary") or plan.statements.opinion or "", _OPINION_CHARACTERS)
    lights = _lights(results)

    taken = _FIXED + 7.2 * _lines(summary.title, 56) + _LINE * _lines(f"{summary.headline} {summary.explanation}", 84)
    taken += _LINE * sum(_lines(f"Intended use: {text}", 90) for text in (use[0], f"{summary.models}{summary.data}"))
    taken += 3 + _LINE * _lines(f"The author’s summary: {opinion[0]}", 88) if opinion[0] else 0
    if summary.criteria:
        rows = sum(_lines(c.subject, 34) + _lines(c.basis, 38) + _lines(c.note, 115) + 0.28 for c in summary.criteria)
        taken += _TABLE + 4 + _TABLE_LINE * rows
    if lights:
        taken += _TABLE + _TABLE_LINE * sum(max(_lines(r.name, 32), _lines(r.parts, 52)) + 0.28 for r in lights)
    taken += _height(summary.warnings, _FULL_WIDTH)

    table = _TABLE + 4 + 5.1 * len(summary.measures)
    # The main results stand beside the chart if they are narrow, and otherwise above it.
    above, beside = (0.0, table) if len(summary.columns) <= 2 else (table, 0.0)
    chart = _chart(results) if taken + above + max(_CHART, beside) <= _PAGE else ""

    def narrow(findings: list[Finding]) -> int:
        """How many of these fit beside the chart."""
        fitting = [n for n in range(len(findings) + 1) if beside + _height(findings[:n], _BESIDE_CHART) <= _CHART + 4]
        return max(fitting, default=0) if chart else 0

    def height(findings: list[Finding]) -> float:
        split = narrow(findings)
        block = max(_CHART if chart else 0, beside + _height(findings[:split], _BESIDE_CHART))
        return taken + above + block + _height(findings[split:], _FULL_WIDTH)

    kept: list[Finding] = []
    for finding in sorted(summary.findings, key=lambda finding: finding.code in _IN_TABLES):
        with_it = [other for other in summary.findings if other in kept or other is finding]
        if finding.code != "red_light" and height(with_it) <= _PAGE:
            kept = with_it
    strips = [_strip(judgement) for judgement in results.criteria]
    return PageOne(use, opinion, strips, lights, chart, kept, narrow(kept))


# These only put the table of main results into words, so they are the first to give way.
_IN_TABLES = ("ranking", "calls", "class_performance", "alerts")


def _lines(text: str, per_line: int) -> int:
    # A wide character, as in Chinese, takes three bytes and about twice the room.
    return math.ceil((len(text) + len(text.encode())) / 2 / per_line)


def _height(findings: list[Finding], per_line: int) -> float:
    return sum(_SMALL_LINE * _lines(f"{f.text} §10", per_line) + 0.8 for f in findings) + (7.5 if findings else 0)


def _chart(results: Results) -> str:
    plan = results.plan
    if plan.credit.grade and results.index.find("mean_pd") and results.index.get("default_rate").value is not None:
        return "backtest.grades"
    if not results.curve("roc", plan.models[0].name):
        return "classification.rates"
    if plan.fraud and results.curve("precision_recall", plan.models[0].name):
        return "discrimination.precision_recall"
    return "discrimination.roc"


def _lights(results: Results) -> list[Lights]:
    names, by_measure = Names.of(results), defaultdict(list)
    for estimate in results.estimates:
        if estimate.light:
            by_measure[estimate.metric, estimate.model, estimate.at].append(estimate)
    rows = []
    for (metric, model, at), estimates in by_measure.items():
        parts = [estimate for estimate in estimates if estimate.subset]
        red, amber = ([names.subset(e.subset) for e in parts if e.light == colour] for colour in ("red", "amber"))
        green = len(parts) - len(red) - len(amber)
        words = [f"Red: {listed(red, len(red))}."] if red else []
        words += [f"Amber: {listed(amber)}."] if amber else []
        words += [f"Green: {green}{' others' if words else ''}."] if green else []
        name = ", ".join(filter(None, (catalogue.metric(metric).name, model, names.where(at))))
        rows.append(
            Lights(
                name,
                next((e for e in estimates if not e.subset), None),
                " ".join(words),
                metric not in ("psi", "score_psi"),
            )
        )
    return rows


def _strip(judgement: Judgement) -> Strip:
    criterion, estimate = judgement.criterion, judgement.estimate
    point, interval = (estimate.p_value, None) if criterion.on == "p_value" else (estimate.value, estimate.interval)
    marks = [*criterion.goals, *(interval or ()), *([] if point is None else [point])]
    low, span = min(marks), max(marks) - min(marks)

    def place(value: float) -> float:
        return round(0.12 + 0.76 * (value - low) / span, 4) if span else 0.5

    return Strip(
        start=0 if criterion.at_least is None else place(criterion.at_least),
        end=1 if criterion.at_most is None else place(criterion.at_most),
        goals=tuple(place(goal) for goal in criterion.goals),
        point=None if point is None else place(point),
        interval=interval and (place(interval[0]), place(interval[1])),
    )
