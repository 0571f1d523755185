"""The fast code against slow and obvious code, and what must not matter."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from support import simulated

import rocaudit
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.design import Design
from rocaudit.stats.roc.precision import average_precision
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.sorting import canonical_order, sort_descending

SCORES = st.one_of(
    st.integers(-3, 3).map(float), st.floats(allow_nan=False), st.integers(0, 40).map(lambda k: 1 + k * 2.0**-52)
)


@st.composite
def tables(draw):
    y = np.array(draw(st.permutations([True] * draw(st.integers(3, 14)) + [False] * draw(st.integers(3, 14)))))
    a, b = (np.array(draw(st.lists(SCORES, min_size=len(y), max_size=len(y)))) for _ in range(2))
    return y, a, b


def wins(y, score):
    """Every positive against every negative."""
    return np.array([[1.0 if p > n else 0.5 if p == n else 0.0 for n in score[~y]] for p in score[y]])


def slow_variance(pairs):
    return pairs.mean(1).var(ddof=1) / pairs.shape[0] + pairs.mean(0).var(ddof=1) / pairs.shape[1]


@given(tables())
def test_auc_and_variance_equal_pair_counting(table):
    y, a, b = table
    found = rocaudit.auc(y, a, "delong")
    assert (found.value, found.std_error**2) == approx((wins(y, a).mean(), slow_variance(wins(y, a))), abs=1e-12)
    difference, pairs = rocaudit.compare(y, a, b, "delong"), wins(y, a) - wins(y, b)
    assert (difference.value, (difference.std_error or 0) ** 2) == approx(
        (pairs.mean(), slow_variance(pairs)), abs=1e-12
    )


@given(tables())
def test_primary_intervals_hold_the_estimate_and_swap_with_the_models(table):
    y, a, b = table
    auc = rocaudit.auc(y, a)
    assert 0 <= auc.lower <= auc.value <= auc.upper <= 1
    forward, backward = rocaudit.compare(y, a, b), rocaudit.compare(y, b, a)
    assert -1 <= forward.lower <= forward.value <= forward.upper <= 1
    assert (forward.lower, forward.p_value) == approx((-backward.upper, backward.p_value))


@given(tables(), st.randoms(use_true_random=False), st.sampled_from(["auto", "bootstrap_bca"]))
def test_row_order_and_monotone_transforms_change_nothing(table, random, method):
    y, a, b = table
    order = np.array(random.sample(range(len(y)), len(y)))
    stretched = [np.unique(score, return_inverse=True)[1][order] ** 3.0 - 7 for score in (a, b)]
    for before, after in (
        (rocaudit.auc(y, a, method, n_resamples=200), rocaudit.auc(y[order], stretched[0], method, n_resamples=200)),
        (
            rocaudit.compare(y, a, b, method, n_resamples=200),
            rocaudit.compare(y[order], *stretched, method, n_resamples=200),
        ),
    ):
        assert (after.value, after.lower, after.upper, after.p_value) == approx(
            (before.value, before.lower, before.upper, before.p_value), abs=1e-12
        )


@given(tables())
def test_sorting_equals_numpy(table):
    y, a, b = table
    assert sort_descending(a)[0].tolist() == np.argsort(-a, kind="stable").tolist()
    assert canonical_order(y, [a, b]).tolist() == np.lexsort([-b, -a, ~y]).tolist()


@given(tables(), st.sampled_from([np.float32, np.float64]))
def test_a_chosen_threshold_calls_the_rows_of_its_point(table, dtype):
    y, score = table[0], table[1].clip(-1e30, 1e30).astype(dtype)
    ranking = Ranking(y, score, Design(len(y)))
    for point in range(1, len(ranking.tp)):
        assert (score >= ranking.threshold(point)).sum() == ranking.tp[point] + ranking.fp[point]


@pytest.mark.parametrize("design", [{}, {"cluster": "patient"}, {"weight": "w"}, {"count": "k"}])
def test_a_whole_analysis_ignores_row_order_and_threads(design):
    rng = np.random.default_rng(1)
    table = simulated(9000) | {"w": rng.uniform(0.5, 3, 9000), "k": rng.integers(1, 4, 9000)}
    order = rng.permutation(9000)
    options = {"label": "y", "scores": ["a", "b"], "groups": "site", "n_resamples": 200} | design
    shuffled = rocaudit.validate({name: column[order] for name, column in table.items()}, jobs=3, **options)
    original = rocaudit.validate(table, jobs=1, **options)
    assert shuffled.estimates == original.estimates
    assert shuffled.results.curves == original.results.curves


def test_an_auc_has_the_same_bootstrap_interval_everywhere():
    table = simulated(500)
    alone = rocaudit.auc(table["y"], table["a"], "bootstrap_percentile")
    for groups in ([], ["site"]):
        found = rocaudit.validate(table, label="y", scores="a", groups=groups)
        assert found.find("auc", "a", method="bootstrap_percentile").interval == alone.interval
    assert rocaudit.auc(table["y"], table["a"], "bootstrap_percentile", seed=2).interval != alone.interval


def by_finite_differences(statistic, weight):
    """The design-based standard error from numerical derivatives."""
    slopes = np.array(
        [(statistic(weight + 1e-6 * row) - statistic(weight - 1e-6 * row)) / 2e-6 for row in np.eye(len(weight))]
    )
    return np.sqrt(((weight * slopes) ** 2).sum() * len(weight) / (len(weight) - 1))


def test_influence_functions_equal_numerical_derivatives_of_scikit_learn():
    table, weight = simulated(60), np.random.default_rng(2).uniform(0.5, 2, 60)
    y, score, design = table["y"] == 1, table["a"].round(1), Design(60, weight=weight)
    confusion = Confusion(y, score >= 0.4, design, 0.95)
    for found, reference, output in (
        (average_precision(Ranking(y, score, design), 0.95), metrics.average_precision_score, score),
        (confusion.measure("mcc")[0], metrics.matthews_corrcoef, score >= 0.4),
        (confusion.measure("kappa")[0], metrics.cohen_kappa_score, score >= 0.4),
        (confusion.measure("f1")[0], metrics.f1_score, score >= 0.4),
    ):

        def statistic(w, reference=reference, output=output):
            return reference(y, output, sample_weight=w)

        assert found.value == approx(statistic(weight), abs=1e-12)
        assert found.std_error == approx(by_finite_differences(statistic, weight), rel=1e-6)
