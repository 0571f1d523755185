"""`rocaudit overview`."""

from pathlib import Path
from typing import Annotated

import typer

from rocaudit.cli.common import Force, Formats, Out, say


def overview(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Up to 200 report folders.")],
    out: Out,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The document's title.")] = "Overview of models",
    formats: Formats = "html,pdf",
    force: Force = False,
) -> None:
    """Check many report folders, and write one short document with a row for each model, worst first."""
    from rocaudit.overview.folder import write_overview
    from rocaudit.progress import progress_bar
    from rocaudit.record.files import FORMATS
    from rocaudit.record.folder import chosen_formats
    from rocaudit.report.wording.names import counted

    with progress_bar() as progress:
        written = write_overview(folders, out, title, chosen_formats(formats, FORMATS), force, progress)
    entries = written.entries
    say(
        f"Checked {counted(len(written.reports), 'report')}: the files have their hashes, and the CSV, plan and "
        "verdict agree with the results. Signatures, the documents' text and the data are for `rocaudit verify`."
    )
    say(
        f"{counted(len(entries), 'model')}: {sum(e.summary.verdict == 'not_met' for e in entries)} with criteria not "
        f"met, {sum(e.lights['red'] > 0 for e in entries)} with a red light, "
        f"{sum(e.overdue > 0 for e in entries)} with an overdue action."
    )
    say(f"Wrote {out}")
