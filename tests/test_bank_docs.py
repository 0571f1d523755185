"""The examples on the manual's pages for banks run, and that on sample size prints what the page says."""

import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from support import ROOT

DEMO = ROOT / "src" / "rocaudit" / "demo"
SUCCEEDED = (0, 3)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def loans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pl.read_csv(DEMO / "simulated_loans.csv").drop_nulls("outcome").gather_every(3)
    table = table.with_columns(
        borrower="loan",
        grade_pd="pd",
        amount="exposure",
        defaulted=pl.col("outcome") == "Bad",
        age=20 + pl.int_range(pl.len()) % 60,
        race=pl.when(pl.int_range(pl.len()) % 7 < 2).then(pl.lit("Black")).otherwise(pl.lit("White")),
    )
    for name in ("loans", "development", "q3", "applications"):
        table.write_csv(f"{name}.csv")


def test_a_validators_year_runs(loans, cli):
    backtest, cutoffs, lights, fraud = blocks("credit.md", "toml")
    with_cutoffs = re.sub(r"\[\[models]].*?(?=\[credit])", cutoffs, backtest, flags=re.DOTALL)
    (fairness,) = blocks("fairness.md", "toml")
    plans = {"fraud": backtest + fraud, "fairness": fairness, "2024": backtest, "2025": with_cutoffs + lights}
    for name, plan in plans.items():
        Path("plan.toml").write_text(plan)
        done = cli("report", "--plan", "plan.toml", "--out", f"reports/{name}", "--format", "json")
        assert done.status in SUCCEEDED, done.err

    Path("plan.toml").write_text(plans["2025"] + blocks("committee.md", "toml")[0])
    for line in (*blocks("credit.md", "sh"), *blocks("committee.md", "sh")):
        words = [path for word in shlex.split(line)[1:] for path in (Path().glob(word) if "*" in word else [word])]
        done = cli(*words, "--format", "html")
        assert done.status in SUCCEEDED, done.err
    assert "Changes since the last report" in Path("final/2025/report.html").read_text(encoding="utf-8")


def test_the_sample_size_is_the_printed_one(cli):
    command, answer = blocks("sample-size.md", "console")[0].split("\n", 1)
    assert cli(*shlex.split(command)[2:]).out.startswith(answer)
