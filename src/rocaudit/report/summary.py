"""The one summary of a report. Page one, both forms of the email and the terminal all show this."""

from collections.abc import Iterator
from dataclasses import dataclass

from rocaudit.model.estimate import Estimate
from rocaudit.model.index import Index
from rocaudit.model.judgement import Verdict
from rocaudit.model.keys import At, at
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.plan import Model, Plan
from rocaudit.report import numbers
from rocaudit.report.layout import is_risk_model
from rocaudit.report.wording.criteria import CriterionText, criterion_text, verdict_text
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.notes import notes_text
from rocaudit.text import listed, one_line

MOST_MODELS = 4


@dataclass(frozen=True)
class Measure:
    """A row of the main results, with an entry for each model."""

    name: str
    estimates: list[Estimate | None]


@dataclass(frozen=True)
class Summary:
    title: str
    # The organisation, document id, date and confidentiality.
    imprint: str
    models: str
    data: str
    verdict: Verdict
    headline: str
    explanation: str
    criteria: list[CriterionText]
    # The headings of the main results: the first few models, each with its rule.
    columns: list[str]
    measures: list[Measure]
    findings: list[Finding]
    warnings: list[Finding]


def summarise(results: Results) -> Summary:
    plan, names = results.plan, Names.of(results)
    by_model = [_main_results(results.index, plan, model) for model in plan.models[:MOST_MODELS]]
    metrics = dict.fromkeys(metric for found in by_model for metric in found)
    return Summary(
        plan.title,
        " · ".join(
            filter(None, (plan.style.organisation, results.document_id, results.date, plan.style.confidentiality))
        ),
        listed((f"{m.name} ({m.version})" if m.version else m.name for m in plan.models), MOST_MODELS + 1),
        _data(results, names),
        results.verdict,
        *verdict_text(results.criteria),
        [criterion_text(judgement, names) for judgement in results.criteria],
        [_column(model, list(found.values()), names) for model, found in zip(plan.models, by_model, strict=False)],
        [Measure(_measure_name(metric, plan, names), [found.get(metric) for found in by_model]) for metric in metrics],
        [finding for finding in results.findings if finding.kind == "result"],
        [finding for finding in results.findings if finding.kind == "warning"],
    )


def plain_lines(results: Results, brief: bool = False) -> Iterator[str]:
    """The summary as lists, since a table does not survive a proportional font. `brief` is for the terminal."""
    summary, names = summarise(results), Names.of(results)
    main = [
        f"{names.subject(e.key)}{' (exploratory)' if e.exploratory else ''}: {numbers.shown(e)}. {notes_text(e.notes, names)}"
        for measure in summary.measures
        for e in measure.estimates
        if e and not brief
    ]
    verdict = f"{summary.headline}. {summary.explanation}"
    lines = [] if brief else [summary.title, summary.imprint, f"Data: {summary.data}", "", verdict]
    for title, items in (
        ("Pre-specified criteria", [str(criterion) for criterion in summary.criteria]),
        (f"Main results, with {numbers.interval_name(results.plan.analysis.confidence_level)}s", main),
        ("Findings", [finding.text for finding in summary.findings]),
        ("Cautions", [f"Warning: {finding.text}" if brief else finding.text for finding in summary.warnings]),
    ):
        lines += items if brief or not items else ["", title, *(f"- {item}" for item in items)]
    return map(one_line, [*lines, verdict] if brief and summary.criteria else lines)


def _data(results: Results, names: Names) -> str:
    account, source = results.rows, results.inputs["data"]
    text = names.counted(account.analysed)
    if account.clusters_analysed:
        named = "" if results.plan.report.cluster_name else f" ({results.plan.data.cluster})"
        text += f" in {names.counted_clusters(account.clusters_analysed)}{named}"
    if results.plan.data.file:
        text += f" from {source.name}"
    if results.plan.data.weight:
        text += ", weighted"
    if not results.binary:
        return f"{text}, in {len(results.classes)} classes."
    positive = results.classes[1]
    text += f": {names.members(positive, account.analysed_by_class[positive])}"
    if (clusters := results.index.find("positive_clusters")) and clusters.value:
        text += f", in {names.counted_clusters(clusters.value)}"
    return f"{text}."


def _main_results(index: Index, plan: Plan, model: Model) -> dict[str, Estimate]:
    """What this kind of reader looks at first, as far as the model has it."""
    wanted: dict[str, At] = {}
    if plan.data.positive is None:
        wanted = dict.fromkeys((*plan.leading_metrics, "auc_hand_till"), ())
    else:
        rule = index.select("alert_rate" if plan.fraud else "tp", model=model.name, subset=())[0]
        if plan.fraud:
            wanted = dict.fromkeys(("alert_rate", "ppv", "sensitivity", "value_detected"), rule.at) | {"auc": ()}
        elif plan.profile == "credit" and model.score:
            wanted = dict.fromkeys(("auc", "gini", "ks"), ())
        else:
            rates = dict.fromkeys(("sensitivity", "specificity"), rule.at)
            wanted = rates | {"auc": ()} if plan.profile == "clinical" else {"auc": (), **rates}
        if is_risk_model(plan, model.name) and plan.profile != "credit" and not plan.fraud:
            wanted |= {
                "observed_over_expected": (),
                "calibration_slope": (),
                "net_benefit": _decided_at(index, plan, model),
            }
    found = {metric: index.find(metric, model.name, at=where) for metric, where in wanted.items()}
    return {metric: estimate for metric, estimate in found.items() if estimate and estimate.value is not None}


def _decided_at(index: Index, plan: Plan, model: Model) -> At:
    """The model's own threshold if net benefit is given there, and otherwise the one nearest the prevalence."""
    listed_ones, prevalence = plan.analysis.decision_thresholds, index.get("prevalence").value or 0
    own = [threshold for threshold in model.threshold[:1] if threshold in listed_ones]
    return at(threshold=min(own or listed_ones or [0.0], key=lambda threshold: abs(threshold - prevalence)))


def _column(model: Model, estimates: list[Estimate], names: Names) -> str:
    read = next((estimate for estimate in estimates if estimate.at and estimate.metric != "net_benefit"), None)
    return names.rule(read) if read else model.name


def _measure_name(metric: str, plan: Plan, names: Names) -> str:
    in_fraud = {"ppv": "Precision", "sensitivity": "Recall"} if plan.fraud else {}
    return in_fraud.get(metric, names.metric(metric).name)
