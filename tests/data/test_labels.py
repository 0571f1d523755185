"""Classes are named or follow a convention, and predictions are matched to them."""

import pytest
from data.reading_helpers import PREDICTION, cells, read, refusal

CLASS_SCORES = [{"class_scores": {"VF": "a", "F": "b", "M": "c"}}]


def scored(labels):
    return {"y": labels, **{column: range(len(labels)) for column in "sabc"}}


@pytest.mark.parametrize(
    ("labels", "positive", "levels", "codes"),
    [
        ([1, 0], None, ("0", "1"), [1, 0]),
        ([True, False], None, ("false", "true"), [1, 0]),
        (["Yes", "NO", " yes"], None, ("NO", "Yes"), [1, 0, 1]),
        (["Positive", "Negative"], None, ("Negative", "Positive"), [1, 0]),
        (["1.0", "0", "1", "0,0"], None, ("0", "1"), [1, 0, 1, 0]),
        ([1, 0], 0, ("1", "0"), [0, 1]),
        ([1, 0], True, ("0", "1"), [1, 0]),
        (["TRUE", "FALSE"], 1, ("FALSE", "TRUE"), [1, 0]),
        ([1.0, 2.0], 2, ("1", "2"), [0, 1]),
        ([-1, 1], 1.0, ("-1", "1"), [0, 1]),
        (["poor", "Good", "POOR "], "Poor", ("Good", "POOR"), [1, 0, 1]),
        (["NA", "EU"], "NA", ("EU", "NA"), [1, 0]),
        (["None", "Some"], "Some", ("None", "Some"), [0, 1]),
    ],
)
def test_two_classes_in_any_order_of_rows(labels, positive, levels, codes):
    for step in (1, -1):
        label = read(scored(labels[::step]), positive=positive).sample.label
        assert (label.levels, label.codes.tolist()) == (levels, codes[::step])


@pytest.mark.parametrize("labels", [["bad", "good"], ["1", "2"], ["-1", "1"], ["0", "yes"], ["N", "Y"]])
def test_other_labels_are_not_guessed(labels):
    assert f"cannot be inferred from column 'y', which holds {labels[0]!r}, {labels[1]!r}" in refusal(scored(labels))


def test_a_positive_class_must_be_there():
    assert "'Por' is not in column 'y', which holds 'Good', 'Poor'" in refusal(scored(["Good", "Poor"]), positive="Por")
    assert "is not in" in refusal(scored([1, 2]), positive=True)


def test_the_rare_value_is_blamed_as_the_third_label():
    message = refusal(scored(["Poor?", "Good", "Poor", "Good"]), positive="Poor")
    assert message.startswith("In row 1 (counting from 1), column 'y': 'Poor?' is a third label")


@pytest.mark.parametrize(
    ("labels", "positive", "predictions"),
    [
        (["Good", "Poor"], "Poor", ["poor ", "GOOD"]),
        (["Good", "Poor"], "Poor", [1, 0]),
        (["Good", "Poor"], "Poor", ["Positive", "Negative"]),
        ([0, 1], None, [True, False]),
        (["no", "yes"], None, [1.0, 0.0]),
        ([1, 0], 0, [0, 1]),
        ([2, 1], 1, [1, 2]),
    ],
)
def test_predictions_are_matched(labels, positive, predictions):
    sample = read({"y": labels, "p": predictions}, models=PREDICTION, positive=positive).sample
    assert (sample.label.codes.tolist(), sample.predictions["p"].tolist()) == ([0, 1], [1, 0])


@pytest.mark.parametrize(
    ("labels", "positive", "predictions"),
    [
        ([1, 2], 2, [0, 1]),
        ([1, 2], 1, [0, 1]),
        ([1, 2], 2, [0, 0]),
        ([0, 1], 0, ["yes", "no"]),
        (["no", "yes"], "no", [1, 0]),
        (["Good", "Poor"], "Poor", ["Good", "1"]),
        ([0, 1], None, [0.2, 0.7]),
    ],
)
def test_predictions_that_could_mean_either_class_are_refused(labels, positive, predictions):
    message = refusal({"y": labels, "p": predictions}, models=PREDICTION, positive=positive)
    assert "column 'p'" in message
    assert "is not one of the classes" in message


@pytest.mark.parametrize(
    ("label", "predictions", "positive", "levels", "codes"),
    [
        (0, [0, 0, 0], None, ("0", "1"), [0, 0, 0]),
        ("yes", [1, 1, 1], None, ("no", "yes"), [1, 1, 1]),
        ("Good", ["Good"] * 3, "Poor", ("Good", "Poor"), [0, 0, 0]),
        ("Poor", ["Poor", "Good", "Poor"], "Poor", ("Good", "Poor"), [1, 0, 1]),
        (1, [1, 2, 2], 1, ("2", "1"), [1, 0, 0]),
        (1, [1, 1, 1], 2, ("1", "2"), [0, 0, 0]),
    ],
)
def test_one_class_still_gives_two_by_two(label, predictions, positive, levels, codes):
    sample = read({"y": [label] * 3, "p": predictions}, models=PREDICTION, positive=positive).sample
    assert (sample.label.levels, sample.predictions["p"].tolist()) == (levels, codes)
    assert cells(sample.label) == [str(label)] * 3


def test_one_class_is_refused_when_the_other_has_no_name_or_a_score_needs_it():
    assert "one class only" in refusal({"y": ["Poor"], "p": ["Poor"]}, models=PREDICTION, positive="Poor")
    assert "one class only" in refusal({"y": [0], "p": [0], "s": [1]}, models=[*PREDICTION, {"score": "s"}])


def test_class_scores_give_the_order_and_spelling():
    label = read(scored(["m", "vf", "M"]), models=CLASS_SCORES).sample.label
    assert (label.levels, label.codes.tolist()) == (("VF", "F", "M"), [2, 0, 2])
    assert "'L' is not one of the classes 'VF', 'F', 'M'" in refusal(scored(["M", "L"]), models=CLASS_SCORES)


def test_classes_found_in_labels_and_predictions_are_in_natural_order():
    sample = read({"y": ["t10", "t2", "T1"], "p": ["t3", "t2", "t1"]}, models=PREDICTION).sample
    assert sample.label.levels == ("T1", "t2", "t3", "t10")
    assert (sample.label.codes.tolist(), sample.predictions["p"].tolist()) == ([3, 1, 0], [2, 1, 0])


def test_listed_classes_keep_their_order_unless_one_of_two_is_positive():
    table = {"y": ["no", "yes"], "p": ["yes", "yes"]}
    assert read(table, models=PREDICTION, classes=["yes", "maybe", "no"]).sample.label.levels == ("yes", "maybe", "no")
    assert read(table, models=PREDICTION, classes=["yes", "no"]).sample.label.levels == ("no", "yes")


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ({"y": list("abc"), "p": [0, 1, 2]}, {"models": PREDICTION}, "none of which is among the labels"),
        ({"y": list("aby"), "p": list("abp")}, {"models": PREDICTION}, "'y' repeats the header"),
        ({"y": list("abc"), "p": list("abc")}, {"models": PREDICTION, "positive": "a"}, "third label"),
        ({"y": [0, 1], "p": [0, 1]}, {"models": PREDICTION, "equivocal": 0}, "which is a class"),
        (scored(list("abc")), {"classes": list("abc")}, "A single score"),
        (scored(["F", "M"]), {"models": CLASS_SCORES, "classes": ["F", "M"]}, "the same classes everywhere"),
        (scored(["F", "M"]), {"classes": ["F", "F", "M"]}, "each once"),
        (scored(["F", "M"]), {"models": CLASS_SCORES, "missing": "worst_case"}, "needs two classes"),
    ],
)
def test_refusals(table, options, expected):
    assert expected in refusal(table, **options)
