"""Columns that name the patient, case or borrower of a row."""

import re
from collections.abc import Mapping

import polars as pl

from rocaudit.data.cells import folded
from rocaudit.data.texts import as_text, is_missing

# An unused column is judged on this many rows from the top, so that a long table is read no slower.
FIRST_ROWS = 20_000
_SUBJECT = "patient|subject|participant|person|individual|case|borrower|obligor|customer|client|account|loan|member"
_SHORT = "pat|pt|subj|usubj|cust|acct|user|animal|donor|lesion|study|exam|encounter"
_NAME = re.compile(
    rf".*({_SUBJECT})(id|uid|uuid|identifier|no|nr|num|number|key|ref)"
    rf"|({_SUBJECT})s?|(patient|subject|participant)(code|name)"
    rf"|({_SHORT})(id|no)|id({_SUBJECT})|id|pid|eid|mrn|(患者|病人|病例|客户)(id|编号|号)"
)
# A column with fewer values is more likely a class, such as `case` for cases and controls.
_FEWEST_SUBJECTS = 5
_FEWEST_REPEATED = 3
_SHARE_REPEATED = 0.02


def names_a_subject(name: str) -> bool:
    return bool(_NAME.fullmatch(re.sub(r"[\W_]", "", folded(name))))


def repeated_ids(first_rows: Mapping[str, pl.Series], rows: int) -> tuple[str, ...]:
    """Those columns in which ids recur, judged on the first of a table's `rows`."""
    return tuple(name for name, cells in first_rows.items() if _ids_recur(as_text(cells), rows))


def _ids_recur(cells: pl.Series, rows: int) -> bool:
    ids = cells.filter(~is_missing(cells))
    if (ids.cast(pl.Float64, strict=False) % 1 > 0).any():
        return False
    sizes = ids.unique_counts()
    # Counting ids, and not rows, ignores a filler such as "unknown". In a shuffled table the
    # first rows hold both of a subject's rows less often, in proportion to their share of the table.
    enough = max(_FEWEST_REPEATED, _SHARE_REPEATED * len(sizes) * len(cells) / rows)
    return len(sizes) >= _FEWEST_SUBJECTS and int((sizes > 1).sum()) >= enough
