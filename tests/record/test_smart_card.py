"""Against SoftHSM, with cards in the test's own folder."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pkcs11
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pkcs11 import Attribute, TokenFlag
from pkcs11.util.ec import decode_ec_private_key
from pkcs11.util.rsa import decode_rsa_private_key
from pkcs11.util.x509 import decode_x509_certificate
from record.reports import certificate, snapshot, write_pem

from rocaudit.errors import InputError
from rocaudit.record import smart_card

LIBRARY, PIN = Path("/usr/lib/softhsm/libsofthsm2.so"), "246810"
AUTHORITY = certificate("Test authority")
ANN = certificate("Users/Ann Lee", AUTHORITY, key=rsa.generate_private_key(65537, 2048))
pytestmark = pytest.mark.skipif(not LIBRARY.exists(), reason="SoftHSM is not installed")


@pytest.fixture
def card(tmp_path, monkeypatch):
    """Call it to issue a card that holds these keys, by label."""
    (tmp_path / "cards").mkdir()
    (tmp_path / "softhsm.conf").write_text(f"directories.tokendir = {tmp_path / 'cards'}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(tmp_path / "softhsm.conf"))
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PIN)

    def issue(name, pairs, each_time=False, issuers=()):
        command = ["softhsm2-util", "--init-token", "--free", "--label", name, "--pin", PIN, "--so-pin", PIN]
        subprocess.run(command, check=True, capture_output=True)
        pkcs11.lib(str(LIBRARY)).reinitialize()
        with pkcs11.lib(str(LIBRARY)).get_token(token_label=name).open(rw=True, user_pin=PIN) as session:
            for number, (label, (key, public)) in enumerate(pairs.items(), 1):
                names = {Attribute.TOKEN: True, Attribute.LABEL: label, Attribute.ID: bytes([number])}
                decode = decode_rsa_private_key if isinstance(key, rsa.RSAPrivateKey) else decode_ec_private_key
                private = decode(key.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption()))
                uses = {Attribute.SIGN: True, Attribute.PRIVATE: True, Attribute.ALWAYS_AUTHENTICATE: each_time}
                session.create_object(private | names | uses)
                session.create_object(decode_x509_certificate(public.public_bytes(Encoding.DER)) | names)
            for _, public in issuers:
                stored = decode_x509_certificate(public.public_bytes(Encoding.DER))
                session.create_object(stored | {Attribute.TOKEN: True})

    pkcs11.lib(str(LIBRARY)).reinitialize()
    yield issue
    pkcs11.lib(str(LIBRARY)).finalize()


@pytest.fixture
def sign(cli, report):
    return lambda *more: cli("sign", report, "--pkcs11", LIBRARY, "--meaning", "approved", *more)


@pytest.mark.parametrize(("pair", "each_time"), [(ANN, False), (ANN, True), (certificate("Ann Lee", AUTHORITY), False)])
def test_the_one_key_that_may_sign_is_used(cli, report, card, sign, pair, each_time):
    login = certificate("Login", AUTHORITY, purposes=["1.3.6.1.5.5.7.3.2"])
    card("Staff", {"Login": login, "Old": certificate("Old", AUTHORITY, (-9, -1)), "Signing": pair}, each_time)
    run = sign()
    assert run.status == 0, run.err
    run = cli("verify", report, "--trust", write_pem(report.parent / "ca.pem", AUTHORITY))
    assert (run.status, "approved by Ann Lee on" in run.err, "certificate is trusted" in run.err) == (0, True, True)


def test_an_intermediate_authority_on_the_card_goes_with_the_signature(cli, report, card, sign):
    intermediate = certificate("Staff authority", AUTHORITY, authority=True)
    card("Staff", {"Signing": certificate("Ann Lee", intermediate)}, issuers=[intermediate])
    assert sign().status == 0
    assert cli("verify", report, "--trust", write_pem(report.parent / "ca.pem", AUTHORITY)).status == 0


def test_several_cards_or_keys_need_a_choice(card, sign):
    assert "finds no card" in sign().err
    card("Empty", {})
    card("Staff", {"First": ANN, "Second": certificate("Bo", AUTHORITY)})
    assert "More than one card" in sign().err
    assert "no card 'Stuff'" in sign("--card", "Stuff").err
    assert "holds no signing key" in sign("--card", "Empty").err
    assert "'Second' (id 02, Bo)" in sign("--card", "Staff").err
    assert "no key 'Third'" in sign("--card", "Staff", "--key-label", "Third").err
    assert "approved by Bo" in sign("--card", "Staff", "--key-label", "Second").err
    assert "approved by Ann Lee" in sign("--card", "Staff", "--key-label", "01").err


def test_refusals_change_nothing(cli, report, card, sign, monkeypatch):
    before = snapshot(report)
    card("Staff", {"Old": certificate("Old", AUTHORITY, (-9, -1)), "Mixed": (certificate("Other")[0], AUTHORITY[1])})
    assert "valid only from" in sign("--key-label", "Old").err
    assert "would not verify" in sign().err
    assert "needs one key" in sign("--key", "key.p12").err
    assert "needs one key" in cli("sign", report, "--meaning", "approved").err
    assert "Cannot load" in cli("sign", report, "--pkcs11", report / "report.pdf", "--meaning", "approved").err
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", "135791")
    run = sign()
    assert (run.status, "refused the PIN" in run.err, "135791" in run.err) == (2, True, False)
    monkeypatch.delenv("ROCAUDIT_KEY_PASSWORD")
    assert "PIN is needed" in sign().err
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pkcs11", None)
        assert "rocaudit[sign]" in sign().err
    assert snapshot(report) == before


def test_the_last_try_is_left_to_the_user():
    """SoftHSM never locks, so this card is a stand-in."""
    token = SimpleNamespace(flags=TokenFlag.LOGIN_REQUIRED | TokenFlag.USER_PIN_FINAL_TRY)
    with pytest.raises(InputError, match="would lock the card"):
        smart_card._pin(token, "stored", lambda: "typed")
    assert smart_card._pin(token, None, lambda: "typed") == "typed"
