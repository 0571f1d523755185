"""Whose a certificate is, what it may sign, and reading trusted ones. Import this only after `require_pyhanko`."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from asn1crypto import cms, pem, x509

from rocaudit.errors import InputError, quoted
from rocaudit.text import listed, one_line

SIGNING_USES = {"digital_signature", "non_repudiation"}
_DOCUMENT_PURPOSES = {
    "2.5.29.37.0",  # Any purpose
    "1.3.6.1.5.5.7.3.4",  # Email protection, which is what most staff certificates have
    "1.3.6.1.5.5.7.3.36",  # Document signing
    "1.3.6.1.4.1.311.10.3.12",  # Microsoft's document signing
    "1.2.840.113583.1.1.5",  # Adobe's authentic documents
}
_SMALLEST_KEY_BITS = {"rsa": 2048, "ec": 256}


def common_name(certificate: Any) -> str:
    """The last is the most specific: Active Directory puts CN=Users before the person's own."""
    parts = [part for level in certificate.subject.chosen for part in level]
    names = [part["value"].native for part in parts if part["type"].native == "common_name"]
    return one_line(names[-1] if names else certificate.subject.human_friendly)


def other_purposes(certificate: Any) -> str:
    """In words, what its extended key usage confines it to. Empty if it may sign documents."""
    purposes = certificate.extended_key_usage_value
    if purposes is None or _DOCUMENT_PURPOSES & {purpose.dotted for purpose in purposes}:
        return ""
    return listed(purpose.native.replace("_", " ") for purpose in purposes) or "no purpose"


def refusal(certificate: Any) -> InputError | None:
    """Why it cannot sign a report today, if it cannot."""
    start, end = certificate.not_valid_before, certificate.not_valid_after
    if not start <= datetime.now(UTC) <= end:
        return InputError(
            f"The certificate is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d}.", "Sign with a current one."
        )
    if certificate.key_usage_value is not None and not SIGNING_USES & certificate.key_usage_value.native:
        return InputError("The certificate is not issued for signing.", "Use one that allows digital signatures.")
    if purposes := other_purposes(certificate):
        return InputError(
            f"The certificate is not issued for signing documents: its extended key usage is {purposes}.",
            "Use one for document signing or email protection.",
        )
    least = _SMALLEST_KEY_BITS.get(certificate.public_key.algorithm)
    if least is None or certificate.public_key.bit_size < least:
        return InputError(
            "The key is too short, or of a kind that PDF/A does not allow.",
            "Use RSA of at least 2048 bits, or ECDSA of at least 256.",
        )
    return None


def read_roots(paths: Sequence[Path]) -> list[Any]:
    roots = []
    for path in paths:
        try:
            found = list(_certificates(path.read_bytes()))
            if not [certificate.subject.native for certificate in found]:
                raise ValueError
        except (OSError, ValueError, TypeError, KeyError) as error:
            cause = getattr(error, "strerror", None) or "it holds no certificate"
            raise InputError(
                f"Cannot read {quoted([path])}: {cause}.", "Give --trust a PEM, DER or PKCS#7 (.p7b) file."
            ) from None
        roots += found
    return roots


def _certificates(content: bytes) -> Iterator[Any]:
    blocks = pem.unarmor(content, multiple=True) if pem.detect(content) else [("CERTIFICATE", {}, content)]
    for kind, _, der in blocks:
        if kind not in ("CERTIFICATE", "PKCS7", "CMS"):
            continue
        # The label does not tell them apart: Windows writes CERTIFICATE above a PKCS#7 bundle too.
        try:
            bundle = cms.ContentInfo.load(der)["content"]["certificates"]
        except ValueError:
            yield x509.Certificate.load(der)
        else:
            yield from (each.chosen for each in bundle if each.name == "certificate")
