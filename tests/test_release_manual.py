"""What the manual of release 0.1 showed still runs."""

import json
import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from PIL import Image
from support import ROOT, animals, simulated, write_csv

MANUAL = Path(__file__).with_name("release_manual.md").read_text(encoding="utf-8")
TABLE = simulated(600)


def blocks(page, language):
    section = MANUAL.partition(f"\n## {page}\n")[2].partition("\n## ")[0]
    found = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    assert found
    return found


def commands(page):
    return [shlex.split(line)[1:] for block in blocks(page, "sh") for line in block.splitlines()]


def outcomes(folder):
    return [criterion["met"] for criterion in json.loads(Path(folder, "results.json").read_bytes())["criteria"]]


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {"outcome": ["Poor" if y else "Good" for y in TABLE["y"]], "new": TABLE["a"], "old": TABLE["b"]}
    columns |= {"patient": TABLE["patient"], "site": ["Leeds", "York"] * 300, "age": [40, 55, 70] * 200}
    write_csv(tmp_path / "study.csv", columns)


def test_python():
    names = {}
    exec("\n".join(blocks("python", "python")), names)
    results = names["results"]
    assert (results.verdict, results.criteria[0].met, results.criteria[0].criterion.metric) == ("met", True, "auc")
    assert results.criteria[0].estimate.interval == pytest.approx(names["auc"].interval)
    assert {finding.kind for finding in results.findings if finding.text} == {"result", "warning"}
    frame = pytest.importorskip("pandas").DataFrame(results.estimates)
    assert frame.query("metric == 'sensitivity' and at == 'threshold=0.8' and primary").note.tolist() == [""]
    assert Path("reports/new/report.pdf").is_file()


def test_flags(cli):
    assert cli(*commands("report")[0], "--format", "html").status == 0


def test_a_plan_with_a_house_style_and_criteria_on_calibration(cli):
    assert cli(*commands("plan")[0]).status == 0
    calibration = blocks("calibration", "toml")[0].replace("metric =", 'model = "v2"\nmetric =')
    Path("plan.toml").write_text(blocks("plan", "toml")[0] + blocks("report", "toml")[0] + calibration)
    Image.new("RGB", (40, 10)).save("logo.png")
    Path("house").mkdir()
    assert cli(*commands("plan")[1], "--format", "html").status in (0, 3)
    assert len(outcomes("reports/study")) == 5


def test_many_classes(cli):
    table, names = animals(), {"cat": "S", "dog": "M", "fox": "L"}
    columns = {"size": map(names.get, table["y"]), "called": map(names.get, table["hard"]), "site": table["site"]}
    write_csv(Path("jobs.csv"), columns | {f"p_{size.lower()}": table[f"a_{name}"] for name, size in names.items()})
    for command in commands("multiclass"):
        assert cli(*command, "--format", "json", "--force").status == 0
    Path("plan.toml").write_text(blocks("multiclass", "toml")[0])
    assert cli("report", "--plan", "plan.toml", "--out", "out", "--format", "html").status == 0
    assert outcomes("out") == [True]


def test_credit(cli):
    demo = ROOT / "src" / "rocaudit" / "demo"
    pl.read_csv(demo / "simulated_loans.csv").rename({"loan": "borrower", "pd": "grade_pd"}).write_csv("loans.csv")
    pl.read_csv(demo / "simulated_loans_development.csv").write_csv("development.csv")
    Path("plan.toml").write_text("\n".join(blocks("credit", "toml")))
    outcome = cli("report", "--plan", "plan.toml", "--out", "out", "--format", "html")
    assert outcome.status in (0, 3), outcome.err
    assert len(outcomes("out")) == 1


def test_report_verify_and_email(cli):
    write_csv(Path("study.csv"), {"outcome": TABLE["y"], "risk": TABLE["a"]})
    Path("plan.toml").write_text(blocks("submit", "toml")[0])
    assert [cli(*command).status for command in commands("submit")] == [0, 0, 0]
    assert "Criterion met" in Path("v2.eml").read_text()


def test_a_warehouse_frame():
    pytest.importorskip("duckdb")
    Path("scored").mkdir()
    pl.DataFrame({"fraud": TABLE["y"], "champion": TABLE["a"], "challenger": TABLE["b"]}).write_parquet(
        "scored/part.parquet"
    )
    names = {}
    exec(blocks("warehouse", "python")[0], names)
    assert names["results"].find("n").value == 600
