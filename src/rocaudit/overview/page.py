"""The overview as a page, and as plain data."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Assets, Results
from rocaudit.overview.inventory import Entry, inventory, is_overdue
from rocaudit.plan import Plan
from rocaudit.plan.data import Data
from rocaudit.plan.style import Style
from rocaudit.record.earlier import Checked
from rocaudit.record.manifest import sha256
from rocaudit.report.cells import Cell, Cells
from rocaudit.report.changes import as_change, models_of
from rocaudit.report.drawing import text as lettering
from rocaudit.report.drawing.canvas import Picture, picture
from rocaudit.report.drawing.forest import Panel, Row, forest
from rocaudit.report.filters import result_filters
from rocaudit.report.fitting import in_pages
from rocaudit.report.html import environment
from rocaudit.report.outline import Outline
from rocaudit.report.wording.names import Names, counted
from rocaudit.text import listed, one_line, printable

_VERDICTS = {"met": "Met", "not_met": "Not met", "none": "No criteria"}
_BASES = {"report": "vs last report", "periods": "last period"}
# Page one gives each model two lines, whose names may take this many millimetres.
_NAME_WIDTH, _MEASURE_WIDTH = 46.0, 23.0
_SHORT_HASH = 10


@dataclass(frozen=True)
class Overview:
    title: str
    date: str
    software: dict[str, str]
    reports: Sequence[Checked]

    @cached_property
    def _inventory(self) -> tuple[list[Entry], dict[str, Checked]]:
        return inventory(self.reports, date.fromisoformat(self.date))

    @cached_property
    def entries(self) -> list[Entry]:
        """Each estimate is the overview's own, and names its report in place of an endpoint."""

        def own(estimate: Estimate, entry: Entry) -> Estimate:
            return estimate.with_(endpoint=entry.report.sha256[:_SHORT_HASH], notes=())

        entries = []
        for entry in self._inventory[0]:
            if trend := entry.trend:
                trend = replace(trend, now=own(trend.now, entry), change=trend.change and own(trend.change, entry))
            entries.append(replace(entry, trend=trend))
        return entries

    @property
    def document_id(self) -> str:
        content = "".join((self.title, self.date, *sorted(report.sha256 for report in self.reports)))
        return f"RO-{sha256(content.encode())[:10].upper()}"

    @cached_property
    def results(self) -> Results:
        """As much of a report's results as cells and exports read: a title, a style and the printed estimates."""
        trends = [entry.trend for entry in self.entries if entry.trend]
        sources = [entry.report.results for entry in self.entries]
        logo, word_template = (_shared([getattr(r.assets, key) for r in sources]) for key in ("logo", "word_template"))
        return sources[0].with_(
            plan=Plan.model_construct(title=self.title, data=Data(), style=_style([r.plan.style for r in sources])),
            date=self.date,
            document_id=self.document_id,
            software=self.software,
            assets=Assets(logo, {}, word_template),
            estimates=tuple(e for trend in trends for e in (trend.now, trend.change) if e),
            previous=None,
            **dict.fromkeys(("criteria", "findings", "curves", "endpoints"), ()),
        )

    def as_data(self) -> dict[str, Any]:
        """The content of overview.json."""
        successors, today = self._inventory[1], date.fromisoformat(self.date)
        return {
            "format_version": 1,
            "document_id": self.document_id,
            "title": self.title,
            "date": self.date,
            "software": self.software,
            "models": [_entry_as_data(entry, today) for entry in self.entries],
            "reports": [
                {
                    "document_id": report.results.document_id,
                    "date": report.results.date,
                    "title": report.results.plan.title,
                    "verdict": report.results.verdict,
                    "sha256": report.sha256,
                    "followed_by": successors[report.sha256].sha256 if report.sha256 in successors else None,
                }
                for report in self._in_order()
            ],
        }

    def html(self) -> str:
        results, today, successors = self.results, date.fromisoformat(self.date), self._inventory[1]
        cells = Cells(results, Names())
        rows = [_cells(place, entry, cells) for place, entry in enumerate(self.entries, 1)]
        labelled = [(f"{place}. {entry.models[0]}", entry) for place, entry in enumerate(self.entries, 1)]
        variables = {
            "results": {"document_id": results.document_id, "date": self.date, "software": self.software},
            "plan": {"title": self.title, "style": results.plan.style.model_dump()},
            "logo": results.assets.logo,
            "outline": Outline(),
            "verdicts": Counter(entry.summary.verdict for entry in self.entries),
            "with_red": sum(1 for entry in self.entries if entry.lights["red"]),
            "overdue": sum(entry.overdue for entry in self.entries),
            "models": rows,
            "troubles": [(label, found) for label, entry in labelled if (found := _troubles(entry))],
            "actions": [
                {"model": label, "overdue": is_overdue(action, today), **action.model_dump()}
                for label, entry in labelled
                for action in entry.actions
            ],
            "figures": _figures(labelled),
            "folders": [_folder(report, successors.get(report.sha256)) for report in self._in_order()],
        }
        sandbox = environment(variables, {})
        sandbox.filters.update(result_filters(results, results))
        return printable(sandbox.get_template("overview.html.j2").render())

    def _in_order(self) -> list[Checked]:
        """Each model's latest report, and then the earlier ones from the newest."""
        earlier = [report for report in self.reports if report.sha256 in self._inventory[1]]
        earlier.sort(key=lambda report: (report.results.date, report.sha256), reverse=True)
        return [*(entry.report for entry in self.entries), *earlier]


def _shared(values: Sequence[Any]) -> Any:
    return values[0] if len(set(values)) == 1 else None


def _style(styles: Sequence[Style]) -> Style:
    """What the reports agree on. Every mark of confidentiality carries over, since their figures do."""
    agreed = {key: _shared([getattr(style, key) for style in styles]) for key in ("paper", "organisation", "accent")}
    marks = "; ".join(dict.fromkeys(style.confidentiality for style in styles if style.confidentiality))
    return Style().model_copy(update={k: v for k, v in (agreed | {"confidentiality": marks}).items() if v})


def _cells(place: int, entry: Entry, cells: Cells) -> list[Cell]:
    summary, trend, report = entry.summary, entry.trend, entry.report
    name = f"{place}. {entry.models[0]}" + (f" (+{len(entry.models) - 1})" if entry.models[1:] else "")
    cautions = [counted(len(summary.warnings), "caution")] if summary.warnings else []
    colours = [colour for colour in ("red", "amber", "green") if entry.lights[colour]]
    actions = [f"{count} {word}" for count, word in ((len(entry.actions), "open"), (entry.overdue, "overdue")) if count]
    figures = [Cell(style="light"), Cell(), Cell()]
    if trend:
        change = as_change(cells.value(trend.change), trend.change, trend.now)
        lines = (_shortened(trend.measure, _MEASURE_WIDTH), *([_BASES[trend.basis]] if trend.basis else []))
        figures = [Cell(lines, style="light"), cells.value(trend.now), change]
    return [
        Cell((_shortened(name, _NAME_WIDTH), _shortened(summary.title, _NAME_WIDTH))),
        Cell((_VERDICTS[summary.verdict], *cautions), style=f"light {summary.verdict}"),
        Cell(tuple(f"{entry.lights[c]} {c}" for c in colours[:2]), style=f"light {colours[0]}") if colours else _none(),
        *figures,
        Cell(tuple(actions), style="light red" if entry.overdue else "light") if actions else _none(),
        Cell((report.results.date, report.sha256[:_SHORT_HASH]), style="light"),
    ]


def _none() -> Cell:
    return Cell(("None",), style="light")


def _shortened(text: str, width: float) -> str:
    """Its middle gives way, since titles often differ only at their ends. The last table has the whole."""
    text = one_line(text)
    shorter = (f"{text[: n - n // 3].rstrip()}…{text[len(text) - n // 3 :].lstrip()}" for n in range(60, 0, -1))
    return text if lettering.width_of(text) <= width else next(s for s in shorter if lettering.width_of(s) <= width)


def _troubles(entry: Entry) -> list[tuple[str, str]]:
    """The criteria that were not met, and the red lights by measure."""
    results = entry.report.results
    judged = zip(results.criteria, entry.summary.criteria, strict=True)
    found = [("Criterion", str(text)) for judgement, text in judged if judgement.met is False]
    red = defaultdict(list)
    for estimate in (estimate for estimate in results.estimates if estimate.light == "red"):
        names = Names.of(results.of_endpoint(estimate.endpoint))
        subject = ": ".join(filter(None, (estimate.endpoint, names.subject(estimate.key._replace(subset=())))))
        red[subject].append(names.subset(estimate.subset) or f"all {names.rows}")
    return found + [("Red light", f"{subject}: {listed(parts, 6)}.") for subject, parts in red.items()]


def _figures(labelled: Sequence[tuple[str, Entry]]) -> list[tuple[str, Picture]]:
    """A forest plot for each leading measure, with a tick at the earlier report's figure."""
    by_measure = defaultdict(list)
    for label, entry in labelled:
        if trend := entry.trend:
            then = []
            if trend.basis == "report" and trend.change:
                then = [(trend.now.value or 0) - (trend.change.value or 0)]
            # Without its counts, so that the plot keeps its width.
            by_measure[trend.measure].append(Row(label, [trend.now.with_(denominator=None)], goals=[then]))

    def drawn(measure: str, rows: list[Row]) -> Picture:
        return picture(lambda: forest(rows, [Panel(measure)]))

    return [
        (measure, drawn(measure, page))
        for measure, rows in by_measure.items()
        for page in in_pages(rows, [row.label for row in rows])
    ]


def _folder(report: Checked, successor: Checked | None) -> dict[str, str]:
    results = report.results
    models = (f"{name} ({version})" if version else name for name, version in models_of(results).items())
    return {
        "document_id": results.document_id,
        "date": results.date,
        "title": results.plan.title,
        "models": listed(models, 6),
        "verdict": _VERDICTS[results.verdict],
        "sha256": report.sha256,
        "followed_by": successor.sha256[:_SHORT_HASH] if successor else "",
    }


def _entry_as_data(entry: Entry, today: date) -> dict[str, Any]:
    trend = entry.trend
    return {
        "models": entry.models,
        "title": entry.summary.title,
        "report_sha256": entry.report.sha256,
        "verdict": entry.summary.verdict,
        "lights": {colour: entry.lights[colour] for colour in ("red", "amber", "green")},
        "cautions": [finding.text for finding in entry.summary.warnings],
        "trend": trend
        and {
            "metric": trend.now.metric,
            "value": trend.now.value,
            "change": trend.change and trend.change.value,
            "basis": trend.basis,
        },
        "actions": [a.model_dump(mode="json") | {"overdue": is_overdue(a, today)} for a in entry.actions],
    }
