"""Handing a message to the user's mail server."""

import binascii
import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from rocaudit.errors import InputError, quoted
from rocaudit.mail.headers import Envelope
from rocaudit.mail.login import PASSWORD, TOKEN, USER, Login
from rocaudit.text import one_line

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
    login: Login | None

    @classmethod
    def of(cls, host: str | None, port: int | None, tls: str, ca: Path | None) -> "Server":
        if not host:
            raise InputError("--send needs a mail server.", "Give --smtp-host, or set ROCAUDIT_SMTP_HOST.")
        login = Login.from_environment()
        if login and tls == "none":
            raise InputError(
                "A password or token is never sent without TLS.",
                f"Drop --smtp-tls none, or unset {USER} and {login.variable}.",
            )
        try:
            context = ssl.create_default_context(cafile=ca)
        except OSError:
            raise InputError(f"Cannot read certificates from {quoted([ca])}.", "Give --smtp-ca a PEM file.") from None
        return cls(host, port or _PORTS[tls], tls, context, login)

    def reply(self, code: int, text: bytes | str) -> str:
        """The server's own words, fit to print."""
        words = text if isinstance(text, bytes) else text.encode()
        if self.login:
            words = self.login.hidden_in(words)
        return one_line(f"{code} {words.decode(errors='replace')}").rstrip(".")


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
        assert server.login is not None
        advice = f"Check {USER} and {server.login.variable}."
        if server.login.variable == PASSWORD:
            advice += f" If the server takes no passwords, set {TOKEN} or send the draft."
        raise InputError(
            f"{name} refused the login: {server.reply(error.smtp_code, error.smtp_error)}. Nothing was sent.", advice
        ) from None
    except smtplib.SMTPResponseException as error:
        raise InputError(
            f"{name} refused: {server.reply(error.smtp_code, error.smtp_error)}. Nothing was sent.",
            f"Check the sender and the size. If it asks for a login, set {USER} with {PASSWORD} or {TOKEN}.",
        ) from None
    except (OSError, UnicodeError, binascii.Error) as error:
        cause = one_line(str(getattr(error, "strerror", None) or error)).rstrip(".")
        if handing_over:
            raise InputError(
                f"The connection to {name} broke: {cause}.", "The message may have gone, so ask before sending again."
            ) from None
        raise InputError(
            f"Cannot use {name} as a mail server: {cause}. Nothing was sent.",
            "Check the host, the port and --smtp-tls.",
        ) from None
    return {address: server.reply(*reply) for address, reply in refused.items()}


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
    if server.login:
        server.login.present(smtp)
