"""Fitting the summary on one page: its chart, its lights, and how many findings there is room for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from rocaudit.model.judgement import Judgement
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.report.authored import excerpt
from rocaudit.report.changes import Changes, headline_changes, height_of, that_fit
from rocaudit.report.layout import arrange
from rocaudit.report.lights import Lights, gathered_lights
from rocaudit.report.main_results import chart_of_stability
from rocaudit.report.summary import Summary

# Heights are in millimetres, and were measured on the typeset page.
_PAGE, _FIXED, _LINE, _HEADING, _TABLE, _TABLE_LINE = 249.0, 20.0, 5.0, 7.5, 13.5, 4.0
_CHARTS = {
    "discrimination.roc": 77,
    "discrimination.precision_recall": 73,
    "stability.first": 66,
    "trends.all_drift": 70,
    "backtest.grades": 70,
    "readers.roc": 77,
    "classification.rates": 62,
}
_LEGEND_LINE = 4.6
_USE_CHARACTERS, _OPINION_CHARACTERS = 260, 520
# These only put a table into words, so they are the first to give way.
_IN_TABLES = (
    "ranking",
    "ranking_at_horizon",
    "calls",
    "calls_at_horizon",
    "class_performance",
    "alerts",
    "calibrated",
    "calibration_unclear",
)


@dataclass(frozen=True)
class _Type:
    """A size of type for the findings: a line's height, and its characters at full width and beside the chart."""

    line: float
    full: int
    narrow: int


_BODY, _SMALL = _Type(5.0, 88, 48), _Type(4.15, 106, 59)


@dataclass(frozen=True)
class Strip:
    """A criterion's small picture, as positions from 0 to 1. The goal is met between `start` and `end`."""

    start: float
    end: float
    goals: tuple[float, ...]
    point: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class PageOne:
    # Each is the text, and whether the rest of it is in a section.
    use: tuple[Markup, bool]
    opinion: tuple[Markup, bool]
    strips: list[Strip]
    lights: list[Lights]
    # The figure's name for `draw`, or nothing if there is no room.
    chart: str = ""
    # Every warning, and then the findings that fit. The others open their own sections.
    findings: tuple[Finding, ...] = ()
    # How many of them stand beside the chart.
    beside_chart: int = 0
    # Whether the findings and cautions are set in the size of a table's caption, to make room.
    small: bool = False
    # The main results beside the last report's, as far as there is room.
    changes: Sequence[Changes] = ()


def page_one(results: Results, summary: Summary) -> PageOne:
    plan = results.plan
    page = PageOne(
        excerpt(plan.statements.intended_use or "", _USE_CHARACTERS),
        excerpt(plan.report.text.get("summary") or plan.statements.opinion or "", _OPINION_CHARACTERS),
        [_strip(judgement) for judgement in results.criteria],
        gathered_lights(results),
    )
    room = _PAGE - _height_above_results(page, summary, with_criteria=not results.endpoints)
    body, small = (_filled(page, results, summary, room, size) for size in (_BODY, _SMALL))
    needed = [finding for finding in small.findings if finding.code not in _IN_TABLES]
    has_all = body.changes == small.changes and all(finding in body.findings for finding in needed)
    return body if body.chart and has_all else replace(small, small=True)


def _height_above_results(page: PageOne, summary: Summary, with_criteria: bool) -> float:
    height = _FIXED + 7.2 * _lines(summary.title, 56) + _LINE * _lines(f"{summary.headline} {summary.explanation}", 84)
    height += _LINE * sum(_lines(f"Intended use: {text}", 86) for text in (page.use[0], summary.models + summary.data))
    if page.opinion[0]:
        height += 3 + _LINE * _lines(f"The author’s summary: {page.opinion[0]}", 86)
    if summary.criteria and with_criteria:
        lines = sum(_lines(c.subject, 44) + _lines(c.basis, 48) + _lines(c.note, 110) + 0.28 for c in summary.criteria)
        height += _TABLE + 4 + _TABLE_LINE * lines
    if page.lights:
        shown, green = ([row for row in page.lights if row.all_green == green] for green in (False, True))
        lines = sum(max(_lines(row.name, 30), _lines(row.parts, 54)) + 0.28 for row in shown or green)
        height += _TABLE + _TABLE_LINE * (lines + (_lines("; ".join(r.name for r in green), 90) if shown else 0))
    return height


def _filled(page: PageOne, results: Results, summary: Summary, room: float, size: _Type) -> PageOne:
    """Every caution stays. The chart comes next, and then as many findings as fit."""
    warnings = tuple(summary.warnings)
    across = _TABLE + 8 + 4.5 * len(results.endpoints) if results.endpoints else 0
    free = room - across - _height(warnings, size.line, size.full)
    page = replace(page, changes=that_fit(headline_changes(results, summary), free, 0 if results.endpoints else 1))
    if results.endpoints:
        needed = height_of(page.changes) + 22 + 4.2 * len(results.endpoints)
        return replace(page, chart="endpoints.across" if needed <= free else "", findings=warnings)

    notes = sum(len(estimate.notes) for row in summary.measures for estimate in row.estimates if estimate)
    named_methods = any(judgement.criterion.method for judgement in results.criteria)
    table = _TABLE + 4 + 5.1 * len(summary.measures) + (8 if notes else 0) + (10 if named_methods else 0)
    table += _TABLE_LINE * max([0, *(_lines(column, 20) - 2 for column in summary.columns)])
    # The main results stand beside the chart if they are narrow, and otherwise above it.
    above, beside = (0.0, table) if len(summary.columns) <= 2 else (table, 0.0)
    if page.changes:
        above, beside = 0.0, height_of(page.changes)

    def beside_chart(findings: Sequence[Finding], chart: str) -> int:
        limit = _chart_height(chart, results) + 6
        fitting = (
            n for n in range(len(findings) + 1) if beside + _height(findings[:n], size.line, size.narrow) <= limit
        )
        return max(fitting, default=0)

    def height(findings: Sequence[Finding], chart: str) -> float:
        first = findings[: beside_chart(findings, chart)]
        block = max(_chart_height(chart, results), beside + _height(first, size.line, size.narrow))
        return above + block + _height(findings, size.line, size.full) - _height(first, size.line, size.full)

    chart = _chart(results) if height(warnings, _chart(results)) <= room else ""
    kept = warnings
    # What an annex found stays there, and the table of lights already names each red one.
    main = [name for name, section in arrange(results).items() if not section.annex]
    wanted = [finding for finding in summary.findings if finding.section in main and finding.code != "red_light"]
    for finding in sorted(wanted, key=lambda finding: finding.code in _IN_TABLES):
        with_it = (*warnings, *(other for other in summary.findings if other in kept or other is finding))
        if height(with_it, chart) <= room:
            kept = with_it
    return replace(page, chart=chart, findings=kept, beside_chart=beside_chart(kept, chart))


def _lines(text: str, per_line: int) -> int:
    # A wide character, as in Chinese, takes three bytes and about twice the room.
    return math.ceil((len(text) + len(text.encode())) / 2 / per_line)


def _height(findings: Sequence[Finding], line: float, per_line: int) -> float:
    headings = _HEADING * len({finding.kind for finding in findings})
    return headings + sum(line * _lines(f"{finding.text} §10", per_line) + 0.8 for finding in findings)


def _chart_height(chart: str, results: Results) -> float:
    """A legend has two lines, unless the models are many or their names are long."""
    if not chart.startswith("discrimination."):
        return _CHARTS.get(chart, 0)
    entries = [*(model.name for model in results.plan.models if model.score), "Chance", "Threshold"]
    in_pairs = all(_lines(entry, 13) == 1 for entry in entries)
    lines = math.ceil(len(entries) / 2) if in_pairs else sum(_lines(entry, 30) for entry in entries)
    return _CHARTS[chart] + _LEGEND_LINE * (lines - 2)


def _chart(results: Results) -> str:
    plan = results.plan
    if plan.readers:
        return "readers.roc"
    if plan.credit.grade and results.index.find("mean_pd") and results.index.get("default_rate").value is not None:
        return "backtest.grades"
    if results.has_no_defaults or not results.has_outcomes:
        return chart_of_stability(results)
    if not results.curve("roc", plan.models[0].name):
        return "classification.rates"
    if plan.fraud and results.curve("precision_recall", plan.models[0].name):
        return "discrimination.precision_recall"
    return "discrimination.roc"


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
