"""Rows that are not observations, such as totals or a second header, which would otherwise become a class."""

import math
import re
from collections.abc import Mapping

from rocaudit.data.cells import number_in
from rocaudit.data.classes import is_conventional

_SUMMARY_WORD = re.compile(r"((grand|sub) ?)?totals?:?|sum|mean|average|count|overall|summe|gesamt|合计|总计|合計")
# In a shorter table, a class such as 2 is often the sum of the others by chance.
FEWEST_ROWS = 6


def is_summary_word(key: str) -> bool:
    return bool(_SUMMARY_WORD.fullmatch(key))


def is_out_of_place(key: str, sizes: Mapping[str, float]) -> bool:
    """Whether a class with a single row is unlike the column's others. `sizes` gives each class's rows."""
    others = {other: size for other, size in sizes.items() if other != key}
    if sum(others.values()) < FEWEST_ROWS - 1:
        return False
    value = number_in(key)
    numbers = {number: size for other, size in others.items() if (number := number_in(other)) is not None}
    repeated = [other for other, size in others.items() if size > 1]
    if len(repeated) == 2 and is_conventional(repeated) and not (numbers and value in (-1, 2, 3)):
        return True
    if len(numbers) < len(others):
        # A count of the rows, under a column of words.
        return value == sum(others.values())
    if value is None:
        return not re.search("[0-9]", key)
    total, rows = sum(number * size for number, size in numbers.items()), sum(numbers.values())
    is_mean = value % 1 != 0 and all(number % 1 == 0 for number in numbers)
    return value in (total, rows) or (is_mean and math.isclose(value, total / rows, abs_tol=0.051))
