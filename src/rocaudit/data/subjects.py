"""Columns that name the patient, case or borrower of a row."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from rocaudit.array_types import Ints
from rocaudit.data.cells import letters
from rocaudit.data.texts import as_text, is_missing

# What kind of values an unused column holds is judged on this many rows from the top.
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
    return bool(_NAME.fullmatch(letters(name)))


def hashed_ids(cells: pl.Series) -> pl.Series:
    """A hash of each id that is given. Hashes take less memory than the ids, and are faster to count."""
    ids = as_text(cells)
    ids = ids.filter(~is_missing(ids))
    has_fractions = (ids.head(FIRST_ROWS).cast(pl.Float64, strict=False) % 1 > 0).any()
    return (ids.clear() if has_fractions else ids).hash()


def rows_per_id(hashes: Iterable[pl.Series]) -> Ints:
    return np.unique_counts(pl.concat(hashes).to_numpy()).counts


def ids_recur(sizes: Ints) -> bool:
    """`sizes` has each id's number of rows. Counting ids, and not rows, ignores a filler such as "unknown"."""
    enough = max(_FEWEST_REPEATED, _SHARE_REPEATED * len(sizes))
    return len(sizes) >= _FEWEST_SUBJECTS and int(np.count_nonzero(sizes > 1)) >= enough
