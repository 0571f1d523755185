"""Stored results under another plan's title, `[report]`, `[style]` and `[statements]`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from rocaudit.analysis.assets import read_assets
from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Assets, Results, default_document_id
from rocaudit.plan import Plan
from rocaudit.plan.build import BuiltPlan, leaves
from rocaudit.plan.protocol import PRESENTATION
from rocaudit.plan.stored import as_toml, without_paths
from rocaudit.plan.style import Style
from rocaudit.record.earlier import read_previous, with_previous
from rocaudit.record.manifest import sha256
from rocaudit.report.layout import check_report
from rocaudit.report.wording.findings import worded

_FILE_NAME = re.compile(r"data(\.join\[\d+\])?\.file")
_LEFT_TO_THE_DATA = (".positive", ".probability")


def with_new_words(results: Results, built: BuiltPlan) -> Results:
    """The protocol's hash and the plan file's stay those of the plan under which the data were analysed."""
    _check_protocol(results, built)
    built, earlier = read_previous(built, results.previous)
    given = without_paths(built.plan)
    plan = results.plan.model_copy(update={key: getattr(given, key) for key in PRESENTATION})
    plan_sha256 = sha256(as_toml(plan, results.protocol_sha256).encode())
    new = results.with_(
        plan=plan,
        plan_sha256=plan_sha256,
        document_id=plan.style.document_id or default_document_id(plan, results.inputs),
        assets=_assets(built.plan.style, results),
    )
    new = with_previous(new, earlier)
    check_report(new)
    return worded(new)


def _check_protocol(results: Results, built: BuiltPlan) -> None:
    """The plan may be the one that was run, or have its defaults filled in as the folder's own has."""
    if built.protocol_sha256 == results.protocol_sha256:
        return
    then, now = _protocol(results.plan), _protocol(built.plan)
    changed = [key for key in now | then if now.get(key) != then.get(key)]
    stated = [key for key in changed if now.get(key) is not None or not key.endswith(_LEFT_TO_THE_DATA)]
    # Without a hash, nothing tells whether the plan that was run left those keys to the data too.
    if faults := stated or (changed if results.protocol_sha256 else []):
        here, there = ("not set" if keys.get(faults[0]) is None else quoted([keys[faults[0]]]) for keys in (now, then))
        raise InputError(
            f"The plan's protocol is not the report's: {faults[0]} is {here}, and was {there}.",
            "Change only title, [report], [style] and [statements], starting from the folder's plan.toml if need be. "
            "Another protocol needs `rocaudit report` and the data.",
        )


def _protocol(plan: Plan) -> dict[str, Any]:
    """Each key that decides a number, with its value."""
    document = plan.model_dump(mode="json", exclude=set(PRESENTATION))
    keys = {key: value for key, value in leaves(document) if not _FILE_NAME.fullmatch(key)}
    return keys | {"credit.baseline": "set" if plan.credit.baseline else None}


def _assets(style: Style, results: Results) -> Assets:
    """A file that is not there, but has the name of one that the report keeps, stands for that one."""
    kept = [
        key
        for key in ("logo", "templates", "word_template")
        if (path := getattr(style, key))
        and not Path(path).exists()
        and Path(path).name == getattr(results.plan.style, key)
    ]
    read = read_assets(style.model_copy(update=dict.fromkeys(kept)))
    return replace(read, **{key: getattr(results.assets, key) for key in kept})
