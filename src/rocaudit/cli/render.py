"""`rocaudit render`."""

from rocaudit.cli.common import Force, Formats, Out, ReportFolder, WithoutTemplates, say, say_checks


def render(
    folder: ReportFolder,
    out: Out,
    formats: Formats = "html,pdf",
    force: Force = False,
    without_templates: WithoutTemplates = False,
) -> None:
    """Make the documents again from results.json, without the data. The folder must pass verification."""
    from rocaudit.progress import progress_bar
    from rocaudit.record.folder import check_target, chosen_formats, write_again
    from rocaudit.record.verify import verified

    chosen = chosen_formats(formats)
    check_target(out, force)
    with progress_bar() as progress:
        report = verified(folder, progress, excused=["document missing"])
        own = without_templates or bool(report.manifest.without_templates)
        write_again(report.results, report.contents, report.manifest, out, chosen, force, progress, own)
    if report.unproved:
        say(f"{folder} passes verification, with these limits.")
    say_checks(report.unproved)
    say(f"Wrote {out}")
