"""Each of the plan's steps gives what the same step in pandas gives beforehand."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from data.reading_helpers import cells, read

SEEDS = range(6)
MODELS = [{"score": "s"}, {"prediction": "p"}]
UNDER_18 = {"reason": "Under 18", "column": "age", "below": 18}
WITHDRAWN = {"reason": "Withdrawn", "column": "status", "values": ["withdrawn"]}


def images(seed, gaps=0.1):
    """Patients with one to four images each, in no order."""
    rng = np.random.default_rng(seed)
    patients = int(rng.integers(60, 120))
    patient = np.repeat(np.arange(patients), rng.integers(1, 5, patients))
    rows = len(patient)

    def with_gaps(values):
        return np.where(rng.random(rows) < gaps, np.nan, values)

    frame = pd.DataFrame(
        {
            "image": [f"{row:04}" for row in range(rows)],
            "patient": [f"P{number}" for number in patient],
            "age": rng.integers(5, 99, patients)[patient],
            "site": rng.choice(list("ABCDEF"), patients, p=[0.4, 0.3, 0.2, 0.05, 0.03, 0.02])[patient],
            "split": rng.choice(["train", "test", "OOT"], patients)[patient],
            "w": rng.choice([0.5, 1, 3], patients)[patient],
            "status": rng.choice(["ok", "Withdrawn"], rows, p=[0.9, 0.1]),
            "y": with_gaps(rng.random(rows) < 0.35),
            "s": with_gaps(rng.random(rows).round(2)),
            "p": with_gaps(rng.integers(2, size=rows)),
        }
    )
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def observations(dataset):
    sample = dataset.sample
    columns = [
        cells(sample.label),
        *(values.round(12).tolist() for values in (*sample.scores.values(), *sample.predictions.values())),
        *map(cells, sample.factors.values()),
        sample.design.mass.tolist(),
    ]
    return Counter(zip(*columns, strict=True))


def assert_same(ours, theirs):
    assert observations(ours) == observations(theirs)
    assert ours.account.analysed_by_class == theirs.account.analysed_by_class
    assert ours.account.clusters_analysed == theirs.account.clusters_analysed
    account = ours.account
    assert account.read == account.analysed + sum(e.total for e in account.exclusions) + sum(account.set_aside.values())


def totals(exclusions):
    return {(e.reason, e.step): e.total for e in exclusions}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("missing", ["exclude", "worst_case"])
def test_joins_equal_left_merges(seed, missing, tmp_path):
    frame = images(seed)
    main = frame[["image", "patient", "y"]]
    outputs = frame[["image", "s", "p"]].sample(frac=0.85, random_state=1)
    outputs = pd.concat([outputs, pd.DataFrame({"image": ["other"], "s": [0.5], "p": [1]})])
    patients = frame[["patient", "site"]].drop_duplicates().iloc[3:].rename(columns={"patient": "who"})
    outputs.to_csv(tmp_path / "outputs.csv", index=False)
    patients.to_parquet(tmp_path / "patients.parquet")
    joins = [
        {"file": str(tmp_path / "outputs.csv"), "on": "image", "prefix": "ai_"},
        {"file": str(tmp_path / "patients.parquet"), "on": "patient", "right_on": "who"},
    ]
    options = {"models": [{"score": "ai_s"}, {"prediction": "ai_p"}], "groups": "site", "cluster": "patient"}

    merged = main.merge(outputs.rename(columns={"s": "ai_s", "p": "ai_p"}), "left", "image")
    merged = merged.merge(patients, "left", left_on="patient", right_on="who")
    ours, theirs = read(main, join=joins, missing=missing, **options), read(merged, missing=missing, **options)
    assert_same(ours, theirs)
    assert ours.account.excluded == theirs.account.excluded
    unmatched = ~main.image.isin(outputs.image)
    assert (ours.account.joins[0].unmatched, ours.account.joins[0].unused) == (unmatched.sum(), 1)
    if missing == "exclude":
        assert totals(ours.account.exclusions)["no_match", 1] == (unmatched & main.y.notna()).sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_labels_and_clusters_may_come_from_the_joined_file(seed, tmp_path):
    frame = images(seed)
    labels = frame[["image", "patient", "y"]].sample(frac=0.8, random_state=2)
    labels.to_csv(tmp_path / "labels.csv", index=False, float_format="%g")
    join = {"file": str(tmp_path / "labels.csv"), "on": "image"}
    ours = read(frame[["image", "s"]], join=join, cluster="patient")
    assert_same(ours, read(frame[["image", "s"]].merge(labels), cluster="patient"))
    assert totals(ours.account.exclusions)["no_match", 1] == len(frame) - len(labels)


@pytest.mark.parametrize("seed", SEEDS)
def test_exclusions_equal_filters_in_order(seed):
    frame = images(seed)
    frame["age"] = frame.age.mask(frame.index % 11 == 0)
    rules = [UNDER_18 | {"above": 90}, WITHDRAWN, {"reason": "No score", "column": "s", "missing": True}]
    by_age, withdrawn = (frame.age < 18) | (frame.age > 90), frame.status == "Withdrawn"
    kept = frame[~by_age & ~withdrawn & frame.s.notna()]
    options = {"groups": "site", "cluster": "patient", "weight": "w"}
    ours = read(frame, exclude=rules, **options)
    assert_same(ours, read(kept, **options))
    assert [e.total for e in ours.account.exclusions[:2]] == [by_age.sum(), (withdrawn & ~by_age).sum()]
    assert ours.account.exclusions[0].by_class["1"] == (frame.y[by_age] == 1).sum()
    assert ours.account.rules[0].blank == kept.age.isna().sum()
    assert ours.account.clusters_read == frame.patient.nunique()


@pytest.mark.parametrize("seed", SEEDS)
def test_unknown_codes_equal_empty_labels(seed):
    frame = images(seed)
    coded = frame.assign(y=frame.y.mask(frame.index % 7 == 0, -1).mask(frame.index % 13 == 1, 9))
    ours = read(coded, unknown=[-1, 9])
    assert_same(ours, read(coded.assign(y=coded.y.where(coded.y.isin([0, 1])))))
    assert totals(ours.account.exclusions)["unknown", None] == coded.y.isin([-1, 9]).sum()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("score", "label"), [("max", "any"), ("mean", "any"), ("min", "all")])
def test_aggregation_equals_groupby(seed, score, label):
    frame = images(seed)
    options = {"groups": ["site", "age"], "breaks": {"age": [50]}, "weight": "w"}
    options["models"] = MODELS[:1] if score == "mean" else MODELS
    ours = read(frame, aggregate={"by": "patient", "score": score, "label": label}, exclude=WITHDRAWN, **options)

    kept = frame[frame.status != "Withdrawn"]
    rules = {"y": "max" if label == "any" else "min", "s": score, "p": score} | dict.fromkeys(
        ("site", "age", "w"), "first"
    )
    patients = kept.groupby("patient").agg(rules)
    assert_same(ours, read(patients, **options))
    assert ours.account.read == frame.patient.nunique()
    assert ours.account.exclusions[0].total == frame.patient.nunique() - len(patients)
    lines = ours.account.aggregation
    assert (lines.read, lines.combined, lines.exclusions[0].total) == (len(frame), len(kept), len(frame) - len(kept))
    has_gap = kept.y.isna().groupby(kept.patient).any()
    assert lines.partly_labelled == (has_gap & patients.y.notna()).sum()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("score", ["max", "mean", "min"])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_worst_case_is_that_of_each_absent_row(seed, score, direction):
    frame, options = images(seed), {"models": [{"score": "s", "direction": direction}], "missing": "worst_case"}
    truth = frame.groupby("patient").y.transform("max")
    worst = np.where((truth == 1) == (direction == "higher"), -np.inf, np.inf)
    filled = frame.assign(s=frame.s.where(frame.s.notna(), worst))
    patients = filled.groupby("patient").agg({"y": "max", "s": lambda scores: getattr(np, score)(scores.to_numpy())})
    ours = read(frame, aggregate={"by": "patient", "score": score, "label": "any"}, **options)
    assert_same(ours, read(patients, **options))


def test_a_mean_meets_the_threshold_that_its_decimals_meet():
    table = {"who": list("aaabbcc"), "y": [1, 1, 1, 0, 0, 1, 1], "s": [0.7, 0.7, 0.7, 0.1, 0.7, 0.3, 0.5]}
    assert read(table, aggregate={"by": "who", "score": "mean"}).sample.scores["s"].tolist() == [0.7, 0.4, 0.4]


def test_a_confidence_is_turned_before_it_is_aggregated():
    table = {"who": list("aabb"), "y": [1, 1, 0, 0], "s": [0.9, 0.6, 0.8, 0.7], "p": [0, 1, 0, 0]}
    dataset = read(table, models=[{"score": "s", "confidence_in": "p"}], aggregate={"by": "who", "score": "max"})
    assert dataset.sample.scores["s"].tolist() == [0.6, 0.3]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("aggregate", [None, {"by": "patient", "score": "max", "label": "any"}])
def test_each_sample_equals_its_rows_alone(seed, aggregate):
    frame, options = images(seed), {"exclude": UNDER_18, "models": MODELS, "aggregate": aggregate, "id": "image"}
    ours = read(frame, sample="split", main_sample="oot", **options)
    assert ours.account.samples == ("train", "test", "OOT")
    for name, dataset in {"OOT": ours, **ours.others}.items():
        alone = read(frame[frame.split == name], **options)
        assert_same(dataset, alone)
        assert dataset.account.exclusions == alone.account.exclusions
    assert ours.account.read == (frame.patient.nunique() if aggregate else len(frame))


@pytest.mark.parametrize("seed", SEEDS)
def test_levels_equal_their_places(seed):
    frame, levels = images(seed), ["2", "3", "4a", "4b", "10"]
    places = np.ceil(frame.s.clip(0.01) * 5)
    words = places.map(dict(enumerate(["2.0", "3", "4A", "4b ", "10"], 1)))
    ours = read(frame.assign(s=words), models=[{"score": "s", "levels": levels}])
    assert_same(ours, read(frame.assign(s=places)))


@pytest.mark.parametrize("seed", SEEDS)
def test_pooling_equals_renaming_the_small_levels(seed):
    frame = images(seed).dropna()
    frame["band"] = pd.cut(frame.age, [0, 8, 50, 96, 200], right=False, labels=["<8", "8 to <50", "50 to <96", ">=96"])
    renamed = {
        name: frame[column].astype(str).mask(frame.groupby(column, observed=True).y.transform("size") < 11, "(other)")
        for name, column in (("site", "site"), ("age", "band"))
    }
    ours = read(frame, groups=["site", "age"], breaks={"age": [8, 50, 96]}, pool_below=11)
    assert_same(ours, read(frame.assign(**renamed), groups=["site", "age"]))
    pooled = {name: size for name, cells in renamed.items() if (size := (cells == "(other)").sum())}
    assert {name: pooling.observations for name, pooling in ours.account.pooled.items()} == pooled


def test_pooling_brings_a_group_within_the_limit_of_levels():
    table = {"y": [0, 1] * 150, "s": np.linspace(0, 1, 300), "site": ["big"] * 100 + list(range(200))}
    assert read(table, groups="site", pool_below=5).sample.factors["site"].levels == ("big", "(other)")
