import base64

import pytest
from mail.servers import SECRET, TOKEN

# aiosmtpd sets its own deprecated attribute at each login.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


@pytest.fixture
def send(cli, report):
    return lambda *more: cli("email", report, "--to", "qa@example.org", "--from", "me@example.org", "--send", *more)


@pytest.mark.parametrize("mechanism", ["PLAIN", "LOGIN", "CRAM-MD5"])
def test_a_password_outside_ascii_goes_by_what_is_offered(send, server, monkeypatch, mechanism):
    inbox = server(offers=[mechanism, "XOAUTH2"])
    inbox.secret = "pässword"
    monkeypatch.setenv("ROCAUDIT_SMTP_PASSWORD", inbox.secret)
    run = send()
    assert (run.status, inbox.mechanisms, len(inbox.messages)) == (0, [mechanism], 1), run.err


def test_a_token_is_preferred_to_a_password(send, server, monkeypatch):
    inbox = server()
    monkeypatch.setenv("ROCAUDIT_SMTP_TOKEN", f"{TOKEN}\n")
    run = send()
    assert (run.status, inbox.mechanisms, len(inbox.messages)) == (0, ["XOAUTH2"], 1), run.err


def test_a_refused_token_is_explained_and_not_printed(send, server, monkeypatch):
    inbox = server()
    monkeypatch.setenv("ROCAUDIT_SMTP_TOKEN", "stale")
    run = send()
    assert (run.status, inbox.mechanisms) == (2, ["XOAUTH2"])
    assert "refused the login: 535 5.7.3 Token expired: [hidden]. Nothing was sent." in run.err


def test_a_refused_password_is_tried_once_and_not_printed(send, server):
    inbox = server()
    inbox.secret = "another"
    inbox.refusal = (
        f"535-5.7.139 Basic authentication is disabled\r\n535 {SECRET} {base64.b64encode(SECRET.encode()).decode()}"
    )
    run = send()
    assert (run.status, inbox.mechanisms) == (2, ["PLAIN"])
    assert "535 5.7.139 Basic authentication is disabled [hidden] [hidden]. Nothing was sent." in run.err


def test_a_refused_message_is_explained(send, server):
    server().data_reply = "554 5.2.252 Not allowed to send as this sender"
    run = send()
    assert (run.status, "refused: 554 5.2.252 Not allowed to send as this sender." in run.err) == (2, True)


@pytest.mark.parametrize(("offered", "token"), [("XOAUTH2", ""), ("LOGIN", TOKEN)], ids=["password", "token"])
def test_a_secret_goes_by_no_mechanism_but_its_own(send, server, monkeypatch, offered, token):
    inbox = server(offers=[offered])
    monkeypatch.setenv("ROCAUDIT_SMTP_TOKEN", token)
    run = send()
    assert (run.status, f"it offers '{offered}'" in run.err, inbox.logins) == (2, True, [])


@pytest.mark.parametrize("tls", ["none", "starttls"])
def test_no_token_goes_without_tls(send, server, monkeypatch, tls):
    inbox = server("none")
    monkeypatch.delenv("ROCAUDIT_SMTP_PASSWORD")
    monkeypatch.setenv("ROCAUDIT_SMTP_TOKEN", TOKEN)
    run = send("--smtp-tls", tls)
    assert (run.status, "TLS" in run.err, inbox.logins, inbox.messages) == (2, True, [], [])


def test_a_token_needs_a_user(send, server, monkeypatch):
    server()
    monkeypatch.delenv("ROCAUDIT_SMTP_USER")
    monkeypatch.setenv("ROCAUDIT_SMTP_TOKEN", TOKEN)
    assert "Only one of ROCAUDIT_SMTP_USER and ROCAUDIT_SMTP_TOKEN" in send().err
