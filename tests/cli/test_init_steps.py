"""`init` proposes the plan's steps and endpoints, and leaves each guess to the author."""

import tomllib

import pandas as pd
import pytest

import rocaudit

LABELS = [1, 0, 1, 0, 1, 0]
# Eight of the nine pairs of a positive and a negative are in order.
RISK = [0.9, 0.2, 0.4, 0.55, 0.8, 0.1]
IDS = [f"a{number}" for number in range(6)]


@pytest.fixture
def propose(tmp_path, cli):
    def run(*tables):
        paths = [tmp_path / f"t{place}.csv" for place in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            pd.DataFrame(table).to_csv(path, index=False)
        ran = cli("init", *paths)
        return ran.err if ran.status else tomllib.loads(ran.out)

    return run


def aucs(plan):
    return [
        e.value for e in rocaudit.validate(plan=plan).estimates if (e.metric, e.subset, e.primary) == ("auc", "", True)
    ]


def test_two_files_are_joined_on_their_key(propose):
    plan = propose({"image": IDS, "y": LABELS}, {"image": IDS[::-1], "score": RISK[::-1]})
    assert aucs(plan) == pytest.approx([8 / 9])


def test_files_with_the_same_column_get_a_prefix(propose):
    plan = propose({"id": IDS, "y": LABELS}, {"id": IDS, "score": RISK}, {"id": IDS, "score": [0.9, 0.1] * 3})
    assert aucs(plan) == pytest.approx([8 / 9, 1])


@pytest.mark.parametrize(("ours", "theirs"), [("index", "index"), ("image_id", "file_name")])
def test_an_unclear_key_is_left_to_the_author(propose, ours, theirs):
    plan = propose({ours: IDS, "y": LABELS}, {theirs: IDS, "score": RISK})
    with pytest.raises(rocaudit.InputError, match="on is still"):
        aucs(plan)


def test_files_that_cannot_be_joined_are_refused(propose):
    assert "Give that file first" in propose({"id": IDS, "y": LABELS}, {"id": IDS * 2, "score": RISK * 2})
    assert "Keys are text" in propose({"id": IDS, "y": LABELS}, {"id": range(6), "score": RISK})


def test_one_held_out_sample_is_the_main_one(propose):
    plan = propose({"y": LABELS * 2, "risk": [0.9, 0.1] * 3 + RISK, "part": ["train"] * 6 + ["test"] * 6})
    assert aucs(plan) == pytest.approx([8 / 9])


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        ({"part": ["dev", "test", "OOT"] * 2}, "main_sample"),
        ({"is_train": [0, 0, 0, 1, 1, 1]}, "sample"),
        ({"y": [1, 0, -1] * 2}, "unknown"),
        ({"y": ["yes", "no", "Unknown"] * 2}, "unknown"),
        ({"excluded": [0, 0, 0, 0, 0, 1]}, "values"),
        ({"consent": ["given"] * 5 + ["Withdrawn"]}, "values"),
        ({"risk": ["2", "3", "4a"] * 2}, "levels"),
    ],
)
def test_a_guess_stops_the_plan(propose, columns, key):
    with pytest.raises(rocaudit.InputError, match=f" {key} is still"):
        aucs(propose({"y": LABELS, "risk": RISK} | columns))


def test_degrees_are_put_in_order(propose):
    plan = propose({"y": [0, 0, 1, 0, 1, 1], "s": ["low", "low", "mid", "mid", "high", "high"]})
    assert aucs(plan) == pytest.approx([17 / 18])


@pytest.mark.parametrize(
    "names",
    [
        ("effusion", "ai_effusion", "pleural_effusion", "ai_pleural_effusion"),
        ("edema_gt", "edema_prob_v2", "nodule_gt", "nodule_prob_v2"),
        ("label_1", "score_1", "label_2", "score_2"),
        ("default", "default_prob", "fraud", "fraud_prob"),
    ],
)
def test_pairs_of_labels_and_scores_become_endpoints(propose, names):
    plan = propose(dict(zip(names, (LABELS, RISK, LABELS[::-1], [0.1, 0.9] * 3), strict=True)))
    assert [(each["label"], each["models"][0]["score"]) for each in plan["endpoints"]] == [names[:2], names[2:]]
    assert aucs(plan) == pytest.approx([8 / 9, 1])


def test_covariates_with_risks_of_their_own_are_no_endpoints(propose):
    others = {"diabetes": LABELS, "diabetes_risk": RISK, "stroke": LABELS, "stroke_risk": RISK}
    assert "endpoints" not in propose({"outcome": LABELS, "score": RISK} | others)
