"""Which estimates a release computes differently from the releases before it, as revisions.toml lists them."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any

from rocaudit.record.outcomes import release_number

COMPARED = (
    *("method", "value", "numerator", "denominator", "std_error", "lower", "upper"),
    *("statistic", "df", "p_value", "p_adjusted"),
)
_FIELDS = {
    "interval": ("method", "std_error", "lower", "upper"),
    "test": ("method", "statistic", "df", "p_value", "p_adjusted"),
    "p_adjusted": ("p_adjusted",),
    "name": ("method",),
    "counts": ("numerator", "denominator"),
    "value": COMPARED,
    "withheld": COMPARED,
}


@dataclass(frozen=True)
class Revision:
    """revisions.toml explains the fields."""

    release: str
    what: str
    changed: list[str]
    metrics: list[str]
    methods: list[str] | None = None
    at: list[str] | None = None
    studies: list[str] | None = None

    @property
    def fields(self) -> set[str]:
        return {field for part in self.changed for field in _FIELDS[part]}

    def covers(self, metric: str, method: str, at: str, withheld_today: bool) -> bool:
        return (withheld_today or "withheld" not in self.changed) and all(
            patterns is None or any(fnmatchcase(name, pattern) for pattern in patterns)
            for name, patterns in ((metric, self.metrics), (method, self.methods), (at, self.at))
        )


def revisions_since(release: str, study: set[str]) -> list[Revision]:
    """Those that bear on a folder which that release wrote, for a study that is all of these things."""
    return [
        revision
        for revision in (Revision(**entry) for entry in _listed()["revisions"])
        if release_number(release) < release_number(revision.release)
        and (revision.studies is None or study.intersection(revision.studies))
    ]


def other_reader(release: str, formats: set[str]) -> str:
    """That release in words, if it read some files of these formats differently."""
    changes = [
        entry["what"]
        for entry in _listed()["readers"]
        if release_number(release) < release_number(entry["release"]) and formats.intersection(entry["formats"])
    ]
    return f"rocaudit {release} (it read {' and '.join(changes)} differently)" if changes else ""


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads(files("rocaudit.record").joinpath("revisions.toml").read_text(encoding="utf-8"))
