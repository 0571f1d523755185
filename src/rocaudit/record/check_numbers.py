"""Comparing stored results with those that the data give today."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import spelled
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.record.files import RESULTS
from rocaudit.record.outcomes import TOLERANCE, Check, differences, differing, later_release, other_versions
from rocaudit.record.revisions import COMPARED, Revision, other_reader, revisions_since

LIBRARIES = ("numpy", "scipy", "numba", "polars")
Row = dict[str, Any]

_JUDGED_ON = {"bound": ("lower", "upper"), "estimate": ("value",), "p_value": ("p_value",)}
_OUTCOMES = {True: "met", False: "not met", None: "not tested"}
_DERIVED: dict[str, Any] = dict.fromkeys(("verdict", "analyses", "criteria", "curves"), True)
_COUNTS: dict[str, Any] = {"rows": {"table_rows", "read", "analysed", "analysed_by_class"}, "classes": True}
_COUNTS["endpoints"] = {"__all__": {"name": True, **_COUNTS}}
# Some of these are about the table itself, such as its unused columns, which another form of it may lack.
_OF_THE_TABLE: dict[str, Any] = dict.fromkeys(("rows", "classes", "endpoints"), True) | {
    "findings": {"__all__": Finding.__annotations__.keys() - {"text"}}
}


def check_numbers(results: Results, fresh: Results, same_code: bool) -> Iterator[Check]:
    """`same_code` says that this very release wrote the folder, so that even its words and curves must agree."""
    stored, today = _by_name(results.estimates), _by_name(fresh.estimates)
    release = results.software.get("rocaudit", "")
    revisions = revisions_since(release, _kinds_of_study(fresh))
    formats = {source.format for source in fresh.inputs.values()}
    other_release = later_release(results.software) or other_reader(release, formats)
    versions = other_release or other_versions(results.software, LIBRARIES)
    yield from _estimates(stored, today, revisions, same_code, versions, other_release)
    if same_code:
        same_form = formats == {source.format for source in results.inputs.values()}
        derived = _DERIVED | (_OF_THE_TABLE if same_form else _COUNTS)
        rest = [f"{name}: not stored" for name in today if name not in stored]
        rest += differences(results.model_dump(include=derived), fresh.model_dump(include=derived))
        if rest:
            text = f"Counts, findings or curves in {RESULTS} differ from those that the data give."
            yield differing(text, rest, versions)
        elif same_form:
            yield Check("passed", "The row counts, findings, curves and verdict were recomputed too, and agree.")
        else:
            yield Check("passed", "The row counts, curves and verdict were recomputed too, and agree.")
            yield Check("limit", "That the findings follow from the data: some depend on the table's original form.")
        return
    if counts := list(differences(results.model_dump(include=_COUNTS), fresh.model_dump(include=_COUNTS))):
        text = f"The row counts in {RESULTS} differ from those that the data give."
        yield differing(text, counts, other_release)
    yield from _criteria(results, fresh)
    yield Check(
        "limit",
        f"That the findings, notes and curves follow from the data: they are the work of rocaudit "
        f"{results.software.get('rocaudit')}, whose code is not the one installed here.",
    )


def _estimates(
    stored: Mapping[str, Row],
    today: Mapping[str, Row],
    revisions: Sequence[Revision],
    same_code: bool,
    versions: str,
    other_release: str,
) -> Iterator[Check]:
    primary = {row["of"]: row for row in today.values() if row["primary"]}
    revised: dict[str, list[str]] = {}
    changed, agreeing, exactly = [], 0, True
    for name, row in stored.items():
        now = today.get(name) or primary.get(row["of"])
        fields = [*row] if same_code else COMPARED
        moved = [f for f in fields if any(differences(row[f], now[f], f))] if now else ["value"]
        withheld = now is None or now["value"] is None
        covering = [r for r in revisions if r.covers(row["metric"], row["method"], row["at"], withheld)]
        if not moved:
            agreeing += 1
            exactly = exactly and now is not None and all(row[field] == now[field] for field in fields)
        elif unexplained := [field for field in moved if not any(field in r.fields for r in covering)]:
            changed += _faults(name, row, now, unexplained)
            # Another library might move a bootstrap interval, but not the estimate itself.
            if "value" in unexplained:
                versions = other_release
        else:
            line = f"{name}: stored {_in_words(row)}; today {_in_words(now, row['method'])}"
            revised.setdefault(_heading(covering, moved), []).append(line)

    if changed:
        yield differing(f"Estimates in {RESULTS} differ from those that the data give.", changed, versions)
    else:
        share = f"{agreeing:,} of the {len(stored):,}" if revised else f"All {agreeing:,}"
        closeness = "exactly" if exactly else f"within a relative {TOLERANCE:g}"
        yield Check("passed", f"{share} estimates were recomputed from the data, and agree {closeness}.")
    yield from (Check("limit", heading, tuple(lines)) for heading, lines in revised.items())


def _faults(name: str, row: Row, now: Row | None, fields: Sequence[str]) -> list[str]:
    if now is None:
        return [f"{name}: stored, but not expected"]
    return [fault for field in fields for fault in differences(row[field], now[field], f"{name}.{field}")]


def _heading(covering: Sequence[Revision], moved: Sequence[str]) -> str:
    # Of those that explain the most, the last, since the list runs from the broad to the narrow.
    revision = max(reversed(covering), key=lambda revision: len(revision.fields.intersection(moved)))
    agree = "" if "value" in revision.fields else " Their values agree."
    return f"These estimates, since rocaudit {revision.release} revised {revision.what}.{agree}"


def _criteria(results: Results, fresh: Results) -> Iterator[Check]:
    """`fresh` has no criteria if today's rules refuse one of them."""
    standing = 0
    for position, (then, now) in enumerate(zip(results.criteria, fresh.criteria, strict=False), 1):
        row, today = _row(then.estimate), _row(now.estimate)
        fields = _JUDGED_ON[then.criterion.on]
        if then.met == now.met and not any(fault for f in fields for fault in differences(row[f], today[f], f)):
            standing += 1
            continue
        yield Check(
            "undecided",
            f"criteria[{position}], on {row['of']}, rests on numbers or a rule that this release has revised. "
            f"Install rocaudit {results.software.get('rocaudit')} to confirm it.",
            (
                f"stored: {_OUTCOMES[then.met]}, on {_in_words(row)}",
                f"today: {_OUTCOMES[now.met]}, on {_in_words(today, row['method'])}",
            ),
        )
    if results.criteria and standing == len(results.criteria):
        yield Check("passed", "Each criterion was judged again from the data, with the same numbers and outcome.")


def _kinds_of_study(fresh: Results) -> set[str]:
    """Told from the data, so that an edited folder cannot claim a revision by them."""
    data = fresh.plan.data
    kinds = {
        "independent": not (data.cluster or data.weight),
        "clustered": data.cluster,
        "weighted": data.weight,
        "incomplete_rows": fresh.rows.excluded or fresh.rows.counted_as_wrong,
        "pair_at_youden": any(e.versus and e.exploratory for e in fresh.estimates),
        "rival_absent": any(e.has_note("rival_absent") or e.has_note("omnibus_absent") for e in fresh.estimates),
        "pd_of_one": any(e.metric == "in_default_at_start" and e.value for e in fresh.estimates),
    }
    return {kind for kind, holds in kinds.items() if holds}


def _row(estimate: Estimate) -> Row:
    """Its fields, with `at` as it is spelled, and under "of" its key in words."""
    # A retired method is compared under the name that it had.
    method = estimate.method.partition("@")[0]
    fields = vars(estimate) | {"notes": tuple(map(vars, estimate.notes))}
    return fields | {"at": spelled(*estimate.key.sides), "method": method, "of": _name(estimate)}


def _name(estimate: Estimate, method: str = "") -> str:
    subset, at = spelled(estimate.subset), spelled(*estimate.key.sides)
    parts = (estimate.endpoint, estimate.model, estimate.versus, subset, at, method)
    return f"{estimate.metric}({', '.join(filter(None, parts))})"


def _by_name(estimates: Iterable[Estimate]) -> dict[str, Row]:
    """Each estimate under its key and method. A repeat is kept apart."""
    named: dict[str, Row] = {}
    for estimate in estimates:
        row = _row(estimate)
        name = _name(estimate, row["method"])
        while name in named:
            name += " again"
        named[name] = row
    return named


def _in_words(row: Row | None, stored_method: str | None = None) -> str:
    if row is None:
        return "withheld"
    parts = [] if row["value"] is None else [f"{row['value']:.6g}"]
    if row["numerator"] is not None and row["denominator"] is not None:
        parts.append(f"= {row['numerator']:.10g}/{row['denominator']:.10g}")
    if row["lower"] is not None:
        parts.append(f"({row['lower']:.6g} to {row['upper']:.6g})")
    if row["p_value"] is not None:
        parts.append(f"p = {row['p_value']:.3g}")
    if row["p_adjusted"] not in (None, row["p_value"]):
        parts.append(f"adjusted {row['p_adjusted']:.3g}")
    if row["method"] and stored_method not in (None, row["method"]):
        parts.append(f"by {row['method']}")
    return " ".join(parts) or "no value"
