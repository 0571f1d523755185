"""Whether each signature is sound, covers the folder as it is now, and comes from a trusted certificate."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from rocaudit.record.check_files import Folder
from rocaudit.record.files import PDF, PLAN, SIGNATURES
from rocaudit.record.folder import is_signed
from rocaudit.record.outcomes import Check
from rocaudit.record.signature import Signature, require_pyhanko, vouched_for

if TYPE_CHECKING:
    from rocaudit.record.pades import Examined

UNSIGNED = "not signed"


def check_signatures(folder: Folder, trust: Sequence[Path]) -> tuple[list[Signature], list[Check]]:
    pdf = folder.contents.get(PDF, b"")
    if not is_signed(pdf):
        return [], [_unsigned(folder, trust)]
    require_pyhanko(f"{PDF} is signed, and checking that")
    from rocaudit.record import certificates, pades

    roots = certificates.read_roots(trust)
    try:
        examined = pades.examine(pdf, roots)
    except Exception:  # A damaged file can fail in any way.
        return [], [Check("mismatch", f"The signatures in {PDF} are damaged and cannot be read.")]
    if not examined:
        return [], [_unsigned(folder, trust)]

    checks: list[Check] = []
    for number, each in enumerate(examined, 1):
        now = vouched_for(folder.results, folder.contents) if folder.results else {}
        if folder.results and PLAN in folder.unchecked:
            now[PLAN] = folder.results.plan_sha256
        if each is not examined[-1]:
            # Each signer writes the record anew, so only the last one vouches for it.
            now.pop(SIGNATURES, None)
            now |= {name: digest for name, digest in each.hashes.items() if name == SIGNATURES}
        judged = _judge(f"Signature {number}, {each.signature},", each, now, bool(trust))
        checks.append(judged)
        if judged.outcome == "passed":
            checks += [*_purpose(number, each), *_time(number, each)]
    records = [None, *(each.hashes.get(SIGNATURES) for each in examined)]
    if records[-1] and records[-1] == records[-2]:
        checks.append(Check("limit", f"That {SIGNATURES} lists every signature: the last signer could not renew it."))
    if trust and all(each.timestamp for each in examined):
        limit = "That no certificate was revoked."
    elif trust:
        limit = "The times of signing that are from the signers' clocks alone, or that no certificate was revoked."
    else:
        limit = "Who signed: anyone can make a certificate in any name. Give the issuer's certificate with --trust."
    return [each.signature for each in examined], [*checks, Check("limit", limit)]


def _unsigned(folder: Folder, trust: Sequence[Path]) -> Check:
    if SIGNATURES in folder.contents:
        return Check("mismatch", f"There is a signature record, {SIGNATURES}, but no signature in {PDF}.")
    if trust:
        return Check("mismatch", "--trust asks for a trusted signature, and the report has none.")
    return Check(
        "limit",
        "Who made the report, or when. It is not signed, and a manifest shows consistency, not authorship: "
        "anyone can write a whole new folder.",
        code=UNSIGNED,
    )


def _judge(label: str, examined: "Examined", now: Mapping[str, str], has_roots: bool) -> Check:
    signature, signed = examined.signature, examined.hashes
    certificate = (f"issuer: {signature.issuer}", f"certificate SHA-256: {signature.fingerprint}")
    if examined.fault:
        return Check("mismatch", f"{label} is broken: {examined.fault}.")
    if not signed:
        return Check("mismatch", f"{label} was not made by `rocaudit sign`, and binds no results.")
    if changed := [name for name in {**signed, **now} if signed.get(name) != now.get(name)]:
        return Check("mismatch", f"{label} was given for another version of: {', '.join(changed)}.")
    if has_roots and not examined.trusted:
        return Check("mismatch", f"{label} is intact, but its certificate is not trusted under --trust.", certificate)
    if not examined.trusted:
        standing = "not trusted, since no --trust was given"
    elif examined.other_purposes:
        standing = "from a trusted issuer, but for another purpose"
    else:
        standing = "trusted"
    if examined.expires < datetime.now(UTC):
        standing += f"; it expired on {examined.expires:%Y-%m-%d}"
    text = f"{label} is intact and binds every file and the data's hash. Its certificate is {standing}."
    return Check("passed", text, certificate)


def _purpose(number: int, examined: "Examined") -> Iterator[Check]:
    """No mismatch, since release 0.1 signed with such certificates."""
    if examined.other_purposes:
        yield Check(
            "limit",
            f"That the certificate of signature {number} may sign documents: "
            f"its extended key usage is {examined.other_purposes}.",
        )


def _time(number: int, examined: "Examined") -> Iterator[Check]:
    if (timestamp := examined.timestamp) is None:
        return
    certificate = (f"issuer: {timestamp.issuer}", f"certificate SHA-256: {timestamp.fingerprint}")
    if timestamp.trusted:
        yield Check("passed", f"Signature {number} was {timestamp}. That authority is trusted.", certificate)
    else:
        cause = "is not trusted under --trust" if timestamp.for_timestamping else "is not issued for timestamping"
        text = f"That signature {number} was {timestamp}: the timestamp is intact, but its certificate {cause}."
        yield Check("limit", text, certificate)
    if not timestamp.agrees_with(examined.signature):
        yield Check("limit", f"The time that signature {number} states, {examined.signature.when}: it was {timestamp}.")
