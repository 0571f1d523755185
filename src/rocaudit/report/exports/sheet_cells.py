"""A table's cell as a spreadsheet holds it: each printed number on its own, unrounded, with a format that prints it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rocaudit.errors import quoted
from rocaudit.model.estimate import NUMBERS, Estimate
from rocaudit.report.exports.blocks import Cell
from rocaudit.report.exports.parsing import refusal

# The parts into which a column is split, in order, with their headings.
PARTS = {
    "numerator": "Count",
    "denominator": "Of",
    "main": "Estimate",
    "lower": "Lower",
    "upper": "Upper",
    "light": "Light",
    "note": "Note",
}

_NUMBER = re.compile(
    r"(?P<beyond>[<>]\s?)?(?P<digits>[−-]?\d+(?:,\d{3})*(?:\.(?P<decimals>\d+))?(?P<power>e[−+-]?\d+)?)"
)
_NOTE_MARKS = re.compile(r"(?:\u00a0\([a-z]{1,2}\))+$")


@dataclass(frozen=True)
class Number:
    value: float
    format: str
    printed: str


def parts_of(cell: Cell, estimates: Sequence[Estimate]) -> dict[str, Number | str]:
    """The cell's content by part. Only a cell that is marked as holding estimates' numbers is split."""
    text = cell.text
    if not cell.marks:
        return {"main": text}
    notes = _NOTE_MARKS.search(text)
    text = text[: notes.start()] if notes else text
    printed = list(_NUMBER.finditer(text))
    if len(printed) != len(cell.marks):
        raise refusal(f"the cell {quoted([text])} marked as holding {len(cell.marks)} numbers")
    parts: dict[str, Number | str] = {"note": notes[0].strip()} if notes else {}
    for colour in cell.classes & {"green", "amber", "red"}:
        parts["light"] = colour.capitalize()
    for mark, found in zip(cell.marks, printed, strict=True):
        field, value = _marked(mark, estimates)
        part = field if field in PARTS and len(cell.marks) > 1 else "main"
        if part in parts:
            raise refusal(f"two estimates in the one cell {quoted([text])}")
        unit = ("%" if "%" in text else " pp") if mark.endswith("%") else ""
        words = text[: found.start()] if len(cell.marks) == 1 else ""
        parts[part] = _number(value, found, unit, words)
    return parts


def _marked(mark: str, estimates: Sequence[Estimate]) -> tuple[str, float]:
    place, _, field = mark.removesuffix("%").partition(".")
    known = place.isdecimal() and int(place) < len(estimates) and field in NUMBERS
    value = getattr(estimates[int(place)], field) if known else None
    if value is None:
        raise refusal(f"the mark {quoted([mark])} of no number in the results")
    return field, value


def _number(value: float, found: re.Match[str], unit: str, words: str) -> Number:
    """A format can multiply by 100 only with a % sign, so percentage points are stored as such."""
    decimals = "." + "0" * len(found["decimals"]) if found["decimals"] else ""
    code = ("#,##0" if "," in found["digits"] else "0") + decimals + ("E+00" if found["power"] else "")
    code += unit if unit == "%" else _literal(unit)
    printed = words + found[0] + unit
    if found["beyond"]:
        # Such as "<0.001". The condition lets an edited value print as itself.
        limit = float(found["digits"].replace(",", "").replace("−", "-")) / (100 if unit == "%" else 1)
        code = f"[{found['beyond'][0]}{limit:.12g}]{_literal(printed)};{code}"
    else:
        code = _literal(words) + code
    return Number(value * 100 if unit == " pp" else value, code, printed)


def _literal(text: str) -> str:
    return '"' + text.replace('"', "").replace("\u00a0", " ") + '"' if text else ""
