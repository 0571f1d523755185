"""Which sections a report has, in which order, and which of them are annexes."""

from collections.abc import Iterator
from string import ascii_uppercase

from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model.results import Results
from rocaudit.plan import Plan
from rocaudit.plan.report import SECTIONS
from rocaudit.report import time_to_event
from rocaudit.report.outline import Section
from rocaudit.report.wording.names import name_given_to

# The annex that gathers the further tables of the main sections.
FURTHER = "further_results"

_TITLES = {
    "scope": "Scope",
    "rows": "Data",
    "design": "Readers and design",
    "modalities": "Results by modality",
    "readers": "Results by reader",
    "endpoints": "Results across the endpoints",
    "samples": "Development, test and later samples",
    "discrimination": "Discrimination",
    "incidence": "Cumulative incidence by risk group",
    "classification": "Classification",
    "multiclass": "Classes",
    "comparison": "Comparison of models",
    "calibration": "Calibration",
    "decision_curve": "Decision curve",
    "gains": "Gains and lift",
    "alerts": "Alerts",
    "backtest": "Back-test of the PDs",
    "development": "Ranking against development",
    "stability": "Population stability",
    "cutoffs": "Cut-offs and score bands",
    "features": "Features",
    "concentration": "Concentration",
    "migration": "Migration",
    "trends": "Results by period",
    "absent_results": "Missing and equivocal results",
    "subgroups": "Subgroups",
    "fairness": "Protected groups",
    "previous": "Changes since the last report",
    "operating_points": "Exploratory operating points",
    "conclusion": "The author’s conclusions",
    "limitations": "Limitations",
    "sign_off": "Sign-off",
    FURTHER: "Further results",
    "methods": "Methods",
    "checklist": "STARD and TRIPOD+AI",
    "provenance": "Provenance",
}
# What each kind of reader came for, in the order that they want it.
_LEADING = {
    "general": (
        *("discrimination", "classification", "multiclass", "comparison", "calibration", "decision_curve"),
        *("backtest", "trends", "stability", "features", "subgroups"),
    ),
    "clinical": (
        *("classification", "multiclass", "absent_results", "discrimination", "comparison", "subgroups"),
        *("calibration", "decision_curve", "trends", "features"),
    ),
    "credit": (
        *("backtest", "development", "discrimination", "cutoffs", "comparison"),
        *("trends", "stability", "features", "migration"),
    ),
    "fraud": ("alerts", "gains", "discrimination", "comparison", "trends", "stability", "features"),
    "readers": ("design", "modalities", "readers", "subgroups"),
}
_OPENING, _CLOSING = ("scope", "rows"), ("conclusion", "limitations", "sign_off")
_MOST_ENDPOINTS, _FEW_ENDPOINTS, _MOST_ESTIMATES = 15, 3, 10_000
_END_MATTER = ("methods", "checklist", "provenance")


def arrange(results: Results) -> dict[str, Section]:
    """The main body, numbered, and then the annexes, lettered."""
    report = results.plan.report
    present = [name for name in _available(results) if name not in report.omit]
    main = [name for name in (_usual_main(results) if report.main is None else report.main) if name in present]
    annexes = [name for name in present if name not in main]
    titles = (
        _TITLES
        | (time_to_event.TITLES if results.plan.data.time else {})
        | {endpoint_anchor(results, endpoint.name): endpoint.name for endpoint in results.endpoints}
    )
    if results.endpoints:
        # What is said of one outcome is in that outcome's annex.
        of_whole = ("scope", "endpoints", "previous", *_CLOSING, *_END_MATTER)
        main = [name for name in dict.fromkeys((*main, "endpoints")) if name in of_whole]
        annexes = [*list(titles)[len(_TITLES) :], *(name for name in annexes if name in of_whole and name not in main)]
    elif any(name not in (*_OPENING, *_CLOSING, *_END_MATTER) for name in main):
        annexes.insert(0, FURTHER)
    sections = [Section(name, str(number), titles[name]) for number, name in enumerate(main, 1)]
    sections += [Section(name, mark, titles[name], annex=True) for name, mark in zip(annexes, _letters(), strict=False)]
    return {section.anchor: section for section in sections}


def endpoint_anchor(results: Results, name: str) -> str:
    return f"endpoint-{[endpoint.name for endpoint in results.endpoints].index(name) + 1}"


def arrange_endpoint(view: Results, annex: Section) -> dict[str, Section]:
    """The parts of an endpoint's annex: the main sections, and whatever carries a criterion or a warning."""
    report = view.plan.report
    wanted = ("rows", *(_usual_main(view) if report.main is None else report.main), *_carried(view))
    names = [name for name in dict.fromkeys(wanted) if name in view.analyses and name not in report.omit]
    return {
        name: Section(f"{annex.anchor}-{name}", f"{annex.number}.{number}", _TITLES[name], annex=True)
        for number, name in enumerate(names, 1)
    }


def endpoints_in_brief(results: Results) -> list[str]:
    """Of many endpoints, or of several large ones, only the first few that miss a criterion keep a whole annex."""
    most = _MOST_ENDPOINTS if len(results.estimates) <= _MOST_ESTIMATES else _FEW_ENDPOINTS
    if len(results.endpoints) <= most or not results.plan.report.abridge:
        return []
    missed = dict.fromkeys(judgement.estimate.endpoint for judgement in results.criteria if judgement.met is False)
    return [endpoint.name for endpoint in results.endpoints if endpoint.name not in [*missed][:_FEW_ENDPOINTS]]


def check_report(results: Results) -> None:
    """Refuse a `[report]` that would hide what a reader must see, or that names what these results lack."""
    report = results.plan.report
    carried = _carried(results) | ({"endpoints": "the results of every endpoint"} if results.endpoints else {})
    classes = [*dict.fromkeys((*results.classes, *(name for own in results.endpoints for name in own.classes)))]
    for name in report.omit:
        if name in carried:
            raise InputError(
                f"report.omit names {quoted([name])}, which carries {carried[name]}.",
                "Remove it from omit. To move it to an annex, leave it out of report.main.",
            )
    for name in sorted(report.text.keys() - {"summary", "deviations", *_available(results)}):
        raise InputError(
            f"report.text has commentary for {quoted([name])}, a section that this analysis does not have.",
            f"Move the text. {suggest(name, _available(results))}",
        )
    if not results.has_outcomes:
        return
    used = {name_given_to(label, report.class_names) for label in classes}
    for label in (label for label, name in report.class_names.items() if name not in used):
        raise InputError(f"report.class_names names {quoted([label])}, which is not a class.", suggest(label, classes))


def is_risk_model(plan: Plan, name: str) -> bool:
    """Whether its probabilities are read as risks. A clinical test with a fixed threshold is read as a call."""
    model = plan.model(name)
    return bool(model.probability) and not (plan.profile == "clinical" and model.threshold and not plan.data.time)


def _carried(results: Results) -> dict[str, str]:
    carried = {judgement.section: "a criterion" for judgement in results.criteria}
    carried |= {finding.section: "a red light" for finding in results.findings if finding.code == "red_light"}
    return carried | {finding.section: "a warning" for finding in results.findings if finding.kind == "warning"}


def _available(results: Results) -> list[str]:
    plan = results.plan
    present = {*results.analyses, *_OPENING, *_CLOSING, *_END_MATTER}
    if results.previous:
        present.add("previous")
    for endpoint in results.endpoints:
        present |= {"endpoints", *endpoint.analyses}
    authored = (
        plan.statements.opinion or plan.report.actions or {"summary", "deviations", "conclusion"} & {*plan.report.text}
    )
    if not (authored or plan.profile == "credit"):
        present.remove("conclusion")
    if plan.profile != "clinical" or not results.has_outcomes:
        present.remove("checklist")
    return [name for name in SECTIONS if name in present]


def _usual_main(results: Results) -> list[str]:
    plan = results.plan
    leading = list(
        time_to_event.LEADING
        if plan.data.time
        else _LEADING["readers" if plan.readers else "fraud" if plan.fraud else plan.profile]
    )
    if not any(is_risk_model(plan, model.name) for model in plan.models):
        leading = [name for name in leading if name not in ("calibration", "decision_curve")]
    if not results.index.select("approval_rate"):
        leading = [name for name in leading if name != "cutoffs"]
    if not results.has_outcomes:
        leading = ["stability", "trends", "features", *leading, "concentration"]
    judged = [judgement.section for judgement in results.criteria]
    return list(dict.fromkeys((*_OPENING, "endpoints", "samples", *leading, "fairness", *judged, *_CLOSING)))


def _letters() -> Iterator[str]:
    yield from ascii_uppercase
    yield from (first + second for first in ascii_uppercase for second in ascii_uppercase)
