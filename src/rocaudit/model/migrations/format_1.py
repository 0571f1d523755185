"""Format 1 to format 2. Format 1 kept curves and some counts in each section's details, and stored sentences."""

from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter

from rocaudit.model.account import account_estimates
from rocaudit.model.curve import Curve
from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement
from rocaudit.model.keys import at, of_class
from rocaudit.model.messages import Finding, note
from rocaudit.model.migrations.credit import credit_facts
from rocaudit.model.migrations.keys import Keys
from rocaudit.model.provenance import RowAccount
from rocaudit.model.results import Results
from rocaudit.plan import Criterion, Plan

Stored = dict[str, Any]

_KEPT = (
    "verdict",
    "date",
    "document_id",
    "software",
    "plan_sha256",
    "completed_by_flags",
    "inputs",
    "classes",
    "assets",
)
_NOT_ANALYSES = ("scope", "limitations", "sign_off", "methods", "checklist", "provenance")
# The section of a judged estimate of all rows, by how its metric starts.
_SECTIONS = {
    "development": ("grade_auc", "grade_gini", "grade_ks", "auc_change", "gini_change", "ks_change"),
    "backtest": ("default_rate", "mean_pd", "exposure", "grade_chi_square"),
    "stability": ("psi", "score_psi"),
    "concentration": ("concentration", "herfindahl"),
    "migration": ("migration", "bandwidth", "upgraded", "downgraded", "grade_unchanged", "left_scale"),
    "gains": ("gain", "lift", "decile"),
    "alerts": ("alert_rate", "value_detected"),
    "decision_curve": ("net_benefit",),
    "calibration": (
        "observed",
        "calibration",
        "brier",
        "log_loss",
        "ici",
        "e5",
        "e9",
        "emax",
        "spiegel",
        "hosmer",
        "group_",
    ),
    "absent_results": ("auc_worst_case", "auc_best_case"),
    "comparison": ("auc_omnibus",),
    "discrimination": ("auc", "gini", "ks", "average_precision", "partial_auc"),
    "rows": ("excluded", "clusters", "prevalence", "positives", "negatives"),
}


def to_format_2(stored: Stored) -> Results:
    plan, account = Plan.model_validate(stored["plan"]), TypeAdapter(RowAccount).validate_python(stored["rows"])
    keys, sections = Keys(plan), stored["sections"]
    estimates, curves = credit_facts(stored, keys)
    levels = list(_levels(sections))
    small = _small_subsets(stored, levels, keys)
    estimates = [e.with_(notes=small[e.metric, e.subset]) if (e.metric, e.subset) in small else e for e in estimates]
    estimates += account_estimates(account)
    sizes = {estimate.subset: estimate.value or 0 for estimate in estimates if estimate.metric == "n"}
    for subset in (keys.subset(level["subset"]) for level in levels):
        estimates.append(Estimate("share_of_rows", subset=subset, value=sizes[subset] / account.analysed))
    estimates += [*_two_class_counts(stored, keys), *_many_class_counts(stored)]

    findings = [Finding(found["kind"], "", found["section"], text=found["text"]) for found in stored["findings"]]
    if stored["completed_by_flags"]:
        text = "Part of the analysis was set when it was run, and not in the plan that holds the criteria."
        findings.append(Finding("warning", "completed_by_flags", "provenance", text=text))
    return Results(
        **{name: stored[name] for name in _KEPT},
        plan=plan,
        rows=account,
        analyses=_analyses(sections),
        criteria=tuple(_judgement(judgement, keys) for judgement in stored["criteria"]),
        findings=tuple(findings),
        estimates=tuple(estimates),
        curves=(*_ranking_curves(stored), *_probability_curves(sections), *curves),
    )


def _analyses(sections: Stored) -> tuple[str, ...]:
    """The section on many classes held three others."""
    many = sections.get("multiclass", {})
    parts = {"comparison": "pairs", "absent_results": "lacking", "subgroups": "groups"}
    return (*(name for name in sections if name not in _NOT_ANALYSES), *(n for n, k in parts.items() if many.get(k)))


def _judgement(stored: Stored, keys: Keys) -> Judgement:
    estimate, data = keys.estimate(stored["estimate"]), keys.plan.data
    usual = "classification" if data.positive is not None else "multiclass"
    section = next((name for name, starts in _SECTIONS.items() if estimate.metric.startswith(starts)), usual)
    column = estimate.subset[0][0] if estimate.subset else None
    if column in data.groups and section != "backtest":
        section = "subgroups"
    elif column and column == data.period and len(estimate.subset) == 1:
        section = "trends"
    elif estimate.versus:
        section = "comparison"
    elif section == "discrimination" and data.positive is None:
        section = usual
    return Judgement(Criterion.model_validate(stored["criterion"]), estimate, stored["met"], section)


def _levels(sections: Stored) -> Iterator[Stored]:
    for column in sections.get("subgroups", {}).get("columns", {}).values():
        yield from column["levels"]
    for levels in sections.get("multiclass", {}).get("groups", {}).values():
        yield from levels


def _small_subsets(stored: Stored, levels: list[Stored], keys: Keys) -> dict[tuple[str, Any], Any]:
    """The notes that mark small levels and classes."""
    many = stored["sections"].get("multiclass")
    mark = note("small_level", least=30) if many else note("small_class_in_level", least=15)
    small = {("n", keys.subset(level["subset"])): mark for level in levels if level["small"]}
    for name, units in zip(stored["classes"], many["units"] if many else (), strict=False):
        if units < 30:
            small["positives", of_class(name)] = mark
    return small


def _two_class_counts(stored: Stored, keys: Keys) -> Iterator[Estimate]:
    sections = stored["sections"]
    for rule in sections.get("classification", {}).get("rules", ()):
        for metric, total in zip(("called_positive", "called_negative"), rule["rows"], strict=True):
            yield Estimate(metric, rule["model"], at=keys.at(rule["at"]), value=total, exploratory=rule["exploratory"])
    for model, sizes in sections.get("absent_results", {}).get("lacking", {}).items():
        yield Estimate("no_result", model, value=sum(sizes))
        for name, size in zip(stored["classes"], sizes[::-1], strict=True):
            yield Estimate("no_result", model, subset=of_class(name), value=size)
    for model, found in sections.get("calibration", {}).get("models", {}).items():
        if found["certain"]:
            yield Estimate("certain", model, value=found["certain"])
            yield Estimate("certain_and_wrong", model, value=found["wrong"])


def _many_class_counts(stored: Stored) -> Iterator[Estimate]:
    if not (many := stored["sections"].get("multiclass")):
        return
    for name, share in zip(stored["classes"], many["shares"], strict=True):
        yield Estimate("share_of_rows", subset=of_class(name), value=share)
    for model, totals in many["called_totals"].items():
        for name, total in zip(stored["classes"], totals, strict=True):
            yield Estimate("called", model, at=at(called=name), value=total)
    yield from (Estimate("tied", model, value=ties) for model, ties in many["ties"].items())
    yield from (Estimate("no_result", model, value=size) for model, size in many["lacking"].items())


def _ranking_curves(stored: Stored) -> Iterator[Curve]:
    sections, classes = stored["sections"], stored["classes"]
    for model, found in sections.get("discrimination", {}).get("models", {}).items():
        yield Curve("roc", model, x=tuple(found["fpr"]), y=tuple(found["tpr"]))
        band = [tuple(found[f"band_{part}"]) for part in ("fpr", "lower", "upper")]
        if None not in (*band[1], *band[2]):
            yield Curve("roc_band", model, x=band[0], lower=band[1], upper=band[2])
        if precision := found.get("precision"):
            yield Curve("precision_recall", model, x=tuple(found["tpr"]), y=(precision[0], *precision))
        bars = found["histogram"]
        for name, side in zip(classes, ("negatives", "positives"), strict=True):
            notes = note("clipped") if bars["clipped"] else ()
            yield Curve("scores", model, of_class(name), tuple(bars["edges"]), tuple(bars[side]), notes=notes)
    for model, curves in sections.get("multiclass", {}).get("curves", {}).items():
        for name, curve in zip(classes, curves, strict=True):
            if curve:
                yield Curve("roc", model, of_class(name), tuple(curve["fpr"]), tuple(curve["tpr"]))


def _probability_curves(sections: Stored) -> Iterator[Curve]:
    for model, found in sections.get("calibration", {}).get("curves", {}).items():
        lower, upper = map(tuple, found["band"] or ((), ()))
        notes = note("stops_short", size=found["rows_beyond"]) if found["rows_beyond"] else ()
        yield Curve("calibration", model, (), tuple(found["probability"]), tuple(found["rate"]), lower, upper, notes)
    decision = sections.get("decision_curve", {})
    for model, found in decision.get("models", {}).items():
        lower, upper = map(tuple, found["band"] or ((), ()))
        yield Curve("net_benefit", model, (), tuple(decision["thresholds"]), tuple(found["net_benefit"]), lower, upper)
    if "treat_all" in decision:
        yield Curve("treat_all", x=tuple(decision["thresholds"]), y=tuple(decision["treat_all"]))
