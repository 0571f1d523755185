"""The flow diagram."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocaudit.model.provenance import Exclusion
from rocaudit.model.results import Results
from rocaudit.report import numbers, time_to_event
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import LINE_HEIGHT, TEXT_WIDTH, add_axes, new_figure
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.steps import line_names, main_sample, reason_text
from rocaudit.text import capitalised

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BOX, _SIDE_BOX, _PADDING, _DROP = 34.0, 90.0, 1.6, 4.0
_MOST_CLASSES = 4


def flow(results: Results) -> Figure:
    """From left to right: those planned, tested and analysed, and their classes. The omitted branch off below.

    The steps that lead from the files to those tested come above them.
    """
    account, planned, names = results.rows, results.plan.statements.planned, Names.of(results)

    def stage(title: str, size: int, clusters: int | None) -> list[str]:
        return [title, names.counted(size), *([f"in {names.counted_clusters(clusters)}"] if clusters else [])]

    # In a reader study, a bare count would pass for one of cases.
    amount = names.counted if results.plan.readers else numbers.count
    classes = [f"{names.of_class(label)}: {amount(n)}" for label, n in reversed(account.analysed_by_class.items())]
    if results.plan.data.time:
        classes = time_to_event.states_at_horizon(results)
    subjects = names.counted_clusters if results.plan.report.cluster_name else lambda n: f"{numbers.count(n)} subjects"
    stages = [
        ["Planned", subjects(planned) if planned else "Not provided"],
        stage("Tested", account.analysed + account.excluded, account.clusters_read),
        stage("Analysed", account.analysed, account.clusters_analysed),
        classes if len(classes) <= _MOST_CLASSES else [f"{len(classes)} classes"],
    ]
    omitted = [f"Omitted: {names.counted(account.excluded)}", *_reasons(results, account.exclusions)]
    labels, aside = [_wrapped(lines, _BOX) for lines in stages], _wrapped(omitted, _SIDE_BOX)
    pitch = (TEXT_WIDTH - 1 - _BOX) / (len(labels) - 1)
    step_width = _BOX + pitch
    steps = [_wrapped(lines, step_width) for lines in _earlier_steps(results, names)]
    top = sum(_height(step) + _DROP for step in steps)
    row_height, aside_height = _height(*labels), _height(aside)
    height = top + row_height + _DROP + aside_height + 1
    figure = new_figure(TEXT_WIDTH, height)
    axes = add_axes(figure, 0, 0, TEXT_WIDTH, height)
    axes.set(xlim=(0, TEXT_WIDTH), ylim=(height - 0.5, -0.5))
    axes.set_axis_off()

    # Each step leads down to the next, and the last to those tested.
    centre, bottom = 0.5 + pitch + _BOX / 2, -_DROP
    for step in steps:
        _box(axes, centre - step_width / 2, bottom + _DROP, step_width, _height(step), step)
        bottom += _DROP + _height(step)
        _arrow(axes, (centre, bottom), (centre, bottom + _DROP))
    middle = top + row_height / 2
    for place, label in enumerate(labels):
        left = 0.5 + place * pitch
        _box(axes, left, top, _BOX, row_height, label)
        if place:
            _arrow(axes, (left - pitch + _BOX, middle), (left, middle))
    width, below = max(map(text.width_of, aside.split("\n"))) + 3 * _PADDING, top + row_height + _DROP
    _box(axes, (TEXT_WIDTH - width) / 2, below, width, aside_height, aside)
    _arrow(axes, (TEXT_WIDTH / 2, middle), (TEXT_WIDTH / 2, below))
    return figure


def _earlier_steps(results: Results, names: Names) -> list[list[str]]:
    """The lines of a box for each of the plan's joins, its choice of a sample and its aggregation."""
    account, aggregation = results.rows, results.rows.aggregation
    whole, units = (aggregation, line_names(results.plan)) if aggregation else (account, names)
    steps = [
        [
            f"Joined with {join.file}",
            f"{numbers.count(count.matched)} matched, and {numbers.count(count.unmatched)} did not",
            f"Unused in that file: {numbers.count(count.unused)} of {numbers.count(count.rows)}",
        ]
        for join, count in zip(results.plan.data.join, account.joins, strict=True)
    ]
    in_main = units.counted(whole.read - sum(whole.set_aside.values()))
    if whole.set_aside:
        others = [f"Set aside in {name}: {numbers.count(size)}" for name, size in whole.set_aside.items()]
        steps.append([f"In the sample {main_sample(account)}: {in_main}", *others])
    if aggregation and (how := results.plan.data.aggregate):
        omitted = sum(exclusion.total for exclusion in aggregation.exclusions)
        reasons = [f"Omitted: {units.counted(omitted)}", *_reasons(results, aggregation.exclusions)]
        combined = f"Combined by “{how.by}”: {units.counted(aggregation.combined)}"
        steps.append([*reasons, combined, f"The same steps in {names.rows}:"] if omitted else [combined])
    return [[f"Read: {units.counted(whole.read)}"], *steps] if steps else []


def _reasons(results: Results, exclusions: Sequence[Exclusion]) -> list[str]:
    return [f"{capitalised(reason_text(each, results.plan))}: {numbers.count(each.total)}" for each in exclusions]


def _wrapped(lines: list[str], width: float) -> str:
    return "\n".join(text.wrapped(line, width - _PADDING) for line in lines)


def _height(*labels: str) -> float:
    return max(map(text.line_count, labels)) * LINE_HEIGHT + 2 * _PADDING


def _box(axes: Axes, left: float, top: float, width: float, height: float, label: str) -> None:
    from matplotlib.patches import Rectangle

    axes.add_patch(Rectangle((left, top), width, height, fill=False, linewidth=0.7))
    axes.text(left + width / 2, top + height / 2, label, ha="center", va="center")


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
