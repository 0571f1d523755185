"""One date, month, quarter or year, as people type it."""

import re
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from rocaudit.data.cells import folded

Unit = Literal["month", "quarter", "year"]

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b"
# Each pattern reads a cell whose words and numbers have been set one space apart. A cell that
# fits several patterns is ambiguous; their names say how.
_YEAR, _SHORT_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<year>\d{2})", r"(?P<day>\d{1,2})"
_MONTH, _NAME, _QUARTER = r"(?P<month>\d{1,2})", r"(?P<month>[a-z]{3,9})", r"(?P<quarter>[1-4])"
_ANY_YEAR = r"(?P<year>\d{4}|\d{2})"
_FORMS = {
    "": [
        _YEAR,
        f"{_YEAR} (m )?{_MONTH}( {_DAY})?",
        f"{_YEAR} {_NAME}( {_DAY})?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",
        f"{_MONTH} {_YEAR}",
        f"{_NAME} {_YEAR}",
        f"{_DAY} {_NAME} {_ANY_YEAR}",
        f"{_NAME} {_DAY} {_ANY_YEAR}",
        f"{_YEAR} q {_QUARTER}",
        f"q {_QUARTER} {_ANY_YEAR}",
        f"{_QUARTER} q {_ANY_YEAR}",
    ],
    "day first": [f"{_DAY} {_MONTH} {_ANY_YEAR}"],
    "month first": [f"{_MONTH} {_DAY} {_ANY_YEAR}"],
    "year first": [f"{_SHORT_YEAR} {_MONTH} {_DAY}"],
}
ORDERS = tuple(order for order in _FORMS if order)


class Moment(NamedTuple):
    """The first month of a span, and the span's size. A day counts as its month."""

    year: int
    month: int
    unit: Unit

    def name(self, unit: Unit) -> str:
        within = {"month": f"-{self.month:02}", "quarter": f"-Q{(self.month + 2) // 3}", "year": ""}
        return f"{self.year:04}{within[unit]}"


def readings(text: str) -> dict[str, Moment]:
    """What the cell means under each order of day, month and year that makes it a date."""
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[年月日]", " ", re.sub(_WEEKDAY, "", folded(text)))
    if re.search(r"[^a-z0-9 ,./'_–-]", plain):
        return {}
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", plain):
        # Excel's count of days, from 1982 to 2091. SAS's and Stata's counts reach this size only in 2042.
        day = _EXCEL_DAY_ZERO + timedelta(int(plain[:5]))
        return dict.fromkeys(ORDERS, Moment(day.year, day.month, "month"))
    spaced = " ".join(re.findall(r"[a-z]+|[0-9]+", plain))
    found = {
        order: moment
        for order, patterns in _FORMS.items()
        for pattern in patterns
        if (match := re.fullmatch(pattern, spaced)) and (moment := _moment(match.groupdict()))
    }
    # As a number, 2026.1 is both January and what a spreadsheet leaves of October.
    if re.fullmatch(r"\d{4}\.1", plain):
        return {}
    return dict.fromkeys(ORDERS, found[""]) if "" in found else found


def by_format(text: str, date_format: str) -> Moment | None:
    try:
        parsed = datetime.strptime(text, date_format)
    except (ValueError, re.error):
        return None
    return Moment(parsed.year, parsed.month, "month" if re.search("%[mbBjxc]", date_format) else "year")


def _moment(parts: dict[str, str | None]) -> Moment | None:
    year = int(parts["year"] or 0)
    if len(parts["year"] or "") == 2:
        year += 2000 if year < 69 else 1900
    if not 1900 <= year <= 2199:
        return None
    if quarter := parts.get("quarter"):
        return Moment(year, 3 * int(quarter) - 2, "quarter")
    if not (month := parts.get("month")):
        return Moment(year, 1, "year")
    try:
        day = date(year, int(month) if month.isdigit() else _MONTHS[month], int(parts.get("day") or 1))
    except (ValueError, KeyError):
        return None
    return Moment(day.year, day.month, "month")
