"""The worked examples of the TOML files beside this one, and how each is run."""

import csv
import math
import tomllib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from rocaudit.api.validation import validate
from rocaudit.model import catalogue, keys
from rocaudit.model.estimate import Estimate
from rocaudit.qualification.readers import difference_from_components
from rocaudit.stats.credit import backtest, stability
from rocaudit.stats.design import Design
from rocaudit.stats.intervals import proportions
from rocaudit.stats.roc import comparison

# The fields of an estimate that can be checked, in words.
QUANTITIES = {
    "value": "Estimate",
    "std_error": "Standard error",
    "lower": "Lower limit",
    "upper": "Upper limit",
    "statistic": "Statistic",
    "p_value": "p-value",
}
_LEVEL = 0.95
_COPY_WEIGHT = "2.5"


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Expected(_Entry):
    """What a source prints of one estimate."""

    name: str = ""
    metric: str = ""
    # By default the plan's first. An estimate that belongs to no model has "".
    model: str | None = None
    versus: str = ""
    # A column and its level, or the column alone for a test across its levels.
    subset: tuple[str, ...] = ()
    at: dict[str, float | str] = {}
    versus_at: dict[str, float | str] = {}
    method: str = ""
    given: tuple[int | float, ...] = ()
    value: str | None = None
    std_error: str | None = None
    lower: str | None = None
    upper: str | None = None
    statistic: str | None = None
    p_value: str | None = None
    tolerance: str | None = None
    note: str = ""

    @property
    def where(self) -> dict[str, Any]:
        """The fields of its key, apart from the metric and the model."""
        subset = keys.level(*self.subset) if self.subset else ()
        return {
            "versus": self.versus,
            "subset": subset,
            "at": keys.at(**self.at),
            "versus_at": keys.at(**self.versus_at),
        }

    @property
    def subject(self) -> str:
        if self.name:
            return self.name
        method = self.method and catalogue.method(self.method).name
        return ", ".join(filter(None, (catalogue.metric(self.metric).name, " ".join(self.subset), method)))


class Example(_Entry):
    title: str
    cites: tuple[str, ...]
    about: str
    checks: tuple[Expected, ...]
    routine: str = ""
    table: str = ""
    # CSV files in this package: the table, if it is not given in place, and the credit baseline.
    file: str = ""
    baseline: str = ""
    same_table_as: str = ""
    copies: int = 0
    plan: dict[str, Any] = {}


class Examples(_Entry):
    examples: tuple[Example, ...]
    references: dict[str, str] = {}

    @classmethod
    def shipped(cls) -> "Examples":
        """Those of every TOML file in this package, in the order of the files' names."""
        names = sorted(file.name for file in files(__package__).iterdir() if file.name.endswith(".toml"))
        topics = [cls.model_validate(tomllib.loads(_text(name))) for name in names]
        return cls(
            examples=tuple(example for topic in topics for example in topic.examples),
            references={key: source for topic in topics for key, source in topic.references.items()},
        )

    def reference(self, key: str) -> str:
        return self.references.get(key) or catalogue.reference(key)

    def run(self, example: Example) -> list[Estimate | None]:
        """The estimate that this installation gives for each of the example's checks."""
        if example.routine:
            return [_ROUTINES[example.routine](*check.given) for check in example.checks]
        title = example.same_table_as or example.title
        table = _text(example.file) if example.file else next(e.table for e in self.examples if e.title == title)
        rows, plan = list(csv.reader(table.splitlines())), example.plan
        with TemporaryDirectory(prefix="rocaudit-") as folder:
            with (path := Path(folder, "example.csv")).open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(_in_clusters(rows, example.copies) if example.copies else rows)
            if example.baseline:
                (baseline := Path(folder, "baseline.csv")).write_text(_text(example.baseline), encoding="utf-8")
                plan = plan | {"credit": plan["credit"] | {"baseline": str(baseline)}}
            results = validate(path, plan=plan).results
        first = next((model.name for model in results.plan.models), "")
        return [
            results.index.find(c.metric, first if c.model is None else c.model, method=c.method, **c.where)
            for c in example.checks
        ]


def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _in_clusters(counted: list[list[str]], copies: int) -> list[list[str]]:
    """A table whose last column is a count, with each case written out as a cluster of weighted copies."""
    header, *rows = counted
    cases = [cells for *cells, count in rows for _ in range(int(count))]
    copied = [[*cells, str(case), _COPY_WEIGHT] for case, cells in enumerate(cases)] * copies
    return [[*header[:-1], "case", "weight"], *copied]


def _mover(first: int, of_first: int, second: int, of_second: int, both: int | None = None) -> Estimate:
    def wilson(hits: int, size: int) -> Estimate:
        design = Design(2, count=np.array([hits, size - hits], dtype=np.float64))
        found = proportions.proportion("", np.array([True, False]), np.array([True, True]), design, _LEVEL, "no_rows")
        return next(estimate for estimate in found if estimate.method == "wilson")

    correlation = 0.0
    if both is not None:
        spread = math.sqrt(first * (of_first - first) * second * (of_second - second))
        correlation = (both * of_first - first * second) / spread
    lower, upper = comparison.mover_interval(wilson(first, of_first), wilson(second, of_second), correlation)
    return Estimate("", lower=lower, upper=upper)


def _fewest_defaults_to_reject(pd: float, size: int, significance: float) -> Estimate:
    rejecting = (defaults for defaults in range(size + 1) if backtest.binomial_p(defaults, size, pd) <= significance)
    return Estimate("", value=next(rejecting, None))


_ROUTINES: dict[str, Callable[..., Estimate]] = {
    "mover": _mover,
    "difference_from_components": lambda *given: difference_from_components(_LEVEL, *given),
    "fewest_defaults_to_reject": _fewest_defaults_to_reject,
    "critical_psi": lambda *given: Estimate("", value=stability.critical_psi(*given)),
}
