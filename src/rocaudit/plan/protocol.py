"""The protocol: the part of a plan that decides a number or the verdict, and its hash.

Teams file this hash before they see the data, so no release may change it. It is therefore taken from the keys
as they were written, and owes nothing to the schema or its defaults.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

PRESENTATION = ("title", "report", "style", "statements")


def protocol_sha256(written: Mapping[str, Any]) -> str:
    """`written` is a valid plan's document, with any flags laid over it."""
    protocol = _canonical({key: value for key, value in written.items() if key not in PRESENTATION})
    if "baseline" in protocol.get("credit", {}):
        # Having a baseline decides numbers, though its file's name does not.
        protocol["credit"]["baseline"] = "true"
    protocol["data"].pop("file", None)
    if joins := protocol["data"].get("join"):
        protocol["data"]["join"] = [join | {"file": "true"} for join in (joins if isinstance(joins, list) else [joins])]
    return hashlib.sha256(json.dumps(protocol, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _canonical(value: Any) -> Any:
    """One form for what a plan or a flag may spell in several: 40, 40.0, "40" and [40] all become "40"."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_canonical(key): _canonical(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        items = [_canonical(item) for item in value]
        return items[0] if len(items) == 1 and isinstance(items[0], str) else items
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value + 0.0).removesuffix(".0")
    return str(value).strip()
