"""Each finding in words. A function here, or in a module beside this one, is named after the finding's code."""

from dataclasses import replace

from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.report.wording import (
    credit_findings,
    data_findings,
    fairness_findings,
    model_findings,
    reader_findings,
    survival_findings,
)
from rocaudit.report.wording.context import Context

_MODULES = (survival_findings, data_findings, model_findings, credit_findings, fairness_findings, reader_findings)


def worded(results: Results) -> Results:
    """The same results, with each finding's text."""
    return results.with_(findings=tuple(replace(f, text=finding_text(f, results)) for f in results.findings))


def finding_text(finding: Finding, results: Results) -> str:
    # Format 1 stored sentences, and no codes.
    if not finding.code:
        return finding.text
    word = next(getattr(module, finding.code) for module in _MODULES if hasattr(module, finding.code))
    results = results.of_endpoint(finding.endpoint) if finding.endpoint else results
    evidence = [results.index.get(**key._asdict()) for key in finding.evidence]
    return str(word(Context(results), *evidence, **finding.arguments))
