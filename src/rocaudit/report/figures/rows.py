"""The flow diagram."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import LINE_HEIGHT, TEXT_WIDTH, add_axes, new_figure
from rocaudit.report.wording.data_findings import reason_text
from rocaudit.report.wording.names import Names
from rocaudit.text import capitalised

_BOX, _SIDE_BOX, _PADDING, _DROP = 34.0, 90.0, 1.6, 4.0
_MOST_CLASSES = 4


def flow(results: Results) -> Figure:
    """From left to right: those planned, tested and analysed, and their classes. The omitted branch off below."""
    account, planned, names = results.rows, results.plan.statements.planned, Names.of(results)

    def stage(title: str, size: int, clusters: int | None) -> list[str]:
        return [title, names.counted(size), *([f"in {names.counted_clusters(clusters)}"] if clusters else [])]

    classes = [
        f"{names.of_class(label)}: {numbers.count(n)}" for label, n in reversed(account.analysed_by_class.items())
    ]
    subjects = names.counted_clusters if results.plan.report.cluster_name else lambda n: f"{numbers.count(n)} subjects"
    stages = [
        ["Planned", subjects(planned) if planned else "Not provided"],
        stage("Tested", account.read, account.clusters_read),
        stage("Analysed", account.analysed, account.clusters_analysed),
        classes if len(classes) <= _MOST_CLASSES else [f"{len(classes)} classes"],
    ]
    omitted = [f"Omitted: {names.counted(account.excluded)}"]
    omitted += [
        f"{capitalised(reason_text(exclusion.reason))}: {numbers.count(exclusion.total)}"
        for exclusion in account.exclusions
    ]
    labels, aside = [_wrapped(lines, _BOX) for lines in stages], _wrapped(omitted, _SIDE_BOX)
    top_height, aside_height = _height(*labels), _height(aside)
    height = top_height + _DROP + aside_height + 1
    figure = new_figure(TEXT_WIDTH, height)
    axes = add_axes(figure, 0, 0, TEXT_WIDTH, height)
    axes.set(xlim=(0, TEXT_WIDTH), ylim=(height - 0.5, -0.5))
    axes.set_axis_off()

    pitch, middle = (TEXT_WIDTH - 1 - _BOX) / (len(labels) - 1), top_height / 2
    for place, label in enumerate(labels):
        left = 0.5 + place * pitch
        _box(axes, left, 0, _BOX, top_height, label)
        if place:
            _arrow(axes, (left - pitch + _BOX, middle), (left, middle))
    width = max(map(text.width_of, aside.split("\n"))) + 3 * _PADDING
    _box(axes, (TEXT_WIDTH - width) / 2, top_height + _DROP, width, aside_height, aside)
    _arrow(axes, (TEXT_WIDTH / 2, middle), (TEXT_WIDTH / 2, top_height + _DROP))
    return figure


def _wrapped(lines: list[str], width: float) -> str:
    return "\n".join(text.wrapped(line, width - _PADDING) for line in lines)


def _height(*labels: str) -> float:
    return max(map(text.line_count, labels)) * LINE_HEIGHT + 2 * _PADDING


def _box(axes: Axes, left: float, top: float, width: float, height: float, label: str) -> None:
    axes.add_patch(Rectangle((left, top), width, height, fill=False, linewidth=0.7))
    axes.text(left + width / 2, top + height / 2, label, ha="center", va="center")


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
