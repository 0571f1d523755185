"""`rocaudit init`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from rocaudit.cli.common import Encoding, Sheet, say
from rocaudit.errors import InputError, quoted


def init(
    data: Annotated[list[Path], typer.Argument(help="The table, and then any files to join to it.")],
    profile: Annotated[Literal["general", "clinical", "credit"], typer.Option(help="The kind of report.")] = "general",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file. [default: standard output]")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Propose a commented plan that fits the columns of one or more files."""
    from rocaudit.data.preview import preview
    from rocaudit.plan.base import UNDECIDED
    from rocaudit.starter import starter_plan
    from rocaudit.starter.wide_tables import likely_columns

    files = []
    for place, path in enumerate(data):
        seen = preview(path, None if place else sheet, encoding, likely_columns)
        files.append((_as_named_in(out, path), seen))
        if seen.unread:
            say(
                f"{path} is very wide, so {seen.unread:,} of its columns were not looked at: those away from its ends "
                "whose names suggest no role. The plan may name any of them."
            )
    plan = starter_plan(files, profile, encoding).encode()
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


def _as_named_in(plan: Path | None, path: Path) -> str:
    """A plan's paths start from its own folder."""
    if plan and not path.is_absolute():
        try:
            path = Path(os.path.relpath(path, plan.parent))
        except ValueError:  # On Windows, no relative path leads to another drive.
            path = path.absolute()
    try:
        return path.as_posix().encode().decode()
    except UnicodeEncodeError:
        raise InputError(f"The name {quoted([path])} is not UTF-8, so no plan can hold it.", "Rename it.") from None
