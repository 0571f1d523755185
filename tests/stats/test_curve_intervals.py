"""The intervals of KS, the partial AUC, operating points and gains, against cases with known answers."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import simulated

import rocaudit
from rocaudit.model.estimate import Estimate
from rocaudit.stats.bootstrap.differences import resampled_difference
from rocaudit.stats.design import Design
from rocaudit.stats.roc.effective_sizes import effective_size
from rocaudit.stats.roc.gains import gain, value_within_budget
from rocaudit.stats.roc.ks import ks
from rocaudit.stats.roc.operating_points import OperatingPoint, profile_limits, roc_band
from rocaudit.stats.roc.partial_auc import partial_auc
from rocaudit.stats.roc.precision import average_precision
from rocaudit.stats.roc.ranking import Ranking

LEVEL = 0.95
# The threshold and the measure each get half of the error rate.
PROFILE_LEVEL = 0.975
RADIUS = stats.norm.isf(0.0125)


def binormal(positives, negatives, shift=1.5):
    """Evenly spread scores, so that the curve is the population's."""
    z = [stats.norm.ppf((np.arange(size) + 0.5) / size) for size in (positives, negatives)]
    rows = positives + negatives
    return Ranking(np.arange(rows) < positives, np.append(z[0] + shift, z[1]), Design(rows))


def every_interval(ranking, amount):
    cut = OperatingPoint(ranking, "alert_rate", 0.3, LEVEL)
    found = [
        *(ks(ranking, LEVEL), average_precision(ranking, LEVEL), *partial_auc(ranking, 0.8, LEVEL)),
        *(gain(ranking, 0.2, LEVEL), cut.measure("ppv"), cut.measure("alert_rate"), value_within_budget(cut, amount)),
        OperatingPoint(ranking, "sensitivity", 0.8, LEVEL).measure("specificity"),
    ]
    return np.concatenate([*(estimate.interval for estimate in found), *roc_band(ranking, LEVEL)])


@pytest.mark.parametrize("shift", [0.2, 0.25, 0.3, 0.35])
def test_ks_excludes_zero_when_the_large_sample_test_rejects(shift):
    ranking = binormal(200, 600, shift)
    statistic = stats.ks_2samp(ranking.score[:200], ranking.score[200:]).statistic
    found = ks(ranking, LEVEL)
    assert found.value == approx(statistic)
    assert (found.lower > 0) == (stats.kstwobign.sf(statistic * np.sqrt(150)) < 0.05) == (shift > 0.27)


def test_the_limits_of_ks_solve_its_score_equation():
    found = ks(binormal(80, 300), LEVEL)
    for end in found.interval:
        reach = stats.kstwobign.isf(0.05) * np.sqrt((1 - end**2) * (1 / 80 + 1 / 300))
        assert abs(found.value - end) == approx(reach)


@pytest.mark.parametrize("decimals", [1, 4])
def test_the_partial_aucs_error_is_that_of_scikit_learns_derivatives(decimals):
    table, width = simulated(80), 0.23
    y, score, weight = table["y"] == 1, table["a"].round(decimals), np.random.default_rng(1).uniform(0.5, 2, 80)
    _, found = partial_auc(Ranking(y, score, Design(80, weight=weight)), 1 - width, LEVEL)

    def area(weights):
        return roc_auc_score(y, score, sample_weight=weights, max_fpr=width)

    terms = weight * [(area(weight + step) - area(weight - step)) / 2e-6 for step in 1e-6 * np.eye(80)]
    variance = sum((terms[rows] ** 2).sum() * rows.sum() / (rows.sum() - 1) for rows in (y, ~y))
    assert (found.value, found.std_error) == approx((area(weight), np.sqrt(variance)), rel=1e-6)


def test_a_perfect_partial_auc_is_bounded_by_the_negatives_in_its_range():
    found, _ = partial_auc(binormal(100, 200, shift=20), 0.9, LEVEL)
    assert found.interval == approx((0.1 * stats.binomtest(20, 20).proportion_ci().low, 0.1))


@pytest.mark.parametrize(("hits", "size"), [(0, 12), (3, 40), (37, 40), (500, 500)])
def test_an_exact_interval_gives_back_its_size(hits, size):
    lower, upper = stats.binomtest(hits, size).proportion_ci()
    share = Estimate("sensitivity", value=hits / size, lower=lower, upper=upper)
    assert effective_size(share, 10_000, LEVEL) == approx(size, rel=1e-6)


def test_on_a_flat_curve_the_profile_is_clopper_and_pearsons():
    def counts(targets):
        return np.full_like(targets, 45), np.full_like(targets, 5)

    expected = tuple(stats.binomtest(45, 50).proportion_ci(PROFILE_LEVEL))
    assert profile_limits(counts, 0.9, 100, 0, LEVEL) == approx(expected)


def test_in_large_samples_the_profile_has_the_delta_methods_width():
    m, n, shift = 40_000, 60_000, 1.5
    ranking, cut = binormal(m, n, shift), stats.norm.ppf(0.9)
    tpr, slope = stats.norm.sf(cut - shift), stats.norm.pdf(cut - shift) / stats.norm.pdf(cut)
    half = RADIUS * np.sqrt(tpr * (1 - tpr) / m + slope**2 * 0.09 / n)
    found = OperatingPoint(ranking, "specificity", 0.9, LEVEL).measure("sensitivity")
    assert found.interval == approx((tpr - half, tpr + half), abs=0.02 * half)
    rates, lower, upper = roc_band(ranking, LEVEL)
    assert [np.interp(0.1, rates, end) for end in (lower, upper)] == approx(found.interval, abs=0.02 * half)


def test_a_gains_width_is_that_of_a_bootstrap_that_finds_the_cut_again():
    ranking, rng = binormal(4000, 6000), np.random.default_rng(2)
    in_order = ranking.sorted_positive
    draws = (in_order[np.sort(rng.integers(10_000, size=10_000))] for _ in range(1500))
    spread = np.std([drawn[:3000].sum() / drawn.sum() for drawn in draws])
    # Three Monte Carlo standard errors of a standard deviation.
    assert np.ptp(gain(ranking, 0.3, LEVEL).interval) == approx(2 * RADIUS * spread, rel=3 / np.sqrt(3000))


def test_twenty_negatives_cannot_bound_sensitivity_at_95_percent_specificity():
    found = OperatingPoint(binormal(200, 20, shift=3), "specificity", 0.95, LEVEL).measure("sensitivity")
    assert found.value > 0.9
    assert found.lower == 0


def test_counts_give_the_intervals_of_the_expanded_rows():
    table, count = simulated(120), np.random.default_rng(3).integers(1, 5, 120)
    y, score, amount = table["y"] == 1, table["a"].round(2), table["y"] * table["b"]
    counted = every_interval(Ranking(y, score, Design(120, count=count * 1.0)), amount)
    expanded = Ranking(y.repeat(count), score.repeat(count), Design(count.sum()))
    assert counted == approx(every_interval(expanded, amount.repeat(count)))


def test_copies_within_a_cluster_narrow_no_interval():
    table = simulated(200)
    y, score, amount = table["y"] == 1, table["a"], table["y"] * table["b"]
    once = Ranking(y, score, Design(200))
    copied = Ranking(y.repeat(5), score.repeat(5), Design(1000, cluster=np.arange(200).repeat(5)))
    single, several = (
        every_interval(*study)[:18].reshape(-1, 2) for study in ((once, amount), (copied, amount.repeat(5)))
    )
    assert (np.ptp(several, axis=1) > 0.9 * np.ptp(single, axis=1)).all()


def test_a_difference_of_symmetric_intervals_is_the_normal_one():
    replicates = np.random.default_rng(4).multivariate_normal([0.8, 0.7], [[9e-4, 8e-4], [8e-4, 16e-4]], 500).T
    z, errors = stats.norm.isf(0.025), replicates.std(axis=1, ddof=1)
    first, second = (
        Estimate("kappa", value=v, lower=v - z * e, upper=v + z * e) for v, e in zip((0.8, 0.7), errors, strict=True)
    )
    found, error = (
        resampled_difference(first, second, tuple(replicates), LEVEL),
        np.std(np.subtract(*replicates), ddof=1),
    )
    assert found.interval == approx((0.1 - z * error, 0.1 + z * error))
    assert found.p_value == approx(2 * stats.norm.sf(0.1 / error))


def test_points_chosen_for_their_results_have_a_value_and_a_reason_but_no_interval():
    analysis = {"n_resamples": 200, "prevalence": 0.05, "costs": {"false_positive": 1, "false_negative": 4}}
    plan = {"data": {"label": "y", "groups": "site"}, "models": [{"score": "a"}, {"score": "b"}], "analysis": analysis}
    found = rocaudit.validate(simulated(), plan=plan)
    chosen = [e for e in found.estimates if e.at.startswith(("youden", "cost"))]
    assert not [e for e in chosen if e.interval]
    for at in ("youden", "cost"):
        assert found.find("sensitivity", "a", at=at).value > 0
        assert found.find("sensitivity", "a", at=at).note
    assert found.find("sensitivity", "a", at="specificity=0.9").method == "threshold_profile"


@pytest.mark.parametrize(("goal", "verdict"), [(0.3, "met"), (0.55, "not_met")])
def test_the_bound_of_ks_judges_a_criterion(goal, verdict):
    ranking = binormal(200, 200, shift=1.6)
    plan = {"data": {"label": "y"}, "models": [{"score": "a"}], "criteria": [{"metric": "ks", "at_least": goal}]}
    assert ranking.ks > goal
    assert rocaudit.validate({"y": ranking.positive, "a": ranking.score}, plan=plan).verdict == verdict


@pytest.mark.parametrize("sites", [False, True])
def test_clustered_average_precision_is_not_punished_when_its_worst_positive_is_ranked_first(sites):
    rng, cluster = np.random.default_rng(3), np.arange(200) % (5 if sites else 25)
    design = Design(200, cluster=cluster, sites=sites)
    for _ in range(50):
        positive = rng.random(200) < 0.5
        score = rng.normal(size=200) + positive * rng.normal(2.3, 0.8, 25)[cluster]
        better = score.copy()
        better[np.where(positive, score, np.inf).argmin()] = score.max() + 1
        before, after = (average_precision(Ranking(positive, each, design), 0.95) for each in (score, better))
        assert after.lower > before.lower - 0.03


def test_ks_at_sites_has_its_value_and_no_interval():
    positive, score = np.arange(100) % 2 == 0, np.random.default_rng(4).normal(size=100)
    found = ks(Ranking(positive, score, Design(100, cluster=np.arange(100) // 10, sites=True)), 0.95)
    assert found.value == pytest.approx(stats.ks_2samp(score[positive], score[~positive]).statistic)
    assert found.interval is None
    assert found.has_note("ks_at_sites")
