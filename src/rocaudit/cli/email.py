"""`rocaudit email`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rocaudit.cli.common import NOT_MET, ReportFolder, WithoutTemplates, say, say_checks
from rocaudit.errors import InputError, quoted


def _setting(flag: str, metavar: str, purpose: str, **limits: Any) -> Any:
    """An option that is the same for every report, so the environment may hold it."""
    variable = f"ROCAUDIT_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(flag, metavar=metavar, envvar=variable, help=purpose, **limits)


def email(
    folder: ReportFolder,
    to: Annotated[list[str], typer.Option(metavar="ADDRESS", help="A recipient. Repeatable.")],
    cc: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="A recipient in copy. Repeatable.")] = None,
    sender: Annotated[str | None, _setting("--from", "ADDRESS", "The sender. --send needs one.")] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="TEXT", help="[default: the verdict, title and document id]")
    ] = None,
    attach: Annotated[
        str | None, typer.Option(metavar="LIST", help="Any of pdf, html, docx, xlsx and figures. [default: pdf]")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The draft. [default: DIR.eml]")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file of that name.")] = False,
    max_mb: Annotated[float, _setting("--max-mb", "N", "Refuse a larger message.", min=0)] = 10,
    send: Annotated[bool, typer.Option("--send", help="Send it by SMTP, and write no draft.")] = False,
    host: Annotated[str | None, _setting("--smtp-host", "NAME", "The mail server. There is no default.")] = None,
    port: Annotated[
        int | None, _setting("--smtp-port", "N", "By default 587, 465 or 25, to suit --smtp-tls.", min=1, max=65535)
    ] = None,
    tls: Annotated[
        Literal["starttls", "implicit", "none"], _setting("--smtp-tls", "starttls|implicit|none", "The encryption.")
    ] = "starttls",
    ca: Annotated[Path | None, _setting("--smtp-ca", "FILE", "Trust these certificates, not the system's.")] = None,
    without_templates: WithoutTemplates = False,
) -> None:
    """Write a draft email with the verdict, the key figures and the PDF. Only --send sends.

    A login comes from ROCAUDIT_SMTP_USER, with ROCAUDIT_SMTP_PASSWORD or the OAuth 2.0 ROCAUDIT_SMTP_TOKEN.
    It exits 3 if only some recipients were refused.
    """
    from rocaudit.cli.background import background_documents, formats_in
    from rocaudit.mail.headers import Envelope
    from rocaudit.mail.message import compose
    from rocaudit.mail.smtp import Server, deliver
    from rocaudit.progress import progress_bar
    from rocaudit.record.atomic import write_file
    from rocaudit.record.files import FORMATS
    from rocaudit.record.folder import chosen_formats, with_own_templates
    from rocaudit.record.verify import verified

    envelope = Envelope.parse(sender, to, cc or ())
    formats = None if attach is None else chosen_formats(attach, FORMATS)
    if send and out:
        raise InputError("--out writes a draft and --send sends.", "Give one of them.")
    if send and not sender:
        raise InputError("--send needs a sender.", "Give --from, or set ROCAUDIT_FROM.")
    destination = Server.of(host, port, tls, ca) if send else _draft_path(folder, out, force)
    with background_documents(formats_in(folder)) as (_, make), progress_bar() as progress:
        report = verified(folder, progress, make=make)
        if without_templates or report.manifest.without_templates:
            report = replace(report, results=with_own_templates(report.results))
        message = compose(report, envelope, subject, formats, draft=not send, max_mb=max_mb)
    say_checks(report.unproved)
    if isinstance(destination, Path):
        write_file(destination, message)
        say(f"Wrote the draft {destination}. Nothing was sent.")
        return

    refused = deliver(message, envelope, destination)
    for address, reply in refused.items():
        say(f"Refused: {address}: {reply}")
    accepted = [address for address in envelope.recipients if address not in refused]
    if not accepted:
        raise InputError("The server accepted no recipient, so nothing was sent.", "Check the addresses.")
    say(f"The server accepted the message for {', '.join(accepted)}.")
    raise typer.Exit(NOT_MET if refused else 0)


def _draft_path(folder: Path, out: Path | None, force: bool) -> Path:
    folder = Path(os.path.realpath(folder))
    path = out or Path(f"{folder}.eml")
    if Path(os.path.realpath(path.parent)).is_relative_to(folder):
        raise InputError(f"The draft {quoted([path])} would be inside the report's folder.", "Choose another --out.")
    if path.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"{quoted([path])} is not an ordinary file.", "Give --out a file name that ends in .eml.")
    if (path.exists() or path.is_symlink()) and not force:
        raise InputError(f"{quoted([path])} exists.", "Choose another --out, or add --force to replace it.")
    return path
