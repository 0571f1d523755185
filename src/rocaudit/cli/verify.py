"""`rocaudit verify`."""

from pathlib import Path
from typing import Annotated

import typer

from rocaudit.cli.common import NOT_MET, Encoding, Jobs, ReportFolder, Sheet, say, say_checks
from rocaudit.errors import InputError

UNDECIDED = 4
_ENDINGS = {
    "passed": (0, "Verified: every check that was made passed."),
    "mismatch": (NOT_MET, "Failed: see each mismatch above."),
    "undecided": (UNDECIDED, "Undecided: this installation can neither confirm the report nor show it to be changed."),
}


def verify(
    folder: ReportFolder,
    data: Annotated[str | None, typer.Option(metavar="FILE", help="Recompute every number from this table.")] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A credit baseline. [default: its name, beside the data]")
    ] = None,
    join: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Each joined file, in order. [default: their names, beside the data]"),
    ] = None,
    trust: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Certificates that signers must chain to. Repeatable.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
) -> None:
    """Check a report's files, documents and signatures, offline.

    It exits 3 on any mismatch, and 4 if other software versions leave a check or a criterion undecided.
    """
    if data is None and (baseline or join or sheet or encoding):
        raise InputError("--baseline, --join, --sheet and --encoding apply only to recomputing.", "Give --data too.")
    from rocaudit.cli.background import background_documents, formats_in
    from rocaudit.progress import progress_bar
    from rocaudit.record import verify as checking
    from rocaudit.record.check_data import Inputs
    from rocaudit.report.wording.names import counted

    inputs = None if data is None else Inputs(data, baseline, sheet, encoding, jobs, join or ())
    with background_documents(formats_in(folder), jobs) as (_, make), progress_bar() as progress:
        found = checking.verify(folder, progress, inputs, trust or (), make=make)
    say_checks(found.checks)
    status, ending = _ENDINGS[found.outcome]
    say(f"{ending} {counted(len(found.having('limit')), 'thing was', 'things were')} not proved.")
    raise typer.Exit(status)
