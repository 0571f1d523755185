import csv
import errno
import io
import os
from pathlib import Path

import pytest
from record.reports import read_results, snapshot

from rocaudit import InputError
from rocaudit.model.estimate import Estimate
from rocaudit.record.atomic import replace_files, write_folder
from rocaudit.record.estimates_csv import as_csv
from rocaudit.report import pdf

FULL = OSError(errno.ENOSPC, "No space left on device")


def fail_at(monkeypatch, owner, name, error, call=1):
    real, calls = getattr(owner, name), []

    def failing(*arguments, **options):
        calls.append(None)
        if len(calls) == call:
            raise error
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, failing)


@pytest.mark.parametrize("out", ["report", "new/deep/report"])
@pytest.mark.parametrize(
    ("owner", "name", "error", "status"),
    [(os, "fsync", FULL, 2), (os, "fsync", KeyboardInterrupt(), 130), (pdf, "render_pdf", InputError("No font."), 2)],
)
def test_a_failure_leaves_no_partial_folder(cli, report, monkeypatch, out, owner, name, error, status):
    before = snapshot(report.parent)
    # The first PDF is for verifying the folder.
    fail_at(monkeypatch, owner, name, error, call=2 if owner is pdf else 1)
    assert cli("render", report, "--out", report.parent / out, "--force").status == status
    assert snapshot(report.parent) == before


@pytest.mark.parametrize("call", [1, 2])
def test_an_interrupted_swap_restores_the_earlier_folder(tmp_path, monkeypatch, call):
    write_folder(tmp_path / "out", {"a": b"old"})
    fail_at(monkeypatch, Path, "rename", KeyboardInterrupt(), call)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path / "out", {"a": b"new"})
    assert snapshot(tmp_path) == {"out": False, "out/a": b"old"}


@pytest.mark.parametrize("call", range(1, 6))
def test_files_are_replaced_together_or_not_at_all(tmp_path, monkeypatch, call):
    before = {"b": b"1", "c": b"2"}
    write_folder(tmp_path / "out", before)
    fail_at(monkeypatch, Path, "rename", KeyboardInterrupt(), call)
    with pytest.raises(KeyboardInterrupt):
        replace_files(tmp_path / "out", before, dict.fromkeys("abc", b"new"))
    assert snapshot(tmp_path / "out") == before


def test_one_signer_cannot_write_over_another(tmp_path):
    (tmp_path / "a").write_bytes(b"theirs")
    with pytest.raises(InputError, match="changed meanwhile"):
        replace_files(tmp_path, {"a": b"as read"}, {"a": b"mine"})
    assert snapshot(tmp_path) == {"a": b"theirs"}


def test_only_force_replaces_a_report(cli, report):
    assert cli("render", report, "--out", report, "--format", "json").status == 2
    assert cli("render", report, "--out", report, "--format", "json", "--force").status == 0
    assert snapshot(report).keys() == {"results.json", "estimates.csv", "plan.toml", "manifest.json"}


@pytest.mark.parametrize("name", ["notes.txt", "report.html"])
def test_force_deletes_nothing_of_the_users(cli, report, name):
    (report / name).write_text("mine")
    before = snapshot(report)
    assert cli("render", report, "--out", report, "--force").status == 2
    assert snapshot(report) == before


@pytest.mark.parametrize("name", ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "\r=1"])
def test_no_cell_is_a_formula_and_numbers_stay_numbers(report, name):
    results = read_results(report).with_(estimates=(Estimate("auc", name, subset=((name, None),), value=-0.5),))
    [row] = csv.DictReader(io.StringIO(as_csv(results), newline=""))
    assert (row["model"], row["subset"], row["value"]) == (f"'{name}", f"'{name}", "-0.5")


def test_the_working_directory_takes_a_report_and_stays_the_same_folder(cli, report, monkeypatch):
    """Like a mount point, it cannot be swapped for another."""
    (here := report.parent / "here").mkdir(mode=0o750)
    (here / "lost+found").mkdir()
    before = here.stat()
    monkeypatch.chdir(here)
    for options in ([], ["--force"]):
        assert cli("render", report, "--out", ".", "--format", "html", *options).status == 0
        assert cli("verify", ".").status == 0
    assert (here.stat().st_ino, here.stat().st_mode) == (before.st_ino, before.st_mode)


def test_a_new_folder_has_the_permissions_of_any_other_there(tmp_path):
    tmp_path.chmod(0o2775)
    (tmp_path / "plain").mkdir()
    write_folder(tmp_path / "out", {"figures/a.svg": b""})
    assert len({(tmp_path / name).stat().st_mode for name in ("plain", "out", "out/figures")}) == 1


def test_the_systems_own_files_do_not_block_force(cli, report):
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._report.pdf"):
        (report / name).write_bytes(b"x")
    assert cli("render", report, "--out", report, "--force", "--format", "json").status == 0
