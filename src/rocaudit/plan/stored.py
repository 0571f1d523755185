"""The plan as a report folder keeps it."""

import json
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import tomli_w

from rocaudit.plan.build import PATH_KEYS
from rocaudit.plan.schema import Plan


def without_paths(plan: Plan) -> Plan:
    """Keep only the names of files, since a path can hold a user's name."""
    for table_name, key in PATH_KEYS:
        table = getattr(plan, table_name)
        if path := getattr(table, key):
            # Windows paths split on both kinds of slash.
            plan = plan.model_copy(update={table_name: table.model_copy(update={key: PureWindowsPath(path).name})})
    return with_joined_files(plan, [PureWindowsPath(str(join.file)).name for join in plan.data.join])


def with_joined_files(plan: Plan, files: Sequence[str | Path]) -> Plan:
    """The plan with these in the place of its joins' files."""
    joins = tuple(join.model_copy(update={"file": str(file)}) for join, file in zip(plan.data.join, files, strict=True))
    return plan.model_copy(update={"data": plan.data.model_copy(update={"join": joins})})


def as_toml(plan: Plan, protocol_sha256: str | None = None) -> str:
    """The hash is a comment, so that an edited copy of this plan cannot claim it."""
    origin = f"# With its defaults filled in, from the protocol whose SHA-256 is\n# {protocol_sha256}\n"
    return (origin if protocol_sha256 else "") + tomli_w.dumps(plan.model_dump(mode="json", exclude_none=True))


def results_in_place_of(path: Path, table: str, key: str) -> dict[str, Any] | None:
    """A report folder's plan names files that the folder does not hold. For such a path, that folder's results."""
    try:
        results: dict[str, Any] = json.loads((path.parent / "results.json").read_bytes())
        return results if not path.exists() and results["plan"][table][key] == path.name else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
