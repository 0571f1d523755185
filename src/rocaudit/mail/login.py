"""Logging in to the mail server, with a password or an OAuth 2.0 token from the environment."""

import base64
import hmac
import os
import smtplib
from dataclasses import dataclass, field

from rocaudit.errors import InputError, quoted

USER, PASSWORD, TOKEN = "ROCAUDIT_SMTP_USER", "ROCAUDIT_SMTP_PASSWORD", "ROCAUDIT_SMTP_TOKEN"
# In order of preference.
_MECHANISMS = {PASSWORD: ("PLAIN", "LOGIN", "CRAM-MD5"), TOKEN: ("XOAUTH2",)}
_GO_ON, _ACCEPTED = 334, 235


@dataclass(frozen=True)
class Login:
    """`variable` is the one that held the secret."""

    user: bytes
    variable: str
    secret: bytes = field(repr=False)

    @classmethod
    def from_environment(cls) -> "Login | None":
        """A token is preferred to a password."""
        user, token = os.environ.get(USER, ""), os.environ.get(TOKEN, "").strip()
        variable, secret = (TOKEN, token) if token else (PASSWORD, os.environ.get(PASSWORD, ""))
        if bool(user) != bool(secret):
            raise InputError(
                f"Only one of {USER} and {variable} is set.", f"A login needs {USER}, with {PASSWORD} or {TOKEN}."
            )
        return cls(os.fsencode(user), variable, os.fsencode(secret)) if user else None

    def present(self, smtp: smtplib.SMTP) -> None:
        """One attempt. smtplib's own login takes only ASCII, and tries every mechanism, which can lock an account."""
        offered = smtp.esmtp_features.get("auth", "").upper().split()
        mechanism = next((name for name in _MECHANISMS[self.variable] if name in offered), None)
        if mechanism is None:
            raise InputError(
                f"The server offers no login that takes {self.variable}: it offers {quoted(offered) or 'none'}. "
                "Nothing was sent.",
                f"{PASSWORD} needs PLAIN, LOGIN or CRAM-MD5, and {TOKEN} needs XOAUTH2. For no login, unset them.",
            )
        # A token is too long to go on the line of the command (RFC 4954, section 4).
        code, reply = smtp.docmd("AUTH", mechanism)
        for answer in self._answers(mechanism, challenge=reply if code == _GO_ON else b""):
            if code == _GO_ON:
                code, reply = smtp.docmd(base64.b64encode(answer).decode())
        if code != _ACCEPTED:
            raise smtplib.SMTPAuthenticationError(code, reply)

    def hidden_in(self, reply: bytes) -> bytes:
        """A server may quote what it was sent."""
        for answer in (self._plain, self._bearer, self.secret):
            reply = reply.replace(base64.b64encode(answer), b"[hidden]")
        return reply.replace(self.secret, b"[hidden]")

    def _answers(self, mechanism: str, challenge: bytes) -> list[bytes]:
        if mechanism == "PLAIN":
            return [self._plain]
        if mechanism == "LOGIN":
            return [self.user, self.secret]
        if mechanism == "XOAUTH2":
            # A server that rejects the token waits for an empty line before it says so.
            return [self._bearer, b""]
        digest = hmac.new(self.secret, base64.b64decode(challenge), "md5").hexdigest()
        return [b"%s %s" % (self.user, digest.encode())]

    @property
    def _plain(self) -> bytes:
        return b"\0%s\0%s" % (self.user, self.secret)

    @property
    def _bearer(self) -> bytes:
        return b"user=%s\1auth=Bearer %s\1\1" % (self.user, self.secret)
