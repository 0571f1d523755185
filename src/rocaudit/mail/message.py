"""The message: the report's first page in brief, as plain text and HTML, with the report attached."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime

from rocaudit import formats
from rocaudit.errors import InputError
from rocaudit.mail.headers import Envelope, header_text
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.record.folder import HTML, PDF, SIGNATURES, offering_own_templates
from rocaudit.record.verify import Verified
from rocaudit.report.context import headline_table
from rocaudit.report.criteria import criterion_text, verdict_text
from rocaudit.report.html import render_html

# Headers are written as they are given. Only an address can hold anything but ASCII.
_POLICY = SMTPUTF8.clone(refold_source="none", cte_type="7bit")
_MEGABYTE = 1_000_000


def compose(report: Verified, envelope: Envelope, subject: str | None, draft: bool, max_mb: float) -> bytes:
    results, contents = report.results, report.contents
    attached = [name for name in (PDF if PDF in contents else HTML, SIGNATURES) if name in contents]
    if not attached:
        raise InputError("The folder has no document to attach.", "Make one with `rocaudit render`.")

    message = EmailMessage(_POLICY)
    headers = envelope.headers() | {
        "Subject": header_text(subject or _subject(results)),
        "Date": format_datetime(datetime.now(UTC)),
    }
    if draft:
        headers["X-Unsent"] = "1"
    elif envelope.sender:
        # The usual one holds this machine's name.
        headers["Message-ID"] = f"<{uuid.uuid4().hex}@{envelope.sender.address.rpartition('@')[2]}>"
    for name, value in headers.items():
        message.set_raw(name, value)
    message.set_content("\n".join(map(formats.one_line, _plain_lines(results))), cte="quoted-printable")
    with offering_own_templates(results):
        page = render_html(results, "mail.html.j2")
    message.add_alternative(page, subtype="html", cte="quoted-printable")
    for name in attached:
        maintype, subtype = ("text", "html") if name == HTML else ("application", "pdf")
        message.add_attachment(contents[name], maintype=maintype, subtype=subtype, filename=name)

    encoded = message.as_bytes()
    if len(encoded) > max_mb * _MEGABYTE:
        raise InputError(
            f"The message is {len(encoded) / _MEGABYTE:.2f} MB, over the limit of {max_mb:g} MB.",
            "Raise --max-mb if the recipients' servers allow it, or share the folder another way.",
        )
    return encoded


def _subject(results: Results) -> str:
    title = f"{results.plan.title} ({results.document_id})"
    return f"{verdict_text(results)[0]}: {title}" if results.criteria else title


def _plain_lines(results: Results) -> Iterator[str]:
    """Lists, since a table does not survive a proportional font."""
    plan = results.plan
    ci = formats.interval_name(plan.analysis.confidence_level)
    yield plan.title
    yield " · ".join(
        filter(None, (plan.style.organisation, results.document_id, results.date, plan.style.confidentiality))
    )
    yield f"Data: {results.inputs['data'].name}, {formats.counted(results.rows.analysed, 'row')} analysed."
    yield from ("", ". ".join(verdict_text(results)))
    criteria = [
        f"{text.outcome}: {text.subject}. Goal {text.goal}; estimate {text.estimate}; judged on: {text.judged}. "
        + text.note
        for text in map(criterion_text, results.criteria)
    ]
    figures = [_figure(e) for row in headline_table(results)["models"].values() for e in row if e]
    findings, warnings = ([f.text for f in results.findings if f.kind == kind] for kind in ("result", "warning"))
    if results.completed_by_flags:
        warnings.append("Part of the analysis was set when it was run, and not in the plan that holds the criteria.")
    for title, items in (
        (f"Pre-specified criteria, with {ci}s", criteria),
        (f"Main results, with {ci}s", figures),
        ("Findings", findings),
        ("Beware", warnings),
    ):
        if items:
            yield from ("", title, *(f"- {item}" for item in items))
    yield from ("", "This is a summary. The attached report is the record, and gives the methods and limitations.")


def _figure(estimate: Estimate) -> str:
    subject = ", ".join(
        filter(None, (estimate.model, catalogue.metric(estimate.metric).name, formats.where(estimate.at)))
    )
    return f"{subject}{' (exploratory)' * estimate.exploratory}: {formats.shown(estimate)}. {estimate.note}"
