"""Handing a message to the user's mail server."""

import base64
import os
import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rocaudit.errors import InputError, quoted
from rocaudit.mail.headers import Envelope
from rocaudit.text import one_line

_USER, _PASSWORD = "ROCAUDIT_SMTP_USER", "ROCAUDIT_SMTP_PASSWORD"
_PORTS = {"starttls": 587, "implicit": 465, "none": 25}
_TIMEOUT_SECONDS = 120
# Said in place of this machine's name, which the server would copy into a Received header.
_GREETING = "[127.0.0.1]"


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    tls: str
    context: ssl.SSLContext
    login: tuple[str, str] | None = field(repr=False)

    @classmethod
    def of(cls, host: str | None, port: int | None, tls: str, ca: Path | None) -> "Server":
        if not host:
            raise InputError("--send needs a mail server.", "Give --smtp-host, or set ROCAUDIT_SMTP_HOST.")
        user, password = os.environ.get(_USER, ""), os.environ.get(_PASSWORD, "")
        if bool(user) != bool(password):
            raise InputError(f"Only one of {_USER} and {_PASSWORD} is set.", "Set both, or neither.")
        if user and tls == "none":
            raise InputError("A password is never sent without TLS.", f"Drop --smtp-tls none, or unset {_USER}.")
        try:
            context = ssl.create_default_context(cafile=ca)
        except OSError:
            raise InputError(f"Cannot read certificates from {quoted([ca])}.", "Give --smtp-ca a PEM file.") from None
        return cls(host, port or _PORTS[tls], tls, context, (user, password) if user else None)


def deliver(message: bytes, envelope: Envelope, server: Server) -> dict[str, str]:
    """Each recipient that the server refused, with its reply. The others were accepted."""
    assert envelope.sender is not None
    name, handing_over = f"{quoted([server.host])}, port {server.port},", False
    try:
        with closing(_connect(server)) as smtp:
            _prepare(smtp, server, needs_utf8=not message.isascii())
            handing_over = True
            options = () if message.isascii() else ("SMTPUTF8",)
            refused = smtp.sendmail(envelope.sender.address, envelope.recipients, message, options)
            # The message is accepted, however the farewell goes.
            with suppress(OSError):
                smtp.quit()
    except smtplib.SMTPRecipientsRefused as error:
        # If the server hangs up part of the way, those that it had accepted get nothing either.
        refused = dict.fromkeys(envelope.recipients, (421, b"The server closed the connection.")) | error.recipients
    except ssl.SSLCertVerificationError as error:
        raise InputError(
            f"The certificate of {name} cannot be verified: {error.verify_message.rstrip('.')}. Nothing was sent.",
            "Check the host's name, or give its issuer's certificate with --smtp-ca.",
        ) from None
    except smtplib.SMTPAuthenticationError as error:
        raise InputError(
            f"{name} refused the login ({error.smtp_code}). Nothing was sent.", f"Check {_USER} and {_PASSWORD}."
        ) from None
    except smtplib.SMTPResponseException as error:
        raise InputError(
            f"{name} refused: {_reply(error.smtp_code, error.smtp_error)}. Nothing was sent.",
            f"Check the sender and the size, and set {_USER} and {_PASSWORD} if it asks for a login.",
        ) from None
    except (OSError, UnicodeError) as error:
        cause = one_line(str(getattr(error, "strerror", None) or error)).rstrip(".")
        if handing_over:
            raise InputError(
                f"The connection to {name} broke: {cause}.", "The message may have gone, so ask before sending again."
            ) from None
        raise InputError(
            f"Cannot use {name} as a mail server: {cause}. Nothing was sent.",
            "Check the host, the port and --smtp-tls.",
        ) from None
    return {address: _reply(*reply) for address, reply in refused.items()}


def _connect(server: Server) -> smtplib.SMTP:
    if server.tls == "implicit":
        return smtplib.SMTP_SSL(server.host, server.port, _GREETING, timeout=_TIMEOUT_SECONDS, context=server.context)
    return smtplib.SMTP(server.host, server.port, _GREETING, timeout=_TIMEOUT_SECONDS)


def _prepare(smtp: smtplib.SMTP, server: Server, needs_utf8: bool) -> None:
    if server.tls == "starttls":
        # This raises if the server does not offer it, so nothing goes on in the clear.
        smtp.starttls(context=server.context)
    smtp.ehlo_or_helo_if_needed()
    if needs_utf8 and not smtp.has_extn("smtputf8"):
        raise InputError("The server takes only ASCII before the @ of an address. Nothing was sent.", "Use another.")
    if server.login is None:
        return
    user, password = server.login
    if (user + password).isascii():
        smtp.login(user, password)
        return
    # smtplib's login takes only ASCII, though the mechanism is defined for UTF-8.
    code, reply = smtp.docmd("AUTH", f"PLAIN {base64.b64encode(chr(0).join(('', user, password)).encode()).decode()}")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)


def _reply(code: int, text: bytes | str) -> str:
    return one_line(f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}").rstrip(".")
