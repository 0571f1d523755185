"""A real SMTP server on loopback, with TLS and a login."""

import asyncio
import base64
import hmac
import os
import ssl
import threading
from types import SimpleNamespace

import pytest
from aiosmtpd.smtp import SMTP, AuthResult
from record.reports import certificate, write_pem

USER, SECRET = "validation", "a test secret"
TOKEN = "test.token-" * 60
MECHANISMS = {"PLAIN", "LOGIN", "XOAUTH2", "CRAM-MD5"}


@pytest.fixture(autouse=True)
def settings_cleared(monkeypatch):
    """So that no test can reach the developer's own mail server."""
    for name in [name for name in os.environ if name.startswith("ROCAUDIT_")]:
        monkeypatch.delenv(name)


class Inbox:
    def __init__(self):
        self.messages, self.logins, self.secret = [], [], SECRET
        self.mechanisms, self.refusal, self.data_reply = [], None, None

    def check(self, server, session, envelope, mechanism, given):
        return self._answer(mechanism, given, (given.login, given.password) == (USER.encode(), self.secret.encode()))

    def _answer(self, mechanism, given, right):
        self.logins.append(given)
        self.mechanisms.append(mechanism)
        return AuthResult(success=right, handled=False, message=None if right else self.refusal)

    async def auth_XOAUTH2(self, server, arguments):
        given = await server.challenge_auth("")
        right = given == f"user={USER}\x01auth=Bearer {TOKEN}\x01\x01".encode()
        if not right:
            assert await server.challenge_auth('{"status":"401"}') == b""
            self.refusal = f"535 5.7.3 Token expired: {base64.b64encode(given).decode()}"
        return self._answer("XOAUTH2", given, right)

    async def auth_CRAM__MD5(self, server, arguments):
        given = await server.challenge_auth("<1@test>")
        digest = hmac.new(self.secret.encode(), b"<1@test>", "md5").hexdigest()
        return self._answer("CRAM-MD5", given, given == f"{USER} {digest}".encode())

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.data_reply:
            return self.data_reply
        self.messages.append(SimpleNamespace(to=envelope.rcpt_tos, content=envelope.content, helo=session.host_name))
        return "250 OK"


@pytest.fixture
def server(tmp_path, monkeypatch, settings_cleared):
    """Call it to start a server and point the environment at it."""
    authority, loop, listening = certificate("Mail authority"), asyncio.new_event_loop(), []
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(write_pem(tmp_path / "server.pem", certificate("Mail", authority), with_key=True))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def start(tls="starttls", offers=MECHANISMS):
        inbox, upgrades = Inbox(), tls == "starttls"
        options = {"tls_context": context, "require_starttls": True, "auth_required": True} if upgrades else {}
        options |= {"authenticator": inbox.check, "auth_require_tls": upgrades, "enable_SMTPUTF8": True}
        options["auth_exclude_mechanism"] = MECHANISMS - set(offers)
        opening = loop.create_server(
            lambda: SMTP(inbox, hostname="test", loop=loop, **options),
            "127.0.0.1",
            0,
            ssl=context if tls == "implicit" else None,
        )
        listening.append(asyncio.run_coroutine_threadsafe(opening, loop).result())
        settings = {"HOST": "127.0.0.1", "PORT": listening[-1].sockets[0].getsockname()[1], "USER": USER}
        settings |= {"PASSWORD": SECRET, "CA": write_pem(tmp_path / "mail-ca.pem", authority)}
        for name, value in settings.items():
            monkeypatch.setenv(f"ROCAUDIT_SMTP_{name}", str(value))
        return inbox

    async def stop():
        for each in listening:
            each.close()
        if sessions := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(sessions, timeout=5)

    yield start
    asyncio.run_coroutine_threadsafe(stop(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
