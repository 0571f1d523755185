"""`rocaudit demo`."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Literal

import typer

from rocaudit.cli.common import Force, Formats, Jobs, say
from rocaudit.cli.report import run_report


def demo(
    profile: Annotated[
        Literal["general", "clinical", "credit", "readers", "survival"], typer.Option(help="Which demo.")
    ] = "general",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: reports/demo-PROFILE]")] = None,
    jobs: Jobs = None,
    formats: Formats = "html,pdf",
    force: Force = False,
) -> None:
    """Write a report on simulated data that ship with rocaudit. It exits 0 whatever the verdict."""
    with as_file(files("rocaudit.demo").joinpath(f"{profile}.toml")) as plan:
        # The default folder is the demo's own, so running it again replaces the last run.
        run_report(None, plan, {}, out or Path("reports", f"demo-{profile}"), formats, force or out is None, jobs)
        say(f"Its plan is {plan}, and the simulated data are beside it.")
