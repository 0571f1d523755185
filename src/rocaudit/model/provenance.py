"""Where the data came from and what became of each row."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from rocaudit.errors import InputError

Reason = Literal["rule", "no_match", "no_label", "no_time", "unknown", "zero_weight", "equivocal", "no_result"]


@dataclass(frozen=True)
class Source:
    """An input, by its bare file name. `sha256` is of a file's bytes, or of a table's used columns."""

    name: str
    format: str
    sha256: str
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Exclusion:
    """Observations left out for one reason. Each is counted under the first reason that applies."""

    reason: Reason
    total: int
    by_class: dict[str, int]
    # The place, from 1, of the plan's exclusion for the reason "rule", and of its join for "no_match".
    step: int | None = None


@dataclass(frozen=True)
class JoinCount:
    """How the rows of the main table and of a joined file met. `rows` and `unused` are the file's."""

    rows: int
    unused: int
    matched: int
    unmatched: int
    # Unmatched rows whose key is an unused one but for letter case, leading zeros or a file's ending.
    nearly_matched: int
    gives_label: bool


@dataclass(frozen=True)
class RuleCheck:
    """What one of the plan's exclusions could not find."""

    # Rows that it kept because they have no number to hold against its limits.
    blank: int
    # Its values that no row holds.
    unseen: tuple[str, ...]


@dataclass(frozen=True)
class Aggregation:
    """The table's rows, where several make one observation: `read` is `combined`, the exclusions and `set_aside`."""

    read: int
    # The rows of each sample but the main one.
    set_aside: dict[str, int]
    exclusions: tuple[Exclusion, ...]
    combined: int
    # Analysed observations that were made from rows of which some had no label, and some no result.
    partly_labelled: int
    partly_scored: int


@dataclass(frozen=True)
class Pooling:
    """The small levels of a group that became one, and their analysed observations."""

    levels: int
    observations: int


@dataclass(frozen=True)
class RowAccount:
    """Observations (rows, with counts expanded): `read` is `analysed`, the exclusions and those `set_aside`."""

    table_rows: int
    read: int
    exclusions: tuple[Exclusion, ...]
    analysed: int
    analysed_by_class: dict[str, int]
    # With missing = "worst_case": analysed observations whose absent result was counted as wrong.
    counted_as_wrong: int = 0
    clusters_read: int | None = None
    clusters_analysed: int | None = None
    # Whether one id occurs in several periods. None unless the plan names both an id and a period.
    ids_repeat_across_periods: bool | None = None
    # The words, such as NA, that stood for a missing label or prediction. An empty cell is not listed.
    missing_codes: tuple[str, ...] = ()
    # Columns that the plan does not use, in which the ids of subjects recur. Looked for only without a cluster.
    repeated_id_columns: tuple[str, ...] = ()
    # Columns that the plan does not use, which look like follow-up times.
    follow_up_columns: tuple[str, ...] = ()
    # A column of readers and one of cases, where the table looks like a reader study and the plan is not one.
    reader_columns: tuple[str, ...] = ()
    # The samples in order, and the observations of each but the main one.
    samples: tuple[str, ...] = ()
    set_aside: dict[str, int] = field(default_factory=dict)
    # By other sample: how many of the main sample's subjects occur in it too, where any do.
    shared_subjects: dict[str, int] = field(default_factory=dict)
    # One for each of the plan's joins, and for each of its exclusions.
    joins: tuple[JoinCount, ...] = ()
    rules: tuple[RuleCheck, ...] = ()
    aggregation: Aggregation | None = None
    # By group.
    pooled: dict[str, Pooling] = field(default_factory=dict)

    @property
    def excluded(self) -> int:
        return self.read - self.analysed - sum(self.set_aside.values())


def report_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return (datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)).date().isoformat()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH cannot be {epoch!r}.", "Give seconds since 1970, or unset it.") from None
