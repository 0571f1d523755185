"""The findings that depend on the verdict, or on more than one analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rocaudit.analysis.store import Store
from rocaudit.model.judgement import Judgement
from rocaudit.model.keys import Key
from rocaudit.model.messages import Finding
from rocaudit.plan import Plan


def final_findings(store: Store, judgements: Sequence[Judgement], has_criteria: bool, plan: Plan) -> Iterator[Finding]:
    """`judgements` are of this store's estimates. With endpoints, the plan may have criteria though there are none."""
    # Calibration over all rows is no reassurance where the back-test finds a PD too low in some of them.
    too_low = any(finding.code == "pd_too_low" for finding in store.findings)
    all_too_low = any(f.code == "pd_too_low" and not f.evidence[0].subset for f in store.findings)
    established = _established(judgements)
    for finding in _with_one_shift(store.findings):
        if finding.code == "ahead" and has_criteria:
            yield _as_tested(finding, established)
        elif finding.code == "no_lead_shown" and established.intersection(finding.evidence):
            # The plan's own method or level shows that lead, and the table of criteria says so.
            continue
        elif finding.code == "miscalibrated" and plan.credit.asset_correlation is not None and not all_too_low:
            yield _within_a_cycle(finding)
        elif not (too_low and finding.code == "calibrated"):
            yield finding

    passed = [j.estimate for j in judgements if j.met and j.estimate.metric == "net_benefit_gain"]
    benefits = [store.get("net_benefit", gain.model, at=gain.at) for gain in passed]
    if harmful := tuple(benefit.key for benefit in benefits if (benefit.value or 0) < 0):
        yield Finding("warning", "worse_than_treating_none", "decision_curve", harmful)


def _established(judgements: Sequence[Judgement]) -> set[Key]:
    """The differences that a met criterion of superiority shows to be above zero."""
    established = set()
    for judgement in judgements:
        criterion, key = judgement.criterion, judgement.estimate.key
        if judgement.met and criterion.on == "bound" and criterion.at_least is not None and criterion.at_least >= 0:
            established.add(key)
        if judgement.met and criterion.on == "bound" and criterion.at_most is not None and criterion.at_most <= 0:
            established.add(key.swapped())
    return established


def _as_tested(lead: Finding, established: set[Key]) -> Finding:
    """With criteria, a lead is claimed only over the models that such a criterion names."""
    over = [key.versus for key in lead.evidence if key in established and key.versus in lead.arguments["over"]]
    if not over:
        return replace(lead, code="lead_not_tested")
    # What is not claimed is not denied either, so only those pairs remain as evidence.
    return replace(lead, evidence=tuple(key for key in lead.evidence if key.versus in over), arguments={"over": over})


def _within_a_cycle(warning: Finding) -> Finding:
    """One bad year fails the tests of calibration. Only a PD of 0 or 1 that proved wrong is a fault in any year."""
    if any(key.metric == "certain_and_wrong" for key in warning.evidence):
        return warning
    return replace(warning, kind="result", code="calibration_if_independent", arguments={})


def _with_one_shift(findings: Sequence[Finding]) -> list[Finding]:
    """A shift of all rows and those of the periods are found apart, and are one warning."""
    shifts = [finding for finding in findings if finding.code == "population_shifted"]
    evidence = tuple(key for shift in shifts for key in shift.evidence)
    return [replace(f, evidence=evidence) if f in shifts else f for f in findings if f not in shifts[:-1]]
