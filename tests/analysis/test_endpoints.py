"""Several outcomes in one report."""

import csv
import json
import re

import numpy as np
import pytest
from scipy import stats

import rocaudit
from rocaudit.report.html import render_html
from rocaudit.report.summary import plain_lines

SHIFTS = {"effusion": 3.0, "nodule": 0.6, "edema": 3.0}
QUICK = {"n_resamples": 200}


@pytest.fixture(scope="module")
def table():
    rng, columns = np.random.default_rng(3), {}
    for finding, shift in SHIFTS.items():
        truth = rng.random(600) < 0.3
        columns[finding] = truth.astype(float)
        columns[f"ai_{finding}"] = rng.normal(shift * truth)
    columns["nodule"][:25] = np.nan
    return columns


def endpoint(finding):
    return {
        "name": finding.title(),
        "label": finding,
        "models": [{"name": "v2", "score": f"ai_{finding}", "threshold": 1}],
    }


def goal(finding, **keys):
    return {"endpoint": finding.title(), "metric": "sensitivity", "at_least": 0.8} | keys


def run(table, criteria=(), **plan):
    endpoints = [endpoint(finding) for finding in SHIFTS]
    return rocaudit.validate(table, plan={"endpoints": endpoints, "criteria": criteria, "analysis": QUICK} | plan)


def test_each_endpoint_has_the_results_and_the_rows_of_a_report_of_its_own(table):
    together = run(table)
    for finding in SHIFTS:
        plan = {"data": {"label": finding}, "models": endpoint(finding)["models"], "analysis": QUICK}
        alone = rocaudit.validate(table, plan=plan)
        own = [e for e in together.estimates if e.endpoint == finding.title()]
        assert [vars(e) | {"endpoint": ""} for e in own] == [vars(e) for e in alone.estimates]
        assert [f.text for f in together.findings if f.endpoint == finding.title()] == [f.text for f in alone.findings]
    assert [together.find("n", endpoint=name).value for name in ("Effusion", "Nodule")] == [600, 575]


def test_a_criterion_is_judged_on_its_own_endpoint(table):
    found = run(table, [goal(finding, method="clopper_pearson") for finding in SHIFTS])
    assert ([judged.met for judged in found.criteria], found.verdict) == ([True, False, True], "not_met")
    for finding, judged in zip(SHIFTS, found.criteria, strict=True):
        calls = table[f"ai_{finding}"][table[finding] == 1] >= 1
        assert judged.estimate.lower == pytest.approx(stats.binomtest(calls.sum(), len(calls)).proportion_ci().low)
        assert judged.estimate.endpoint == finding.title()


def test_the_order_of_testing_runs_across_the_endpoints(table):
    order = [goal("edema", role="secondary"), goal("nodule", role="secondary"), goal("effusion", role="secondary")]
    found = run(table, [*order, goal("effusion", metric="auc")])
    assert ([judged.met for judged in found.criteria], found.verdict) == ([True, False, None, True], "met")
    failed = run(table, [goal("edema", role="secondary"), goal("nodule")])
    assert [judged.met for judged in failed.criteria] == [None, False]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"criteria": [{"metric": "auc", "at_least": 0.5}]}, r"criteria\[1\] names no endpoint"),
        ({"criteria": [goal("efusion")]}, "Did you mean 'Effusion'"),
        ({"criteria": [goal("effusion"), goal("edema", model="v3")]}, r"Endpoint 'Edema': criteria\[2\] selects no"),
        ({"data": {"label": "edema"}}, "endpoints, and also a label"),
        ({"endpoints": [endpoint("edema")] * 2}, "Two endpoints are named 'Edema'"),
        ({"endpoints": [endpoint(f"e{n}") for n in range(51)]}, "limit of 50"),
        ({"endpoints": [endpoint("edema") | {"modles": []}]}, "Did you mean 'models'"),
        ({"report": {"omit": ["endpoints"]}}, "results of every endpoint"),
    ],
)
def test_refusals(table, plan, cause):
    with pytest.raises(rocaudit.InputError, match=cause):
        run(table, **plan)


def test_page_one_has_one_table_and_a_forest_plot_and_each_endpoint_an_annex(table):
    found = run(table, [goal(finding) for finding in SHIFTS], profile="clinical")
    page = render_html(found.results)
    first = page[: page.index('<nav id="contents">')]
    assert (first.count("<table>"), first.count("<figure")) == (1, 1)
    assert "Nodule: 25 of 600 rows were excluded" in first
    for letter, finding in zip("ABC", SHIFTS, strict=True):
        assert f'<th scope="row">{finding.title()}</th>' in first
        assert f"Annex {letter}&ensp;{finding.title()}" in page
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)
    assert any(line.startswith("- Not met: Nodule: Sensitivity") for line in plain_lines(found.results))


def test_the_folder_names_the_endpoint_of_every_number_and_verifies(table, tmp_path):
    from typer.testing import CliRunner

    from rocaudit.cli import app

    with (tmp_path / "study.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(table), *zip(*(column.tolist() for column in table.values()), strict=True)])
    out = run(tmp_path / "study.csv", [goal("edema", alpha=0.05)]).write(tmp_path / "report", formats="html")
    with (out / "estimates.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert (header[-1], {row[-1] for row in rows}) == ("endpoint", {"Effusion", "Nodule", "Edema"})
    stored = json.loads((out / "results.json").read_text())
    assert [own["rows"]["analysed"] for own in stored["endpoints"]] == [600, 575, 600]
    assert CliRunner().invoke(app, ["verify", str(out), "--data", str(tmp_path / "study.csv")]).exit_code == 0
    again = rocaudit.validate(tmp_path / "study.csv", plan=out / "plan.toml")
    assert len(again.estimates) == len(rows)
