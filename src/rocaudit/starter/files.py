"""How several files fit together: the key of each join, and one view of all their columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from rocaudit.data.cells import folded
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.data.subjects import names_a_subject
from rocaudit.errors import InputError, quoted
from rocaudit.starter.names import mentions, says_only


@dataclass(frozen=True)
class ProposedJoin:
    file: str
    sheet: str | None
    # Pairs of the main table's column and this file's. There is just one where the key is clear.
    pairs: list[tuple[str, str]]
    is_clear: bool
    prefix: str


def propose_joins(main: Preview, others: Sequence[tuple[str, Preview]]) -> tuple[Preview, list[ProposedJoin]]:
    """The main table with the columns of the other files, which are given with their paths."""
    joins = []
    for number, (file, other) in enumerate(others, 2):
        keys = _possible_keys(main, other)
        ours, theirs = keys[0]
        # Two files may both number their rows, and yet hold them in different orders.
        is_clear = len(keys) == 1 and folded(ours) == folded(theirs) and not says_only(ours, "row number")
        cells = _aligned(main.cells[ours], other, theirs)
        known = {folded(name): column for name, column in main.cells.items()}
        clashes = any(
            not _agree(known[folded(name)], column) for name, column in cells.items() if folded(name) in known
        )
        prefix = f"v{number}_" if clashes else ""
        main = main.with_cells(
            {prefix + name: column for name, column in cells.items() if prefix or folded(name) not in known}
        )
        joins.append(ProposedJoin(file, other.source.sheet, keys, is_clear, prefix))
    return main, joins


def _possible_keys(main: Preview, other: Preview) -> list[tuple[str, str]]:
    """Pairs of columns that share values, of which the other file's never repeat. Those of one name come first."""
    pairs = [
        (ours, theirs)
        for ours in filter(_may_be_a_key, main.columns)
        for theirs in filter(_may_be_a_key, other.columns)
        if folded(ours.name) == folded(theirs.name) or (_is_named_key(ours) and _is_named_key(theirs))
        if main.cells[ours.name].is_in(other.cells[theirs.name].implode()).any()
    ]
    unique = [(ours.name, theirs.name) for ours, theirs in pairs if not theirs.repeats]
    if unique:
        return [pair for pair in unique if folded(pair[0]) == folded(pair[1])] or unique
    name = quoted([other.source.name])
    if repeating := [theirs.name for ours, theirs in pairs if not ours.repeats]:
        raise InputError(
            f"The key {quoted(repeating[:1])} repeats in {name}, and may repeat only in the main table.",
            "Give that file first.",
        )
    raise InputError(
        f"No column of {name} is a key to the main table: none is free of repeats and shares its values. Keys are "
        "text, so '007' is not '7'.",
        "Write the keys alike. For a key of several columns, run init on the first file and add data.join by hand.",
    )


def _may_be_a_key(column: ColumnPreview) -> bool:
    return (column.whole_numbers or not column.numeric) and column.distinct > 2


def _is_named_key(column: ColumnPreview) -> bool:
    return names_a_subject(column.name) or mentions(column.name, "id", "key")


def _aligned(keys: pl.Series, other: Preview, key: str) -> dict[str, pl.Series]:
    """The other file's columns, with a cell for each of the main table's keys."""
    lookup = other.cells[key].to_frame("key").with_row_index("row").unique("key")
    rows = keys.to_frame("key").join(lookup, "key", "left", maintain_order="left")["row"]
    return {name: cells.gather(rows).fill_null("") for name, cells in other.cells.items() if name != key}


def _agree(ours: pl.Series, theirs: pl.Series) -> bool:
    return bool(((ours == theirs) | (theirs == "")).all())
