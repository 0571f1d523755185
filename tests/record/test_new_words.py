"""`render --plan`: other words on the same results."""

import json
import tomllib

import pytest
import tomli_w
from record.reports import PASSWORD, PLAN, certificate, copy_stored, lines, replace_in, snapshot, write_p12

import rocaudit

WORDS = {
    "title": "Second edition",
    "report": {"row_name": "image", "text": {"conclusion": "It is **fit** for use."}},
    "style": {"organisation": "Quality unit"},
    "statements": {"intended_use": "Triage of referrals."},
}


def rendered(cli, report, plan, file=None):
    file = file or report.parent / "words.toml"
    file.write_text(tomli_w.dumps(plan), encoding="utf-8")
    return cli("render", report, "--plan", file, "--out", report.parent / "new", "--format", "html")


def own_plan(report):
    return tomllib.loads((report / "plan.toml").read_text(encoding="utf-8"))


def test_it_gives_what_the_analysis_would_under_that_plan(cli, report):
    before, data, new = snapshot(report), report.parent / "data.csv", report.parent / "new"
    run = rendered(cli, report, PLAN | WORDS)
    assert run.status == 0, run.err
    direct = rocaudit.validate(data, plan=PLAN | WORDS).write(report.parent / "direct", formats="html")
    assert snapshot(new) == snapshot(direct)
    assert "<strong>fit</strong>" in (new / "report.html").read_text(encoding="utf-8")
    assert snapshot(report) == before
    for options in ([], ["--data", data]):
        run = cli("verify", new, *options)
        assert (run.status, "report.html is what" in lines(run, "Proved")) == (0, True), run.err


def test_the_folders_own_plan_may_be_edited_where_it_is(cli, report, monkeypatch):
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key = write_p12(report.parent / "key.p12", certificate("Author"))
    assert cli("sign", report, "--key", key, "--meaning", "authored").status == 0
    run = rendered(cli, report, own_plan(report) | WORDS, report / "plan.toml")
    assert run.status == 0, run.err
    then, now = (json.loads((f / "results.json").read_bytes()) for f in (report, report.parent / "new"))
    assert (now["plan"]["title"], now["protocol_sha256"]) == ("Second edition", then["protocol_sha256"])
    assert cli("verify", report).status == 3


def test_an_edited_plan_excuses_no_other_edit(cli, report):
    replace_in(report / "results.json", '"verdict":"met"', '"verdict":"not_met"')
    run = rendered(cli, report, own_plan(report) | WORDS, report / "plan.toml")
    assert (run.status, "does not pass verification" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"criteria": [{"metric": "auc", "at_least": 0.5}]}, "criteria[1].at_least is '0.5', and was '0.6'"),
        ({"criteria": []}, "criteria"),
        ({"analysis": {"n_resamples": 200, "seed": 2}}, "analysis.seed"),
        ({"data": {"label": "y", "positive": 0}}, "data.positive"),
        ({"report": {"omit": ["discrimination"]}}, "carries a criterion"),
    ],
)
def test_another_protocol_or_a_hidden_criterion_is_refused(cli, report, change, message):
    run = rendered(cli, report, PLAN | change)
    assert (run.status, message in run.err) == (2, True), run.err
    assert not (report.parent / "new").exists()


@pytest.mark.parametrize("place", ["general/report", "credit/report", "clinical", "defaulted", "fraud", "multiclass"])
def test_a_folder_of_format_1_takes_new_words(cli, tmp_path, place):
    """The plan is the folder's own, or the one that was run."""
    report = copy_stored(place.removesuffix("/report"), tmp_path)
    plan = own_plan(tmp_path / place)
    run = rendered(cli, report, plan | {"title": "Second edition"})
    assert run.status == 0, run.err
    new, data = report.parent / "new", report.parent / "data.csv"
    assert "Second edition" in (new / "report.html").read_text(encoding="utf-8")
    run = cli("verify", new)
    assert (run.status, "report.html is what" in lines(run, "Proved")) == (0, True), run.err
    assert cli("verify", new, "--data", data).status == cli("verify", report, "--data", data).status
    assert rendered(cli, report, plan | {"analysis": plan["analysis"] | {"seed": 77}}).status == 2


def test_a_copy_of_the_folders_plan_keeps_the_logo_and_templates(cli, tmp_path):
    report = copy_stored("credit", tmp_path)
    assert rendered(cli, report, own_plan(report), tmp_path / "elsewhere.toml").status == 0
    then, now = (json.loads((f / "results.json").read_bytes())["assets"] for f in (report, report.parent / "new"))
    assert then["logo"]
    assert then.items() <= now.items()
