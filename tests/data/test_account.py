"""Every observation is analysed or counted under one reason."""

from math import inf, nan

import numpy as np
import pytest
from data.reading_helpers import cells, read, refusal, saved
from numpy.testing import assert_array_equal

from rocaudit.data.sample import NO_RESULT
from rocaudit.model.provenance import Exclusion, RowAccount

BOTH = [{"score": "s"}, {"prediction": "p"}]
TABLE = {
    "y": [0, 1, None, 1, 0, 1, 0],
    "s": [0.1, 0.9, None, "Invalid", None, 0.6, 0.3],
    "p": [0, 1, 1, None, 0, "invalid", 1],
    "n": [1, 2, 4, 8, 16, 32, 0],
    "w": [1, 2, 0, 0, 3, 4, 5],
    "c": ["b", "b", "x", "a", "a", "10", "9"],
}


@pytest.mark.parametrize("word", ["", "NA", "na", "N/A", "#N/A", "NaN", "nan", "null", "NULL", ".", " NA "])
def test_missing_values(tmp_path, word):
    dataset = read(saved(tmp_path, f"y,s,other\n0,1,a\n{word},2,b\n1,{word},c\n1,4,d\n{word},{word},e\n"))
    assert dataset.sample.scores["s"].tolist() == [1, 4]
    assert dataset.account.exclusions == (Exclusion("no_label", 2, {}), Exclusion("no_result", 1, {"0": 0, "1": 1}))


def test_models_share_their_rows():
    first = [1, 2, 3, 4, 5, 8, None, 7, 9, 10, 11, 12]
    second = np.ma.masked_equal([2, 1, 7, 4, 9, 5, 3, 8, 6, 12, 10, 11], 11)
    dataset = read({"y": [0] * 6 + [1] * 6, "a": first, "b": second}, models=[{"score": "a"}, {"score": "b"}])
    assert dataset.sample.scores["a"].tolist() == [1, 2, 3, 4, 5, 8, 7, 9, 10, 11]
    assert dataset.sample.scores["b"].tolist() == [2, 1, 7, 4, 9, 5, 8, 6, 12, 10]
    assert dataset.account.excluded == 2


def test_counts_are_expanded_and_a_count_of_zero_vanishes():
    dataset = read(TABLE, models=BOTH, equivocal="invalid", count="n")
    assert dataset.account == RowAccount(
        table_rows=7,
        read=63,
        exclusions=(
            Exclusion("no_label", 4, {}),
            Exclusion("equivocal", 40, {"0": 0, "1": 40}),
            Exclusion("no_result", 16, {"0": 16, "1": 0}),
        ),
        analysed=3,
        analysed_by_class={"0": 1, "1": 2},
    )
    assert dataset.sample.design.count.tolist() == [1, 2]
    assert_array_equal(dataset.labelled.scores["s"], [0.1, 0.9, nan, nan, 0.6])
    assert dataset.labelled.predictions["p"].tolist() == [0, 1, NO_RESULT, 0, NO_RESULT]


def test_a_vanished_row_gives_no_class_level_or_id():
    table = {"y": [0, 1, 9], "s": [1, 2, 3], "g": ["a", "b", "c"], "id": [1, 2, 2], "n": [1, 1, 0]}
    assert read(table, count="n", groups=["g"], id="id").sample.factors["g"].levels == ("a", "b")


def test_weights_and_clusters():
    dataset = read(TABLE, models=BOTH, equivocal="invalid", weight="w", cluster="c", id="c")
    account = dataset.account
    reasons = [(item.reason, item.total) for item in account.exclusions]
    assert reasons == [("no_label", 1), ("zero_weight", 1), ("equivocal", 1), ("no_result", 1)]
    assert (account.clusters_read, account.clusters_analysed) == (5, 2)
    assert dataset.sample.design.weight.tolist() == [1, 2, 5]
    # In the order of the text: 10, 9, a, b, x.
    assert dataset.sample.design.cluster.tolist() == [3, 3, 1]


@pytest.mark.parametrize(("direction", "worst_for_positive"), [("higher", -inf), ("lower", inf)])
def test_worst_case(direction, worst_for_positive):
    models = [{"score": "s", "direction": direction}, {"prediction": "p"}]
    dataset = read(TABLE, models=models, equivocal="invalid", count="n", missing="worst_case")
    assert dataset.sample.scores["s"].tolist() == [0.1, 0.9, worst_for_positive, -worst_for_positive, 0.6]
    assert dataset.sample.predictions["p"].tolist() == [0, 1, 0, 0, 0]
    assert (dataset.account.analysed, dataset.account.counted_as_wrong, dataset.account.excluded) == (59, 56, 4)
    assert np.isnan(dataset.labelled.scores["s"]).sum() == 2


def test_a_column_read_in_both_directions_has_no_worst_case():
    models = [{"score": "s"}, {"name": "flipped", "score": "s", "direction": "lower"}]
    assert "both directions" in refusal(TABLE, models=models, equivocal="invalid", missing="worst_case")


@pytest.mark.parametrize("scores", [[0.2, -0.999, -1.0], ["0.2", "-0.999", "-1.00"]])
def test_a_numeric_equivocal_code_is_matched_before_rounding(scores):
    dataset = read({"y": [0, 1, 1], "s": scores}, equivocal=-1, round_scores=1)
    assert dataset.sample.scores["s"].tolist() == [0.2, -1]
    assert dataset.account.exclusions == (Exclusion("equivocal", 1, {"0": 0, "1": 1}),)


def test_an_equivocal_word_may_be_one_that_means_missing():
    dataset = read({"y": [0, 1, 1, 1], "s": ["1", "2", "N/A", ""]}, equivocal="N/A")
    assert [item.reason for item in dataset.account.exclusions] == ["equivocal", "no_result"]


def test_complete_rows_need_no_second_sample():
    assert read({"y": [0, 1, None], "s": [-inf, inf, 1]}).labelled is None


def test_credit_columns_are_needed_in_analysed_rows_only():
    table = {
        "y": [0, 1, 1, None],
        "s": ["1%", "20%", "", ""],
        "grade": ["NA", "B", "", ""],
        "end": ["B", "", "B", "C"],
        "ead": [0, 1500.5, None, None],
    }
    sample = read(table, credit={"grade": "grade", "end_grade": "end", "pd": "s", "exposure": "ead"}).sample
    assert (cells(sample.factors["grade"]), cells(sample.factors["end"])) == (["NA", "B"], ["B", "(empty)"])
    assert (sample.numbers["s"].tolist(), sample.numbers["ead"].tolist()) == ([0.01, 0.2], [0, 1500.5])
    assert sample.factors["grade"].levels == ("B", "NA", "(empty)")


def test_groups_are_in_natural_order():
    sites = ["site 10", None, "Site 2", "10", "9.5", "-1", "b", "A"]
    factor = read({"y": [0, 1] * 4, "s": range(8), "g": sites}, groups=["g"]).sample.factors["g"]
    assert factor.levels == ("-1", "9.5", "10", "A", "b", "Site 2", "site 10", "(empty)")


def test_a_group_of_floats_is_spelled_as_in_a_file():
    table = {"y": [0, 1, 0, 1], "s": range(4), "g": [-0.0, 2.0, 0.5, nan]}
    assert cells(read(table, groups=["g"]).sample.factors["g"]) == ["0", "2", "0.5", "(empty)"]


def test_breaks_close_on_the_left_and_list_every_level():
    table = {"y": [0, 1, 0, 1], "s": range(4), "age": [49.9, 50, 80, None]}
    factor = read(table, groups=["age"], breaks={"age": [50, 65.5, 80]}).sample.factors["age"]
    assert factor.levels == ("<50", "50 to <65.5", "65.5 to <80", ">=80", "(empty)")
    assert factor.codes.tolist() == [0, 1, 3, 4]


def test_breaks_are_compared_at_the_precision_of_the_data():
    table = {"y": [0, 1], "s": np.array([0.7, 0.6], np.float32)}
    assert cells(read(table, groups=["s"], breaks={"s": 0.7}).sample.factors["s"]) == [">=0.7", "<0.7"]


def test_ids_must_be_unique_within_a_period_only():
    def table(ids):
        return {"y": [0, 1, 0], "s": [1, 2, 3], "id": ids, "d": ["2026-01-05", "2026-01-20", "2026-02-05"]}

    assert read(table([1, 2, 1]), id="id", period="d").account.ids_repeat_across_periods is True
    assert read(table([1, 2, 3]), id="id", period="d").account.ids_repeat_across_periods is False
    assert read(table([1, 1, 2]), id="id", cluster="id", period="d").account.ids_repeat_across_periods is False
    assert read(table([None, None, 3]), id="id").account.ids_repeat_across_periods is None
    assert "repeats the id of row 1 (counting from 1) within 2026-01" in refusal(table([1, 1, 2]), id="id", period="d")
    assert "within 2026-Q1" in refusal(table([1, 2, 1]), id="id", period="d", period_unit="quarter")
