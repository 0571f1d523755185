"""The one summary of a report. Page one, both forms of the email and the terminal all show this."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement, Verdict
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.plan import Model, Plan
from rocaudit.report import numbers, readers, time_to_event
from rocaudit.report.endpoints import endpoint_table, warnings_in_brief
from rocaudit.report.lights import gathered_lights
from rocaudit.report.main_results import main_results
from rocaudit.report.wording.criteria import CriterionText, criterion_text, verdict_text
from rocaudit.report.wording.names import Names, counted
from rocaudit.report.wording.notes import notes_text
from rocaudit.report.wording.steps import main_sample
from rocaudit.text import listed, one_line

MOST_MODELS = 4


@dataclass(frozen=True)
class Measure:
    """A row of the main results, with an entry for each column."""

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
    # The headings of the main results: the first few models, each with its rule. With endpoints, the measures.
    columns: list[str]
    measures: list[Measure]
    findings: list[Finding]
    warnings: list[Finding]

    @property
    def measures_title(self) -> str:
        levels = [estimate.level for row in self.measures for estimate in row.estimates if estimate and estimate.level]
        return f"Main results, with {numbers.interval_name(levels[0])}s" if levels else "Main results"


def summarise(results: Results) -> Summary:
    plan, names = results.plan, Names.of(results)
    style, models = plan.style, [*plan.models, *(model for endpoint in plan.endpoints for model in endpoint.models)]
    findings, warnings = ([f for f in results.findings if f.kind == kind] for kind in ("result", "warning"))
    criteria = [_criterion(results, judgement) for judgement in results.criteria]
    named = [f"{m.name} ({m.version})" if m.version else m.name for m in models]
    if plan.readers:
        named = readers.modalities(results)
        columns = named[:MOST_MODELS]
        measures = [_measure(m, [readers.means(results, c)[m] for c in columns], results) for m in plan.readers.metrics]
    elif results.endpoints:
        metrics, rows = endpoint_table(results)
        columns = [measure_name(metric, plan, names) for metric in metrics]
        measures = [Measure(row.name, [estimate for estimate, _ in row.cells]) for row in rows]
        # Each endpoint's own findings open its annex.
        findings, warnings = [], warnings_in_brief(results)
    else:
        by_model = [main_results(results, model) for model in plan.models[:MOST_MODELS]]
        columns = [_column(m, list(found.values()), names) for m, found in zip(plan.models, by_model, strict=False)]
        metrics = list(dict.fromkeys(metric for found in by_model for metric in found))
        measures = [_measure(metric, [found.get(metric) for found in by_model], results) for metric in metrics]
    return Summary(
        plan.title,
        " · ".join(filter(None, (style.organisation, results.document_id, results.date, style.confidentiality))),
        listed(named, MOST_MODELS + 1),
        readers.data_line(results) if plan.readers else _data(results, names),
        results.verdict,
        *verdict_text(results.criteria),
        criteria,
        columns,
        measures,
        findings,
        warnings,
    )


def _measure(metric: str, estimates: list[Estimate | None], results: Results) -> Measure:
    name = measure_name(metric, results.plan, Names.of(results))
    if subset := next(estimate.subset for estimate in estimates if estimate):
        name += f" in {subset[0][1]}"
    if metric == "net_benefit":
        threshold = next(estimate.at[0][1] for estimate in estimates if estimate)
        name += f" at {numbers.share(float(threshold or 0))}"
    return Measure(name, estimates)


def _criterion(results: Results, judgement: Judgement) -> CriterionText:
    endpoint = judgement.estimate.endpoint
    text = criterion_text(judgement, Names.of(results.of_endpoint(endpoint)))
    return replace(text, subject=f"{endpoint}: {text.subject}") if endpoint else text


def plain_lines(results: Results, brief: bool = False) -> Iterator[str]:
    """The summary as lists, since a table does not survive a proportional font. `brief` is for the terminal."""
    summary, names = summarise(results), Names.of(results)
    main = [_in_a_line(e, names) for measure in summary.measures for e in measure.estimates if e and not brief]
    verdict = f"{summary.headline}. {summary.explanation}"
    lines = [] if brief else [summary.title, summary.imprint, f"Data: {summary.data}", "", verdict]
    for title, items in (
        ("Pre-specified criteria", [str(criterion) for criterion in summary.criteria]),
        ("Traffic lights", [] if brief else [str(lights) for lights in gathered_lights(results)]),
        (summary.measures_title, main),
        ("Findings", [finding.text for finding in summary.findings]),
        ("Cautions", [f"Warning: {finding.text}" if brief else finding.text for finding in summary.warnings]),
    ):
        lines += items if brief or not items else ["", title, *(f"- {item}" for item in items)]
    return map(one_line, [*lines, verdict] if brief and summary.criteria else lines)


def _in_a_line(estimate: Estimate, names: Names) -> str:
    subject = ": ".join(filter(None, (estimate.endpoint, names.subject(estimate.key))))
    exploratory = " (exploratory)" if estimate.exploratory else ""
    return f"{subject}{exploratory}: {numbers.shown(estimate)}. {notes_text(estimate.notes, names)}"


def _data(results: Results, names: Names) -> str:
    account, source = results.rows, results.inputs["data"]
    # Each endpoint analyses its own share of the rows that were read.
    size, clusters = (
        (account.analysed + account.excluded, account.clusters_read)
        if results.endpoints
        else (account.analysed, account.clusters_analysed)
    )
    text = names.counted(size)
    if clusters:
        named = "" if results.plan.report.cluster_name else f" ({results.plan.data.cluster})"
        text += f" in {names.counted_clusters(clusters)}{named}"
    if results.plan.data.file:
        text += f" from {source.name}"
    if account.samples:
        text += f", in the sample “{main_sample(account)}”"
    if results.plan.data.weight:
        text += ", weighted"
    if results.endpoints:
        return f"{text}, read for {counted(len(results.endpoints), 'endpoint')}."
    if not results.has_outcomes:
        return f"{text}, without outcomes."
    if results.plan.data.time:
        return f"{text}: {time_to_event.outcome_text(results)}."
    if not results.binary:
        return f"{text}, in {len(results.classes)} classes."
    positive = results.classes[1]
    text += f": {names.members(positive, account.analysed_by_class[positive])}"
    if (affected := results.index.find("positive_clusters")) and affected.value:
        text += f", in {names.counted_clusters(affected.value)}"
    for finding in (finding for finding in results.findings if finding.code == "awaiting_outcomes"):
        text += f". Another {numbers.count(finding.arguments['size'])} await outcomes"
    return f"{text}."


def _column(model: Model, estimates: list[Estimate], names: Names) -> str:
    read = next((estimate for estimate in estimates if estimate.at and estimate.metric != "net_benefit"), None)
    return names.rule(read).replace("threshold ", f"threshold{numbers.NO_BREAK}") if read else model.name


def measure_name(metric: str, plan: Plan, names: Names) -> str:
    in_fraud = {"ppv": "Precision", "sensitivity": "Recall"} if plan.fraud else {}
    return in_fraud.get(metric, names.metric(metric).name)
