"""The Word file, the workbook and the figures in a report's folder."""

import email
import email.policy
import hashlib
import io
import json
import subprocess
import sys
import zipfile

import pikepdf
import pytest
from record.reports import PASSWORD, PLAN, certificate, lines, renew_manifest, replace_in, snapshot, write_p12
from support import simulated

import rocaudit

RECORD = {"manifest.json", "results.json", "estimates.csv", "plan.toml"}
FLAGS = ("--label", "y", "--score", "a", "--n-resamples", "200")
# The command line on a machine without Pango.
NO_PANGO = """
import sys

class WithoutPango:
    def find_spec(self, name, *_):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")

sys.meta_path.insert(0, WithoutPango())
from rocaudit.cli import main
main()
"""


@pytest.fixture
def exported(cli, report):
    run = cli("render", report, "--out", report, "--force", "--format", "pdf,docx,xlsx,figures")
    assert run.status == 0, run.err
    return report


def figure(folder, suffix):
    return min((folder / "figures").glob(f"*.{suffix}"))


def without_pango(*arguments):
    command = [sys.executable, "-c", NO_PANGO, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_they_are_listed_proved_and_replaced(cli, exported):
    listed = json.loads((exported / "manifest.json").read_bytes())["files"]
    assert {*listed, "manifest.json", "figures"} == snapshot(exported).keys()
    proved = lines(cli("verify", exported), "Proved")
    for name in ("report.docx", "tables.xlsx", "figures/"):
        assert f"{name} is what results.json gives" in proved
    (exported / "figures" / "Thumbs.db").write_bytes(b"x")
    assert cli("render", exported, "--out", exported, "--force", "--format", "xlsx").status == 0
    assert snapshot(exported).keys() == {*RECORD, "tables.xlsx"}


@pytest.mark.parametrize("name", ["report.docx", "tables.xlsx"])
def test_an_edited_number_in_an_office_file_is_a_mismatch(cli, exported, name):
    with (
        zipfile.ZipFile(io.BytesIO((exported / name).read_bytes())) as old,
        zipfile.ZipFile(exported / name, "w") as new,
    ):
        for part in old.namelist():
            content = old.read(part)
            new.writestr(part, content.replace(b">0.", b">1.") if part.endswith(".xml") else content)
    renew_manifest(exported)
    run = cli("verify", exported)
    assert (run.status, f"{name} is not what" in lines(run, "Mismatch")) == (3, True)


def test_a_changed_or_dropped_figure_is_never_proved(cli, exported):
    png = figure(exported, "png")
    png.write_bytes(png.read_bytes() + b" ")
    assert f"figures/{png.name} has changed" in lines(cli("verify", exported), "Mismatch")
    renew_manifest(exported)
    assert "That figures/ is wholly" in lines(cli("verify", exported), "Not proved")
    replace_in(figure(exported, "svg"), "<path", "<g")
    renew_manifest(exported)
    assert "figures/ is not what" in lines(cli("verify", exported), "Mismatch")
    listed = json.loads((exported / "manifest.json").read_bytes())["files"]
    png.unlink()
    del listed[f"figures/{png.name}"]
    (exported / "manifest.json").write_text(
        json.dumps(json.loads((exported / "manifest.json").read_bytes()) | {"files": listed})
    )
    renew_manifest(exported)
    assert "does not hold the files" in lines(cli("verify", exported), "Mismatch")


def test_no_figure_leads_out_of_the_folder(cli, exported):
    (exported / "figures").rename(outside := exported.parent / "outside")
    (exported / "figures").symlink_to(outside)
    assert "svg is missing" in lines(cli("verify", exported), "Mismatch")
    assert cli("render", exported, "--out", exported, "--force").status == 2
    renew_manifest(exported, files={"figures/../../outside/a.svg": "0" * 64})
    assert "which no report holds" in lines(cli("verify", exported), "Mismatch")


def test_the_users_own_files_of_those_names_are_no_part_of_the_report(cli, report):
    (report / "figures").mkdir()
    for name in ("report.docx", "figures/mine.png"):
        (report / name).write_bytes(b"mine")
    run = cli("verify", report)
    assert (run.status, "'figures/mine.png', 'report.docx'" in lines(run, "Not proved").replace(" and", ",")) == (
        0,
        True,
    )
    assert cli("render", report, "--out", report, "--force").status == 2


def test_a_signature_binds_them(cli, exported, monkeypatch):
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key = write_p12(exported.parent / "key.p12", certificate("Reviewer"))
    assert cli("sign", exported, "--key", key, "--meaning", "approved").status == 0
    assert cli("verify", exported).status == 0
    figures = sorted((exported / "figures").iterdir())
    listing = "".join(f"{hashlib.sha256(f.read_bytes()).hexdigest()}  figures/{f.name}\n" for f in figures)
    with pikepdf.open(exported / "report.pdf") as document:
        assert hashlib.sha256(listing.encode()).hexdigest() in str(document.Root.AcroForm.Fields[0].V.Reason)
    for file in (figure(exported, "png"), exported / "report.docx", exported / "tables.xlsx"):
        file.write_bytes(file.read_bytes() + b" ")
    renew_manifest(exported)
    assert "another version of: report.docx, tables.xlsx, figures." in lines(cli("verify", exported), "Mismatch")


def test_they_can_be_attached(cli, exported):
    mail = ["email", exported, "--to", "qa@example.org", "--attach"]
    run = cli(*mail, "html")
    assert (run.status, "no 'report.html'" in run.err) == (2, True)
    assert cli(*mail, "docx,xlsx,figures").status == 0
    message = email.message_from_bytes(exported.with_suffix(".eml").read_bytes(), policy=email.policy.default)
    files = [exported / "report.docx", exported / "tables.xlsx", *(exported / "figures").iterdir()]
    attached = {part.get_filename(): part.get_content() for part in message.iter_attachments()}
    assert attached == {file.name: file.read_bytes() for file in files}


def test_python_writes_one_of_them_alone(tmp_path):
    out = rocaudit.validate(simulated(150), plan=PLAN).write(tmp_path / "out", formats="docx")
    assert snapshot(out).keys() == {*RECORD, "report.docx"}


@pytest.mark.parametrize("jobs", [1, 2])
def test_without_pango_a_pdf_is_refused_before_the_data_are_read(tmp_path, jobs):
    run = without_pango("report", tmp_path / "absent.csv", *FLAGS, "--out", tmp_path / "out", "--jobs", jobs)
    assert (run.returncode, "Pango" in run.stderr, "docx" in run.stderr) == (2, True, True), run.stderr


def test_without_pango_the_second_process_makes_them(cli, report):
    out = report.parent / "out"
    run = without_pango("report", report.parent / "data.csv", *FLAGS, "--out", out, "--format", "docx,xlsx,figures")
    assert run.returncode == 0, run.stderr
    assert lines(cli("verify", out), "Proved").count("is what results.json gives") == 3
