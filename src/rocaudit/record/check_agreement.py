"""Whether the manifest, the CSV, the plan and the verdict agree with results.json.

Whoever edits one file and renews its hash still leaves it at odds with the others. The files are compared with the
JSON as it is stored, so that today's wording, defaults and plan keys have no say. check_wording.py sees to the words.
"""

import csv
import io
import tomllib
from collections.abc import Iterator
from typing import Any

from rocaudit.model.keys import spelled
from rocaudit.record.check_files import Folder
from rocaudit.record.check_verdict import verdict_faults
from rocaudit.record.estimates_csv import COLUMNS, as_cell
from rocaudit.record.files import ESTIMATES, PLAN, RESULTS
from rocaudit.record.manifest import MANIFEST, sha256
from rocaudit.record.outcomes import Check, differences, differing, first_few, later_release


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
    if details := first_few(verdict_faults(folder.results)):
        found.append(Check("mismatch", f"The verdict in {RESULTS} does not follow from its estimates.", details))
    yield from found
    if not found and {MANIFEST, ESTIMATES, PLAN} <= folder.contents.keys():
        yield Check("passed", f"The numbers in {ESTIMATES}, {PLAN} and the verdict agree with {RESULTS}.")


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
    is_format_1 = folder.stored["format_version"] == 1
    if tuple(header) != (COLUMNS[: COLUMNS.index("endpoint")] if is_format_1 else COLUMNS):
        yield "its columns are not those that rocaudit writes"
    elif len(rows) != len(estimates) or any(len(row) != len(header) for row in rows):
        yield f"it does not have {len(estimates):,} rows of {len(header)} cells"
    else:
        for number, (row, estimate) in enumerate(zip(rows, estimates, strict=True), 2):
            cells = dict(zip(header, row, strict=True))
            flat = estimate if is_format_1 else _flattened(estimate, cells["note"])
            expected = {column: as_cell(flat.get(column)) for column in header}
            yield from differences(cells, expected, f"row {number} ({estimate['metric']})")


def _flattened(estimate: dict[str, Any], note: str) -> dict[str, Any]:
    """As format 1 stored it. Notes are stored as codes, so the CSV's own words stand in for any that it has."""
    sides = (tuple(map(tuple, estimate.get(side, ()))) for side in ("at", "versus_at"))
    return estimate | {
        "subset": spelled(estimate.get("subset", ())),
        "at": spelled(*dict.fromkeys(side for side in sides if side)),
        "note": (note or "a note") if estimate.get("notes") else "",
    }


def _in_plan(folder: Folder) -> Iterator[str]:
    content, stored = folder.contents[PLAN], folder.stored
    try:
        yield from differences(tomllib.loads(content.decode()), _without_nulls(stored["plan"]))
    except (ValueError, RecursionError):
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
