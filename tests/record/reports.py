"""Small reports, ways to edit them, and throw-away certificates, for the tests of verify, sign and email."""

import hashlib
import ipaddress
import json
import shutil
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from support import simulated, write_csv

import rocaudit
from rocaudit.model.migrations import parse_results
from rocaudit.record.manifest import Manifest
from rocaudit.report import html, pdf

PLAN = {
    "title": "Étude <b>one</b>",
    "data": {"label": "y"},
    "models": [{"score": "a", "threshold": 0.5, "probability": False}],
    "analysis": {"n_resamples": 200},
    "criteria": [{"metric": "auc", "at_least": 0.6}],
}
STORED = Path(__file__).parent / "stored"
PASSWORD = "a test password"
_typeset, _render_html, _pages = cache(pdf.render_pdf), html.render_html, {}


def _page(results, *template):
    key = (results.model_dump_json(), *template)
    if key not in _pages:
        _pages[key] = _render_html(results, *template)
    return _pages[key]


def render_once(monkeypatch):
    """The real renderers, remembered, since every verification makes the same documents again."""
    monkeypatch.setattr(pdf, "render_pdf", _typeset)
    monkeypatch.setattr(html, "render_html", _page)


@cache
def _original(base):
    home = base / "original-report"
    home.mkdir()
    with pytest.MonkeyPatch.context() as monkeypatch:
        render_once(monkeypatch)
        rocaudit.validate(write_csv(home / "data.csv", simulated(150)), plan=PLAN).write(home / "report")
    return home


def copy_report(tmp_path, tmp_path_factory, monkeypatch):
    """A report of the test's own, with data.csv beside it."""
    shutil.copytree(_original(tmp_path_factory.getbasetemp()), tmp_path, dirs_exist_ok=True)
    render_once(monkeypatch)
    return tmp_path / "report"


def copy_stored(name, tmp_path):
    """A folder of format 1, with its data beside it."""
    return shutil.copytree(STORED / "format-1" / name, tmp_path / name) / "report"


def read_results(folder):
    return parse_results((folder / "results.json").read_bytes())


def lines(run, label):
    """What the command printed under a label such as "Not proved", with the details."""
    found, under = [], False
    for line in run.err.splitlines():
        under = line.startswith(f"{label}: ") or (under and line.startswith("- "))
        if under:
            found.append(line)
    return "\n".join(found)


def snapshot(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def renew_manifest(folder, **changes):
    """What someone would do to hide an edit."""
    fields = json.loads((folder / "manifest.json").read_bytes())
    fields["files"] = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in fields["files"]}
    (folder / "manifest.json").write_bytes(Manifest(**fields | changes).as_bytes())


def replace_in(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def certificate(name, issuer=None, days=(-1, 30), key=None, purposes=(), authority=False):
    """A key and its certificate. Without an issuer it is an authority. A slash in `name` parts two common names."""
    key, now = key or ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, part) for part in name.split("/")])
    signer, authority = (issuer[0] if issuer else key), authority or issuer is None
    builder = x509.CertificateBuilder(
        issuer[1].subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        *((now + timedelta(days=day)).replace(tzinfo=None) for day in days),
    )
    for extension in (
        x509.BasicConstraints(authority, None),
        x509.KeyUsage(True, False, False, False, False, authority, False, False, False),
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]),
    ):
        builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
    if purposes:
        builder = builder.add_extension(x509.ExtendedKeyUsage(map(x509.ObjectIdentifier, purposes)), True)
    return key, builder.sign(signer, hashes.SHA256())


def write_pem(path, pair, with_key=False):
    pem = serialization.Encoding.PEM
    key = pair[0].private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(pair[1].public_bytes(pem) + (key if with_key else b""))
    return path


def write_p12(path, pair):
    encryption = serialization.BestAvailableEncryption(PASSWORD.encode())
    path.write_bytes(pkcs12.serialize_key_and_certificates(None, *pair, None, encryption))
    return path
