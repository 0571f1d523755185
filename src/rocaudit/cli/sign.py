"""`rocaudit sign`."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rocaudit.cli.common import ReportFolder, say, say_checks
from rocaudit.errors import InputError


def sign(
    folder: ReportFolder,
    meaning: Annotated[Literal["authored", "reviewed", "approved"], typer.Option(help="What you sign as having done.")],
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your key and certificate, as PKCS#12 (.p12 or .pfx).")
    ] = None,
    pkcs11: Annotated[
        Path | None, typer.Option(metavar="LIBRARY", help="Use a smart card, through its PKCS#11 library.")
    ] = None,
    card: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The card's label or serial number, if there are several.")
    ] = None,
    key_label: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The key's label or id, if several on the card can sign.")
    ] = None,
    timestamp_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this RFC 3161 authority for a timestamp. [default: none]")
    ] = None,
    accept_unproved: Annotated[
        bool, typer.Option("--accept-unproved", help="Sign though verify cannot prove a document.")
    ] = False,
) -> None:
    """Add your digital signature to report.pdf, and write the printable signatures.pdf beside it.

    The key's password or the card's PIN is asked for, or taken from ROCAUDIT_KEY_PASSWORD.
    """
    from rocaudit.progress import progress_bar
    from rocaudit.record import sign as signing

    secret = "card's PIN" if pkcs11 else "key's password"

    def ask() -> str:
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(
                f"The {secret} is needed, and there is no terminal to ask on.", f"Set {signing.PASSWORD_VARIABLE}."
            )
        return str(typer.prompt(f"The {secret}", hide_input=True, err=True))

    opening: AbstractContextManager[Any]
    if key and not pkcs11:
        if card or key_label:
            raise InputError("--card and --key-label apply only to a smart card.", "Drop them, or use --pkcs11.")
        opening = signing.key_in_file(key, ask)
    elif pkcs11 and not key:
        opening = signing.key_on_card(pkcs11, card, key_label, ask)
    else:
        raise InputError("Signing needs one key.", "Give either --key for a file, or --pkcs11 for a smart card.")
    authority = None if timestamp_url is None else signing.timestamp_authority(timestamp_url)
    with opening as opened, progress_bar() as progress:
        signature, unproved = signing.sign(folder, opened, meaning, accept_unproved, progress, authority)
    say_checks(unproved)
    say(f"Signed {folder}: {signature}{', with a timestamp' if signature.timestamped else ''}.")
