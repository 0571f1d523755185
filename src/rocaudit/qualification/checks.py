"""Setting what this installation computes against what the sources give."""

import hashlib
import platform
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Literal

from pydantic import BaseModel, ConfigDict

from rocaudit.analysis.run import software
from rocaudit.model.estimate import Estimate
from rocaudit.model.provenance import report_date
from rocaudit.qualification.examples import QUANTITIES, Example, Examples, Expected

_SOURCE_SUFFIXES = (".py", ".toml", ".j2", ".css", ".xml", ".csv")


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Check(_Record):
    """`expected` and `tolerance` are text, which keeps the digits that were printed."""

    subject: str
    # As estimates.csv and a criterion name it.
    method: str
    quantity: str
    expected: str
    observed: float | None
    tolerance: str
    passed: bool
    note: str


class Outcome(_Record):
    title: str
    about: str
    sources: tuple[str, ...]
    from_csv_file: bool
    # The kind of error, if the example could not be run. Its message may hold a path, so it is not stored.
    error: str | None
    checks: tuple[Check, ...]


class Qualification(_Record):
    """What qualification.json holds. The documents are made from this alone."""

    format_version: Literal[1] = 1
    document_id: str
    date: str
    passed: bool
    software: dict[str, str]
    system: str
    source_sha256: str
    examples: tuple[Outcome, ...]

    @property
    def checks(self) -> list[Check]:
        return [check for example in self.examples for check in example.checks]

    def examples_by_method(self) -> dict[str, list[int]]:
        """The numbers, from 1, of the examples that check each method."""
        found = defaultdict(list)
        for number, example in enumerate(self.examples, 1):
            for method in {check.method for check in example.checks if check.method}:
                found[method].append(number)
        return dict(sorted(found.items()))


def qualify() -> tuple[Qualification, list[str]]:
    """Run every example. The list holds a line for each failure."""
    date, shipped = report_date(), Examples.shipped()
    outcomes, failures = [], []
    for example in shipped.examples:
        try:
            outcome = _outcome(shipped, example, shipped.run(example), None)
            failures += [
                f"{example.title}: {check.subject}, {check.quantity.lower()}: expected {check.expected}, observed "
                f"{'nothing' if check.observed is None else check.observed}."
                for check in outcome.checks
                if not check.passed
            ]
        # A broken installation is the thing to be recorded, whatever it raises.
        except Exception as error:
            outcome = _outcome(shipped, example, [None] * len(example.checks), type(error).__name__)
            failures.append(f"{example.title}: it could not be run. {type(error).__name__}: {error}")
        outcomes.append(outcome)
    record = Qualification(
        document_id="",
        date=date,
        passed=not failures,
        software=software(),
        system=f"{platform.platform()}, {platform.python_implementation()}",
        source_sha256=_source_sha256(),
        examples=tuple(outcomes),
    )
    serial = hashlib.sha256(record.model_dump_json().encode()).hexdigest()[:10].upper()
    return record.model_copy(update={"document_id": f"RQ-{serial}"}), failures


def _outcome(shipped: Examples, example: Example, found: list[Estimate | None], error: str | None) -> Outcome:
    pairs = zip(example.checks, found, strict=True)
    return Outcome(
        title=example.title,
        about=example.about,
        sources=tuple(shipped.reference(key) for key in example.cites),
        from_csv_file=not example.routine,
        error=error,
        checks=tuple(check for expected, estimate in pairs for check in compared(expected, estimate)),
    )


def compared(expected: Expected, estimate: Estimate | None) -> Iterator[Check]:
    """Unless a tolerance is given, a value must round to the printed one."""
    for field, quantity in QUANTITIES.items():
        if (printed := getattr(expected, field)) is not None:
            observed = None if estimate is None else getattr(estimate, field)
            tolerance = expected.tolerance or f"{Decimal(5).scaleb(-len(printed.partition('.')[2]) - 1):f}"
            yield Check(
                subject=expected.subject,
                method=expected.method if estimate is None else estimate.method,
                quantity=quantity,
                expected=printed,
                observed=observed,
                tolerance=tolerance,
                passed=observed is not None and abs(Decimal(observed) - Decimal(printed)) <= Decimal(tolerance),
                note=expected.note,
            )


def _source_sha256() -> str:
    """It tells a changed copy from another of the same version."""

    def sources(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
        for entry in folder.iterdir():
            if entry.is_dir():
                yield from sources(entry, f"{prefix}{entry.name}/")
            elif entry.name.endswith(_SOURCE_SUFFIXES):
                yield prefix + entry.name, entry.read_bytes()

    # The templates lie inside the package in a wheel, and beside it in a checkout.
    found = dict(sources(files("rocaudit"), "")) | dict(sources(files("rocaudit.templates"), "templates/"))
    listing = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in sorted(found.items()))
    return hashlib.sha256(listing.encode()).hexdigest()
