"""`report`, `demo`, `render` and `init`, as users run them."""

import csv
import getpass
import json
import os
import pty
import signal
import subprocess
import sys
import time
import tomllib

import pytest
from support import CASES, run_process, simulated, write_csv

FLAGS = ("--label", "y", "--score", "a", "--score", "b", "--threshold", "0.3", "--n-resamples", "200")
FILES = {"report.html", "report.pdf", "results.json", "estimates.csv", "plan.toml", "manifest.json"}


@pytest.fixture
def data(tmp_path):
    table = simulated()
    return write_csv(tmp_path / "study.csv", table | {"patient": [f"MRN{k:05d}" for k in table["patient"]]})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_data_plan_and_date_give_the_same_bytes(data, tmp_path, cli):
    (tmp_path / "matplotlibrc").write_text("lines.linewidth: 9\nfont.size: 30\n")
    environment = os.environ | {"SOURCE_DATE_EPOCH": "1700000000"}
    first = run_process("report", data, *FLAGS, "--cluster", "patient", "--out", tmp_path / "1", env=environment)
    assert (first.returncode, first.stdout) == (0, ""), first.stderr
    options = {"env": environment | {"TZ": "Asia/Tokyo"}, "cwd": tmp_path}
    run_process("report", "study.csv", *FLAGS, "--cluster", "patient", "--out", "2", "--jobs", "1", **options)
    assert cli("render", tmp_path / "1", "--out", tmp_path / "3").status == 0

    written = contents(tmp_path / "1")
    assert written.keys() == FILES
    assert written == contents(tmp_path / "2") == contents(tmp_path / "3")
    assert json.loads(written["results.json"])["date"] == "2023-11-14"
    for private in (str(tmp_path), "MRN000", f"/{getpass.getuser()}/"):
        assert not any(private.encode() in content for content in written.values())


def test_the_written_plan_repeats_the_analysis(data, tmp_path, cli):
    cli("report", data, *FLAGS, "--group", "site", "--out", tmp_path / "1", "--format", "json")
    cli("report", data, "--plan", tmp_path / "1" / "plan.toml", "--out", tmp_path / "2", "--format", "json")
    first, second = contents(tmp_path / "1"), contents(tmp_path / "2")
    assert first["estimates.csv"] == second["estimates.csv"]
    # The second plan was written out in full, so its hashes are its own.
    hashes = dict.fromkeys(("plan_sha256", "protocol_sha256", "plan_file_sha256"))
    assert json.loads(first["results.json"]) | hashes == json.loads(second["results.json"]) | hashes
    assert contents(tmp_path / "1").keys() == FILES - {"report.html", "report.pdf"}
    header = next(csv.reader((tmp_path / "1" / "estimates.csv").read_text(encoding="utf-8").splitlines()))
    assert ",".join(header) == (
        "metric,model,versus,subset,at,method,primary,value,std_error,lower,upper,statistic,p_value,p_adjusted,"
        "numerator,denominator,note,endpoint"
    )


@pytest.mark.parametrize(("goal", "status", "verdict"), [(0.6, 0, "met"), (0.95, 3, "not_met")])
def test_the_exit_status_follows_the_verdict(data, tmp_path, cli, goal, status, verdict):
    plan = tmp_path / "plan.toml"
    plan.write_text(
        f'[data]\nfile="study.csv"\nlabel="y"\n[[models]]\nscore="a"\n[[criteria]]\nmetric="auc"\nat_least={goal}'
    )
    assert cli("report", "--plan", plan, "--out", tmp_path / "out", "--format", "json").status == status
    assert json.loads((tmp_path / "out" / "results.json").read_bytes())["verdict"] == verdict


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--label", "why", "--score", "a"), "'why'"),
        (("--label", "y"), "No model"),
        (("--label", "site", "--score", "a"), "north"),
        ((*FLAGS, "--format", "pptx"), "'pptx'"),
        ((*FLAGS, "--seed", "x"), "--seed"),
        ((*FLAGS, "--direction", "up"), "direction"),
        ((*FLAGS, "--scor", "a"), "--scor"),
        ((*FLAGS, "--plan", "absent.toml"), "absent.toml"),
        (("--label", "site", "--class-score", "a"), "CLASS=COLUMN"),
        (("--label", "y", "--positive", "1", "--class-score", "0=a", "--class-score", "1=b"), "data.positive"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(data, tmp_path, cli, arguments, cause):
    outcome = cli("report", data, *arguments, "--out", tmp_path / "new" / "out")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err
    assert list(tmp_path.iterdir()) == [data]


def test_a_refusal_from_the_second_process_arrives_as_one_line(data, tmp_path):
    (tmp_path / "limitations.html.j2").write_text("{% if %}")
    (tmp_path / "plan.toml").write_text('[style]\ntemplates = "."')
    outcome = run_process("report", data, *FLAGS, "--plan", tmp_path / "plan.toml", "--out", tmp_path / "out")
    assert (outcome.returncode, outcome.stderr.splitlines()[-1][:6], "Traceback" in outcome.stderr) == (
        2,
        "Error:",
        False,
    )
    assert not (tmp_path / "out").exists()


def test_a_terminal_shows_progress_and_an_interrupt_leaves_nothing(tmp_path):
    data = write_csv(tmp_path / "large.csv", simulated(100_000))
    reader, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "rocaudit",
        "report",
        data,
        *FLAGS[:-1],
        "100000",
        "--out",
        tmp_path / "out",
    ]
    with subprocess.Popen(
        command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, start_new_session=True
    ) as process:
        os.close(terminal)
        shown, deadline = b"", time.monotonic() + 120
        while b"%" not in shown and time.monotonic() < deadline:
            shown += os.read(reader, 4096)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
    os.close(reader)
    assert b"discrimination" in shown
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize(("profile", "verdict"), [("general", "none"), ("clinical", "met"), ("credit", "not_met")])
def test_each_demo_says_that_it_is_simulated(tmp_path, cli, monkeypatch, profile, verdict):
    monkeypatch.chdir(tmp_path)
    assert cli("demo", "--profile", profile, "--format", "json").status == 0
    results = json.loads((tmp_path / "reports" / f"demo-{profile}" / "results.json").read_bytes())
    assert results["verdict"] == verdict
    assert "simulated" in results["plan"]["title"]


def test_help_loads_no_heavy_library():
    probe = "import sys, rocaudit.cli; print(*{'numpy', 'pydantic', 'polars', 'rich', 'jinja2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("profile", ["general", "clinical", "credit"])
def test_a_proposed_plan_runs_with_every_option_switched_on(data, tmp_path, cli, profile):
    (tmp_path / "plans").mkdir()
    plan = tmp_path / "plans" / "plan.toml"
    assert cli("init", data, "--profile", profile, "--out", plan).status == 0
    proposed = tomllib.loads(plan.read_text())
    assert (proposed["data"]["label"], proposed["data"]["cluster"], proposed["data"]["groups"]) == (
        "y",
        "patient",
        ["site"],
    )
    assert [model["score"] for model in proposed["models"]] == ["a", "b"]
    keys = (
        "[[criteria]]",
        "metric",
        "model",
        "versus",
        "at_least",
        "threshold",
        "prevalence",
        "costs",
        "missing",
        "planned",
    )
    lines = [
        line[2:] if line.startswith(tuple(f"# {key}" for key in keys)) else line
        for line in plan.read_text().splitlines()
    ]
    plan.write_text("\n".join(lines))
    assert cli("report", "--plan", plan, "--out", tmp_path / "out", "--format", "json").status in (0, 3)
    assert len(json.loads((tmp_path / "out" / "results.json").read_bytes())["criteria"]) == 2
    assert cli("init", data, "--out", plan).status == 2


def test_init_finds_the_credit_columns_and_leaves_the_positive_class_to_the_author(tmp_path, cli):
    (plan := tmp_path / "plan.toml").write_text(cli("init", CASES / "credit.csv", "--profile", "credit").out)
    assert tomllib.loads(plan.read_text())["credit"] == {"grade": "grade", "pd": "grade_pd"}
    assert "'bad'" in cli("report", "--plan", plan, "--out", tmp_path / "out").err
    assert cli("report", "--plan", plan, "--positive", "bad", "--out", tmp_path / "out", "--format", "json").status == 0
