import email
import email.policy
import re
import shlex

import pytest
from record.reports import PASSWORD, certificate, read_results, replace_in, snapshot, write_p12, write_pem
from support import ROOT

TO = ("--to", "reviewer@example.org")
SEND = ("--send", "--from", "validation@example.org")
# aiosmtpd sets its own deprecated attribute at each login.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


def parsed(content):
    return email.message_from_bytes(content, policy=email.policy.default)


def test_the_draft_has_the_verdict_the_figures_and_the_pdf(cli, report, server):
    inbox, before = server(), snapshot(report)
    assert cli("email", report, "--to", "Müller, Zoë <qa@bücher.example>", *TO).status == 0
    content = report.with_suffix(".eml").read_bytes()
    message = parsed(content)
    assert content.isascii()
    assert (message["X-Unsent"], message["Message-ID"], message["From"]) == ("1", None, None)
    assert message["Subject"].startswith("Criterion met: Étude <b>one</b>")
    assert [(to.display_name, to.addr_spec) for to in message["To"].addresses] == [
        ("Müller, Zoë", "qa@xn--bcher-kva.example"),
        ("", "reviewer@example.org"),
    ]
    auc = read_results(report).index.get("auc", "a")
    text, page = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    for body in (text, page):
        assert "Criterion met." in body
        assert f"{auc.value:.3f} ({auc.lower:.3f} to {auc.upper:.3f})" in " ".join(body.split())
    assert not re.search("<(style|script|img|link)|<b>one", page)
    assert {a.get_filename(): a.get_content() for a in message.iter_attachments()} == {
        "report.pdf": before["report.pdf"]
    }
    assert snapshot(report) == before
    assert not inbox.messages


@pytest.mark.parametrize("subject", ["a\r\nBcc: x@example.org", "=?utf-8?q?a=0D=0ABcc:_x@example.org?=", "验证" * 90])
def test_a_subject_stays_one_header_of_text(cli, report, subject):
    assert cli("email", report, *TO, "--subject", subject).status == 0
    message = parsed(report.with_suffix(".eml").read_bytes())
    assert (message["Subject"], message["Bcc"]) == (subject.replace("\r\n", " "), None)


@pytest.mark.parametrize(
    "address",
    [
        "nobody",
        "a@example.org\nBcc: b@example.org",
        "a@example.org, b@example.org",
        "A\n<a@example.org>",
        "a@ß.example",
    ],
)
def test_what_is_not_one_address_is_refused(cli, report, address):
    assert "is not one email address" in cli("email", report, "--to", address).err


def test_refusals_write_nothing(cli, report):
    (mine := report.parent / "mine.eml").write_text("mine")
    before = snapshot(report.parent)
    for arguments, cause in (
        (["--out", mine], "exists"),
        (["--out", report / "report.pdf", "--force"], "inside the report's folder"),
        (["--max-mb", "0.1"], "over the limit"),
        (SEND, "needs a mail server"),
    ):
        run = cli("email", report, *TO, *arguments)
        assert (run.status, cause in run.err) == (2, True), run.err
    assert snapshot(report.parent) == before
    assert cli("email", report, *TO, "--out", mine, "--force").status == 0
    replace_in(report / "report.html", "Criterion met", "Criterion wet")
    assert "does not pass verification" in cli("email", report, *TO).err


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_sending_logs_in_under_tls_and_names_no_machine(cli, report, server, tls):
    inbox = server(tls)
    run = cli("email", report, *TO, "--cc", "zoë@example.org", *SEND, "--smtp-tls", tls)
    assert run.status == 0, run.err
    [received] = inbox.messages
    assert (received.to, received.helo) == (["reviewer@example.org", "zoë@example.org"], "[127.0.0.1]")
    assert len(inbox.logins) == 1
    message = parsed(received.content)
    assert message["X-Unsent"] is None
    assert re.fullmatch(r"<[0-9a-f]{32}@example\.org>", message["Message-ID"])
    assert not report.with_suffix(".eml").exists()


def test_each_refused_recipient_is_reported(cli, report, server):
    inbox, unknown = server(), ("--to", "unknown1@example.org", "--cc", "unknown2@example.org")
    for arguments, status in ((unknown, 2), ((*unknown, *TO), 3)):
        run = cli("email", report, *arguments, *SEND)
        assert (run.status, run.err.count("@example.org: 550 No such user")) == (status, 2)
    assert [message.to for message in inbox.messages] == [["reviewer@example.org"]]


@pytest.mark.parametrize("fault", ["unknown issuer", "no STARTTLS", "none"])
def test_no_password_goes_without_verified_tls(cli, report, server, monkeypatch, fault):
    inbox = server("starttls" if fault == "unknown issuer" else "none")
    monkeypatch.delenv("ROCAUDIT_SMTP_CA")
    assert cli("email", report, *TO, *SEND, *(["--smtp-tls", "none"] * (fault == "none"))).status == 2
    assert (inbox.logins, inbox.messages) == ([], [])


def test_a_wrong_password_is_refused_and_one_outside_ascii_works(cli, report, server, monkeypatch):
    inbox = server()
    inbox.secret = "pässword"
    assert "refused the login" in cli("email", report, *TO, *SEND).err
    monkeypatch.setenv("ROCAUDIT_SMTP_PASSWORD", inbox.secret)
    assert cli("email", report, *TO, *SEND).status == 0


def test_the_commands_of_the_submission_page(cli, report, server, monkeypatch):
    inbox, page = server(), (ROOT / "docs" / "submit.md").read_text(encoding="utf-8")
    monkeypatch.chdir(report.parent)
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    write_pem(report.parent / "company-ca.pem", authority := certificate("Company authority"))
    for role in ("author", "approver"):
        write_p12(report.parent / f"{role}.p12", certificate(role, authority))
    final = report.rename(report.parent / "final")

    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        run = cli(*arguments)
        assert (program, run.status) == ("rocaudit", 0), run.err
    [received] = inbox.messages
    attached = {part.get_filename(): part.get_content() for part in parsed(received.content).iter_attachments()}
    assert attached == {name: (final / name).read_bytes() for name in ("report.pdf", "signatures.pdf")}
    assert attached["report.pdf"].count(b"/ByteRange") == 2
