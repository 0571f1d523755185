"""`rocaudit init`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from rocaudit.cli.common import Encoding, Sheet, say
from rocaudit.errors import InputError, quoted


def init(
    data: Annotated[Path, typer.Argument(help="The table.")],
    profile: Annotated[Literal["general", "clinical", "credit"], typer.Option(help="The kind of report.")] = "general",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file. [default: standard output]")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Propose a commented plan that fits a file's columns."""
    from rocaudit.data.preview import preview
    from rocaudit.plan.base import UNDECIDED
    from rocaudit.starter import starter_plan

    file = Path(os.path.relpath(data, out.parent)) if out and not data.is_absolute() else data
    plan = starter_plan(preview(data, sheet, encoding), file.as_posix(), profile, encoding).encode()
    if out is None:
        typer.echo(plan, nl=False)
        return
    try:
        with out.open("xb") as written:
            written.write(plan)
    except OSError as error:
        raise InputError(f"Cannot write {quoted([out])}: {error.strerror}.", "Choose another --out.") from None
    task = f'Settle each "{UNDECIDED}" in it' if f'= "{UNDECIDED}"'.encode() in plan else "Check it"
    say(f"Wrote {out}. {task}, then run: rocaudit report --plan {out} --out reports/study")
