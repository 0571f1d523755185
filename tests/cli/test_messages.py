"""What the commands print and offer is true of the command that prints it."""

import pytest
from record.reports import PASSWORD, certificate, copy_report, write_p12
from support import simulated, write_csv

ENDPOINTS = """
[[endpoints]]
label = "y"
models = [{ score = "a" }]

[[endpoints]]
label = "z"
models = [{ score = "b" }]
"""
AGGREGATED = """
data = { label = "y", aggregate = { by = "patient", score = "max", label = "any" } }
models = [{ score = "a" }]
"""


@pytest.mark.parametrize(
    ("plan", "counts"),
    [
        (ENDPOINTS, "of 100 rows, it would analyse 100 for y, 93 for z."),
        (AGGREGATED, "of 50 subjects, it would analyse 50."),
    ],
    ids=["endpoints", "aggregated"],
)
def test_check_counts_what_would_be_analysed(cli, tmp_path, plan, counts):
    table = simulated(100)
    data = write_csv(tmp_path / "data.csv", table | {"z": [""] * 7 + list(table["y"][7:])})
    (tmp_path / "plan.toml").write_text(plan)
    assert counts in cli("check", tmp_path / "plan.toml", data).err


def test_sign_neither_calls_its_report_unsigned_nor_asks_for_a_flag_that_it_lacks(
    cli, tmp_path, tmp_path_factory, monkeypatch
):
    report = copy_report(tmp_path, tmp_path_factory, monkeypatch)
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    assert "It is not signed" in cli("verify", report).err
    done = cli("sign", report, "--key", write_p12(tmp_path / "key.p12", certificate("Author")), "--meaning", "authored")
    assert done.status == 0
    assert "It is not signed" not in done.err
    assert "`rocaudit verify --data`" in done.err


def test_qualify_offers_only_the_formats_that_it_makes(cli):
    offered = cli("qualify", "--help").out
    assert "pdf" in offered
    assert "docx" not in offered
