"""Tables that are laid out for people to read, and not as one header over one row per observation."""

import re
from collections.abc import Sequence

from rocaudit import limits
from rocaudit.data.cells import MISSING, class_key, folded, number_in
from rocaudit.data.request import Request
from rocaudit.errors import InputError, quoted

Rows = Sequence[Sequence[str]]
_TALLY = re.compile(
    r"(?:(?:n|no|num|number|#)[ ._]*(?:of )?)?(good|bad|non[ _-]?default|default|non[ _-]?event|event)s?"
)
_TALLY_PAIRS = ({"good", "bad"}, {"nondefault", "default"}, {"nonevent", "event"})


def check_layout(top: Rows, header: int, request: Request) -> None:
    """Refuse a layout that cannot be read, by its name. `header` is a position among the first rows, `top`."""
    filled = [row for row in top[header:] if any(row)]
    # A confusion matrix has as many rows as columns, and the other layouts show in a few.
    depth = min(len(top[header]), limits.CLASSES) + 3
    # A wide table has too many cells to tidy, so those below the first rows are tidied only where they are needed.
    rows, body = [[class_key(cell) for cell in row] for row in filled[:3]], filled[1:depth]
    if len(rows) < 3:
        return
    names = rows[0]
    is_usable = bool(request.names) and all(names.count(class_key(name)) == 1 for name in request.names)
    above = [class_key(cell) for cell in top[header - 1]] if header else []
    lacks_names = not is_usable and ("" in names or len(set(names)) < len(names))
    if _is_two_row_header(names, rows[1], rows[2], request) or (
        lacks_names and _is_two_row_header(above, names, rows[1], request)
    ):
        raise InputError(
            "The header takes two rows.",
            "Join them into one, in which each column has its own name, such as 'Model A score'.",
        )
    if _is_confusion_matrix(names, body):
        raise InputError(
            "The table is a confusion matrix.",
            "Give each of its cells a row, in columns such as truth,prediction,n, "
            "and run with --label truth --prediction prediction --count n.",
        )
    tallies = _tallies(names, body)
    if tallies and (not is_usable or any(class_key(label) in tallies for label, _ in request.judged)):
        raise InputError(
            f"The columns {quoted(tallies)} hold the counts of each class side by side.",
            "Give each band two rows, one for each class, in columns such as band,bad,n, "
            "and run with --label bad --score band --count n.",
        )


def _is_two_row_header(upper: Sequence[str], lower: Sequence[str], data: Sequence[str], request: Request) -> bool:
    """Whether names that each span several columns stand over a row of further names, which stand over numbers."""
    if not len(upper) == len(lower) == len(data) or sum(map(bool, upper)) < 2:
        return False
    if any(number_in(cell) is not None for cell in lower):
        return False
    no_names = MISSING | set(map(class_key, request.equivocal))
    named = [place for place, cell in enumerate(data) if number_in(cell) is not None and lower[place] not in no_names]
    return len(named) > 1 and any(not upper[place] or upper.count(upper[place]) > 1 for place in named if place)


def _is_confusion_matrix(names: Sequence[str], rows: Rows) -> bool:
    classes = [name for name in names[1:] if name]
    is_square = len(classes) > 1 and sorted(class_key(row[0]) for row in rows) == sorted(classes)
    return is_square and all(cell.isdigit() for row in rows for cell in map(class_key, row[1:]) if cell)


def _tallies(names: Sequence[str], rows: Rows) -> list[str]:
    """The names of two columns that count goods and bads, if there are such."""
    found = {}
    for place, name in enumerate(names):
        counts = (class_key(row[place]) for row in rows if place < len(row))
        if (match := _TALLY.fullmatch(folded(name))) and any(
            cell.isdigit() and cell not in ("0", "1") for cell in counts
        ):
            found[re.sub("[ _-]", "", match[1])] = name
    return list(found.values()) if found.keys() in _TALLY_PAIRS else []
