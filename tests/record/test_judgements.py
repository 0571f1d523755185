"""Format 2's judgements, words and marks, checked without the data."""

import json
from dataclasses import replace

import pytest
from record.reports import PLAN, STORED, lines, renew_manifest, replace_in
from support import simulated, write_csv

import rocaudit
from rocaudit.model import catalogue
from rocaudit.model.messages import note
from rocaudit.model.migrations import parse_results
from rocaudit.record.check_verdict import verdict_faults

CRITERIA = [
    {"metric": "auc", "model": "a", "at_least": 0.6, "alpha": 0.05},
    {"metric": "sensitivity", "model": "a", "at_least": 0.3, "method": "clopper_pearson"},
    {"metric": "auc_difference", "model": "b", "versus": "a", "at_least": -0.9},
    {"metric": "auc", "model": "b", "at_least": 0.99, "role": "secondary"},
    {"metric": "auc", "model": "b", "at_least": 0.1, "role": "secondary"},
]
TWO_MODELS = PLAN | {"models": [{"score": name, "threshold": 0.5} for name in "ab"], "criteria": CRITERIA}
OTHER_CODE = "0" * 64


@pytest.fixture(scope="module")
def results():
    return rocaudit.validate(simulated(150), plan=TWO_MODELS).results


def test_every_kind_of_judgement_passes(cli, tmp_path):
    data = write_csv(tmp_path / "data.csv", simulated(150))
    validation = rocaudit.validate(data, plan=TWO_MODELS)
    assert [criterion.met for criterion in validation.criteria] == [True, True, True, False, None]
    report = validation.write(tmp_path / "report", formats="html")
    run = cli("verify", report)
    assert (run.status, "bounds of criteria[1]:" in lines(run, "Not proved")) == (0, True), run.err
    run = cli("verify", report, "--data", data)
    assert (run.status, "bounds of" in run.err) == (0, False), run.err


@pytest.mark.parametrize(
    ("place", "edit"),
    [
        (0, lambda j, results: replace(j, estimate=j.estimate.with_(level=0.8))),
        (0, lambda j, results: replace(j, estimate=j.estimate.with_(value=0.99))),
        (1, lambda j, results: replace(j, estimate=results.index.get(**j.estimate.key._asdict()))),
        (1, lambda j, results: replace(j, dissent=j.estimate.with_(lower=0.01))),
        (2, lambda j, results: replace(j, estimate=j.estimate.reversed())),
        (3, lambda j, results: replace(j, met=None)),
        (4, lambda j, results: replace(j, met=True)),
    ],
    ids=["level", "value", "method", "dissent", "order", "failure hidden", "tested after a failure"],
)
def test_an_edited_judgement_is_found(results, place, edit):
    edited = tuple(edit(j, results) if n == place else j for n, j in enumerate(results.criteria))
    assert not list(verdict_faults(results))
    assert f"criteria[{place + 1}]" in next(verdict_faults(results.with_(criteria=edited)))


def test_a_bound_that_the_exact_test_overrules_passes():
    # Four discordant pairs, all one way: Tango's bound clears zero, and the exact p is 0.125.
    table = {"y": [1] * 40 + [0] * 40, "a": [1] * 40 + [0] * 40, "b": [1] * 36 + [0] * 44}
    criterion = {"metric": "sensitivity_difference", "model": "a", "versus": "b", "at_least": 0}
    plan = {"data": {"label": "y"}, "models": [{"prediction": name} for name in "ab"], "criteria": [criterion]}
    results = rocaudit.validate(table, plan=plan).results
    [judgement] = results.criteria
    assert (judgement.met, judgement.notes) == (False, note("exact_test_fails"))
    assert not list(verdict_faults(results))


def test_a_plan_with_endpoints_passes(cli, tmp_path):
    data = write_csv(tmp_path / "data.csv", simulated(150))
    plan = {
        "endpoints": [{"name": name, "label": "y", "models": [{"name": "v", "score": name}]} for name in "ab"],
        "analysis": {"n_resamples": 200},
        "criteria": [{"endpoint": "b", "metric": "auc", "at_least": 0.5}],
    }
    report = rocaudit.validate(data, plan=plan).write(tmp_path / "report", formats="html")
    run = cli("verify", report, "--data", data)
    assert run.status == 0, run.err


@pytest.mark.parametrize("name", ["results.json", "estimates.csv"])
def test_other_words_are_a_mismatch_or_with_other_code_not_proved(cli, tmp_path, name):
    validation = rocaudit.validate(simulated(150), scores="a", label="y", n_resamples=200)
    report = validation.write(tmp_path / "report", formats="json")
    assert "The words of" in lines(cli("verify", report), "Proved")
    words = (
        validation.findings[0].text if name == "results.json" else next(e.note for e in validation.estimates if e.note)
    )
    replace_in(report / name, words, "All is well.")
    renew_manifest(report)
    assert "All is well." in lines(cli("verify", report), "Mismatch")

    renew_manifest(report, rendering_sha256=OTHER_CODE)
    assert cli("render", report, "--out", tmp_path / "new", "--format", "html").status == 0
    for folder in (report, tmp_path / "new"):
        run = cli("verify", folder)
        assert (run.status, "The words of" in lines(run, "Not proved")) == (0, True), run.err


def test_marks_find_an_edited_page_whichever_code_made_it(cli, report):
    auc = next(e for e in json.loads((report / "results.json").read_bytes())["estimates"] if e["metric"] == "auc")
    replace_in(report / "report.html", f">{auc['value']:.3f}", ">0.999")
    renew_manifest(report, rendering_sha256=OTHER_CODE)
    run = cli("verify", report)
    assert (run.status, "0.999" in lines(run, "Mismatch")) == (3, True)


def test_an_old_number_keeps_its_own_methods_description(cli, tmp_path):
    report = STORED / "format-1" / "clinical" / "report"
    assert cli("render", report, "--out", tmp_path, "--format", "html").status == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "it is capped at Kish’s effective number of units" in page
    assert catalogue.method("korn_graubard").description not in page
    gone = (report / "results.json").read_bytes().replace(b'"korn_graubard"', b'"cluster_logit"')
    assert "Logit, few clusters" in {catalogue.method(e.method).name for e in parse_results(gone).estimates if e.method}
