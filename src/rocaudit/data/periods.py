"""A column of dates, cut into months, quarters or years."""

import re
from collections.abc import Collection
from typing import get_args

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools
from rocaudit.data.dates import ORDERS, Moment, Unit, by_format, readings
from rocaudit.data.sample import EMPTY, Factor
from rocaudit.data.table import Table
from rocaudit.data.texts import Coded, coded
from rocaudit.errors import InputError, quoted
from rocaudit.plan.data import Data

_TIME_OF_DAY = r"(?i)(,?\s+|T|:)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(Z|UTC|GMT)?([+-]\d\d(:?\d\d)?)?$"
_UNITS: tuple[Unit, ...] = get_args(Unit)
_FORMAT_ADVICE = 'Give data.date_format, such as "%d/%m/%Y" or "%m/%d/%Y", or write dates as 2026-01-31.'


def period_factor(table: Table, data: Data, column: str, rows: Bools | None, optional: Bools | None = None) -> Factor:
    """The periods that occur in `rows`, oldest first. Other rows have the code -1.

    `optional` rows are read in the way that `rows` settle, and have the level EMPTY where that fails.
    """
    texts, positions = table.categories[column]
    if data.date_format and not re.search("%[Yyxc]", data.date_format):
        raise InputError(f"data.date_format {quoted([data.date_format])} has no year.", _FORMAT_ADVICE)
    if not re.search("%[HIXc]", data.date_format or ""):
        texts = texts.str.replace(_TIME_OF_DAY, "")
    days = coded(texts)
    cells = Coded(days.texts, days.codes[positions])

    def refuse(code: int, problem: str, advice: str) -> None:
        faulty = cells.codes == code
        table.refuse_any(faulty if rows is None else faulty & rows, column, problem, advice)

    # One order of day, month and year must fit every cell.
    by_order: dict[str, dict[int, Moment]] = {order: {} for order in ORDERS}
    for code in cells.used(rows):
        text = cells.texts[code]
        possible = _readings(text, data.date_format)
        if not possible:
            if text and data.date_format:
                refuse(code, f"does not fit data.date_format {quoted([data.date_format])}", "Correct one of them.")
            advice = _FORMAT_ADVICE if text else "Give every row its date."
            refuse(code, "is not a date, a month, a quarter or a year", advice)
        by_order = {order: moments for order, moments in by_order.items() if order in possible}
        if not by_order:
            refuse(code, "has its day and month in another order than other dates", "Write all dates in one way.")
        for order, moments in by_order.items():
            moments[code] = possible[order]

    moments, *alternatives = by_order.values()
    unit = data.period_unit or min((moment.unit for moment in moments.values()), key=_UNITS.index, default="month")
    for code, moment in moments.items():
        if _UNITS.index(moment.unit) > _UNITS.index(unit):
            refuse(code, f"is a {moment.unit}, not a {unit}", f'Set data.period_unit to "{moment.unit}".')
        if other := {other[code].name(unit) for other in alternatives} - {moment.name(unit)}:
            refuse(code, f"could be read two ways, as in {moment.name(unit)} or in {min(other)}", _FORMAT_ADVICE)

    names = {code: moment.name(unit) for code, moment in moments.items()}
    if (periods := len(set(names.values()))) > limits.PERIODS:
        raise InputError(
            f"The column {quoted([column])} spans {periods:,} periods, and the limit is {limits.PERIODS}.",
            'Set data.period_unit to "quarter" or "year".',
        )
    if optional is not None and rows is not None:
        rows = rows | optional
        for code in set(cells.used(optional)) - names.keys():
            names[code] = _only_period(_readings(cells.texts[code], data.date_format), by_order, unit)
    in_order = sorted(set(names.values()), key=lambda name: (name == EMPTY, name))
    levels = {name: position for position, name in enumerate(in_order)}
    codes = cells.recoded({code: levels[name] for code, name in names.items()}, -1)
    return Factor(tuple(levels), codes if rows is None else np.where(rows, codes, np.int32(-1)))


def _only_period(possible: dict[str, Moment], orders: Collection[str], unit: Unit) -> str:
    """The one period that a cell can mean under these orders of day and month, or else EMPTY."""
    moments = [possible[order] for order in orders if order in possible]
    names = {moment.name(unit) for moment in moments if _UNITS.index(moment.unit) <= _UNITS.index(unit)}
    return names.pop() if len(names) == 1 else EMPTY


def _readings(text: str, date_format: str | None) -> dict[str, Moment]:
    if date_format and (moment := by_format(text, date_format)):
        return dict.fromkeys(ORDERS, moment)
    # Typed dates arrive in this form, whatever format a spreadsheet shows them in.
    return readings(text) if not date_format or re.fullmatch(r"\d{4}-\d\d-\d\d", text) else {}
