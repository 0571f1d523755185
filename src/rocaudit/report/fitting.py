"""Making wide tables and tall figures fit the page."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import TypeVar

from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.wording.names import Names

Item = TypeVar("Item")

_FOREST_LINES = 48
# Across a page, in characters: the names of all the columns, and the cells of a row with their padding.
_ROOM_FOR_NAMES, _ROOM_FOR_CELLS = 44, 72


@dataclass(frozen=True)
class ClassHeadings:
    """Names that are too long to head a column get short `marks`, which the rows' `labels` repeat."""

    marks: list[str]
    labels: list[str]
    # Whether a column for each class fits across the page.
    fit: bool


def class_headings(results: Results) -> ClassHeadings:
    names = [Names.of(results).of_class(label) for label in results.classes]
    short = all(len(name.encode()) <= max(_ROOM_FOR_NAMES // len(names), 3) for name in names)
    marks = names if short else [f"C{place}" for place in range(1, len(names) + 1)]
    digits = len(numbers.count(results.index.get("accuracy", results.plan.models[0].name).denominator))
    # A small sum of weights has decimals.
    cell = max(digits, 6 if results.plan.data.weight else 2, *map(len, marks)) + 2
    labels = marks if short else [f"{mark} {name}" for mark, name in zip(marks, names, strict=True)]
    return ClassHeadings(marks, labels, cell * (len(names) + 1) <= _ROOM_FOR_CELLS)


def in_blocks(items: Sequence[Item], most: int) -> list[list[Item]]:
    """As few blocks of columns as can be, as even as can be."""
    size = math.ceil(len(items) / math.ceil(len(items) / most)) if items else 1
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def in_pages(rows: Sequence[Item], labels: Sequence[str]) -> list[list[Item]]:
    """A forest plot's rows, split evenly into as few figures as fit a page. Long labels take several lines."""
    heights = [1.3 + len(label.encode()) // 18 for label in labels]
    per_page = sum(heights) / math.ceil(sum(heights) / _FOREST_LINES)
    tops = accumulate(heights[:-1], initial=0.0)
    pages = groupby(zip(tops, rows, strict=True), key=lambda placed: placed[0] // per_page)
    return [[row for _, row in page] for _, page in pages]


def longest_word(html: object) -> int:
    words = re.findall(r"[^\s,/\-–]+", re.sub(r"<[^>]*>|&nbsp;", " ", str(html)))
    return max(map(len, words), default=0)
