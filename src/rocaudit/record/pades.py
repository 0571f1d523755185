"""PAdES signatures through pyHanko. Import this only after `require_pyhanko`. Nothing here uses the network."""

import io
import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rocaudit.errors import InputError, quoted
from rocaudit.record.pdf_updates import only_signed_since
from rocaudit.record.signature import Signature, from_reason
from rocaudit.text import one_line

with warnings.catch_warnings():
    # pyHanko imports key types that cryptography has deprecated.
    warnings.simplefilter("ignore")
    from asn1crypto import pem, x509
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import fields, signers, validation
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

# They log a traceback for each thing that they also return as a status.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

Key = signers.SimpleSigner
_SIGNING_USES = {"digital_signature", "non_repudiation"}
_SMALLEST_KEY_BITS = {"rsa": 2048, "ec": 256}


@dataclass(frozen=True)
class Examined:
    """`fault` is empty if the signature is sound and the PDF has gained nothing since but other signatures."""

    signature: Signature
    hashes: dict[str, str]
    fault: str
    trusted: bool
    expires: datetime


def open_key(content: bytes, password: str | None) -> Key | None:
    """None if the password is wrong, which cannot be told from a damaged file."""
    from cryptography.hazmat.primitives.serialization import pkcs12

    secret = password.encode(errors="surrogateescape") if password else None
    with warnings.catch_warnings():
        # Windows exports BER, which cryptography reads with a warning.
        warnings.simplefilter("ignore")
        try:
            private_key, certificate, _ = pkcs12.load_key_and_certificates(content, secret)
        except ValueError:
            return None
        if private_key is None or certificate is None:
            raise InputError("The key file lacks a private key or its certificate.", "Export it again with both.")
        key: Key = Key.load_pkcs12_data(content, (), secret)
    return key


def check_key(key: Key, now: datetime) -> None:
    certificate: Any = key.signing_cert
    start, end = certificate.not_valid_before, certificate.not_valid_after
    if not start <= now <= end:
        raise InputError(
            f"The certificate is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d}.", "Sign with a current one."
        )
    if certificate.key_usage_value is not None and not _SIGNING_USES & certificate.key_usage_value.native:
        raise InputError("The certificate is not issued for signing.", "Use one that allows digital signatures.")
    least = _SMALLEST_KEY_BITS.get(certificate.public_key.algorithm)
    if least is None or certificate.public_key.bit_size < least:
        raise InputError(
            "The key is too short, or of a kind that PDF/A does not allow.",
            "Use RSA of at least 2048 bits, or ECDSA of at least 256.",
        )


def describe(certificate: Any, meaning: str, time: datetime) -> Signature:
    subject, issuer = (one_line(name.human_friendly) for name in (certificate.subject, certificate.issuer))
    common = certificate.subject.native.get("common_name", subject)
    name = one_line(common if isinstance(common, str) else ", ".join(common))
    return Signature(name, meaning, time, subject, issuer, certificate.sha256.hex())


class _ArchivalWriter(IncrementalPdfFileWriter):
    """For an ECDSA key pyHanko would declare PDF 2.0, and PDF/A-2 rests on 1.7."""

    def ensure_output_version(self, version: tuple[int, int]) -> None:
        pass

    def register_extension(self, ext: Any) -> None:
        if ext.base_version != "/2.0":
            super().register_extension(ext)


def add_signature(pdf: bytes, key: Key, signature: Signature, reason: str, number: int) -> bytes:
    """Appended and invisible, which leaves earlier signatures, PDF/A and PDF/UA intact."""

    class AtStatedTime(signers.PdfSigner):
        """The signature binds the printed record, so its time is fixed before it is made."""

        def init_signing_session(self, *arguments: Any, **options: Any) -> Any:
            session = super().init_signing_session(*arguments, **options)
            session.system_time = signature.time
            return session

    field = fields.SigFieldSpec(f"Signature{number}", readable_field_name=f"Signature {number}")
    metadata = signers.PdfSignatureMetadata(
        field.sig_field_name, name=signature.name, reason=reason, subfilter=fields.SigSeedSubFilter.PADES
    )
    signed = io.BytesIO()
    AtStatedTime(metadata, key, new_field_spec=field).sign_pdf(_ArchivalWriter(io.BytesIO(pdf)), output=signed)
    return signed.getvalue()


def read_roots(paths: Sequence[Path]) -> list[Any]:
    roots = []
    for path in paths:
        try:
            content = path.read_bytes()
            blocks = pem.unarmor(content, multiple=True) if pem.detect(content) else [("CERTIFICATE", {}, content)]
            found = [x509.Certificate.load(der) for kind, _, der in blocks if kind == "CERTIFICATE"]
            if not [certificate.subject.native for certificate in found]:
                raise ValueError
        except (OSError, ValueError, TypeError) as error:
            cause = getattr(error, "strerror", None) or "it holds no certificate"
            raise InputError(f"Cannot read {quoted([path])}: {cause}.", "Give --trust a PEM or DER file.") from None
        roots += found
    return roots


def examine(pdf: bytes, roots: Sequence[Any]) -> list[Examined]:
    """Each signature, oldest first. A damaged file can raise anything."""
    embedded = sorted(PdfFileReader(io.BytesIO(pdf)).embedded_signatures, key=lambda each: each.signed_revision)
    return [_examine(each, pdf, roots, last=each is embedded[-1]) for each in embedded]


def _examine(embedded: Any, pdf: bytes, roots: Sequence[Any], last: bool) -> Examined:
    meaning, hashes = from_reason(str(embedded.sig_object.get("/Reason", "")))
    signature = describe(embedded.signer_cert, meaning, embedded.self_reported_timestamp)
    # Judged as on the day of signing, since an audit may come after the certificate has expired.
    context = ValidationContext(trust_roots=list(roots), moment=signature.time, allow_fetching=False)
    uses = KeyUsageConstraints(key_usage=_SIGNING_USES if embedded.signer_cert.key_usage_value else ())
    status = validation.validate_pdf_signature(embedded, context, context, key_usage_settings=uses, skip_diff=True)
    if not (status.intact and status.valid):
        fault = "the signed bytes or the signature itself were changed"
    elif last and status.coverage != validation.SignatureCoverageLevel.ENTIRE_FILE:
        fault = "the PDF was added to after it"
    elif not last and not (
        status.coverage == validation.SignatureCoverageLevel.ENTIRE_REVISION
        and only_signed_since(pdf[: embedded.byte_range[2] + embedded.byte_range[3]], pdf)
    ):
        fault = "the PDF was edited after it"
    else:
        fault = ""
    return Examined(signature, hashes, fault, status.trusted, embedded.signer_cert.not_valid_after)
