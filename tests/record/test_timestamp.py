"""Against pyHanko's own timestamper, served on loopback."""

import shutil
import socket
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from asn1crypto import core, keys, tsp, x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from record.reports import PASSWORD, certificate, lines, renew_manifest, snapshot, write_p12, write_pem

from rocaudit.record import pades
from rocaudit.record import sign as signing
from rocaudit.record.document_text import pdf_text

COMPANY, CLOCKS = certificate("Company", days=(-90, 30)), certificate("Clocks", days=(-90, 30))
SIGNER = certificate("Ann Lee", COMPANY)
KEY, TIMESTAMPING = rsa.generate_private_key(65537, 2048), ["1.3.6.1.5.5.7.3.8"]
CLOCK = certificate("Test clock", CLOCKS, key=KEY, purposes=TIMESTAMPING)


def stamper(pair=CLOCK, time=None):
    key = keys.PrivateKeyInfo.load(pair[0].private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption()))
    own = pades.timestamps.DummyTimeStamper(x509.Certificate.load(pair[1].public_bytes(Encoding.DER)), key, None, time)
    return lambda request: own.request_tsa_response(request).dump()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request.dump())
        reply = self.server.answer(request)
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def authority(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.status = [], stamper(), 200
        server.url = f"http://127.0.0.1:{server.server_port}/?account=secret"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def sign(cli, report, authority, monkeypatch):
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)

    def run(pair=SIGNER, meaning="approved", url=authority.url):
        key, stamping = write_p12(report.parent / "key.p12", pair), ["--timestamp-url", url] if url else []
        return cli("sign", report, "--key", key, "--meaning", meaning, *stamping)

    return run


@pytest.fixture
def verify(cli, report):
    def run(*trusted):
        files = [write_pem(report.parent / f"{number}.pem", pair) for number, pair in enumerate(trusted)]
        return cli("verify", report, *(f"--trust={file}" for file in files))

    return run


def set_clock(monkeypatch, time):
    """The signer's clock, and none of the checks that `sign` makes."""
    monkeypatch.setattr(signing, "datetime", type("Clock", (), {"now": lambda zone: time}))
    monkeypatch.setattr(signing, "_check_signed", lambda signed: None)
    monkeypatch.setattr("rocaudit.record.certificates.refusal", lambda certificate: None)


def test_a_timestamp_is_proved_only_by_a_trusted_authority(report, sign, verify, authority):
    time = datetime.now(UTC) + timedelta(minutes=1)
    authority.answer = stamper(time=time.replace(microsecond=0))
    run = sign()
    assert run.status == 0, run.err
    assert "with a timestamp" in pdf_text((report / "signatures.pdf").read_bytes()).body
    assert [len(request) < 150 for request in authority.requests] == [True]

    stamped = f"was timestamped by Test clock on {time:%Y-%m-%d %H:%M:%S} UTC"
    for trusted, label in (([COMPANY, CLOCKS], "Proved"), ([COMPANY, CLOCK], "Proved"), ([COMPANY], "Not proved")):
        run = verify(*trusted)
        assert (run.status, stamped in lines(run, label), "clocks" in run.err) == (0, True, False), run.err
    assert stamped in lines(verify(), "Not proved")

    assert sign(meaning="reviewed", url=None).status == 0
    run = verify(COMPANY, CLOCKS)
    assert (run.status, stamped in lines(run, "Proved"), "clocks" in lines(run, "Not proved")) == (0, True, True)
    assert len(authority.requests) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_openssl_as_the_authority(sign, verify, authority, tmp_path):
    write_pem(tmp_path / "clock.pem", CLOCK, with_key=True)
    settings = ["serial=serial", "signer_cert=clock.pem", "signer_key=clock.pem", "signer_digest=sha256"]
    settings += ["default_policy=1.2.3.4", "digests=sha256,sha384,sha512", "clock_precision_digits=3"]
    (tmp_path / "ts.cnf").write_text("\n".join(["[tsa]", "default_tsa=own", "[own]", *settings, ""]))

    def answer(request):
        (tmp_path / "query").write_bytes(request.dump())
        command = ["openssl", "ts", "-reply", "-config", "ts.cnf", "-queryfile", "query"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    authority.answer = answer
    run = sign()
    assert run.status == 0, run.err
    assert "timestamped by Test clock" in lines(verify(COMPANY, CLOCKS), "Proved")


def test_a_changed_timestamp_is_a_mismatch(report, sign, verify, authority):
    time = datetime.now(UTC).replace(microsecond=0)
    authority.answer = stamper(time=time)
    assert sign().status == 0
    true, false = (f"{each:%Y%m%d%H%M%S}Z".encode().hex().upper().encode() for each in (time, time - timedelta(1)))
    content = (report / "report.pdf").read_bytes()
    assert content.count(true) == 1
    (report / "report.pdf").write_bytes(content.replace(true, false))
    renew_manifest(report)
    run = verify()
    assert (run.status, "its timestamp was changed" in lines(run, "Mismatch")) == (3, True), run.err


def test_a_clock_set_back_does_not_revive_a_certificate(sign, verify, monkeypatch):
    set_clock(monkeypatch, datetime.now(UTC) - timedelta(5))
    assert sign(certificate("Expired", COMPANY, days=(-9, -1))).status == 0
    assert "The time that signature 1 states" in lines(verify(COMPANY), "Not proved")
    run = verify(COMPANY, CLOCKS)
    assert (run.status, "not trusted" in lines(run, "Mismatch")) == (3, True)


def test_a_timestamp_outlives_both_certificates(sign, verify, authority, monkeypatch):
    set_clock(monkeypatch, then := datetime.now(UTC) - timedelta(5))
    authority.answer = stamper(certificate("Old clock", CLOCKS, (-9, -1), KEY, TIMESTAMPING), then)
    assert sign(certificate("Expired", COMPANY, days=(-9, -1))).status == 0
    run = verify(COMPANY, CLOCKS)
    assert (run.status, "timestamped by Old clock" in lines(run, "Proved")) == (0, True), run.err


def _refusal(request):
    status = tsp.PKIStatusInfo({"status": "rejection", "status_string": ["Quota used up"], "fail_info": {"bad_alg"}})
    return core.Sequence(contents=status.dump()).dump()


def _replayed(request):
    request["nonce"] = 1
    return stamper()(request)


def _forged(request):
    return stamper((rsa.generate_private_key(65537, 2048), CLOCK[1]))(request)


@pytest.mark.parametrize(
    ("status", "answer", "cause"),
    [
        (503, stamper(), "HTTP 503"),
        (302, stamper(), "HTTP 302"),
        (200, lambda request: b"<html>Log in to the proxy</html>", "not an RFC 3161 timestamp"),
        (200, lambda request: stamper()(request)[:-9], "not an RFC 3161 timestamp"),
        (200, _refusal, "it refused: Quota used up; bad_alg"),
        (200, _replayed, "to another request"),
        (200, _forged, "would not verify: its timestamp"),
        (200, stamper(certificate("Web", CLOCKS, key=KEY)), "not issued for timestamping"),
        (200, stamper(time=datetime.now(UTC) - timedelta(hours=1)), "Set the clock"),
    ],
)
def test_without_a_good_timestamp_nothing_is_signed(report, sign, authority, status, answer, cause):
    authority.status, authority.answer, before = status, answer, snapshot(report)
    run = sign()
    assert (run.status, cause in run.err, "secret" in run.err) == (2, True, False), run.err
    assert snapshot(report) == before


def test_an_address_that_cannot_be_used(report, sign, authority):
    for url in ("words", (report / "report.pdf").as_uri(), "http://", "http://127.0.0.1:port", f"{authority.url} x"):
        assert "is not a web address" in sign(url=url).err
    run = sign(url=authority.url.replace("//", "//ann:secret@"))
    assert ("holds a login" in run.err, "secret" in run.err, authority.requests) == (True, False, [])
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        run = sign(url=f"http://127.0.0.1:{not_listening.getsockname()[1]}")
    assert (run.status, "No timestamp came from '127.0.0.1'" in run.err) == (2, True)


@pytest.mark.skipif(not shutil.which("verapdf"), reason="verapdf is not on PATH, so PDF/A and PDF/UA are not checked")
def test_a_timestamp_keeps_the_standards(report, sign):
    assert (sign().status, sign(meaning="reviewed").status) == (0, 0)
    # With no flavour given, veraPDF checks each standard that a file declares.
    command = ["verapdf", "--format", "text", report / "report.pdf", report / "signatures.pdf"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, "FAIL" in run.stdout, run.stdout.count("PASS") == 4) == (0, False, True), run.stdout
