"""Which estimates a release computes differently from the releases before it, as revisions.toml lists them."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Literal

from rocaudit.record.outcomes import release_number

_TEST = ("statistic", "df", "p_value", "p_adjusted")
_INTERVAL = ("method", "std_error", "lower", "upper", *_TEST)
_FIELDS = {
    "test": ("method", *_TEST),
    "interval": _INTERVAL,
    "value": ("value", "numerator", "denominator", *_INTERVAL),
}
COMPARED = _FIELDS["value"]


@dataclass(frozen=True)
class Revision:
    """revisions.toml explains the fields."""

    release: str
    what: str
    changed: Literal["value", "interval", "test"]
    metrics: list[str]
    methods: list[str] | None = None
    at: list[str] | None = None
    designs: list[str] | None = None

    @property
    def fields(self) -> tuple[str, ...]:
        return _FIELDS[self.changed]

    def covers(self, metric: str, method: str, at: str) -> bool:
        return all(
            patterns is None or any(fnmatchcase(name, pattern) for pattern in patterns)
            for name, patterns in ((metric, self.metrics), (method, self.methods), (at, self.at))
        )


def revisions_since(release: str, designs: set[str]) -> list[Revision]:
    """Those that bear on a folder which that release wrote for a study of these designs."""
    return [
        revision
        for revision in _listed()
        if release_number(release) < release_number(revision.release)
        and (revision.designs is None or designs.intersection(revision.designs))
    ]


@cache
def _listed() -> list[Revision]:
    text = files("rocaudit.record").joinpath("revisions.toml").read_text(encoding="utf-8")
    return [Revision(**entry) for entry in tomllib.loads(text)["revisions"]]
