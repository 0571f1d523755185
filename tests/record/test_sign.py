import errno
import hashlib
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pikepdf
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from pyhanko.pdf_utils import generic
from record.reports import PASSWORD, certificate, renew_manifest, replace_in, snapshot, write_p12, write_pem

from rocaudit.record import pades
from rocaudit.record.document_text import pdf_text

AUTHORITY = certificate("Test authority")
AUTHOR = certificate("Study statistician", AUTHORITY, key=rsa.generate_private_key(65537, 2048))
APPROVER = certificate("Qualité <lead>", AUTHORITY)
_signed = {}


@pytest.fixture
def sign(cli, report, monkeypatch):
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key = report.parent / "key.p12"
    return lambda pair, meaning="approved": cli("sign", report, "--key", write_p12(key, pair), "--meaning", meaning)


@pytest.fixture
def signed(report, sign):
    if not _signed:
        for run in (sign(AUTHOR, "authored"), sign(APPROVER)):
            assert run.status == 0, run.err
        _signed.update(snapshot(report))
    for name, content in _signed.items():
        (report / name).write_bytes(content)
    return report


def test_each_signer_is_shown_with_their_trust(cli, signed):
    run = cli("verify", signed, "--trust", write_pem(signed.parent / "ca.pem", AUTHORITY))
    assert run.status == 0, run.err
    assert "Signature 1, authored by Study statistician" in run.err
    assert "Signature 2, approved by Qualité <lead>" in run.err
    assert run.err.count("Its certificate is trusted") == 2
    run = cli("verify", signed)
    assert (run.status, run.err.count("certificate is not trusted")) == (0, 2)
    assert (
        cli("verify", signed, "--trust", write_pem(signed.parent / "ca.pem", certificate("Test authority"))).status == 3
    )


def test_the_signature_and_its_record_state_name_time_meaning_and_hashes(signed):
    with pikepdf.open(signed / "report.pdf") as document:
        assert "/Version" not in document.Root
        last = document.Root.AcroForm.Fields[1].V
        reason, time, kind = str(last.Reason), str(last.M), str(last.SubFilter)
    assert kind == "/ETSI.CAdES.detached"
    record = pdf_text((signed / "signatures.pdf").read_bytes()).body
    for file in (signed / "results.json", signed.parent / "data.csv"):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        assert digest in reason
        assert digest in record
    for text in ("Study statistician", "Authored", "Qualité <lead>", f"{time[10:12]}:{time[12:14]}:{time[14:16]} UTC"):
        assert text in record


def _edited(content):
    """An appended revision, which leaves the signed bytes as they were."""
    writer = pades.IncrementalPdfFileWriter(io.BytesIO(content))
    page = writer.find_page_for_modification(1)[0].get_object()
    del page["/Contents"]
    writer.update_container(page)
    writer.write(edited := io.BytesIO())
    return edited.getvalue()


@pytest.mark.parametrize("edit", [_edited, lambda c: c + b"\n", lambda c: c.replace(b"(Approved", b"(Reviewed")])
def test_a_pdf_edited_after_signing_is_found(cli, signed, edit):
    (signed / "report.pdf").write_bytes(edit((signed / "report.pdf").read_bytes()))
    renew_manifest(signed)
    run = cli("verify", signed)
    assert run.status == 3
    assert "is broken" in run.err


def test_the_first_signature_does_not_hide_an_edit(cli, report, sign):
    assert sign(AUTHOR).status == 0
    assert "Proved: report.pdf is what" in cli("verify", report).err
    content = (report / "report.pdf").read_bytes()
    unsigned = content[: content.rindex(b"%%EOF", 0, content.index(b"/ByteRange")) + 6]
    writer = pades.IncrementalPdfFileWriter(io.BytesIO(unsigned))
    page = writer.find_page_for_modification(1)[0].get_object()
    page[generic.NameObject("/CropBox")] = generic.ArrayObject(map(generic.NumberObject, (0, 0, 9, 9)))
    writer.update_container(page)
    writer.write(cropped := io.BytesIO())
    key = pades.open_key((report.parent / "key.p12").read_bytes(), PASSWORD)
    signature = pades.examine(content, ())[0].signature
    (report / "report.pdf").write_bytes(pades.add_signature(cropped.getvalue(), key, signature, "", 1))
    renew_manifest(report)
    assert "Not proved: That report.pdf shows" in cli("verify", report).err


def test_a_later_signature_does_not_hide_an_edit(signed):
    content = (signed / "report.pdf").read_bytes()
    key = pades.open_key(write_p12(signed.parent / "key.p12", APPROVER).read_bytes(), PASSWORD)
    again = pades.add_signature(_edited(content), key, pades.examine(content, ())[1].signature, "", 3)
    assert [each.fault for each in pades.examine(again, ())] == ["the PDF was edited after it"] * 2 + [""]


@pytest.mark.parametrize("name", ["results.json", "signatures.pdf"])
def test_the_signature_binds_the_other_files(cli, signed, name):
    (signed / name).write_bytes((signed / name).read_bytes() + b" ")
    assert f"Mismatch: {name} has changed" in cli("verify", signed).err
    renew_manifest(signed)
    run = cli("verify", signed)
    assert run.status == 3
    assert f"another version of: {name}" in run.err


def test_a_signature_that_was_cut_off_is_missed(cli, signed):
    content = (signed / "report.pdf").read_bytes()
    (signed / "report.pdf").write_bytes(content[: content.rindex(b"%%EOF", 0, -10) + 6])
    renew_manifest(signed)
    assert "another version of: signatures.pdf" in cli("verify", signed).err


def test_trust_demands_a_signature(cli, report):
    assert cli("verify", report, "--trust", write_pem(report.parent / "ca.pem", AUTHORITY)).status == 3


def test_force_never_discards_signatures(cli, signed):
    data = [signed.parent / "data.csv", "--label", "y", "--score", "a"]
    for command in (["render", signed], ["report", *data]):
        run = cli(*command, "--out", signed, "--force")
        assert (run.status, "signed report" in run.err) == (2, True)
    assert snapshot(signed) == _signed


def test_without_pyhanko_nothing_is_signed_or_passed(cli, signed, sign, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyhanko", None)
    for run in (sign(AUTHOR), cli("verify", signed)):
        assert run.status == 2
        assert "rocaudit[sign]" in run.err


def test_refusals_leave_the_folder_as_it_was(signed, sign, monkeypatch):
    assert "already approved" in sign(APPROVER).err
    assert "valid only from" in sign(certificate("Expired", AUTHORITY, days=(-9, -1))).err
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", "wrong")
    assert "password is wrong" in sign(AUTHOR).err
    monkeypatch.delenv("ROCAUDIT_KEY_PASSWORD")
    assert "Set ROCAUDIT_KEY_PASSWORD" in sign(AUTHOR).err
    assert snapshot(signed) == _signed


def test_a_folder_that_fails_verify_is_not_signed(report, sign):
    replace_in(report / "estimates.csv", "auc", "cua")
    before = snapshot(report)
    assert sign(AUTHOR).status == 2
    assert snapshot(report) == before


def test_a_failure_changes_nothing_and_other_files_survive(report, sign, monkeypatch):
    (report / "notes.txt").write_text("mine")
    before, rename = snapshot(report), Path.rename

    def full(path, target):
        if target == report / "manifest.json":
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", full)
        assert "No space left" in sign(AUTHOR).err
    assert snapshot(report) == before
    assert sign(AUTHOR).status == 0
    assert snapshot(report).keys() == {*before, "signatures.pdf"}
    assert (report / "notes.txt").read_text() == "mine"


@pytest.mark.skipif(not shutil.which("verapdf"), reason="verapdf is not on PATH, so PDF/A and PDF/UA are not checked")
@pytest.mark.parametrize("flavour", ["2a", "ua1"])
def test_signing_keeps_the_standards(signed, flavour):
    content = (signed / "report.pdf").read_bytes()
    unsigned = signed.parent / "unsigned.pdf"
    unsigned.write_bytes(content[: content.rindex(b"%%EOF", 0, content.index(b"/ByteRange")) + 6])
    files = [unsigned, signed / "report.pdf", signed / "signatures.pdf"]
    run = subprocess.run(["verapdf", "--format", "json", "-f", flavour, *files], capture_output=True, check=False)
    before, after, record = (
        {(rule["clause"], rule["testNumber"]) for rule in job["validationResult"][0]["details"]["ruleSummaries"]}
        for job in json.loads(run.stdout)["report"]["jobs"]
    )
    assert after == before
    assert not record
