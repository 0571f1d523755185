"""Whether the manifest, the CSV, the plan and the verdict agree with results.json.

Whoever edits one file and renews its hash still leaves it at odds with the others. These checks read the JSON as it
is stored, so that today's wording, defaults, plan keys and verdict rules have no say in them.
"""

import csv
import io
import tomllib
from collections.abc import Iterator
from typing import Any

from rocaudit import text
from rocaudit.record.check_files import Folder
from rocaudit.record.check_verdict import verdict_faults
from rocaudit.record.folder import ESTIMATES, PLAN, RESULTS
from rocaudit.record.manifest import MANIFEST, sha256
from rocaudit.record.outcomes import Check, differences, differing, first_few, later_release

# Every format has had these, and a later one may add more after them.
_FIRST_COLUMNS = [
    *("metric", "model", "versus", "subset", "at", "method", "primary", "value", "std_error", "lower", "upper"),
    *("statistic", "p_value", "p_adjusted", "numerator", "denominator", "note"),
]


def check_agreement(folder: Folder) -> Iterator[Check]:
    if folder.results is None:
        if RESULTS in folder.contents:
            yield _unparsed(folder)
        return
    found = [
        Check("mismatch", f"{name} does not agree with {RESULTS}.", details)
        for name, compare in ((MANIFEST, _in_manifest), (ESTIMATES, _in_estimates), (PLAN, _in_plan))
        if name in folder.contents and (details := first_few(compare(folder)))
    ]
    if details := first_few(verdict_faults(folder.stored)):
        found.append(Check("mismatch", f"The verdict in {RESULTS} does not follow from its estimates.", details))
    yield from found
    if not found and {MANIFEST, ESTIMATES, PLAN} <= folder.contents.keys():
        yield Check("passed", f"{ESTIMATES}, {PLAN} and the verdict agree with {RESULTS}.")


def _unparsed(folder: Folder) -> Check:
    """A later release may add keys, which this one cannot read."""
    versions = ""
    if folder.manifest and folder.manifest.files.get(RESULTS) == sha256(folder.contents[RESULTS]):
        versions = later_release(folder.manifest.software)
    return differing(f"{RESULTS} cannot be read as a report's results.", (), versions)


def _in_manifest(folder: Folder) -> Iterator[str]:
    stored = folder.stored
    expected = {key: stored[key] for key in ("document_id", "date", "software")} | {
        "seed": stored["plan"].get("analysis", {}).get("seed"),
        "inputs": {role: {"name": s["name"], "sha256": s["sha256"]} for role, s in stored["inputs"].items()},
    }
    if folder.manifest:
        yield from differences(folder.manifest.model_dump(include=set(expected)), expected)


def _in_estimates(folder: Folder) -> Iterator[str]:
    estimates = folder.stored["estimates"]
    try:
        header, *rows = csv.reader(io.StringIO(folder.contents[ESTIMATES].decode(), newline=""))
    except (csv.Error, ValueError):
        yield "it is not a CSV file in UTF-8"
        return
    if header[: len(_FIRST_COLUMNS)] != _FIRST_COLUMNS:
        yield "its columns are not those that rocaudit writes"
    elif len(rows) != len(estimates) or any(len(row) != len(header) for row in rows):
        yield f"it does not have {len(estimates):,} rows of {len(header)} cells"
    else:
        for number, (row, estimate) in enumerate(zip(rows, estimates, strict=True), 2):
            cells = dict(zip(header, row, strict=True))
            expected = {column: _as_cell(estimate.get(column)) for column in header}
            yield from differences(cells, expected, f"row {number} ({estimate['metric']})")


def _as_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return text.printable(f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value)
    return repr(value).removesuffix(".0")


def _in_plan(folder: Folder) -> Iterator[str]:
    content, stored = folder.contents[PLAN], folder.stored
    try:
        yield from differences(tomllib.loads(content.decode()), _without_nulls(stored["plan"]))
    except ValueError:
        yield "it is not valid TOML"
    if sha256(content) != stored["plan_sha256"]:
        yield "its SHA-256 is not the one that the report states"
    if (protocol := stored.get("protocol_sha256")) and protocol.encode() not in content:
        yield "it does not come from the protocol that the report states"


def _without_nulls(node: Any) -> Any:
    """TOML has no null, and leaves the key out."""
    if isinstance(node, dict):
        return {key: _without_nulls(value) for key, value in node.items() if value is not None}
    return [_without_nulls(item) for item in node] if isinstance(node, list) else node
