"""`estimates.csv`: one row per estimate and method, at full precision."""

import csv
import io
from collections.abc import Iterable

from rocaudit import formats
from rocaudit.model.estimate import Estimate, Key

COLUMNS = (
    *Key._fields,
    *("method", "primary", "value", "std_error", "lower", "upper", "statistic", "p_value", "p_adjusted"),
    *("numerator", "denominator", "note"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(estimates: Iterable[Estimate]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows([_cell(getattr(estimate, column)) for column in COLUMNS] for estimate in estimates)
    return text.getvalue()


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        # The apostrophe keeps a spreadsheet from running a user's name as a formula.
        return formats.printable(f"'{value}" if value.startswith(_FORMULA_STARTS) else value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else formats.spelled(value)
