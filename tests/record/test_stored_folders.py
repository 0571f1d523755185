"""Folders as earlier releases wrote them. scripts/store_format_sample.py adds those of a new format."""

import csv
import hashlib
import json
import re

import pytest
from record.reports import PASSWORD, STORED, certificate, copy_stored, lines, renew_manifest, snapshot, write_p12

from rocaudit import InputError
from rocaudit.model.results import Results

HOMES = sorted(STORED.glob("format-*/*/"))
each_folder = pytest.mark.parametrize("home", HOMES, ids=lambda home: f"{home.parent.name}-{home.name}")
# Those with a criterion on a bound that has been revised since.
UNDECIDED = {"format-1/clinical"}


def forge(report, edit):
    """Edit results.json, and bring the CSV and the manifest into line with it."""
    results = json.loads((report / "results.json").read_bytes())
    edit(results)
    (report / "results.json").write_text(json.dumps(results), encoding="utf-8")
    with (report / "estimates.csv").open(encoding="utf-8", newline="") as file:
        header = next(csv.reader(file))
    with (report / "estimates.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([spelled(estimate[column]) for column in header] for estimate in results["estimates"])
        csv.writer(file).writerows([header, *rows])
    renew_manifest(report)


def spelled(value):
    return value if value is None or isinstance(value, str) else json.dumps(value).removesuffix(".0")


def first(results, metric):
    return next(e for e in results["estimates"] if e["metric"] == metric and e["primary"])


def with_data(cli, report):
    return cli("verify", report, "--data", report.parent / "data.csv")


def test_every_format_is_stored():
    stored = {json.loads((home / "report" / "results.json").read_bytes())["format_version"] for home in HOMES}
    assert stored == set(range(1, Results.model_fields["format_version"].default + 1))


@each_folder
def test_it_passes_without_the_data(cli, home):
    run = cli("verify", home / "report")
    assert run.status == 0, run.err
    assert "the verdict agree" in lines(run, "Proved")
    if home.parent.name == "format-1":
        assert re.search("report.html is wholly .* rocaudit 0.1.0", lines(run, "Not proved"))


@each_folder
def test_with_the_data_nothing_is_a_mismatch(cli, home):
    run = with_data(cli, home / "report")
    assert run.status == (4 if f"{home.parent.name}/{home.name}" in UNDECIDED else 0), run.err
    assert "estimates were recomputed" in lines(run, "Proved")


@each_folder
def test_it_is_mailed_and_rendered_and_never_rewritten(cli, home, tmp_path):
    before, new = snapshot(home), tmp_path / "new"
    for command in (
        ["email", home / "report", "--to", "qa@example.org", "--out", tmp_path / "draft.eml"],
        ["render", home / "report", "--out", new, "--format", "html"],
    ):
        run = cli(*command)
        assert run.status == 0, run.err
        assert lines(run, "Not proved") == lines(cli("verify", home / "report"), "Not proved") != ""
    assert "report.html is what" in lines(cli("verify", new), "Proved")
    for name in ("results.json", "estimates.csv", "plan.toml"):
        assert (new / name).read_bytes() == before[f"report/{name}"]
    assert snapshot(home) == before


@each_folder
def test_its_plan_runs_again(cli, home, tmp_path):
    run = cli(
        "report", home / "data.csv", "--plan", home / "report" / "plan.toml", "--out", tmp_path, "--format", "json"
    )
    assert run.status in (0, 3), run.err
    then, now = (json.loads((folder / "results.json").read_bytes()) for folder in (home / "report", tmp_path))
    assert (now["inputs"], now["assets"]) == (then["inputs"], {"word_template": None} | then["assets"])


@pytest.mark.parametrize(("name", "signatures"), [("general", 1), ("credit", 2)])
def test_it_is_signed_only_with_accept_unproved(cli, tmp_path, monkeypatch, name, signatures):
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    report, key = copy_stored(name, tmp_path), write_p12(tmp_path / "key.p12", certificate("Reviewer"))
    before, command = snapshot(report), ["sign", report, "--key", key, "--meaning", "reviewed"]
    run = cli(*command)
    assert (run.status, "--accept-unproved" in run.err, snapshot(report)) == (2, True, before)
    run = cli(*command, "--accept-unproved")
    assert (run.status, "report.pdf" in lines(run, "Not proved")) == (0, True), run.err
    run = cli("verify", report)
    assert (run.status, run.err.count("Proved: Signature")) == (0, signatures), run.err


def test_its_signature_is_trusted(cli):
    home = STORED / "format-1" / "credit"
    run = cli("verify", home / "report", "--trust", home / "authority.pem")
    assert (run.status, "Its certificate is trusted" in run.err) == (0, True)


def test_a_replaced_template_that_no_longer_fits_can_be_done_without(cli, tmp_path):
    report = copy_stored("fraud", tmp_path)
    broken = dict.fromkeys(("summary.html.j2", "mail.html.j2"), "{{ gone.since }}")
    forge(report, lambda results: results["assets"].update(templates=broken))
    for command in (
        ["render", report, "--out", tmp_path / "new", "--format", "html"],
        ["email", report, "--to", "a@b.example"],
    ):
        run = cli(*command)
        assert (run.status, "summary.html.j2" in run.err, "--without-templates" in run.err) == (2, True, True)
        assert cli(*command, "--without-templates").status == 0
    assert "report.html is what" in lines(cli("verify", tmp_path / "new"), "Proved")


def test_a_revised_value_is_not_proved_and_has_todays_beside_it(cli):
    home = STORED / "format-1" / "defaulted"
    with (home / "data.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    performing = [row for row in rows if row["pd"] != "1"]
    then, now = (f"{sum(row['default'] == '1' for row in some)}/{len(some)}" for some in (rows, performing))
    run = with_data(cli, home / "report")
    assert run.status == 0, run.err
    assert re.search(rf"- default_rate\(jeffreys\): stored .* {then} .*; today .* {now} ", lines(run, "Not proved"))


def test_a_criterion_on_a_revised_bound_is_undecided(cli, tmp_path):
    def edit(results):
        judged = results["criteria"][0]["estimate"]
        results["estimates"][results["estimates"].index(judged)]["lower"] = judged["lower"] = 0.6543

    forge(report := copy_stored("clinical", tmp_path), edit)
    run = with_data(cli, report)
    assert run.status == 4, run.err
    assert re.search(r"criteria\[1\].*\n- stored: met, on .*0.6543 to.*\n- today: met", lines(run, "Undecided"))


@pytest.mark.parametrize(
    ("name", "metric", "field"),
    [
        ("clinical", "auc", "value"),
        ("clinical", "specificity", "numerator"),
        ("fraud", "ks", "value"),
        ("defaulted", "auc", "lower"),
        ("credit", "psi", "value"),
        ("credit", "default_rate", "p_value"),
        ("credit", "exposure_defaulted", "value"),
        ("general", "sensitivity", "lower"),
        ("multiclass", "accuracy", "lower"),
    ],
)
def test_an_edit_to_what_was_not_revised_is_caught(cli, tmp_path, name, metric, field):
    forge(report := copy_stored(name, tmp_path), lambda results: first(results, metric).update({field: 0.0123}))
    run = with_data(cli, report)
    assert run.status == 3
    assert re.search(rf"{metric}\(.*\).{field}: stored 0.0123", lines(run, "Mismatch"))


def test_a_difference_that_a_revised_reader_could_explain_is_undecided(cli, tmp_path):
    pyreadstat, pandas = pytest.importorskip("pyreadstat"), pytest.importorskip("pandas")
    report, data = copy_stored("general", tmp_path), tmp_path / "data.dta"
    pyreadstat.write_dta(pandas.read_csv(report.parent / "data.csv"), str(data))
    source = {"name": "data.csv", "sha256": hashlib.sha256(data.read_bytes()).hexdigest()}

    def edit(results):
        results["inputs"]["data"].update(source, format="dta")
        first(results, "sensitivity")["value"] = 0.0123

    forge(report, edit)
    renew_manifest(report, inputs={"data": source})
    run = cli("verify", report, "--data", data)
    assert (run.status, "under 8 bytes" in lines(run, "Undecided")) == (4, True), run.err


def test_other_words_and_estimates_added_since_are_no_mismatch(cli, tmp_path):
    def edit(results):
        results["estimates"] = [e for e in results["estimates"] if e["method"] != "clopper_pearson"]
        first(results, "accuracy")["note"] = "As it was worded then."
        results["findings"][0]["text"] = "As it was worded then."

    forge(report := copy_stored("multiclass", tmp_path), edit)
    run = with_data(cli, report)
    assert run.status == 0, run.err
    assert "findings, notes and curves" in lines(run, "Not proved")


def test_todays_verdict_rules_have_no_say_without_the_data(cli, monkeypatch):
    def refuse(*_):
        raise InputError("No such criterion is judged any longer.")

    monkeypatch.setattr("rocaudit.analysis.verdict.select", refuse)
    report = STORED / "format-1" / "general" / "report"
    assert cli("verify", report).status == 0
    run = with_data(cli, report)
    assert (run.status, "would not judge" in lines(run, "Undecided")) == (4, True)
    assert "estimates were recomputed" in lines(run, "Proved")


@pytest.mark.parametrize(
    "edit",
    [
        lambda results, judgement: None,
        lambda results, judgement: judgement["estimate"].update(value=0.995),
        lambda results, judgement: judgement["criterion"].update(at_least=0.5),
        lambda results, judgement: judgement.update(estimate=first(results, "npv")),
        lambda results, judgement: judgement["estimate"].update(value="0.995"),
    ],
    ids=["outcome", "value", "goal", "estimate", "type"],
)
def test_a_failed_criterion_cannot_be_made_to_pass(cli, tmp_path, edit):
    def passed(results):
        results["verdict"], results["criteria"][0]["met"] = "met", True
        edit(results, results["criteria"][0])

    forge(report := copy_stored("fraud", tmp_path), passed)
    run = cli("verify", report)
    assert run.status == 3
    assert re.search("does not follow|cannot be read", lines(run, "Mismatch"))
