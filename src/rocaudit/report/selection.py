"""Which lines of a long table or forest plot a reviewer needs on the page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.cells import Cell

# A table or plot with more lines of results than this is shortened.
MOST_LINES = 40
# It then keeps this many from its top, where the latest periods are, and at most so many of each other kind.
FIRST_LINES, _FLAGGED_LINES, _EXTREME_LINES = 8, 20, 12
_HEADING_BYTES = 36

Flag = Literal["criterion", "warning", "red", "amber"]
# The gravest first.
FLAGS: tuple[Flag, ...] = ("criterion", "warning", "red", "amber")


@dataclass(frozen=True)
class Line:
    """A row of a table. Its `style` is "group" for a heading, "total", "test", or else that of a line of results.

    One of those whose style is "rest" only goes on from the line above, with what matters less.
    """

    cells: Sequence[Cell]
    style: str
    flag: Flag | None

    @property
    def is_result(self) -> bool:
        return self.style not in ("group", "total", "test")

    @property
    def height(self) -> int:
        """In lines of type, since a long heading wraps."""
        return 1 + sum(len(cell.lines[0].encode()) // _HEADING_BYTES for cell in self.cells[:1])


class Flags:
    """Tells which lines a criterion was judged on, a caution rests on, or a light marks."""

    def __init__(self, results: Results) -> None:
        judged = [judgement.estimate for judgement in results.criteria]
        self._judged = {(each.endpoint, key) for each in judged for key in (each.key, each.key.swapped())}
        warnings = [finding for finding in results.findings if finding.kind == "warning"]
        self._warned = {(finding.endpoint, key) for finding in warnings for key in finding.evidence}

    def line(self, cells: Sequence[Cell], style: str = "") -> Line:
        found = {self._of(cell.estimate) for cell in cells if cell.estimate}
        return Line(cells, style, next((flag for flag in FLAGS if flag in found), None))

    def _of(self, estimate: Estimate) -> str | None:
        key = (estimate.endpoint, estimate.key)
        return "criterion" if key in self._judged else "warning" if key in self._warned else estimate.light


def is_long(lines: Sequence[Line]) -> bool:
    """A table of words, such as the methods, never is."""
    return sum(line.is_result for line in lines) > MOST_LINES and any(c.estimate for x in lines for c in x.cells)


def leading(lines: Sequence[Line]) -> set[int]:
    """The places of the first lines, those with a criterion, the gravest flagged ones and the most extreme."""
    first = [place for place, line in enumerate(lines) if line.is_result and line.style != "rest"][:FIRST_LINES]
    judged, others = flagged(lines, "criterion"), flagged(lines, "warning", "red", "amber")
    return {*first, *judged, *others[:_FLAGGED_LINES], *_extreme(lines)}


def flagged(lines: Sequence[Line], *flags: Flag) -> list[int]:
    return [place for flag in flags for place, line in enumerate(lines) if line.flag == flag]


def in_context(lines: Sequence[Line], places: Iterable[int]) -> set[int]:
    """Those places, with the heading and the test of each one's group, and the totals."""
    places, groups = set(places), list(accumulate(line.style == "group" for line in lines))
    opened = {groups[place] for place in places}
    return places | {
        place
        for place, line in enumerate(lines)
        if line.style == "total" or (not line.is_result and groups[place] in opened)
    }


def _extreme(lines: Sequence[Line]) -> list[int]:
    """The lines at the ends of each column, and the next ones as far as there is room."""
    columns: dict[tuple[int, str, str], dict[int, Estimate]] = defaultdict(dict)
    for place, line in enumerate(lines):
        for column, cell in enumerate(line.cells):
            if cell.estimate and cell.field and line.style not in ("total", "rest"):
                columns[column, cell.estimate.metric, cell.field][place] = cell.estimate
    orders = [order for (_, _, field), column in columns.items() for order in _from_the_ends(column, field)]
    by_depth = (order[depth] for depth in range(_EXTREME_LINES) for order in orders if depth < len(order))
    return [*(order[0] for order in orders), *list(dict.fromkeys(by_depth))[:_EXTREME_LINES]]


def _from_the_ends(column: dict[int, Estimate], field: str) -> list[list[int]]:
    """A column's places from each end that is of interest. Intervals come before values, since by its value alone
    a level of three rows would always stand out."""
    if field not in ("value", "p_value", "p_adjusted"):
        return []
    values = {place: getattr(estimate, field) for place, estimate in column.items()}
    if field != "value":
        return [sorted(values, key=values.__getitem__)]
    intervals = {place: estimate.interval for place, estimate in column.items() if estimate.interval}
    ends = intervals or {place: (value, value) for place, value in values.items()}
    return [sorted(ends, key=lambda place: ends[place][1]), sorted(ends, key=lambda place: -ends[place][0])]
