"""`data.exclude`: the rows that each of the plan's rules leaves out."""

from typing import NamedTuple

import numpy as np
import polars as pl

from rocaudit.array_types import Bools
from rocaudit.data.table import Table
from rocaudit.data.texts import is_missing
from rocaudit.model.provenance import Reason
from rocaudit.plan.steps import Exclude


class LeftOut(NamedTuple):
    """The rows that one step of the plan takes out. Its fields mean what those of an `Exclusion` do."""

    reason: Reason
    step: int
    rows: Bools


class RuleRows(NamedTuple):
    excluded: Bools
    # Rows that are kept because they have no number to hold against the rule's limits.
    blank: Bools
    # The rule's values that no row holds.
    unseen: tuple[str, ...]


def apply_rule(table: Table, rule: Exclude) -> RuleRows:
    excluded, blank = np.zeros((2, table.rows), np.bool_)
    unseen: tuple[str, ...] = ()
    if rule.has_limits:
        values = table.numbers[rule.column].values
        blank = np.isnan(values)
        # A Python float is compared at the column's own precision.
        with np.errstate(over="ignore"):
            if rule.below is not None:
                excluded |= values < rule.below
            if rule.above is not None:
                excluded |= values > rule.above
        if rule.missing:
            excluded |= blank
    if rule.values or not rule.has_limits:
        cells = table.categories[rule.column]
        texts, listed = _comparable(cells.texts), _comparable(pl.Series(rule.values, dtype=pl.String))
        named = texts.is_in(listed.implode()).to_numpy()
        excluded |= (named | is_missing(cells.texts) if rule.missing else named)[cells.codes]
        seen = listed.is_in(texts.implode())
        unseen = tuple(value for value, is_seen in zip(rule.values, seen, strict=True) if not is_seen)
    return RuleRows(excluded, blank & ~excluded, unseen)


def _comparable(texts: pl.Series) -> pl.Series:
    """Letter case and spacing are free, and `1.0` is `1`. Otherwise a value is text, so `007` is not `7`."""
    plain = texts.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    return plain.str.replace(r"^(-?\d+)\.0+$", "${1}")
