"""The flow diagram."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rocaudit import formats
from rocaudit.model.results import Results
from rocaudit.report.drawing import text
from rocaudit.report.drawing.canvas import LINE_HEIGHT, add_axes, new_figure

_WIDTH, _BOX, _SIDE_BOX, _GAP, _PADDING = 136.0, 62.0, 66.0, 5.0, 1.8


def flow(results: Results) -> Figure:
    """Rows planned, tested, omitted and analysed, then the classes."""
    rows, plan = results.rows, results.plan
    reasons = results.sections["rows"]["reasons"]

    def sized(stage: str, size: int, clusters: int | None) -> str:
        within = "" if clusters is None else f" in {formats.counted(clusters, 'cluster')} ({plan.data.cluster})"
        return f"{stage}: {formats.counted(size, 'row')}{within}"

    planned = formats.count(plan.statements.planned) if plan.statements.planned else "not provided"
    omitted = [f"{formats.count(e.total)} with {reasons[e.reason]}" for e in rows.exclusions if e.total]
    classes = [f"{name}: {formats.count(size)}" for name, size in reversed(rows.analysed_by_class.items())]
    steps = [
        (False, [f"Subjects planned: {planned}"]),
        (False, [sized("Tested", rows.read, rows.clusters_read)]),
        (True, [f"Omitted: {formats.counted(rows.excluded, 'row')}", *omitted]),
        (False, [sized("Analysed", rows.analysed, rows.clusters_analysed)]),
        (False, [f"By “{plan.data.label}”", *(classes if len(classes) <= 6 else [f"{len(classes)} classes"])]),
    ]
    boxes = [(aside, "\n".join(text.wrapped(line, _BOX - 5) for line in lines)) for aside, lines in steps]
    heights = [text.line_count(label) * LINE_HEIGHT + 2 * _PADDING for _, label in boxes]
    height = sum(heights) + _GAP * (len(boxes) - 1) + 2
    figure = new_figure(_WIDTH, height)
    axes = add_axes(figure, 0, 0, _WIDTH, height)
    axes.set(xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()

    top, spine, previous_bottom = 1.0, 1 + _BOX / 2, None
    for (aside, label), box_height in zip(boxes, heights, strict=True):
        left, width = (_WIDTH - 1 - _SIDE_BOX, _SIDE_BOX) if aside else (1, _BOX)
        axes.add_patch(Rectangle((left, top), width, box_height, fill=False, linewidth=0.7))
        axes.text(left + width / 2, top + box_height / 2, label, ha="center", va="center")
        if aside:
            _arrow(axes, (spine, top + box_height / 2), (left, top + box_height / 2))
        else:
            if previous_bottom is not None:
                _arrow(axes, (spine, previous_bottom), (spine, top))
            previous_bottom = top + box_height
        top += box_height + _GAP
    return figure


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
