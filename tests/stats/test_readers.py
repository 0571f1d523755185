"""The fast routes of the reader statistics against slow and obvious ones."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from rocaudit.stats.design import Design
from rocaudit.stats.readers.average_curve import average_curve
from rocaudit.stats.readers.joint_successes import joint_successes
from rocaudit.stats.readers.methods import ReaderMethods
from rocaudit.stats.readers.performance import Performance, column_products
from rocaudit.stats.readers.subgroups import Level, heterogeneity
from rocaudit.stats.roc.ranking import Ranking


def study(seed, readers=3, cases=24, missing=0.15, decimals=0):
    rng = np.random.default_rng(seed)
    positive = rng.permutation(cases) < cases // 2
    scores = (positive + rng.normal(size=cases) + rng.normal(size=(2, readers, cases))).round(decimals)
    scores[rng.random(scores.shape) < missing] = np.nan
    return positive, scores


def successes(positive, scores):
    """Of each pair, with NaN where a case was not read."""
    return (np.sign(scores[..., positive, None] - scores[..., None, ~positive]) + 1) / 2


@pytest.mark.parametrize("seed", range(6))
def test_the_jackknife_is_that_of_leaving_each_case_out(seed):
    positive, scores = study(seed, decimals=seed % 3)
    performance = Performance.of_scores(positive, scores)
    assert performance.values == pytest.approx(np.nanmean(successes(positive, scores), axis=(2, 3)))
    left_out = [
        np.nanmean(successes(np.delete(positive, case), np.delete(scores, case, -1)), axis=(2, 3)).ravel()
        for case in range(len(positive))
    ]
    slow = np.cov(left_out, rowvar=False, ddof=0) * (len(positive) - 1)
    assert column_products(performance.jackknife_terms()).reshape(6, 6) == pytest.approx(slow)


@pytest.mark.parametrize("seed", range(6))
def test_joint_successes_are_those_of_every_pair(seed):
    positive, scores = study(seed, decimals=seed % 3)
    performance, pairs = Performance.of_scores(positive, scores), np.nan_to_num(successes(positive, scores))
    found = joint_successes(positive, performance.read, performance.ranks)
    assert found == pytest.approx(np.einsum("arij,bsij->arbs", pairs, pairs))


def test_infinite_ratings_are_ranked_and_not_taken_for_unread():
    scores = np.array([[[np.inf, 1, np.nan, np.inf, -np.inf]]])
    # Of four pairs, one ties, two succeed and one fails.
    assert Performance.of_scores(np.array([1, 1, 1, 0, 0], bool), scores).values == 2.5 / 4


def test_the_average_curve_has_the_mean_area():
    positive, scores = study(1, readers=5, cases=80, missing=0)
    rankings = [Ranking(positive, own, Design(80)) for own in scores[0]]
    x, y = average_curve(rankings)
    assert np.trapezoid(y, x) == pytest.approx(np.mean([ranking.auc for ranking in rankings]), abs=2e-4)
    assert min(np.diff(x).min(), np.diff(y).min()) > -1e-12


def test_faultless_readers_get_the_bound_of_one_added_case():
    positive = np.arange(50) < 25
    faultless = Performance.of_decisions("sensitivity", positive, np.tile(positive * 1.0, (2, 5, 1)))
    methods = ReaderMethods(faultless, 0.95)
    primary, published, *_ = methods.mean(0)
    # With no variance, the rule's beta distribution is that of 25 hits and 0.85 of a miss, made a little wider.
    assert stats.beta.ppf(0.025, 25, 1) < primary.lower < stats.beta.ppf(0.025, 25, 0.5)
    assert (primary.upper, published.interval) == (1, None)
    assert methods.difference(0, 1)[0].has_note("no_reader_variance")


def test_two_levels_of_cases_are_tested_as_two_modalities_would_be():
    positive, scores = study(2, readers=6, cases=120, missing=0)
    halves = np.array([np.where(np.arange(120) % 2 == half, scores[0], np.nan) for half in (0, 1)])
    both = Performance.of_scores(positive, halves)
    found = heterogeneity([Level(both.take([half]), np.ones(120, bool)) for half in (0, 1)])
    # The jackknife's factor is 59/60 in a level and 119/120 in the whole, which moves p by under 1%.
    assert found.p_value == pytest.approx(ReaderMethods(both, 0.95).difference(0, 1)[0].p_value, rel=0.01)


@pytest.mark.parametrize(("metric", "seed"), list(product(("auc", "sensitivity"), range(3))))
def test_no_result_depends_on_the_order_of_readers_or_cases(metric, seed):
    positive, scores = study(seed, readers=4, cases=40)
    rng = np.random.default_rng(seed)
    readers, cases = rng.permutation(4), rng.permutation(40)

    def numbers(positive, scores):
        performance = (
            Performance.of_scores(positive, scores)
            if metric == "auc"
            else Performance.of_decisions(metric, positive, np.heaviside(scores, 1))
        )
        methods = ReaderMethods(performance, 0.95)
        return [x for e in (*methods.mean(1), *methods.difference(0, 1)) for x in (e.value, e.lower, e.upper)]

    assert numbers(positive[cases], scores[:, readers][..., cases]) == pytest.approx(numbers(positive, scores))
