"""Odd surroundings and odd files end in a report or in one line of refusal, never in a traceback or a hang."""

import importlib.util
import json
import os
import select
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from odf import opendocument, table, text
from support import run_process, simulated, write_csv

import rocaudit

FLAGS = ("--label", "y", "--score", "a", "--n-resamples", "200")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, or names that are not UTF-8")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_csv(Path("data.csv"), simulated(60))


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbi", 0), ("*.nbc", 0), ("*.nbc", 40)])
def test_a_damaged_numba_cache_is_rebuilt(tmp_path, pattern, kept):
    source = tmp_path / "doubling.py"
    source.write_text("from rocaudit.stats.bootstrap.compiled import kernel\n@kernel\ndef twice(x):\n return 2 * x\n")

    def cache_hits():
        spec = importlib.util.spec_from_file_location("doubling", source)
        module = sys.modules["doubling"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        assert module.twice(21) == 42
        return sum(module.twice.stats.cache_hits.values()), Path(module.twice.stats.cache_path)

    _, cache = cache_hits()
    [file] = cache.glob(pattern)
    file.write_bytes(file.read_bytes()[:kept])
    assert [cache_hits()[0], cache_hits()[0]] == [0, 1]


def test_jupyters_backend_and_an_empty_date_are_ignored(data):
    variables = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "SOURCE_DATE_EPOCH": ""}
    ran = run_process("report", data, *FLAGS, "--format", "html", "--out", "out", env=os.environ | variables)
    assert ran.returncode == 0, ran.stderr


def test_a_date_in_place_of_seconds_is_refused(data):
    ran = run_process("report", data, *FLAGS, "--out", "out", env=os.environ | {"SOURCE_DATE_EPOCH": "2024-01-01"})
    assert ran.returncode == 2
    assert ran.stderr.startswith("Error: SOURCE_DATE_EPOCH cannot be '2024-01-01'.")


@on_linux
@pytest.mark.parametrize(("name", "shown"), [(b"caf\xe9.csv", "caf\ufffd.csv"), (b"~scores.csv", "~scores.csv")])
def test_an_odd_file_name_is_reported(cli, data, name, shown):
    path = data.rename(os.fsdecode(name))
    assert cli("report", path, *FLAGS, "--format", "json", "--out", "out").status == 0
    assert json.loads(Path("out/results.json").read_bytes())["inputs"]["data"]["name"] == shown
    assert cli("verify", "out", "--data", path).status == 0


@on_linux
def test_a_plan_may_lie_in_a_folder_with_a_latin_1_name(cli, data):
    folder = Path(os.fsdecode(b"caf\xe9"))
    folder.mkdir()
    data.rename(folder / data)
    (folder / "plan.toml").write_text('[data]\nfile = "data.csv"')
    ran = cli("report", "--plan", folder / "plan.toml", *FLAGS, "--format", "json", "--out", folder / "out")
    assert ran.status == 0, ran.err


@on_linux
def test_init_refuses_a_name_that_no_plan_can_hold(cli, data):
    ran = cli("init", data.rename(os.fsdecode(b"caf\xe9.csv")))
    assert ran.status == 2
    assert "is not UTF-8" in ran.err


def test_init_names_a_file_on_another_drive_in_full(cli, data, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        assert cli("init", data, "--out", "plan.toml").status == 0
    assert tomllib.loads(Path("plan.toml").read_text())["data"]["file"] == data.absolute().as_posix()


@on_linux
@pytest.mark.parametrize(
    "command",
    [
        ("report", "data.csv", *FLAGS, "--out", "loop"),
        ("report", "data.csv", *FLAGS, "--out", "loop/inside"),
        ("report", "loop", *FLAGS, "--format", "json", "--out", "out"),
        ("check", "loop"),
        ("init", "data.csv", "--out", "loop/plan.toml"),
        ("render", "loop", "--plan", "plan.toml", "--format", "html", "--out", "out"),
        ("verify", "loop"),
        ("email", "loop", "--to", "a@example.org"),
    ],
    ids=" ".join,
)
def test_a_loop_of_links_is_refused(cli, data, command):
    Path("loop").symlink_to("loop")
    Path("plan.toml").write_text('[data]\nlabel = "y"\n[[models]]\nscore = "a"')
    ran = cli(*command)
    assert ran.status == 2
    assert "loop" in ran.err


@pytest.mark.parametrize("plan", [f"title = {'[' * 5000}{']' * 5000}", f"[data{'.a' * 1000}]"], ids=["lists", "tables"])
def test_a_deeply_nested_plan_is_refused(cli, tmp_path, plan):
    (tmp_path / "plan.toml").write_text(plan)
    ran = cli("check", tmp_path / "plan.toml")
    assert ran.status == 2
    assert "more than 20 deep" in ran.err


class Tensor:
    """Refuses NumPy for the three reasons that a torch tensor may have."""

    def __init__(self, values, requires_grad=True, device="cuda", dtype="torch.bfloat16"):
        self.values, self.requires_grad, self.device, self.dtype = values, requires_grad, device, dtype

    def detach(self):
        return Tensor(self.values, False, self.device, self.dtype)

    def cpu(self):
        return Tensor(self.values, self.requires_grad, "cpu", self.dtype)

    def float(self):
        return Tensor(self.values, self.requires_grad, self.device, "torch.float32")

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad or self.device != "cpu" or self.dtype == "torch.bfloat16":
            raise RuntimeError("NumPy cannot have this tensor")
        return np.array(self.values, np.float32)


def test_a_tensor_with_gradients_is_read():
    y, score = [0, 0, 1, 1], Tensor([0.125, 0.5, 0.25, 0.75])
    assert rocaudit.auc(y, score).value == 3 / 4
    assert rocaudit.validate({"y": y, "a": score}, label="y", scores="a").find("auc", "a").value == 3 / 4


@on_linux
def test_validate_runs_in_a_pool_forked_before_it_and_refuses_one_forked_after():
    program = """
import multiprocessing
from rocaudit import InputError, validate

def run():
    try:
        return validate({"y": [0, 0, 1, 1], "a": [1, 3, 2, 4]}, label="y", scores="a").find("auc", "a").value
    except InputError as error:
        return error

for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(run).get(120))
    run()
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    before, after = ran.stdout.splitlines()
    assert before == "0.75"
    assert 'get_context("spawn")' in after


@on_linux
def test_the_second_process_ends_with_a_killed_first():
    program = """
import os, time
from rocaudit.cli import background
from rocaudit.progress import Progress

def endless(*_):
    print(os.getpid(), flush=True)
    time.sleep(600)

background.documents, background._get_ready = endless, lambda expected: None
with background.background_documents({"html"}, None) as (check, make):
    check()
    list(make(None, {"html"}, Progress()))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as first:
        second = int(first.stdout.readline())
        assert second != first.pid
        first.kill()
        # The pipe closes when the last process that holds it has ended.
        closed = select.select([first.stdout], [], [], 30)[0]
        if not closed:
            os.kill(second, signal.SIGKILL)
        assert closed


ROWS = [["y", "a"], [0, 1], [0, 3], [1, 2], [1, 4]]


def xlsx_with(far, value, path):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.active.cell(*far, value).number_format = "0.00"
    workbook.save(path)


def ods_with(far, value, path):
    def row_of(values, *before):
        row = table.TableRow()
        for cell in before:
            row.addElement(cell)
        for each in values:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=str(each)))
        return row

    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet")
    gap = row_of([], table.TableCell())
    gap.setAttribute("numberrowsrepeated", far[0] - len(ROWS) - 1)
    last = row_of([value] if value else [], table.TableCell(numbercolumnsrepeated=far[1] - 1))
    for row in (*map(row_of, ROWS), gap, last):
        sheet.addElement(row)
    document.spreadsheet.addElement(sheet)
    with path.open("wb") as file:
        document.write(file)


@pytest.mark.parametrize("write", [xlsx_with, ods_with])
def test_a_far_cell_is_refused_by_its_place(tmp_path, write):
    write((1_048_576, 53), "note", tmp_path / "book")
    with pytest.raises(rocaudit.InputError, match="row 1048576 and as far right as column BA"):
        rocaudit.validate(tmp_path / "book", label="y", scores="a")


@pytest.mark.parametrize("write", [xlsx_with, ods_with])
@pytest.mark.parametrize(("far", "value"), [((1_048_576, 16_384), None), ((2000, 200), "note")])
def test_far_formatting_and_a_near_note_do_no_harm(tmp_path, write, far, value):
    write(far, value, tmp_path / "book")
    assert rocaudit.validate(tmp_path / "book", label="y", scores="a").find("auc", "a").value == 3 / 4


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_init_finds_the_roles_amid_thousands_of_features(cli, tmp_path, suffix):
    features = [(f"x{number}", [7.5, 1.5, 3.5, 2.5]) for number in range(3000)]
    roles = [("outcome", [0, 0, 1, 1]), ("risk", [0.1, 0.2, 0.8, 0.9])]
    frame = pl.DataFrame(dict(features[:1500] + roles + features[1500:]))
    getattr(frame, f"write_{suffix}")(tmp_path / "wide")
    ran = cli("init", tmp_path / "wide")
    plan = tomllib.loads(ran.out)
    assert (plan["data"]["label"], plan["models"][0]["score"]) == ("outcome", "risk")
    # It looks at the first 200 that are called x, the last 100, and the two others.
    assert "2,700 of its columns were not looked at" in ran.err
