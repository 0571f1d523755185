"""Subgroups and grades."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools
from rocaudit.data.cells import natural_order, text_of
from rocaudit.data.sample import EMPTY, POOLED, Factor
from rocaudit.data.table import Table
from rocaudit.data.texts import Coded
from rocaudit.errors import InputError, quoted


def text_factor(table: Table, column: str, rows: Bools | None) -> Factor:
    """The levels that occur in `rows`. The codes of other rows mean nothing."""
    cells = table.categories[column]
    used = cells.used(rows)
    if len(used) > limits.GROUP_LEVELS:
        raise InputError(
            f"The column {quoted([column])} has {len(used):,} different values, such as "
            f"{quoted(cells.texts.gather(used[:3]))}, and the limit is {limits.GROUP_LEVELS} levels.",
            "Merge levels, set data.pool_below, cut a numeric group with data.breaks, "
            "or name a column of ids as the cluster.",
        )
    factor = as_factor(cells, used)
    if len(longest := max(factor.levels, key=len, default="")) > limits.NAME_CHARACTERS:
        problem = f"is longer than the limit of {limits.NAME_CHARACTERS} characters"
        table.refuse_any(cells.rows_with(longest), column, problem, "Give the level a shorter name.")
    return factor


def as_factor(cells: Coded, used: list[int]) -> Factor:
    """The texts with the codes `used` as levels, in natural order and with EMPTY last."""
    names = {code: text or EMPTY for code, text in zip(used, cells.texts.gather(used), strict=True)}
    levels = sorted(set(names.values()), key=lambda name: (name == EMPTY, name == POOLED, natural_order(name)))
    position = {name: place for place, name in enumerate(levels)}
    return Factor(tuple(levels), cells.recoded({code: position[name] for code, name in names.items()}, 0))


def grade_factor(table: Table, column: str, rows: Bools | None, needed: Bools | None) -> Factor:
    """Like a group, but each of the `needed` rows must have a grade."""
    empty = table.categories[column].rows_with("")
    table.refuse_any(empty if needed is None else empty & needed, column, "is not a grade", "Give every row its grade.")
    return text_factor(table, column, rows)


def cut_factor(table: Table, column: str, breaks: Sequence[float], rows: Bools | None) -> Factor:
    """Levels that include their lower end, all listed even where no row falls in them."""
    if len(breaks) >= limits.GROUP_LEVELS:
        raise InputError(
            f"The breaks of {quoted([column])} make more than the limit of {limits.GROUP_LEVELS} levels.", "Use fewer."
        )
    values = table.numbers[column].values
    ends = [text_of(float(end)) for end in breaks]
    levels = [f"<{ends[0]}", *(f"{low} to <{high}" for low, high in pairwise(ends)), f">={ends[-1]}"]
    # At the data's precision, so that a single-precision 0.7 is not below the break 0.7.
    codes = np.searchsorted(np.array(breaks, values.dtype), values, side="right").astype(np.int32)
    missing = np.isnan(values) if rows is None else np.isnan(values) & rows
    codes[missing] = len(levels)
    return Factor((*levels, EMPTY) if missing.any() else tuple(levels), codes)
