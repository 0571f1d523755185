import pytest
from asn1crypto import pem
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from record.reports import PASSWORD, certificate, lines, snapshot, write_p12, write_pem

from rocaudit.errors import InputError
from rocaudit.record import certificates

AUTHORITY = certificate("Test authority")
SERVER, CLIENT = "1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.2"


def parsed(pair, tmp_path):
    return certificates.read_roots([write_pem(tmp_path / "one.pem", pair)])[0]


@pytest.mark.parametrize(
    ("purpose", "allowed"),
    [
        ("1.3.6.1.5.5.7.3.4", True),
        ("1.3.6.1.5.5.7.3.36", True),
        ("1.3.6.1.4.1.311.10.3.12", True),
        ("1.2.840.113583.1.1.5", True),
        ("2.5.29.37.0", True),
        (SERVER, False),
        ("1.3.6.1.5.5.7.3.3", False),
        ("1.3.6.1.5.5.7.3.8", False),
        ("1.2.3.4", False),
    ],
)
def test_which_purposes_may_sign(tmp_path, purpose, allowed):
    found = parsed(certificate("Ann", AUTHORITY, purposes=[CLIENT, purpose]), tmp_path)
    assert (certificates.refusal(found) is None) == allowed


def test_a_web_server_does_not_sign_and_its_earlier_signature_is_not_proved(cli, report, monkeypatch):
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key = write_p12(report.parent / "key.p12", certificate("Web", AUTHORITY, purposes=[SERVER, CLIENT]))
    before, command = snapshot(report), ["sign", report, "--key", key, "--meaning", "approved"]
    run = cli(*command)
    assert (run.status, "usage is server auth and client auth" in run.err, snapshot(report)) == (2, True, before)

    monkeypatch.setattr(certificates, "refusal", lambda certificate: None)  # As release 0.1 signed.
    assert cli(*command).status == 0
    run = cli("verify", report, "--trust", write_pem(report.parent / "ca.pem", AUTHORITY))
    assert (run.status, "certificate is trusted" in run.err) == (0, False)
    assert "signature 1 may sign documents" in lines(run, "Not proved")


def test_the_last_common_name_is_the_signers(tmp_path):
    assert certificates.common_name(parsed(certificate("Users/Ann Lee", AUTHORITY), tmp_path)) == "Ann Lee"


@pytest.mark.parametrize("label", [None, "PKCS7", "CERTIFICATE"])
def test_a_p7b_gives_each_of_its_certificates(tmp_path, label):
    bundle = pkcs7.serialize_certificates([AUTHORITY[1], certificate("Other")[1]], Encoding.DER)
    (path := tmp_path / "ca.p7b").write_bytes(pem.armor(label, bundle) if label else bundle)
    assert sorted(map(certificates.common_name, certificates.read_roots([path]))) == ["Other", "Test authority"]


def test_a_der_certificate_is_read(tmp_path):
    (path := tmp_path / "ca.cer").write_bytes(der := AUTHORITY[1].public_bytes(Encoding.DER))
    assert [root.dump() for root in certificates.read_roots([path])] == [der]


def test_what_holds_no_certificate_is_refused(tmp_path):
    bundle, path = pkcs7.serialize_certificates([AUTHORITY[1]], Encoding.DER), tmp_path / "ca.p7b"
    key_file = write_p12(tmp_path / "key.p12", AUTHORITY).read_bytes()
    for content in (b"", b"words", b"\x30\x00", bundle[:200], key_file, pem.armor("PRIVATE KEY", b"key")):
        path.write_bytes(content)
        with pytest.raises(InputError, match="holds no certificate"):
            certificates.read_roots([path])
