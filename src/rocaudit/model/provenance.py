"""Where the data came from and what became of each row."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal["no_label", "zero_weight", "equivocal", "no_result"]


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


@dataclass(frozen=True)
class RowAccount:
    """Observations (rows, with counts expanded): `read` is `analysed` plus the exclusions."""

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

    @property
    def excluded(self) -> int:
        return self.read - self.analysed
