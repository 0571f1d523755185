"""Models that choose among many classes, from hard labels or a score per class."""

from typing import Any

from rocaudit import formats
from rocaudit.array_types import Floats
from rocaudit.sections.multiclass.calls import add_absent_results, add_calls
from rocaudit.sections.multiclass.classes import SMALL_CLASS, Classes
from rocaudit.sections.multiclass.comparison import add_comparisons
from rocaudit.sections.multiclass.findings import describe
from rocaudit.sections.multiclass.ranking import add_rankings
from rocaudit.sections.multiclass.subgroups import add_subgroups
from rocaudit.sections.section import Part, Section
from rocaudit.study import Study

# Across a page, in characters: the names of all the columns, and the cells of a row with their padding.
_ROOM_FOR_NAMES, _ROOM_FOR_CELLS = 44, 72


def compute(study: Study) -> Part:
    classes = Classes(study)
    part = Part(details={"ties": classes.ties, "units": classes.units, "small_class": SMALL_CLASS, "lacking": {}})
    for add in (add_calls, add_rankings, add_comparisons, add_absent_results, add_subgroups):
        add(part, classes)
    part.details |= _layout(classes.names, part.details["true_totals"], study.design.weight is not None)
    describe(part, classes)
    return part


def _layout(names: tuple[str, ...], totals: Floats, weighted: bool) -> dict[str, Any]:
    """Names that are too long to head a column get short marks, which a row's label repeats."""
    short = all(len(name.encode()) <= max(_ROOM_FOR_NAMES // len(names), 3) for name in names)
    marks = list(names) if short else [f"C{place}" for place in range(1, len(names) + 1)]
    # A sum of weights may have a decimal, or be small and have several.
    digits = len(formats.count(round(totals.sum())))
    cell = max(max(digits + 2, 6) if weighted else digits, *map(len, marks), 2) + 2
    return {
        "marks": marks,
        "labels": marks if short else [f"{mark} {name}" for mark, name in zip(marks, names, strict=True)],
        "grid_fits": cell * (len(names) + 1) <= _ROOM_FOR_CELLS,
        "shares": totals / totals.sum(),
    }


SECTION = Section("multiclass", "Classes", compute, lambda study: not study.binary, figures=f"{__name__}.figures")
