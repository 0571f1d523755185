"""`estimates.csv`: one row per estimate and method, at full precision."""

import csv
import io
from functools import cache
from operator import attrgetter

from rocaudit.model.keys import spelled, spelled_number
from rocaudit.model.results import Results
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.notes import notes_text
from rocaudit.text import printable

_NUMBERS = ("value", "std_error", "lower", "upper", "statistic", "p_value", "p_adjusted", "numerator", "denominator")
COLUMNS = ("metric", "model", "versus", "subset", "at", "method", "primary", *_NUMBERS, "note", "endpoint")
_numbers_of = attrgetter(*_NUMBERS)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(results: Results) -> str:
    text, names = io.StringIO(), Names.of(results)
    # Names recur in row after row.
    as_text = cache(as_cell)
    where = cache(lambda *sides: as_cell(spelled(*sides)))
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows(
        (
            *map(as_text, (e.metric, e.model, e.versus)),
            where(e.subset),
            where(*e.key.sides),
            *map(as_text, (e.method, e.primary)),
            *["" if number is None else spelled_number(number) for number in _numbers_of(e)],
            as_text(notes_text(e.notes, names)) if e.notes else "",
            as_text(e.endpoint),
        )
        for e in results.estimates
    )
    return text.getvalue()


def as_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        # The apostrophe keeps a spreadsheet from running a user's name as a formula.
        return printable(f"'{value}" if value.startswith(_FORMULA_STARTS) else value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else spelled_number(value)
