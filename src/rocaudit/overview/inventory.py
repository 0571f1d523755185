"""From checked folders to a row for each model, worst first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from rocaudit.model.estimate import Estimate
from rocaudit.model.previous import change_since
from rocaudit.model.results import Results
from rocaudit.plan import Plan
from rocaudit.plan.report import Action
from rocaudit.record.earlier import Checked
from rocaudit.report.changes import counterpart, models_of
from rocaudit.report.summary import Summary, summarise

_SEVERITIES = ("high", "medium", "low", None)


@dataclass(frozen=True)
class Trend:
    """A report's leading figure, and how it has moved."""

    measure: str
    now: Estimate
    change: Estimate | None = None
    # What the change is against: an earlier report, or the report's own earlier periods.
    basis: Literal["report", "periods"] | None = None


@dataclass(frozen=True)
class Entry:
    """A model as its latest report shows it."""

    report: Checked
    summary: Summary
    trend: Trend | None
    lights: Counter[str]
    # The overdue ones first.
    actions: list[Action]
    overdue: int

    @property
    def models(self) -> list[str]:
        """The first is the one under review."""
        return list(models_of(self.report.results)) or [self.summary.models]

    @property
    def rank(self) -> tuple[object, ...]:
        """Lowest for the worst. Within a verdict, a report without criteria comes before one that met them."""
        verdict = self.summary.verdict
        troubles = (verdict == "not_met", self.lights["red"], self.overdue, self.lights["amber"])
        lesser = (len(self.summary.warnings), len(self.actions), verdict == "none")
        return *(-count for count in (*troubles, *lesser)), self.models[0], self.summary.title, self.report.sha256


def inventory(reports: Sequence[Checked], today: date) -> tuple[list[Entry], dict[str, Checked]]:
    """The models, worst first, and by its hash the report that follows each earlier one."""
    successors = _successors(reports)
    latest = (report for report in reports if report.sha256 not in successors)
    earlier: dict[str, Checked] = {}
    # The trend is against the last report with outcomes, since one without them has no AUC.
    for report in sorted(reports, key=lambda r: (r.results.has_outcomes, r.results.date, r.sha256)):
        if report.sha256 in successors:
            earlier[successors[report.sha256].sha256] = report
    entries = [_entry(report, earlier.get(report.sha256), today) for report in latest]
    return sorted(entries, key=lambda entry: entry.rank), successors


def is_overdue(action: Action, today: date) -> bool:
    return action.due is not None and action.due < today


def _successors(reports: Sequence[Checked]) -> dict[str, Checked]:
    """Taking two models for one would hide a verdict, so a likeness of column names is never enough.

    A report follows the one that it names as `previous`, if that has its first model. Failing that, it follows an
    earlier one with the same title, which is not the default, and the same first model. Earlier is by their last
    periods if all have periods, and then by their dates.
    """
    by_hash, series, successors = {report.sha256: report for report in reports}, defaultdict(list), {}
    for report in sorted(reports, key=lambda report: (report.results.date, report.sha256)):
        results = report.results
        named = by_hash.get(results.previous.sha256) if results.previous else None
        if named and _can_replace(results, named.results):
            successors[named.sha256] = report
        if results.plan.title != Plan.model_fields["title"].default:
            series[results.plan.title, _first_model(results)].append(report)
    for alike in series.values():
        by_period = all(_last_period(report.results) for report in alike)
        when = {r.sha256: (_last_period(r.results) if by_period else "", r.results.date) for r in alike}
        alike.sort(key=lambda report: when[report.sha256])
        for report in (report for report in alike if report.sha256 not in successors):
            later = (other for other in alike if when[other.sha256] > when[report.sha256])
            later = (other for other in later if _can_replace(other.results, report.results))
            if following := next((other for other in later if not _leads_to(other, report, successors)), None):
                successors[report.sha256] = following
    return successors


def _can_replace(later: Results, earlier: Results) -> bool:
    """Monitoring without outcomes says nothing of performance, so it must not hide a validation's verdict."""
    return _first_model(later) == _first_model(earlier) and (later.has_outcomes or not earlier.has_outcomes)


def _leads_to(report: Checked, other: Checked, successors: dict[str, Checked]) -> bool:
    """A quarter may be analysed after the one that follows it, and must not then displace it."""
    while report.sha256 in successors and report is not other:
        report = successors[report.sha256]
    return report is other


def _first_model(results: Results) -> str:
    return next(iter(models_of(results)), "")


def _last_period(results: Results) -> str:
    """The names of periods sort in the order of time."""
    sizes = (*results.index.select("n"), *results.index.select("n_scored"))
    periods = (name for size in sizes for column, name in size.subset if column == results.plan.data.period)
    return max(filter(None, periods), default="")


def _entry(report: Checked, earlier: Checked | None, today: date) -> Entry:
    results, summary = report.results, summarise(report.results)
    actions = sorted(
        results.plan.report.actions,
        key=lambda action: (not is_overdue(action, today), _SEVERITIES.index(action.severity), action.due or date.max),
    )
    lights = Counter(str(estimate.light) for estimate in results.estimates if estimate.light)
    overdue = sum(is_overdue(action, today) for action in actions)
    return Entry(report, summary, _trend(results, summary, earlier), lights, actions, overdue)


def _trend(results: Results, summary: Summary, earlier: Checked | None) -> Trend | None:
    """Of the first model's AUC or, where it has none, of the first of its main results."""
    if results.endpoints:
        first = summary.measures[0]
        named = [(f"{name}, {first.name}", e) for name, e in zip(summary.columns, first.estimates, strict=True)]
    else:
        named = [(row.name, row.estimates[0]) for row in summary.measures]
    figures = [(name, e) for name, e in named if e and e.value is not None and not e.exploratory]
    if not figures:
        return None
    name, now = min(figures, key=lambda figure: figure[1].metric != "auc")

    kept = results.previous.estimates if results.previous else ()
    then = next((e for e in kept if (e.endpoint, e.key) == (now.endpoint, now.key)), None)
    if earlier and not then:
        then = counterpart(now, results, earlier.results)
    if then:
        # The workbook lists it among the estimates, where it must not pass for the measure itself.
        change = change_since(then, now.value).with_(at=(*now.at, ("change_since_last_report", None)))
        return Trend(name, now, change, "report")
    latest = results.of_endpoint(now.endpoint).index.find(f"{now.metric}_latest_change", now.model, at=now.at)
    if latest and latest.value is not None:
        return Trend(name, now, Estimate(latest.metric, now.model, at=now.at, value=latest.value), "periods")
    return Trend(name, now)
