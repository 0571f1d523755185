"""`rocaudit check`."""

from pathlib import Path
from typing import Annotated

import typer

from rocaudit.cli.common import Jobs, say


def check(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A TOML plan.")],
    data: Annotated[str | None, typer.Argument(help="A table to check it against. Without one, none is read.")] = None,
    jobs: Jobs = None,
) -> None:
    """Check a plan, and print its protocol's SHA-256. It shows no result and writes nothing.

    File the hash before you see the data: the report will state the same one.
    """
    from rocaudit.plan.build import build_plan
    from rocaudit.progress import progress_bar
    from rocaudit.report.wording.names import Names

    built = build_plan(plan, {})
    if data is None:
        say("The plan is valid. Its columns, and whether each criterion selects one estimate, need the data.")
    else:
        from rocaudit.analysis.run import with_fewest_resamples
        from rocaudit.api.validation import results_of

        with progress_bar() as progress:
            results = results_of(data, with_fewest_resamples(built), progress, jobs)
        by_endpoint = ", ".join(f"{own.rows.analysed:,} for {own.name}" for own in results.endpoints)
        read, analysed = Names.of(results).counted(results.rows.read), by_endpoint or f"{results.rows.analysed:,}"
        say(f"The plan is valid and fits the data: of {read}, it would analyse {analysed}.")
    say("The protocol's SHA-256:")
    typer.echo(built.protocol_sha256)
