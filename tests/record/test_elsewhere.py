"""A report after git, on a machine without Pango, and written from threads."""

import gc
import logging
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import pytest
from record.reports import PASSWORD, PLAN, certificate, copy_stored, lines, snapshot, write_p12
from support import ROOT, simulated

import rocaudit
from rocaudit.record.line_ends import as_written
from rocaudit.record.manifest import sha256
from rocaudit.report import pdf
from rocaudit.report.drawing import canvas
from rocaudit.report.pdf import render_pdf, typesetter

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def through_git(folder, clone, committing, checking_out):
    def git(autocrlf, *arguments):
        settings = (f"core.autocrlf={autocrlf}", "user.name=Test", "user.email=test@example.org")
        options = [part for setting in settings for part in ("-c", setting)]
        subprocess.run(["git", *options, *arguments], cwd=folder, check=True, capture_output=True)

    for arguments in (["init"], ["add", "."], ["commit", "-m", "Keep"]):
        git(committing, *arguments)
    git(checking_out, "clone", ".", clone)
    return clone


@needs_git
@pytest.mark.parametrize("settings", [("true", "true"), ("input", "input"), ("false", "true"), ("true", "false")])
def test_a_folder_passes_after_git(cli, report, tmp_path_factory, monkeypatch, settings):
    copy_stored("credit", report.parent)
    clone = through_git(report.parent, tmp_path_factory.mktemp("clone"), *settings)
    assert snapshot(clone / "report") != snapshot(report)
    for home in (clone / "credit", clone):
        run = cli("verify", home / "report", "--data", home / "data.csv")
        assert run.status == 0, run.err
    assert "report.html is what" in lines(run, "Proved")
    assert cli("render", clone / "report", "--out", clone / "report", "--force").status == 0

    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key, stored = write_p12(clone / "key.p12", certificate("Reviewer")), clone / "credit" / "report"
    assert cli("sign", stored, "--key", key, "--meaning", "reviewed", "--accept-unproved").status == 0
    assert cli("verify", stored).status == 0


@needs_git
def test_git_leaves_the_demos_data_as_they_are(tmp_path):
    demo = shutil.copytree(ROOT / "src" / "rocaudit" / "demo", tmp_path / "kept" / "demo")
    shutil.copy(ROOT / ".gitattributes", demo.parent)
    clone = through_git(demo.parent, tmp_path / "clone", "true", "true")
    tables = sorted(demo.glob("*.csv"))
    assert tables
    assert [(clone / "demo" / table.name).read_bytes() for table in tables] == [t.read_bytes() for t in tables]


def test_a_line_break_within_a_cell_is_restored_too():
    written = b'a,"two\nlines"\r\nb,""\r\n'
    for converted in (b'a,"two\nlines"\nb,""\n', b'a,"two\r\nlines"\r\nb,""\r\n'):
        assert as_written("estimates.csv", converted, sha256(written)) == written


def test_without_pango_a_report_is_verified_mailed_and_with_the_flag_signed(cli, report, monkeypatch):
    class WithoutPango:
        def find_spec(self, name, *_):
            if name == "weasyprint":
                raise OSError("cannot load library 'libpango-1.0-0'")

    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    sign = ["sign", report, "--key", write_p12(report.parent / "key.p12", certificate("Reviewer")), "--meaning"]
    assert cli(*sign, "authored").status == 0
    monkeypatch.setattr(pdf, "render_pdf", render_pdf)
    monkeypatch.delitem(sys.modules, "weasyprint")
    monkeypatch.setattr(sys, "meta_path", [WithoutPango(), *sys.meta_path])
    typesetter.load_weasyprint.cache_clear()

    assert cli(*sign, "reviewed").status == 2
    for command in (["email", report, "--to", "qa@example.org"], [*sign, "reviewed", "--accept-unproved"]):
        run = cli(*command)
        assert run.status == 0, run.err
        assert re.search("report.pdf.*Pango", lines(run, "Not proved"))
    run = cli("verify", report)
    assert (run.status, run.err.count("Proved: Signature")) == (0, 2), run.err
    assert "report.html is what" in lines(run, "Proved")
    assert "signatures.pdf lists every signature" in lines(run, "Not proved")


def test_a_figure_does_not_depend_on_the_last_digits_of_its_box():
    def drawn(left):
        figure = canvas.new_figure(80, 60)
        canvas.add_axes(figure, left, 10, 60, 40).plot([0, 1], marker="o")
        return figure

    svg = canvas.picture(lambda: drawn(10)).svg
    assert svg == canvas.picture(lambda: drawn(10 + 1e-13)).svg
    assert set(re.findall(r'(?:url\(|href=")#(\w+)', svg)) == set(re.findall(r' id="(\w+)"', svg)) != set()


def test_reports_from_threads_are_identical_and_leave_the_callers_settings_alone(tmp_path):
    def settings():
        logger = logging.getLogger("weasyprint")
        return dict(mpl.rcParams.copy().items()), gc.get_threshold(), logger.level, logger.propagate, [*logger.handlers]

    def written(name):
        return snapshot(rocaudit.validate(simulated(150), plan=PLAN).write(tmp_path / name))

    alone = written("alone")
    with mpl.rc_context({"font.size": 31, "backend": "agg"}):
        before = settings()
        with ThreadPoolExecutor(3) as pool:
            assert all(folder == alone for folder in pool.map(written, "abc"))
        assert settings() == before
