"""`rocaudit qualify`."""

from typing import Annotated

import typer

from rocaudit.cli.common import NOT_MET, Force, Out, say

Formats = Annotated[str, typer.Option("--format", metavar="LIST", help="html, pdf or both, or json for no document.")]


def qualify(out: Out, formats: Formats = "html,pdf", force: Force = False) -> None:
    """Run worked examples on this installation, and write a dated record to sign."""
    from rocaudit.record.folder import check_target, chosen_formats

    chosen = chosen_formats(formats)
    check_target(out, force)
    from rocaudit.qualification import checks
    from rocaudit.qualification.folder import write_qualification

    record, failures = checks.qualify()
    for failure in failures:
        say(f"Failed: {failure}")
    write_qualification(record, out, chosen, force)
    say(f"{sum(check.passed for check in record.checks)} of {len(record.checks)} checks passed.")
    say(f"Wrote {out}")
    if not record.passed:
        raise typer.Exit(NOT_MET)
