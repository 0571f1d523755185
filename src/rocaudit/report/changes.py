"""Figures beside those of the last report, with their changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.cells import Cell
from rocaudit.report.summary import Summary
from rocaudit.report.wording.names import Names

# In millimetres on page one: a row, and the table's caption, headings and note.
_ROW, _AROUND = 4.7, 23.0
# More rows than this would crowd out the findings.
_MOST_ROWS = 16


@dataclass(frozen=True)
class Change:
    name: str
    now: Estimate
    # None where the last report has no such figure.
    then: Estimate | None
    change: Estimate | None


@dataclass(frozen=True)
class Changes:
    """The rows of one model or endpoint."""

    title: str
    rows: list[Change]


def models_of(results: Results) -> dict[str, str | None]:
    plan = results.plan
    models = (*plan.models, *(model for endpoint in plan.endpoints for model in endpoint.models))
    return {model.name: model.version for model in models}


def counterpart(now: Estimate, results: Results, earlier: Results) -> Estimate | None:
    """The earlier estimate of the same measure, model, rows and threshold, for the same classes. None is guessed."""
    if now.endpoint not in ([endpoint.name for endpoint in earlier.endpoints] or [""]):
        return None
    today, then = results.of_endpoint(now.endpoint), earlier.of_endpoint(now.endpoint)
    if today.classes and then.classes and today.classes != then.classes:
        return None
    found = then.index.find(**now.key._asdict())
    if found is None or found.value is None or found.metric != now.metric:
        return None
    # Its notes may be in another release's codes.
    return found.with_(notes=())


def headline_changes(results: Results, summary: Summary) -> list[Changes]:
    """The main results, by model or by endpoint."""
    if results.previous is None:
        return []
    if results.endpoints:
        groups = [(row.name, list(zip(summary.columns, row.estimates, strict=True))) for row in summary.measures]
    else:
        groups = [
            (column, [(row.name, row.estimates[place]) for row in summary.measures])
            for place, column in enumerate(summary.columns)
        ]
    return _compared(results, groups)


def other_changes(results: Results) -> list[Changes]:
    """What the criteria judge, and what has a light on all rows."""

    def named(estimates: Iterable[Estimate]) -> list[tuple[str, Estimate | None]]:
        subjects = ((Names.of(results.of_endpoint(e.endpoint)).subject(e.key), e) for e in estimates)
        return [(f"{e.endpoint}: {subject}" if e.endpoint else subject, e) for subject, e in subjects]

    keys = {(j.estimate.endpoint, key) for j in results.criteria for key in (j.estimate.key, j.estimate.key.swapped())}
    judged = [e for e in results.estimates if e.primary and (e.endpoint, e.key) in keys]
    lit = [e for e in results.estimates if e.light and not (e.subset or e.versus or (e.endpoint, e.key) in keys)]
    return _compared(results, [("Judged by a criterion", named(judged)), ("With a traffic light", named(lit))])


def _compared(results: Results, groups: Iterable[tuple[str, list[tuple[str, Estimate | None]]]]) -> list[Changes]:
    assert results.previous
    pairs = zip(results.previous.estimates, results.changes, strict=True)
    earlier = {(then.endpoint, then.key): (then, change) for then, change in pairs}
    # A criterion's own estimate may be at another level, so the usual one takes its place.
    usual = {(e.endpoint, e.key): e for e in results.estimates if e.primary and e.value is not None}
    compared = []
    for title, named in groups:
        keyed = [(name, (e.endpoint, e.key)) for name, e in named if e and (e.endpoint, e.key) in usual]
        if keyed:
            rows = [Change(name, usual[key], *earlier.get(key, (None, None))) for name, key in keyed]
            compared.append(Changes(title, rows))
    return compared


def that_fit(groups: list[Changes], room: float, least: int) -> list[Changes]:
    """The first groups that page one has room for, and at least `least`."""
    fitting = (n for n in range(len(groups) + 1) if height_of(groups[:n]) <= min(room, _AROUND + _ROW * _MOST_ROWS))
    return groups[: max(least, *fitting, 0)]


def height_of(groups: Sequence[Changes]) -> float:
    # A single group is named in the caption.
    rows = sum(len(group.rows) + (len(groups) > 1) for group in groups)
    return _AROUND + _ROW * rows if groups else 0.0


def as_change(cell: Cell, change: Estimate | None, now: Estimate | None) -> Cell:
    """The marked cell of a change, with its sign and with as many decimals as today's figure has."""
    if change is None or change.value is None or now is None:
        return Cell()
    decimals = len(numbers.shown(now).value.partition(".")[2])
    factor, unit = (100, f"{numbers.NO_BREAK}pp") if numbers.is_percent(change.metric) else (1, "")
    text = numbers.number(factor * change.value, decimals)
    sign = "+" if change.value > 0 and text.strip("0.") else ""
    return replace(cell, lines=(f"{sign}{text}{unit}",))
