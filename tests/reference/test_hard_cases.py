"""Small inputs that other tools get wrong, through the functions and through a whole analysis."""

import json
import math
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

import rocaudit

Y8, A = [0] * 4 + [1] * 4, [0.1, 0.2, 0.3, 0.6, 0.4, 0.5, 0.7, 0.8]
Y12 = [0] * 6 + [1] * 6
P = [1, 2, 3, 4, 5, 8, 6, 7, 9, 10, 11, 12]
Q = [2, 1, 7, 4, 9, 5, 3, 8, 6, 12, 10, 11]
W = [6, 9, 2, 11, 4, 7, 1, 8, 3, 12, 5, 10]


def printed(expected):
    return approx(expected, abs=5e-7)


def analysis(y, *, threshold=None, count=None, cluster=None, **scores):
    design = {name: column for name, column in (("count", count), ("cluster", cluster)) if column is not None}
    table = {"y": y} | scores | design
    return rocaudit.validate(table, label="y", scores=list(scores), threshold=threshold, **{n: n for n in design})


@pytest.fixture(params=["function", "analysis"])
def auc(request):
    if request.param == "function":
        return lambda y, s, method="auto": rocaudit.auc(y, s, method)
    return lambda y, s, method="": analysis(y, s=s).find("auc", "s", method=method)


@pytest.fixture(params=["function", "analysis"])
def compare(request):
    if request.param == "function":
        return lambda y, a, b, method="auto": rocaudit.compare(y, a, b, method)
    return lambda y, a, b, method="": analysis(y, a=a, b=b).find("auc_difference", "a", versus="b", method=method)


def test_direction_is_never_chosen_from_the_data(auc):
    y, s = [0, 0, 0, 1, 1, 1], [0.9, 0.7, 0.4, 0.5, 0.2, 0.1]
    assert auc(y, s).value == approx(1 / 9)
    assert "direction" in rocaudit.auc(y, s).note
    assert any(f.kind == "warning" and "direction" in f.text for f in analysis(y, s=s).findings)
    assert rocaudit.auc(y, s, direction="lower").value == approx(8 / 9)


def test_ties_get_half_credit_in_any_order(auc):
    s = np.array([1, 1, 2, 3, 2, 2, 3, 3])
    for order in list(permutations(range(8)))[::9000]:
        found = auc(np.take(Y8, order), s.take(order), "delong")
        assert (found.value, found.std_error**2) == approx((0.75, 7 / 192))
    assert analysis(Y8, s=s).results.curve("roc", "s").y == (0, 0.5, 1, 1)


def test_single_precision_scores(auc):
    assert auc([0] * 3 + [1] * 6, np.arange(9, dtype=np.float32)).value == 1


def test_infinite_scores(auc, tmp_path):
    y, s = [0, 0, 0, 1, 1, 1], [-math.inf, 1, 3, 2, 4, math.inf]
    found = auc(y, s, "delong")
    assert (found.value, found.std_error**2) == approx((8 / 9, 2 / 81))
    folder = analysis(y, s=s).write(tmp_path / "out", formats="html")
    json.loads((folder / "results.json").read_text(), parse_constant=pytest.fail)


def test_missing_values_keep_the_pairing():
    p, q = [None if i == 6 else v for i, v in enumerate(P)], [*Q[:11], None]
    found = analysis(Y12, p=p, q=q)
    assert (found.find("n").value, found.find("excluded").value) == (10, 2)
    assert (found.find("auc", "p").value, found.find("auc", "q").value) == printed((0.958333, 0.875))
    difference = found.find("auc_difference", "p", versus="q", method="delong")
    assert (difference.statistic, difference.p_value) == printed((0.620174, 0.535143))
    with pytest.raises(rocaudit.InputError, match="1 missing"):
        rocaudit.compare(Y12, p, Q)


def test_a_perfect_auc_has_an_interval_of_some_width(auc):
    y, s = [0] * 5 + [1] * 5, list(range(1, 11))
    assert auc(y, s).interval == approx((0.6427, 1), abs=5e-5)
    for method in ("delong", "delong_logit", "bootstrap_percentile", "bootstrap_bca"):
        assert auc(y, s, method).interval is None
        assert auc(y, s, method).note


def test_one_row_in_a_class(auc):
    found = auc([0, 0, 0, 1], [0.1, 0.2, 0.6, 0.5], "delong")
    assert (found.value, found.std_error, found.interval) == (approx(2 / 3), None, None)
    assert found.note


def test_no_resample_is_lost_to_a_missing_class(auc):
    found = auc([0] * 18 + [1] * 2, [*range(1, 19), 10.5, 17.5], "bootstrap_percentile")
    assert (found.value, found.note) == (0.75, "")
    assert found.lower < 0.75 < found.upper


def test_intervals_stay_inside_the_scale(auc):
    assert auc(Y8, A, "delong").interval == printed((0.592104, 1))
    assert auc(Y8, A, "delong_logit").interval == printed((0.345117, 0.989360))


def test_the_paired_test(compare):
    found = compare(Y12, P, Q, "delong")
    assert (found.value, *found.interval, found.p_value) == printed((0.138889, -0.125596, 0.403374, 0.303370))


@pytest.mark.parametrize("same", [P, [2 * p / 3 for p in P]])
def test_models_that_rank_alike(compare, same):
    for found in (compare(Y12, P, same), *(compare(Y12, P, same, m) for m in ("delong", "bootstrap_bca"))):
        assert (found.value, found.p_value) == (0, 1)
        assert "alike" in found.note
    assert compare(Y12, P, same, "delong").interval is None


def test_a_score_at_the_threshold_is_positive():
    found = analysis([0, 0, 1, 1], s=[0.2, 0.5, 0.5, 0.9], threshold=0.5)
    assert [found.find(cell, "s", at="threshold=0.5").value for cell in ("tp", "fp", "fn", "tn")] == [2, 1, 0, 1]
    found = analysis([0, 1], s=np.array([0.1, 0.7], np.float32), threshold=0.7)
    assert found.find("tp", "s", at="threshold=0.7").value == 1
    found = rocaudit.validate({"y": [0, 1], "s": [600, 500]}, label="y", scores="s", direction="lower", threshold=500)
    assert [found.find(cell, "s", at="threshold=500").value for cell in ("tp", "tn")] == [1, 1]


def test_a_subgroup_with_one_class():
    table = {"y": [0, 0, 0, 0, 1], "call": [0, 0, 0, 0, 1], "s": [1, 2, 3, 4, 5], "g": list("aaabb")}
    found = rocaudit.validate(table, label="y", predictions="call", scores="s", groups="g")
    alone = rocaudit.validate({"y": [0, 0, 0], "call": [0, 0, 0]}, label="y", predictions="call")
    for result, subset in ((found, "g=a"), (alone, "")):
        assert result.find("specificity", "call", subset=subset).interval == printed((0.438503, 1))
        assert result.find("specificity", "call", subset=subset, method="clopper_pearson").lower == printed(0.292402)
    for undefined in (
        found.find("sensitivity", "call", subset="g=a"),
        found.find("auc", "s", subset="g=a"),
        alone.find("ppv", "call"),
    ):
        assert (undefined.value, bool(undefined.note)) == (None, True)


def test_three_models():
    found = analysis(Y12, p=P, q=Q, w=W)
    omnibus = found.find("auc_omnibus")
    assert (omnibus.statistic, omnibus.df, omnibus.p_value) == printed((5.543090, 2, 0.062565))
    holm = [found.find("auc_difference", a, versus=b, method="delong").p_adjusted for a, b in ("pq", "pw", "qw")]
    assert holm == printed([0.303370, 0.056490, 0.203616])


def test_counts():
    found = analysis([0, 0, 1, 1], s=[0.1, 0.6, 0.4, 0.8], count=[3, 1, 1, 2]).find("auc", "s", method="delong")
    assert (found.value, found.std_error**2) == approx((11 / 12, 1 / 72))


def test_repeating_rows_within_clusters_adds_no_information():
    found = analysis(Y8 * 5, s=A * 5, cluster=list(range(8)) * 5, threshold=0.45)
    assert found.find("auc", "s", method="obuchowski").std_error ** 2 == approx(1 / 48)
    twice = analysis(Y8 * 2, s=A * 2, cluster=list(range(8)) * 2, threshold=0.45)
    for metric in ("sensitivity", "ppv", "mcc", "lr_positive"):
        assert found.find(metric, "s", at="threshold=0.45").interval == approx(
            twice.find(metric, "s", at="threshold=0.45").interval
        )
