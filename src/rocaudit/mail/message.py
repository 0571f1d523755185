"""The message: the report's first page in brief, as plain text and HTML, with the report attached."""

import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime
from pathlib import PurePath

from rocaudit.errors import InputError, quoted
from rocaudit.mail.headers import Envelope, header_text
from rocaudit.model.results import Results
from rocaudit.record.files import FORMATS, SIGNATURES, format_of
from rocaudit.record.folder import offering_own_templates
from rocaudit.record.verify import Verified
from rocaudit.report.html import render_html
from rocaudit.report.summary import plain_lines
from rocaudit.report.wording.criteria import verdict_text

# Headers are written as they are given. Only an address can hold anything but ASCII.
_POLICY = SMTPUTF8.clone(refold_source="none", cte_type="7bit")
_CLOSING = "This is a summary. The attached report is the record, and gives the methods and limitations."
_MEGABYTE = 1_000_000
_MEDIA_TYPES = {
    ".pdf": "application/pdf",
    ".html": "text/html",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


def compose(
    report: Verified, envelope: Envelope, subject: str | None, attach: set[str] | None, draft: bool, max_mb: float
) -> bytes:
    """`attach` holds formats. By default it is the first that the folder has of PDF, HTML and Word."""
    results, contents = report.results, report.contents
    attached = _attached(contents, attach)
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
    message.set_content("\n".join([*plain_lines(results), "", _CLOSING]), cte="quoted-printable")
    with offering_own_templates(results):
        page = render_html(results, "mail.html.j2")
    message.add_alternative(page, subtype="html", cte="quoted-printable")
    for name in attached:
        maintype, subtype = _MEDIA_TYPES[PurePath(name).suffix].split("/")
        message.add_attachment(contents[name], maintype=maintype, subtype=subtype, filename=PurePath(name).name)

    encoded = message.as_bytes()
    if len(encoded) > max_mb * _MEGABYTE:
        raise InputError(
            f"The message is {len(encoded) / _MEGABYTE:.2f} MB, over the limit of {max_mb:g} MB.",
            "Raise --max-mb if the recipients' servers allow it, or share the folder another way.",
        )
    return encoded


def _attached(contents: Mapping[str, bytes], attach: set[str] | None) -> list[str]:
    held = {key: [name for name in sorted(contents) if format_of(name) == key] for key in FORMATS}
    if attach is None:
        attach = {next((key for key in ("pdf", "html", "docx") if held[key]), "pdf")}
    if not attach:
        raise InputError("--attach names no document.", f"Choose from {', '.join(FORMATS)}.")
    if absent := [FORMATS[key] for key in FORMATS if key in attach and not held[key]]:
        raise InputError(
            f"The folder has no {quoted(absent)} to attach.", "Make a folder that has, with `rocaudit render --format`."
        )
    record = [SIGNATURES] if "pdf" in attach and SIGNATURES in contents else []
    return [*(name for key in FORMATS if key in attach for name in held[key]), *record]


def _subject(results: Results) -> str:
    title = f"{results.plan.title} ({results.document_id})"
    return f"{verdict_text(results.criteria)[0]}: {title}" if results.criteria else title
