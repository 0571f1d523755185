"""PAdES signatures through pyHanko. Import this only after `require_pyhanko`."""

import io
import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from rocaudit.errors import InputError
from rocaudit.record.certificates import SIGNING_USES, common_name, other_purposes
from rocaudit.record.pdf_updates import only_signed_since
from rocaudit.record.signature import Signature, Timestamp, from_reason
from rocaudit.text import one_line

with warnings.catch_warnings():
    # pyHanko imports key types that cryptography has deprecated.
    warnings.simplefilter("ignore")
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import fields, signers, timestamps, validation
    from pyhanko.sign.general import SigningError
    from pyhanko.sign.validation.generic_cms import extract_tst_data_iter
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

# They log a traceback for each thing that they also return as a status.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

Key = signers.Signer
TimeStamper = timestamps.TimeStamper
# Two hexadecimal digits a byte, within PDF/A's longest string. Measuring the room would cost a second timestamp.
_ROOM_WITH_TIMESTAMP = 2 * 32_000


@dataclass(frozen=True)
class Examined:
    """`fault` is empty if the signature is sound and the PDF has gained nothing since but other signatures."""

    signature: Signature
    hashes: dict[str, str]
    fault: str
    trusted: bool
    expires: datetime
    other_purposes: str
    timestamp: Timestamp | None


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
        key: Key = signers.SimpleSigner.load_pkcs12_data(content, (), secret)
    return key


def describe(certificate: Any, meaning: str, time: datetime, timestamped: bool) -> Signature:
    subject, issuer = (one_line(name.human_friendly) for name in (certificate.subject, certificate.issuer))
    return Signature(common_name(certificate), meaning, time, subject, issuer, certificate.sha256.hex(), timestamped)


class _ArchivalWriter(IncrementalPdfFileWriter):
    """For an ECDSA key pyHanko would declare PDF 2.0, and PDF/A-2 rests on 1.7."""

    def ensure_output_version(self, version: tuple[int, int]) -> None:
        pass

    def register_extension(self, ext: Any) -> None:
        if ext.base_version != "/2.0":
            super().register_extension(ext)


def add_signature(
    pdf: bytes, key: Key, signature: Signature, reason: str, number: int, authority: TimeStamper | None = None
) -> bytes:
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
    signer = AtStatedTime(metadata, key, timestamper=authority, new_field_spec=field)
    room = _ROOM_WITH_TIMESTAMP if authority else None
    try:
        signer.sign_pdf(_ArchivalWriter(io.BytesIO(pdf)), bytes_reserved=room, output=signed)
    except SigningError as error:
        raise InputError(f"Nothing was signed: {one_line(str(error))}") from None
    return signed.getvalue()


def examine(pdf: bytes, roots: Sequence[Any]) -> list[Examined]:
    """Each signature, oldest first. A damaged file can raise anything. Nothing is fetched."""
    embedded = sorted(PdfFileReader(io.BytesIO(pdf)).embedded_signatures, key=lambda each: each.signed_revision)
    return [_examine(each, pdf, roots, last=each is embedded[-1]) for each in embedded]


def _examine(embedded: Any, pdf: bytes, roots: Sequence[Any], last: bool) -> Examined:
    meaning, hashes = from_reason(str(embedded.sig_object.get("/Reason", "")))
    certificate, token = (
        embedded.signer_cert,
        next(iter(extract_tst_data_iter(embedded.signer_info, signed=False)), None),
    )
    signature = describe(certificate, meaning, embedded.self_reported_timestamp, timestamped=token is not None)
    stamped = signature.time if token is None else token["encap_content_info"]["content"].parsed["gen_time"].native
    status = _validate(embedded, roots, signature.time, stamped)
    stamp = status.timestamp_validity
    if stamp and stamp.trusted:
        # The signer may have set the clock back to a day when the certificate was valid.
        status = _validate(embedded, roots, stamp.timestamp, stamped)
    if not (status.intact and status.valid):
        fault = "the signed bytes or the signature itself were changed"
    elif stamp and not (stamp.intact and stamp.valid):
        fault = "its timestamp was changed, or is of another signature"
    elif last and status.coverage != validation.SignatureCoverageLevel.ENTIRE_FILE:
        fault = "the PDF was added to after it"
    elif not last and not (
        status.coverage == validation.SignatureCoverageLevel.ENTIRE_REVISION
        and only_signed_since(pdf[: embedded.byte_range[2] + embedded.byte_range[3]], pdf)
    ):
        fault = "the PDF was edited after it"
    else:
        fault = ""
    expires, timestamp = certificate.not_valid_after, _timestamp(stamp) if stamp else None
    return Examined(signature, hashes, fault, status.trusted, expires, other_purposes(certificate), timestamp)


def _validate(embedded: Any, roots: Sequence[Any], signed: datetime, stamped: datetime) -> Any:
    """Each certificate is judged as on the day of its use, since an audit may come after it has expired."""
    of_signer, of_authority = (
        ValidationContext(trust_roots=list(roots), moment=moment, allow_fetching=False) for moment in (signed, stamped)
    )
    uses = KeyUsageConstraints(key_usage=SIGNING_USES if embedded.signer_cert.key_usage_value else ())
    return validation.validate_pdf_signature(embedded, of_signer, of_authority, key_usage_settings=uses, skip_diff=True)


def _timestamp(status: Any) -> Timestamp:
    certificate = status.signing_cert
    purposes = certificate.extended_key_usage_value
    return Timestamp(
        status.timestamp,
        common_name(certificate),
        one_line(certificate.issuer.human_friendly),
        certificate.sha256.hex(),
        for_timestamping=purposes is not None and "time_stamping" in purposes.native,
        trusted=status.trusted,
    )
