"""`rocaudit render`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from rocaudit.cli.common import Force, Formats, Out, ReportFolder, WithoutTemplates, say, say_checks


def render(
    folder: ReportFolder,
    out: Out,
    plan: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Apply this plan's title, [report], [style] and [statements]."),
    ] = None,
    formats: Formats = "html,pdf",
    force: Force = False,
    without_templates: WithoutTemplates = False,
) -> None:
    """Make the documents again from results.json, without the data. The folder must pass verification.

    A plan must have the report's protocol. It may be the folder's own plan.toml, edited.
    """
    from rocaudit.cli.background import background_documents, formats_in
    from rocaudit.plan.build import build_plan
    from rocaudit.progress import progress_bar
    from rocaudit.record.files import FORMATS, PLAN
    from rocaudit.record.folder import check_target, chosen_formats, data_files, write_again
    from rocaudit.record.new_words import with_new_words
    from rocaudit.record.verify import verified

    chosen = chosen_formats(formats, FORMATS)
    built = build_plan(plan, {}) if plan else None
    check_target(out, force)
    with background_documents(chosen | formats_in(folder)) as (check_can_make, make), progress_bar() as progress:
        if "pdf" in chosen:
            check_can_make()
        edits_own_plan = plan is not None and plan.resolve() == Path(os.path.realpath(folder), PLAN)
        report = verified(folder, progress, excused=["document missing"], without_plan=edits_own_plan, make=make)
        results = with_new_words(report.results, built) if built else report.results
        write_again(
            results,
            data_files(results) if built else report.contents,
            out,
            chosen,
            force,
            progress,
            without_templates=without_templates or (not built and bool(report.manifest.without_templates)),
            other_wording=not (built or report.manifest.worded_here),
            make=make,
        )
    if report.unproved:
        say(f"{folder} passes verification, with these limits.")
    say_checks(report.unproved)
    say(f"Wrote {out}")
