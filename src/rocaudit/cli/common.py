"""What the commands share: options, messages and exit statuses."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rocaudit.record.outcomes import Check

REFUSED, NOT_MET, INTERRUPTED = 2, 3, 130

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")]
Formats = Annotated[
    str,
    typer.Option("--format", metavar="LIST", help="Any of html, pdf, docx, xlsx and figures, or json for no document."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier report in that folder.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="Threads; all cores by default. Changes no number.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The text's encoding, if it is misread.")]
ReportFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A report's folder.")]
WithoutTemplates = Annotated[
    bool,
    typer.Option("--without-templates", help="Use rocaudit's own templates in place of the report's replaced ones."),
]

_LABELS = {"passed": "Proved", "limit": "Not proved", "undecided": "Undecided", "mismatch": "Mismatch"}


def say(message: str) -> None:
    """One line on standard error. Users' text in it cannot control the terminal."""
    from rocaudit.text import one_line

    typer.echo(one_line(message), err=True)


def say_checks(checks: Iterable["Check"]) -> None:
    """The worst come last, where they are seen."""
    for check in sorted(checks, key=lambda check: list(_LABELS).index(check.outcome)):
        say(f"{_LABELS[check.outcome]}: {check.text}")
        for detail in check.details:
            say(f"- {detail}")
