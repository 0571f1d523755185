"""Adding one signature to a report's folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from rocaudit import text
from rocaudit.errors import InputError, quoted
from rocaudit.progress import Progress
from rocaudit.record.atomic import replace_files
from rocaudit.record.check_documents import UNPROVED_DOCUMENT
from rocaudit.record.check_signatures import UNSIGNED
from rocaudit.record.files import PDF, SIGNATURES
from rocaudit.record.manifest import MANIFEST
from rocaudit.record.outcomes import Check
from rocaudit.record.signature import Signature, as_reason, require, require_pyhanko, vouched_for
from rocaudit.record.verify import Verified, verified
from rocaudit.report import pdf
from rocaudit.report.context import context
from rocaudit.report.filters import result_filters
from rocaudit.report.html import environment
from rocaudit.report.pdf.typesetter import has_pango

if TYPE_CHECKING:
    from rocaudit.record.pades import Key, TimeStamper

PASSWORD_VARIABLE = "ROCAUDIT_KEY_PASSWORD"


@contextmanager
def key_in_file(path: Path, ask: Callable[[], str]) -> Iterator["Key"]:
    """`ask` gives the password, if the file needs one and the environment has none."""
    require_pyhanko("Signing")
    from rocaudit.record import certificates, pades

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the key {quoted([path])}: {error.strerror}.", "Check the path.") from None
    key = pades.open_key(content, None) or pades.open_key(content, os.environ.get(PASSWORD_VARIABLE) or ask())
    if key is None:
        raise InputError(
            f"Cannot open the key {quoted([path])}: the password is wrong, or it is not a PKCS#12 file.",
            "Check the password, and give a .p12 or .pfx file.",
        )
    if refusal := certificates.refusal(key.signing_cert):
        raise refusal
    yield key


def key_on_card(
    library: Path, card: str | None, label: str | None, ask: Callable[[], str]
) -> AbstractContextManager["Key"]:
    require_pyhanko("Signing")
    require("pkcs11", "python-pkcs11", "A smart card")
    from rocaudit.record.smart_card import card_key

    return card_key(library, card, label, os.environ.get(PASSWORD_VARIABLE), ask)


def timestamp_authority(url: str) -> "TimeStamper":
    require_pyhanko("Signing")
    from rocaudit.record.timestamp import Authority

    return Authority(url)


def sign(
    folder: Path, key: "Key", meaning: str, accept_unproved: bool, progress: Progress, authority: "TimeStamper | None"
) -> tuple[Signature, list[Check]]:
    """The new signature, and what was not proved of the folder that it was put on."""
    from rocaudit.record import pades

    report = verified(folder, progress)
    if PDF not in report.contents:
        raise InputError(f"{quoted([folder])} has no {PDF} to sign.", "Make one with `rocaudit render`.")
    for check in sorted(report.unproved, key=lambda check: PDF not in check.text):
        if check.code == UNPROVED_DOCUMENT and not accept_unproved:
            raise InputError(
                f"Nothing was signed. Not proved: {check.text}",
                "To sign the documents as they are, read them, and then add --accept-unproved.",
            )
    now = datetime.now(UTC).replace(microsecond=0)
    signature = pades.describe(key.signing_cert, meaning, now, timestamped=authority is not None)
    for earlier in report.signatures:
        if (earlier.fingerprint, earlier.meaning) == (signature.fingerprint, meaning):
            raise InputError(f"The report was already {earlier}.", "Choose another key or meaning.")

    progress.stage("Signing")
    signatures = [*report.signatures, signature]
    written, unproved = {}, [check for check in report.unproved if check.code != UNSIGNED]
    if has_pango():
        written[SIGNATURES] = pdf.render_pdf(record_page(report, signatures))
    else:
        text = f"That a printed record lists this signature: {SIGNATURES} cannot be typeset without Pango."
        unproved.append(Check("limit", text))
    reason = as_reason(meaning, vouched_for(report.results, report.contents | written))
    written[PDF] = pades.add_signature(report.contents[PDF], key, signature, reason, len(signatures), authority)
    _check_signed(written[PDF])
    written[MANIFEST] = report.manifest.listing(written).as_bytes()
    replace_files(folder, report.on_disk, written)
    return signature, unproved


def _check_signed(signed: bytes) -> None:
    """A signature cannot be taken back, so one that `verify` would doubt is never written."""
    from rocaudit.record import pades

    advice = "Nothing was signed. Check the key, and any timestamp authority."
    try:
        examined = pades.examine(signed, ())
    except ValueError as error:
        raise InputError(f"The signed PDF would not verify: {text.one_line(str(error))}.", advice) from None
    if faults := [each.fault for each in examined if each.fault]:
        raise InputError(f"The signed PDF would not verify: {faults[0]}.", advice)
    signature, timestamp = examined[-1].signature, examined[-1].timestamp
    if timestamp and not timestamp.for_timestamping:
        raise InputError(
            f"The certificate of {timestamp.authority} is not issued for timestamping. Nothing was signed.",
            "Name another authority.",
        )
    if timestamp and not timestamp.agrees_with(signature):
        raise InputError(
            f"This computer's clock gave {signature.when}, but the signature was {timestamp}. Nothing was signed.",
            "Set the clock, and sign again.",
        )


def record_page(report: Verified, signatures: Sequence[Signature]) -> str:
    """From rocaudit's own templates alone, so that no house style can alter who is shown to have signed."""
    own = environment(context(report.results), replaced={})
    own.filters.update(result_filters(report.results, report.results))
    hashes = vouched_for(report.results, report.contents)
    hashes.pop(SIGNATURES, None)
    page = own.get_template("signatures.html.j2").render(signatures=signatures, hashes=hashes)
    return text.printable(page)
