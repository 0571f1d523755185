"""What the plan's steps refuse, by name."""

import pytest
from data.reading_helpers import read, refusal, saved

from rocaudit import InputError
from rocaudit.plan.build import build_plan

LABELS = "id,y,site\n001,1,A\n002,0,A\n003,1,B\n004,0,B\n"
BY_PATIENT = {"by": "patient", "score": "max", "label": "any"}
IMAGES = {"patient": list("aabb"), "y": [1, 0, 0, 0], "s": [0.9, 0.2, 0.3, 0.1]}


@pytest.mark.parametrize(
    ("scores", "options", "words"),
    [
        ("id,s\n001,.1\n002,.2\n001,.3\n", {}, ["'scores.csv'", "key '001'", "line 2", "line 4"]),
        ("id,s\n1,.1\n2,.2\n3,.3\n", {}, ["No key matches", "Keys are text", "'001'", "'1'"]),
        ("id,s\na,.1\nb,.2\n", {}, ["No key matches", "'001'", "'a'"]),
        ("key,s\n001,.1\n", {}, ["'scores.csv'", "no column 'id'"]),
        ("id,ss\n001,.1\n", {}, ["no column 's'", "Did you mean 'ss'"]),
        ("id,s\n002,.1\n001,oops\n", {}, ["'scores.csv'", "line 3", "'oops' is not a number"]),
        ("id,s,site\n001,.1,A\n003,.2,C\n", {"groups": "site"}, ["line 4", "'B' differs from 'C'", "prefix"]),
        ("id,s,w\n004,.1,1\n001,.2,-1\n002,.3,1\n003,.4,1\n", {"weight": "w"}, ["line 3 of 'scores.csv'", "negative"]),
        ("id,s,w\n001,.2,1\n002,.3,1\n003,.4,1\n", {"weight": "w"}, ["line 5, which has no match", "no weight"]),
    ],
)
def test_a_faulty_join(tmp_path, scores, options, words):
    join = {"file": str(saved(tmp_path, scores, "scores.csv")), "on": "id"}
    message = refusal(saved(tmp_path, LABELS), join=join, **options)
    assert [word for word in words if word not in message] == []


def test_keys_are_text_and_a_missing_one_matches_nothing(tmp_path):
    main = {"id": ["7", "007", "", "8", "9"], "y": [1, 1, 0, 0, 1]}
    join = {"file": str(saved(tmp_path, "id,s\n7,.9\n,.5\n,.6\n8,.1\n09,.4\n")), "on": "id"}
    dataset = read(main, join=join)
    assert dataset.sample.scores["s"].tolist() == [0.9, 0.1]
    assert (dataset.account.joins[0].unused, dataset.account.joins[0].nearly_matched) == (3, 1)


def test_a_key_of_two_columns_is_not_their_concatenation(tmp_path):
    main = {"a": [1, 11, 2], "b": [11, 1, 2], "y": [1, 0, 0]}
    join = {"file": str(saved(tmp_path, "a,b,s\n11,1,.2\n1,11,.9\n2,2,.3\n")), "on": ["a", "b"]}
    assert read(main, join=join).sample.scores["s"].tolist() == [0.9, 0.2, 0.3]


def test_a_subject_that_is_only_a_key_still_counts_as_repeated(tmp_path):
    labels = "patient_id,y\n" + "".join(f"{number},{number % 2}\n" for number in range(10))
    main = {"patient_id": [*range(10)] * 2, "s": range(20)}
    dataset = read(main, join={"file": str(saved(tmp_path, labels)), "on": "patient_id"})
    assert dataset.account.repeated_id_columns == ("patient_id",)


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"sex": list("FFFM")}, {"groups": "sex"}, ["row 4", "'sex'", "'M' differs from 'F'", "patient 'b'"]),
        ({"w": [1, 2, 1, 1]}, {"weight": "w"}, ["'w'", "patient 'a'"]),
        ({"age": [49, 50, 3, 4]}, {"groups": "age", "breaks": {"age": [50]}}, ["'age'", "patient 'a'"]),
        ({"set": ["dev", "test", "test", "test"]}, {"sample": "set", "main_sample": "test"}, ["one sample", "'a'"]),
        ({"patient": ["a", "", "b", "b"]}, {}, ["row 2", "names no subject"]),
        ({}, {"aggregate": {"by": "patient", "score": "max"}}, ["'0' differs from '1'", 'label = "any"']),
        (
            {"p": [1, 0, 0, 0]},
            {"aggregate": {"by": "patient", "label": "any"}, "models": [{"prediction": "p"}]},
            ["'p'"],
        ),
        ({"image": [1, 1, 2, 3]}, {"id": "image"}, ["repeats the id"]),
    ],
)
def test_a_faulty_aggregation(columns, options, words):
    message = refusal(IMAGES | columns, **{"aggregate": BY_PATIENT} | options)
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"set": ["dev", "", "test", "test"]}, {"sample": "set", "main_sample": "test"}, ["row 2", "names no sample"]),
        ({"set": ["dev", "test"] * 2}, {"sample": "set", "main_sample": "tset"}, ["'tset'", "Did you mean 'test'"]),
        ({"set": list("abca")}, {"sample": "set", "main_sample": "a", "sample_order": ["a", "b"]}, ["every sample"]),
        ({}, {"exclude": {"reason": "All", "column": "s", "below": 2}}, ["No rows are left", "4 by exclude[1]"]),
        ({"y": [1, 0, -1, 0]}, {}, ["'-1'", "data.unknown"]),
        ({}, {"unknown": 1, "positive": 1}, ["data.unknown lists '1'"]),
        ({"s": ["low", "high"] * 2}, {}, ["'low'", "levels"]),
        ({"s": ["low", "mid"] * 2}, {"models": [{"score": "s", "levels": ["low", "high"]}]}, ["row 2", "'mid'"]),
    ],
)
def test_other_faults(columns, options, words):
    message = refusal(IMAGES | columns, **options)
    assert [word for word in words if word not in message] == []


def test_the_cells_of_an_excluded_row_may_be_faulty():
    table = {"y": [1, 0, "withdrew"], "s": [0.9, 0.1, -999], "who": ["a", "b", ""], "site": ["01", "001", "1.0"]}
    dataset = read(table, cluster="who", exclude={"reason": "Closed", "column": "site", "values": [1, "9"]})
    assert (dataset.account.analysed, dataset.account.rules[0].unseen) == (2, ("9",))


RATED = {"score": "s", "levels": ["2", "3", "4a"]}


@pytest.mark.parametrize(
    ("data", "models", "words"),
    [
        ({"sample": "set"}, None, "needs main_sample"),
        ({"sample": "set", "main_sample": "a", "groups": "set"}, None, "also a group"),
        ({"exclude": [{"reason": "r", "column": "c"}]}, None, "say which rows"),
        ({"exclude": [{"reason": "r", "column": "c", "below": 9, "above": 1}]}, None, "Swap"),
        ({"exclude": [{"reason": "r", "column": "c", "below": 1}] * 2}, None, "two exclusions"),
        ({"exclude": [{"reason": "r", "column": "c", "bellow": 1}]}, None, "Did you mean 'below'"),
        ({"join": [{"file": "-", "on": "id"}]}, None, "standard input"),
        ({"join": ["scores.csv"]}, None, r"data.join\[1\]"),
        ({"aggregate": {"by": "p"}}, None, "needs score"),
        ({"aggregate": BY_PATIENT, "count": "n"}, None, "count"),
        ({"aggregate": BY_PATIENT}, [{"score": "a"}, {"score": "b", "direction": "lower"}], "differ in direction"),
        ({"aggregate": {"by": "p", "score": "mean"}}, [RATED], "no mean"),
        ({"pool_below": 11}, None, "needs groups"),
        ({}, [RATED | {"threshold": 1}], "not a level"),
        ({}, [RATED, {"name": "plain", "score": "s"}], "different levels"),
    ],
)
def test_a_faulty_plan(data, models, words):
    with pytest.raises(InputError, match=words):
        build_plan({"data": {"label": "y", **data}, "models": models or [{"score": "s"}]}, {})


@pytest.mark.parametrize(
    ("levels", "threshold", "place"),
    [(["2", "3", "4a"], 3, 2), (["2", "3", "4a"], "4A", 3), (["low", "mid", "high"], 2.0, 2), ([5, 4, 3], 3.0, 3)],
)
def test_a_threshold_names_a_level(levels, threshold, place):
    model = {"score": "s", "levels": levels, "threshold": threshold}
    plan = build_plan({"data": {"label": "y"}, "models": [model]}, {}).plan
    assert plan.models[0].threshold == (place,)
    assert build_plan(plan.model_dump(mode="json"), {}).plan == plan
