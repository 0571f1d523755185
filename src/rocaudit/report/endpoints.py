"""The one table across the endpoints, and their warnings in brief."""

from collections import defaultdict
from dataclasses import dataclass, replace

from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement, Verdict
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.report.main_results import main_results
from rocaudit.report.wording.names import Names
from rocaudit.text import listed

_MOST_MEASURES = 3
# What a warning is about, for when several endpoints have it. Each one's annex has it in full.
_IN_BRIEF = {
    "few_events": "Few cases in a class",
    "rows_excluded": "Some {rows} were excluded",
    "counted_as_wrong": "Absent results count as wrong",
    "imbalanced": "The classes are imbalanced, which flatters accuracy",
    "no_better_than_guessing": "Accuracy is not shown to beat always naming the larger class",
    "threshold_chosen": "No threshold was pre-specified, so results at one are exploratory",
    "miscalibrated": "The probabilities are miscalibrated",
    "subgroups_differ": "Performance differs between subgroups by more than chance explains",
    "adverse_impact": "A protected group gets favourable calls less often than its reference",
    "unequal_errors": "Error rates or calibration differ between protected groups",
    "small_subgroups": "Some subgroups are too small to say much of",
    "auc_below_half": "An AUC is below 0.5",
}


@dataclass(frozen=True)
class EndpointRow:
    name: str
    # The number of its positives or, with many classes, of its rows.
    size: Estimate
    # For each measure: the estimate, and the place of the criterion that was judged on it, if one was.
    cells: list[tuple[Estimate | None, int | None]]
    outcome: str
    state: Verdict


def endpoint_table(results: Results) -> tuple[list[str], list[EndpointRow]]:
    """The leading measures of each endpoint's first model. Where a criterion was judged on one, it is that estimate."""
    views = {endpoint.name: results.of_endpoint(endpoint.name) for endpoint in results.endpoints}
    leading = {
        name: {metric: e for metric, e in main_results(view, view.plan.models[0]).items() if not e.exploratory}
        for name, view in views.items()
    }
    metrics = list(dict.fromkeys(metric for found in leading.values() for metric in found))[:_MOST_MEASURES]
    judged = {
        (judgement.estimate.endpoint, judgement.estimate.key): (judgement.estimate, place)
        for place, judgement in reversed(list(enumerate(results.criteria)))
        if judgement.criterion.on != "p_value"
    }
    rows = []
    for name, view in views.items():
        estimates = [leading[name].get(metric) for metric in metrics]
        cells = [judged.get((name, e.key), (e, None)) if e else (None, None) for e in estimates]
        size = view.index.find("positives") or view.index.get("n")
        rows.append(EndpointRow(name, size, list(cells), *_outcome(view.criteria, metrics, Names.of(view))))
    return metrics, rows


def _outcome(judgements: tuple[Judgement, ...], metrics: list[str], names: Names) -> tuple[str, Verdict]:
    if failed := [judgement.estimate for judgement in judgements if judgement.met is False]:
        unseen = [names.metric(e.metric).in_text for e in failed if e.subset or e.metric not in metrics]
        return f"Not met: {listed(unseen, 2)}" if unseen else "Not met", "not_met"
    if not any(judgement.met for judgement in judgements):
        return "Not tested" if judgements else "None set", "none"
    return "Met" if all(judgement.met for judgement in judgements) else "Met, where tested", "met"


def warnings_in_brief(results: Results) -> list[Finding]:
    """One line for each kind of warning, which names the endpoints that have it."""
    by_code, names = defaultdict(list), Names.of(results)
    for finding in results.findings:
        if finding.kind == "warning":
            by_code[finding.code].append(finding)
    brief = []
    for code, (first, *others) in by_code.items():
        every = len({first.endpoint, *(other.endpoint for other in others)}) == len(results.endpoints)
        endpoints = "every endpoint" if every else listed((found.endpoint for found in (first, *others)), 6)
        if not first.endpoint or (every and all(other.text == first.text for other in others)):
            text = first.text
        elif not others:
            text = f"{first.endpoint}: {first.text}"
        elif code in _IN_BRIEF:
            text = f"{_IN_BRIEF[code].format(rows=names.rows)}: {endpoints}."
        else:
            text = f"{first.endpoint}: {first.text} The like holds for {listed((o.endpoint for o in others), 6)}."
        brief.append(replace(first, text=text))
    return brief
