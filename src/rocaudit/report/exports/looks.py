"""What the classes of templates/report.css mean, for the formats that cannot read a style sheet."""

from dataclasses import dataclass

from rocaudit.model.results import Results
from rocaudit.report.exports.blocks import Cell, Row, Table
from rocaudit.text import one_line

LINK, GREY = "0B3FA8", "F1F1F1"
FILLS = {
    "green": "E6F1E8",
    "met": "E6F1E8",
    "amber": "FDEEBD",
    "red": "F6CFCA",
    "missed": "F6CFCA",
    "not_met": "F6CFCA",
    "right-call": GREY,
}
# The classes of cells that hold words.
WORDS = frozenset({"text", "light", "outcome"})


@dataclass(frozen=True)
class CellLook:
    bold: bool
    italic: bool
    fill: str
    # Whether a thin rule runs above it.
    ruled: bool


def of_cell(cell: Cell, row: Row) -> CellLook:
    fill = next((FILLS[name] for name in sorted(cell.classes) if name in FILLS), "")
    return CellLook(
        bold=bool(row.classes & {"group", "primary", "total"} or cell.classes & {"amber", "red", "missed", "not_met"}),
        italic=bool(row.classes & {"group", "test"}),
        fill=GREY if "group" in row.classes else fill,
        ruled=bool(row.classes & {"total", "apart"}),
    )


def alignment(cell: Cell, table: Table, in_head: bool) -> str:
    """Words are set left and numbers right. A table without a caption is the author's, and holds words."""
    if cell.align or "spanning" in cell.classes:
        return cell.align or "center"
    heads_a_row = cell.is_heading and not in_head
    return "left" if heads_a_row or not table.caption or cell.classes & WORDS else "right"


def footer(results: Results) -> str:
    return one_line(" · ".join(filter(None, (results.document_id, results.plan.style.confidentiality))))
