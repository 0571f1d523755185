"""Time-to-event statistics against slow and obvious implementations, and against what censoring must not change."""

import numpy as np
import pytest
from scipy import stats

from rocaudit.stats.survival import weighted
from rocaudit.stats.survival.calibration import Recalibration
from rocaudit.stats.survival.concordance import Pairs, ranks_of
from rocaudit.stats.survival.follow_up import FollowUp, median_follow_up
from rocaudit.stats.survival.incidence import Incidence, risk_groups
from rocaudit.stats.survival.measure import compare
from rocaudit.stats.survival.net_benefit import gain, net_benefit, treat_all

HORIZON = 6


def cohort(seed, rows=70):
    """With ties in time and in risk, and all three statuses."""
    rng = np.random.default_rng(seed)
    risk = rng.integers(1, 20, rows) / 20
    return np.floor(rng.exponential(3 / risk)), rng.choice(3, rows, p=[0.25, 0.6, 0.15]), risk


def slow_incidence(time, status, mass):
    risk, free = 0.0, 1.0
    for moment in sorted(set(time[(time <= HORIZON) & (mass > 0)])):
        at_risk, ending = mass[time >= moment].sum(), time == moment
        risk += free * mass[ending & (status == 1)].sum() / at_risk
        free *= 1 - mass[ending & (status > 0)].sum() / at_risk
    return risk


def slopes(function, rows):
    """The derivative of a weighted estimate in each row's weight."""
    return np.array([(function(1 + step) - function(1 - step)) / 2e-5 for step in 1e-5 * np.eye(rows)])


@pytest.mark.parametrize("seed", range(4))
def test_net_benefit_and_its_gain_have_the_influence_of_each_rows_weight(seed):
    time, status, risk = cohort(seed)
    follow_up, treated = FollowUp.of(time, status, HORIZON), risk >= 0.4

    def slow(mass, rows):
        observed = slow_incidence(time, status, mass * rows)
        return (mass * rows).sum() / mass.sum() * (observed - (1 - observed) * 0.4 / 0.6)

    benefit = net_benefit(follow_up, treated, 0.4)
    for found, function in (
        (benefit, lambda mass: slow(mass, treated)),
        (gain(benefit, treat_all(follow_up, 0.4)), lambda mass: slow(mass, treated) - slow(mass, True)),
    ):
        assert found.value == pytest.approx(function(np.ones(len(time))))
        assert found.influence == pytest.approx(slopes(function, len(time)), abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("metric", ["c_harrell", "c_wolbers"])
def test_concordance_counts_every_pair(seed, metric):
    time, status, risk = cohort(seed)
    other = np.where((status == 2) & (metric == "c_wolbers"), np.inf, time)
    later = (other > time[:, None]) | ((other == time[:, None]) & (status != 1))
    pairs = later & ((status == 1) & (time <= HORIZON))[:, None]
    right = (np.sign(risk[:, None] - risk) + 1) / 2

    def slow(mass):
        return np.average(right, weights=pairs * np.outer(mass, mass))

    found = Pairs(FollowUp.of(time, status, HORIZON), metric).concordance(ranks_of(risk))
    assert found.value == pytest.approx(slow(np.ones(len(time))))
    assert found.influence == pytest.approx(slopes(slow, len(time)), abs=1e-9)


def test_the_weighted_cases_add_up_to_the_observed_risk():
    time, status, _ = cohort(5)
    follow_up = FollowUp.of(time, status, HORIZON)
    assert (follow_up.weight * follow_up.cases).mean() == pytest.approx(slow_incidence(time, status, np.ones(70)))
    assert follow_up.weight.mean() == pytest.approx(1)


def test_without_censoring_the_measures_are_those_of_two_classes():
    time, _, risk = cohort(6, 200)
    follow_up, case = FollowUp.of(time, np.ones(200, int), HORIZON), time <= HORIZON
    wins = stats.mannwhitneyu(risk[case], risk[~case]).statistic
    auc = weighted.auc(follow_up, weighted.ranking_of(follow_up, risk))
    assert auc.value == pytest.approx(wins / case.sum() / (~case).sum())
    exact = stats.binomtest(int(case.sum()), 200).proportion_ci()
    assert Incidence(follow_up).measure().primary(0.95).interval == pytest.approx(tuple(exact))


def test_the_scaled_brier_score_has_the_jackknifes_standard_error():
    time, status, risk = cohort(7, 600)

    def scaled(rows):
        follow_up = FollowUp.of(time[rows], status[rows], HORIZON)
        return weighted.scaled_brier(follow_up, weighted.brier(follow_up, risk[rows])).primary(0.95)

    left_out = np.array([scaled(~row).value for row in np.eye(600, dtype=bool)])
    # The two agree only to first order, and the influence function treats tied times as the reference does.
    assert scaled(slice(None)).std_error == pytest.approx(np.sqrt(599 * left_out.var()), rel=0.02)


def test_numbers_at_risk_and_the_median_follow_up_by_hand():
    time, status = np.array([1.0, 2, 2, 3, 4, 7]), np.array([0, 1, 0, 0, 1, 0])
    found = Incidence(FollowUp.of(time, status, HORIZON))
    assert found.at_risk_at(np.array([0, 2, 2.5, 6])).tolist() == [6, 5, 3, 1]
    assert found.risk_by(np.array([1.9, 2, 4])) == pytest.approx([0, 1 / 5, 1 - 4 / 5 * 1 / 2])
    # The chance of still being followed falls to 5/6, then by 3/4 and by 2/3, which is 5/12 at time 3.
    assert median_follow_up(time, status) == 3
    assert np.isnan(median_follow_up(time, np.ones(6, int)))


def test_rows_that_all_leave_early_have_no_risk_at_the_horizon():
    follow_up = FollowUp.of(np.array([1.0, 2, 3]), np.array([1, 1, 0]), HORIZON)
    for measure in (Incidence(follow_up).measure(), weighted.brier(follow_up, 0.5)):
        assert measure.primary(0.95).value is None
        assert measure.primary(0.95).has_note("not_followed")


def test_risks_that_order_the_events_perfectly_have_no_slope():
    follow_up = FollowUp.of(np.arange(1.0, 13), np.ones(12, int), HORIZON)
    slope, _ = Recalibration(follow_up, np.linspace(0.9, 0.1, 12)).slope(0.95)
    assert slope.value is None
    assert slope.has_note("no_hazards_fit")


def test_the_trend_test_is_the_logistic_kind_of_score_test_without_censoring():
    time, _, risk = cohort(8, 200)
    x, spread = np.log(-np.log(1 - risk)), risk * (1 - risk)
    x -= (x * spread).sum() / spread.sum()
    expected = (((time <= HORIZON) - risk) * x).sum() / np.sqrt((x**2 * spread).sum())
    assert Recalibration(FollowUp.of(time, np.ones(200, int), HORIZON), risk).trend().statistic == pytest.approx(
        expected
    )


def test_models_that_make_the_same_calls_are_not_shown_to_be_equal():
    time, status, risk = cohort(9)
    share = weighted.share(FollowUp.of(time, status, HORIZON), "sensitivity", risk >= 0.5)
    primary, wald = compare(share, share, 0.95, of_calls=True)
    assert (primary.value, primary.p_value, wald.interval) == (0, 1, None)
    assert primary.lower < -0.05


def test_risk_groups_keep_ties_together():
    groups = risk_groups(np.array([1.0, 1, 1, 1, 1, 2, 3, 4]), 4)
    assert [np.flatnonzero(rows).tolist() for rows in groups] == [[0, 1, 2, 3, 4], [5], [6, 7]]
