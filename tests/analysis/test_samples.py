"""Samples side by side, and reports that were made by the plan's steps."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import rocaudit
from rocaudit.plan.build import build_plan

MODELS = [{"score": "challenger", "threshold": 0.5}, {"score": "champion", "threshold": 0.5}]


def overfitted(names=("train", "test", "OOT"), sizes=(3000, 500, 500)):
    """The challenger is far ahead in the first sample, and so on pooled rows, and behind in the others."""
    rng = np.random.default_rng(5)
    split = np.repeat(names, sizes)
    y = (rng.random(len(split)) < 0.3).astype(int)
    shifts = {"champion": 1.4, "challenger": np.where(split == names[0], 3.5, 0.7)}
    scores = {name: 1 / (1 + np.exp(1 - shift * y - rng.normal(size=len(y)))) for name, shift in shifts.items()}
    return pd.DataFrame({"id": range(len(y)), "split": split, "y": y, **scores})


def validated(frame, main="OOT", criteria=(), models=MODELS, **data):
    data = {"label": "y", "sample": "split", "main_sample": main, **data}
    plan = {"data": data, "models": models, "criteria": criteria, "analysis": {"n_resamples": 200}}
    return rocaudit.validate(frame, plan=plan)


def codes(validation):
    return {finding.code for finding in validation.findings}


def leaders(validation):
    return {finding.evidence[0].model for finding in validation.results.findings if finding.code == "ahead"}


@pytest.fixture(scope="module")
def study():
    return validated(overfitted())


@pytest.mark.parametrize("name", ["train", "test", "OOT"])
def test_each_sample_has_the_results_of_its_rows_alone(study, name):
    frame = overfitted()
    alone = rocaudit.validate(frame[frame.split == name], plan={"models": MODELS}, label="y", n_resamples=200)
    compared = [e for e in study.estimates if e.subset == f"split={name}" and "sample_change" not in e.metric]
    compared += [e for e in study.estimates if name == "OOT" and not e.subset and not e.metric.startswith("rows_")]
    assert {"auc", "auc_difference", "sensitivity", "calibration_slope", "n"} <= {e.metric for e in compared}
    for e in compared:
        expected = alone.find(e.metric, e.model, versus=e.versus, at=e.at, method=e.method)
        assert (e.value, e.lower, e.upper) == pytest.approx((expected.value, expected.lower, expected.upper))


def test_the_fall_in_sensitivity_is_mover_on_exact_intervals(study):
    positives = overfitted().query("y == 1")
    calls = [positives.challenger[positives.split == name] >= 0.5 for name in ("train", "test")]
    (before, early), (now, late) = ((c.mean(), binomtest(int(c.sum()), len(c)).proportion_ci()) for c in calls)
    found = study.find("sensitivity_sample_change", "challenger", subset="split=test", at="threshold=0.5;against=train")
    assert found.value == pytest.approx(now - before)
    assert found.lower == pytest.approx(now - before - math.hypot(now - late.low, early.high - before))
    assert found.upper == pytest.approx(now - before + math.hypot(late.high - now, before - early.low))
    assert "falls_between_samples" in codes(study)


def test_an_overfitted_challenger_is_never_ahead(study):
    assert leaders(rocaudit.validate(overfitted(), plan={"models": MODELS}, label="y", n_resamples=200)) == {
        "challenger"
    }
    assert leaders(study) == {"champion"}
    on_development = validated(overfitted(), main="train")
    assert not leaders(on_development)
    assert {"lead_on_development", "main_sample_is_development"} <= codes(on_development)
    unnamed = validated(overfitted(("A", "B", "C")), main="A")
    assert not leaders(unnamed)
    assert "lead_not_held" in codes(unnamed)


def test_hard_labels_that_are_overfitted_are_not_ahead_either():
    frame = overfitted(("A", "B", "C"))
    frame[["champion", "challenger"]] = frame[["champion", "challenger"]] >= 0.5
    found = validated(frame, main="A", models=[{"prediction": "challenger"}, {"prediction": "champion"}])
    assert not leaders(found)
    assert "lead_not_held" in codes(found)


def test_criteria_are_on_the_main_sample_unless_they_name_another():
    goal = {"metric": "auc", "model": "challenger", "at_least": 0.9}
    fall = goal | {"metric": "auc_sample_change", "subset": "split=test", "at_least": -0.05}
    found = validated(overfitted(), criteria=[goal, goal | {"subset": "split=train", "alpha": 0.05}, fall])
    assert [criterion.met for criterion in found.criteria] == [False, True, False]


def test_a_criterion_on_another_sample_cannot_pass_by_abstaining():
    frame = overfitted()
    frame.loc[:20, "challenger"] = np.nan
    goal = {"metric": "auc", "model": "challenger", "at_least": 0.6}
    assert validated(frame, criteria=[goal]).verdict == "met"
    with pytest.raises(rocaudit.InputError, match="21 labelled rows lack a result"):
        validated(frame, criteria=[goal | {"subset": "split=train"}])


@pytest.mark.parametrize("label", [0, np.nan], ids=["one class", "no labels"])
@pytest.mark.parametrize("design", [{}, {"cluster": "who"}, {"weight": "w"}])
def test_a_sample_without_outcomes_has_no_auc(label, design):
    frame = overfitted().assign(who=lambda f: f.id // 2, w=lambda f: 1 + f.id % 3)
    frame["y"] = frame.y.mask(frame.split == "OOT", label)
    found = validated(frame, main="test", **design)
    assert found.find("auc_sample_change", "champion", subset="split=OOT", at="against=test").value is None
    assert "Not estimable: one of the samples" in found._repr_html_()


def test_subjects_in_two_samples_are_noticed(study):
    assert "samples_share_subjects" not in codes(study)
    found = validated(overfitted().assign(id=lambda f: f.id % 3900), id="id")
    assert found.results.rows.shared_subjects == {"train": 100}
    assert "samples_share_subjects" in codes(found)


@pytest.mark.parametrize("profile", ["general", "clinical"])
@pytest.mark.parametrize("unlabelled", ["", "B"])
def test_many_classes(profile, unlabelled):
    rng, split = np.random.default_rng(1), np.repeat(["A", "B", "C"], 400)
    y = rng.integers(3, size=1200)
    right = {"fitted": np.where(split == "A", 0.95, 0.4), "plain": 0.7}
    calls = {name: np.where(rng.random(1200) < share, y, (y + 1) % 3) for name, share in right.items()}
    table = {"y": np.where(split == unlabelled, np.nan, y), "split": split, **calls}
    plan = {"data": {"sample": "split", "main_sample": "A"}, "profile": profile}
    found = rocaudit.validate(table, plan=plan, label="y", predictions=list(calls), n_resamples=200)
    assert found.find("accuracy", "fitted", subset="split=C").value == (calls["fitted"] == y)[800:].mean()
    assert found.find("macro_f1", "plain", subset="split=A").lower == found.find("macro_f1", "plain").lower
    assert "lead_not_held" in codes(found)
    assert "Change from each sample to the next" in found._repr_html_()


PLAN = """
profile = "clinical"
[data]
file = "data/labels.csv"
label = "y"
join = [{ file = "data/scores.csv", on = "id", prefix = "ai_" }]
exclude = [{ reason = "Too <b>early</b>", column = "id", below = 20 }]
sample = "split"
main_sample = "train"
[[models]]
score = "ai_champion"
[analysis]
n_resamples = 200
"""


def test_verify_finds_a_joined_file_and_notices_a_change_in_it(tmp_path, cli):
    frame, data, out = overfitted(sizes=(200, 100, 100)), tmp_path / "data", tmp_path / "out"
    data.mkdir()
    frame[["id", "split", "y"]].to_csv(data / "labels.csv", index=False)
    frame[["id", "champion"]][:-5].to_csv(data / "scores.csv", index=False)
    (tmp_path / "plan.toml").write_text(PLAN)
    assert cli("report", "--plan", tmp_path / "plan.toml", "--out", out, "--format", "html").status == 0
    assert json.loads((out / "results.json").read_bytes())["inputs"]["join 1"]["name"] == "scores.csv"
    assert not [file.name for file in out.iterdir() if str(tmp_path) in file.read_text(encoding="utf-8")]
    assert "Excluded: Too &lt;b&gt;early" in (out / "report.html").read_text(encoding="utf-8")

    assert cli("verify", out, "--data", data / "labels.csv").status == 0
    assert cli("check", out / "plan.toml", data / "labels.csv").status == 0
    moved = shutil.move(data / "scores.csv", tmp_path / "moved.csv")
    assert "--join" in cli("verify", out, "--data", data / "labels.csv").err
    assert cli("verify", out, "--data", data / "labels.csv", "--join", moved).status == 0
    frame[["id", "champion"]][:-6].to_csv(data / "scores.csv", index=False)
    assert cli("verify", out, "--data", data / "labels.csv").status == 3


def test_a_frame_may_be_joined_and_the_protocol_ignores_its_name():
    frame = overfitted()

    def plan(file, key="id"):
        return {"data": {"label": "y", "join": [{"file": file, "on": key}]}, "models": MODELS[1:]}

    found = rocaudit.validate(frame[["id", "y"]], plan=plan(frame[["id", "champion"]][::-1]), n_resamples=200)
    assert found.find("auc", "champion").value == pytest.approx(rocaudit.auc(frame.y, frame.champion).value)
    assert found.results.plan.data.join[0].file == "table"
    hashes = [build_plan(each, {}).protocol_sha256 for each in (plan(frame), plan("a.csv"), plan("b"), plan("b", "k"))]
    assert hashes[0] == hashes[1] == hashes[2] != hashes[3]


def test_a_rating_in_words_is_judged_at_a_level():
    table = {"y": [0, 0, 1, 0, 1, 1], "s": ["2", "2", "3", "3", "4a", "4a"]}
    model = {"score": "s", "levels": ["2", "3", "4a"], "threshold": 3}
    found = rocaudit.validate(table, plan={"models": [model]}, label="y")
    assert found.find("auc", "s").value == pytest.approx(17 / 18)
    assert found.find("specificity", "s", at="threshold=3").value == pytest.approx(2 / 3)
    assert "score ≥ 3" in found._repr_html_()


def test_two_files_on_the_command_line_are_shown_how_to_join(cli, tmp_path):
    assert "join = [" in cli("report", "labels.csv", "scores.csv", "--out", tmp_path / "out").err


def test_what_a_step_may_hide_is_a_warning():
    labels = {"image": ["1", "2", "3", "4", "5", "06"], "y": [1, 0, 0, 0, 1, 1]}
    main = {"image": [1, 2, 3, 4, 5, 6], "who": list("aabbcd"), "s": [0.9, np.nan, 0.2, 0.5, 0.7, 0.3]}
    data = {
        "join": {"file": labels, "on": "image"},
        "aggregate": {"by": "who", "score": "max", "label": "any"},
        "exclude": {"reason": "Unsure", "column": "s", "values": [0.5]},
    }
    plan = {"data": data, "report": {"row_name": "image", "cluster_name": "patient"}}
    texts = {f.code: f.text for f in rocaudit.validate(main, plan=plan, label="y", scores="s").findings}
    assert "1 row of the main table missed a match" in texts["keys_nearly_match"]
    assert "1 row had no match" in texts["joined_labels_unused"]
    assert "“Unsure”" in texts["excluded_by_result"]
    assert texts["aggregated_in_part"].startswith("In 1 patient some images lack a result")
    assert texts["rows_excluded"] == "1 of 4 patients was excluded: 1 with no match in table."
