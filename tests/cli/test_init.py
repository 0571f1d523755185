"""A plan from `init` gives the right answer, or does not run."""

import json
import tomllib

import pytest

LABELS = [1, 0, 1, 0, 1, 0]
# Eight of the nine pairs of a positive and a negative are in order.
RISK = [0.9, 0.2, 0.4, 0.55, 0.8, 0.1]
SAFETY = [0.1, 0.8, 0.6, 0.45, 0.2, 0.9]
CALLS = [1, 0, 0, 1, 1, 0]
WORDS = ["Poor", "Good"] * 3


@pytest.fixture
def propose(tmp_path, cli):
    def run(columns, *flags):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / "t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        (tmp_path / "plan.toml").write_text(text := cli("init", tmp_path / "t.csv", *flags).out)
        return text

    return run


@pytest.fixture
def report(tmp_path, cli):
    plan, out = tmp_path / "plan.toml", tmp_path / "out"
    return lambda *flags: cli("report", "--plan", plan, "--out", out, "--format", "json", *flags)


def first_auc(folder):
    results = json.loads((folder / "out" / "results.json").read_bytes())
    model = results["plan"]["models"][0]["name"]
    value = next(e["value"] for e in results["estimates"] if e["metric"] == "auc" and e["model"] == model)
    return results["rows"]["analysed"], model, pytest.approx(value)


@pytest.mark.parametrize(
    ("columns", "model"),
    [
        ({"predict": CALLS, "p0": SAFETY, "p1": RISK, "churn": LABELS}, "p1"),
        ({"label": LABELS, "score": RISK, "visit_count": [0, 1, 9, 7, 1, 0]}, "score"),
        ({"Default": LABELS, "P_Default0": SAFETY, "P_Default1": RISK}, "P_Default1"),
        ({"prediction_id": [6, 5, 4, 3, 2, 1], "y_pred": CALLS, "y_true": LABELS, "prob": RISK}, "prob"),
        ({"smoking_status": CALLS, "outcome": LABELS, "pain_score": [1, 5, 3, 7, 2, 9], "risk": RISK}, "risk"),
        ({"truth": ["yes", "no"] * 3, ".pred_no": SAFETY, ".pred_yes": RISK}, ".pred_yes"),
        ({"y": LABELS, "ltv": SAFETY, "s": RISK}, "s"),
    ],
)
def test_clear_roles_give_the_right_answer(propose, report, tmp_path, columns, model):
    plan = tomllib.loads(propose(columns))
    assert [m["score"] for m in plan["models"] if "score" in m] == [model]
    assert report().status == 0
    assert first_auc(tmp_path) == (6, model, 8 / 9)


def test_a_confidence_is_proposed_as_one(propose, report, tmp_path):
    confidence = [max(pair) for pair in zip(RISK, SAFETY, strict=True)]
    text = propose({"target": LABELS, "prediction_label": CALLS, "prediction_score": confidence})
    assert tomllib.loads(text)["models"][0]["confidence_in"] == "prediction_label"
    assert report().status == 0
    assert first_auc(tmp_path) == (6, "prediction_score", 8 / 9)


@pytest.mark.parametrize(
    ("columns", "key", "candidates"),
    [
        ({"smoker": CALLS, "relapse": LABELS, "score": RISK}, "label", "'smoker', 'relapse'"),
        ({"smoker": CALLS, "score": RISK}, "label", "'smoker'"),
        ({"label": CALLS, "truth": LABELS, "score": RISK}, "label", "'label', 'truth'"),
        ({"predict": CALLS, "score": RISK}, "label", "No column"),
        ({"y": LABELS, "score": RISK, "count": [1, 2, 3, 4, 5, 6]}, "count", "'count'"),
        ({"y": LABELS, "score": RISK, "weight": [70, 82, 64, 90, 55, 77]}, "weight", "'weight'"),
        ({"y": LABELS, "score": RISK, "patient": "aabbcc", "case_id": "abcabc"}, "cluster", "'patient', 'case_id'"),
        ({"y": LABELS, "ltv": SAFETY, "xgboost": RISK}, "score", "'ltv', 'xgboost'"),
        ({"y": WORDS, "prob_Good": SAFETY, "prob_Poor": RISK}, "score", "'prob_Good', 'prob_Poor'"),
        ({"y": LABELS, "prob_good": SAFETY}, "score", "'prob_good'"),
        ({"y": LABELS, "p0": SAFETY}, "direction", "lower"),
        ({"y": LABELS, "credit_score": [500, 700, 600, 650, 520, 800]}, "direction", "lower"),
    ],
)
def test_an_unclear_role_is_left_to_the_author(propose, report, columns, key, candidates):
    [line] = [line for line in propose(columns).splitlines() if line.startswith(f'{key} = "<choose>"')]
    assert candidates in line
    refused = report()
    assert refused.status == 2
    assert f'{key} is still "<choose>"' in " ".join(refused.err.split())


def test_a_flag_settles_a_choice(propose, report, tmp_path):
    propose({"smoker": CALLS, "relapse": LABELS, "score": RISK})
    assert report("--label", "relapse").status == 0
    assert first_auc(tmp_path) == (6, "score", 8 / 9)


def test_scores_of_several_classes_make_one_model(propose, report):
    scores = {"p_cat": RISK, "p_dog": SAFETY, "p_fox": RISK[::-1]}
    [model] = tomllib.loads(propose({"label": ["cat", "dog", "fox"] * 2, **scores}))["models"]
    assert model["class_scores"] == {"cat": "p_cat", "dog": "p_dog", "fox": "p_fox"}
    assert report().status == 0


@pytest.mark.parametrize(("rows", "asked"), [(19, False), (20, True)])
def test_large_clusters_raise_the_question_of_their_kind(propose, rows, asked):
    text = propose({"y": LABELS * rows, "score": RISK * rows, "patient": "abcdef" * rows})
    assert ("cluster_kind" in text) == asked


@pytest.mark.parametrize(
    "content",
    ["1,0.9\n0,0.2\n1,0.4\n0,0.5\n", "a1;Poor;0,9\na2;Good;0,2\na3;Poor;0,4\n", "cat,dog\ncat,cat\ndog,dog\ncat,dog\n"],
)
def test_a_file_with_no_header_is_refused(tmp_path, cli, content):
    (tmp_path / "t.csv").write_text(content)
    refused = cli("init", tmp_path / "t.csv")
    assert (refused.status, "has no header" in refused.err) == (2, True)


def test_a_credit_plan_offers_features_and_monitoring_without_a_label(propose, report, tmp_path):
    columns = {"month": ["2026-01"] * 6 + ["2026-02"] * 6, "pd": RISK + SAFETY, "income": range(100, 112)}
    text = propose(columns, "--profile", "credit")
    assert "before outcomes exist, remove that line" in text
    lines = [line for line in text.replace("# features", "features").splitlines() if not line.startswith("label")]
    (tmp_path / "plan.toml").write_text("\n".join(lines).replace('direction = "<choose>"', 'direction = "higher"'))
    assert report().status == 0
    estimates = json.loads((tmp_path / "out" / "results.json").read_bytes())["estimates"]
    assert any(e["metric"] == "feature_psi" and "income" in str(e["subset"]) for e in estimates)


def test_numbers_may_be_names(propose):
    assert "[data]" in propose({"label": LABELS, "0": SAFETY, "1": RISK})
    assert "[data]" in propose({"0": LABELS, "1": RISK})
