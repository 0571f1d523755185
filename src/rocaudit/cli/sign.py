"""`rocaudit sign`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rocaudit.cli.common import ReportFolder, say, say_checks
from rocaudit.errors import InputError


def sign(
    folder: ReportFolder,
    key: Annotated[Path, typer.Option(metavar="FILE", help="Your key and certificate, as PKCS#12 (.p12 or .pfx).")],
    meaning: Annotated[Literal["authored", "reviewed", "approved"], typer.Option(help="What you sign as having done.")],
    accept_unproved: Annotated[
        bool, typer.Option("--accept-unproved", help="Sign though verify cannot prove a document.")
    ] = False,
) -> None:
    """Add your digital signature to report.pdf, and write the printable signatures.pdf beside it.

    The key's password is asked for, or taken from ROCAUDIT_KEY_PASSWORD.
    """
    from rocaudit.progress import progress_bar
    from rocaudit.record import sign as signing

    def ask() -> str:
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(
                "The key does not open without a password, and there is no terminal to ask on.",
                f"Set {signing.PASSWORD_VARIABLE}.",
            )
        return str(typer.prompt("The key's password", hide_input=True, err=True))

    opened = signing.load_key(key, ask)
    with progress_bar() as progress:
        signature, unproved = signing.sign(folder, opened, meaning, accept_unproved, progress)
    say_checks(unproved)
    say(f"Signed {folder}: {signature}.")
