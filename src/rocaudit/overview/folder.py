"""Checking the report folders, and writing the overview's own."""

import json
from collections.abc import Sequence
from pathlib import Path

from rocaudit.analysis.run import software
from rocaudit.errors import InputError, quoted
from rocaudit.model.provenance import report_date
from rocaudit.overview.page import Overview
from rocaudit.plan.schema import Analysis
from rocaudit.progress import Progress
from rocaudit.record.atomic import write_folder
from rocaudit.record.earlier import Checked, checked
from rocaudit.record.files import HTML, OVERVIEW, PDF, RESULTS
from rocaudit.record.folder import check_can_make, check_target
from rocaudit.record.manifest import MANIFEST, Input, Manifest
from rocaudit.report.exports import exported

MOST_FOLDERS = 200


def write_overview(
    folders: Sequence[Path], out: Path, title: str, chosen: set[str], force: bool, progress: Progress
) -> Overview:
    if (out / RESULTS).exists():
        raise InputError(f"{quoted([out])} holds a report, which an overview never replaces.", "Choose another --out.")
    # A pattern such as reports/* also matches the last overview.
    folders = [folder for folder in folders if not (folder.resolve() == out.resolve() and (out / OVERVIEW).exists())]
    if not 0 < len(folders) <= MOST_FOLDERS:
        raise InputError(
            f"An overview takes 1 to {MOST_FOLDERS} report folders, and {len(folders):,} are given.",
            "Split them by portfolio, or leave out the oldest.",
        )
    check_target(out, force)
    check_can_make(chosen)
    overview = Overview(title, report_date(), software(), _all_checked(folders, progress))

    contents = {OVERVIEW: f"{json.dumps(overview.as_data(), indent=1, ensure_ascii=False)}\n".encode()}
    if chosen:
        progress.stage("Drawing the overview")
        page = overview.html()
        if "html" in chosen:
            contents[HTML] = page.encode()
        contents |= exported(page, overview.results, chosen)
        if "pdf" in chosen:
            from rocaudit.report.pdf import render_pdf

            progress.stage("Typesetting the PDF")
            contents[PDF] = render_pdf(page)
    check_target(out, force)
    write_folder(out, contents | {MANIFEST: _manifest(overview).listing(contents).as_bytes()})
    return overview


def _all_checked(folders: Sequence[Path], progress: Progress) -> list[Checked]:
    """Each report once, in the order of their hashes. One error names all the folders that fail."""
    reports, refusals = {}, {}
    progress.stage("Checking the folders")
    for folder in folders:
        try:
            if (folder / OVERVIEW).exists():
                raise InputError(f"{quoted([folder])} holds an overview, not a report.", "Leave it out.")
            report = checked(folder)
            reports[report.sha256] = report
        except InputError as refusal:
            refusals[folder] = str(refusal)
    if refusals:
        first, *others = refusals
        raise InputError(refusals[first] + (f" These fail too: {quoted(others)}." if others else ""))
    return [reports[digest] for digest in sorted(reports)]


def _manifest(overview: Overview) -> Manifest:
    return Manifest(
        generator="rocaudit",
        document_id=overview.document_id,
        date=overview.date,
        # Nothing is drawn at random, and a manifest must have a seed.
        seed=Analysis().seed,
        software=overview.software,
        inputs={
            f"report {number}": Input(name=report.results.document_id, sha256=report.sha256)
            for number, report in enumerate(overview.reports, 1)
        },
        files={},
    )
