"""`estimates.csv`: one row per estimate and method, at full precision."""

import csv
import io

from rocaudit.model.keys import spelled_number
from rocaudit.model.results import Results
from rocaudit.report.flat import FlatEstimate
from rocaudit.report.wording.names import Names
from rocaudit.text import printable

COLUMNS = (
    *("metric", "model", "versus", "subset", "at"),
    *("method", "primary", "value", "std_error", "lower", "upper", "statistic", "p_value", "p_adjusted"),
    *("numerator", "denominator", "note", "endpoint"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(results: Results) -> str:
    text, names = io.StringIO(), Names.of(results)
    estimates = (FlatEstimate.of(estimate, names) for estimate in results.estimates)
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows([as_cell(getattr(estimate, column)) for column in COLUMNS] for estimate in estimates)
    return text.getvalue()


def as_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        # The apostrophe keeps a spreadsheet from running a user's name as a formula.
        return printable(f"'{value}" if value.startswith(_FORMULA_STARTS) else value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else spelled_number(value)
