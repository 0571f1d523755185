"""What a row stands for: its count, its weight, its cluster and its id."""

import numpy as np
import polars as pl

from rocaudit import limits
from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.cells import text_of
from rocaudit.data.sample import Factor
from rocaudit.data.table import Table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError, quoted
from rocaudit.plan.data import Data

REPEATED_ID_ADVICE = "Remove the repeats, or name the column as the cluster if a subject has several rows."


def read_counts(table: Table, column: str | None) -> Floats | None:
    """The observations that each row stands for, or None if it is one each."""
    if column is None:
        return table.repeats
    counts = read_amounts(table, column, "count", None)
    table.refuse_any(
        counts != np.floor(counts), column, "is not a whole number", "For sampling weights use weight, not count."
    )
    with np.errstate(over="ignore"):
        counts = counts if table.repeats is None else counts * table.repeats
        total = counts.sum()
    if total > limits.TOTAL_COUNT:
        raise InputError(
            f"The counts in {quoted([column])} add up to more than the limit of {limits.TOTAL_COUNT:,}.",
            "Check that it is the right column.",
        )
    if not total:
        raise InputError(f"Every count in {quoted([column])} is 0, so there are no rows.", "Check the column.")
    return counts


def check_no_total(table: Table, column: str | None, unlabelled: Bools) -> None:
    """A total under a table of counts would double the observations read."""
    if column is None or table.repeats is not None or not unlabelled[-1] or table.rows < 4:
        return
    counts = table.numbers[column].values
    if counts[-1] == counts[:-1].sum():
        problem = "is the total of the counts above it, in a row with no label"
        raise table.places.refusal(table.rows - 1, column, text_of(counts[-1]), problem, "Remove the row of totals.")


def read_amounts(table: Table, column: str, noun: str, needed: Bools | None, most: float = np.inf) -> Floats:
    """Numbers that each of the `needed` rows must have, from 0 to `most`."""
    values = table.numbers[column].values.astype(np.float64, copy=False)
    faults = (
        (np.isnan(values), f"gives no {noun}", f"Give every row its {noun}."),
        (values < 0, "is negative", f"Every {noun} must be 0 or more."),
        (np.isinf(values), "is infinite", f"Every {noun} must be finite."),
        (values > most, f"is above {most:g}", f"Write the {noun} as a fraction, such as 0.025, or as 2.5%."),
    )
    for faulty, problem, advice in faults:
        table.refuse_any(faulty if needed is None else faulty & needed, column, problem, advice)
    return values


def read_clusters(table: Table, column: str, present: Bools | None) -> Ints:
    """Codes in the order of the ids as text, which is the same in every format and order of rows."""
    ids = table.categories[column]
    missing = is_missing(ids.texts)[ids.codes]
    table.refuse_any(
        missing if present is None else missing & present, column, "names no cluster", "Give every row its cluster."
    )
    return ids.codes


def count_ids(table: Table, column: str, rows: Bools) -> int:
    """How many different ids these rows hold."""
    ids = table.categories[column]
    return int(np.count_nonzero(ids.occurring(rows) & ~is_missing(ids.texts)))


def check_ids(table: Table, data: Data, periods: Factor | None, present: Bools | None) -> bool | None:
    """Refuse an id that is repeated within a period. Say whether any recurs in another period."""
    if data.id is None or (data.id == data.cluster and periods is None):
        return None
    ids = table.identifiers[data.id]
    counted = ~is_missing(ids)
    if present is not None:
        counted &= present
    if periods is not None:
        counted &= periods.codes >= 0
    # Only rows whose hashes collide need comparing, which saves most of the memory.
    hashes = ids.hash().to_numpy()
    ordered = np.sort(hashes[counted])
    shared = pl.Series(ordered[1:][ordered[1:] == ordered[:-1]])
    rows = np.flatnonzero(counted & pl.Series(hashes).is_in(shared.implode()).to_numpy())
    period = np.zeros(len(rows), np.int32) if periods is None else periods.codes[rows]
    suspects = pl.DataFrame({"id": ids.gather(rows), "period": period, "row": rows})

    firsts = suspects.select(pl.struct("id", "period").is_first_distinct()).to_series()
    if data.id != data.cluster and not firsts.all():
        repeat = suspects.filter(~firsts).row(0, named=True)
        first = suspects.filter(id=repeat["id"], period=repeat["period"])["row"][0]
        within = "" if periods is None else f" within {periods.levels[repeat['period']]}"
        problem = f"repeats the id of {table.places.of(first)}{within}"
        raise table.places.refusal(repeat["row"], data.id, repeat["id"], problem, REPEATED_ID_ADVICE)
    return None if periods is None else suspects["id"].n_unique() < firsts.sum()
