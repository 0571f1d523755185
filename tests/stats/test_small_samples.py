"""The steps that keep bounds honest where errors are few."""

import numpy as np
import pytest
from scipy import optimize, stats

from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.mover import Share, ratio_limits
from rocaudit.stats.intervals.proportions import proportion, wilson_overreaches
from rocaudit.stats.roc.auc import Auc, newcombe_interval, score_interval
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking

Z = stats.norm.ppf(0.975)


def table(tp, fn, fp, tn, negative_weight=None):
    positive, called = (np.repeat(np.array(x, bool), [tp, fn, fp, tn]) for x in ([1, 1, 0, 0], [1, 0, 1, 0]))
    weight = negative_weight and np.where(positive, 1.0, negative_weight)
    return Confusion(positive, called, Design(len(positive), weight=weight), 0.95)


def exact(hits, size):
    return stats.binomtest(hits, size).proportion_ci()


@pytest.mark.parametrize("auc", [0.0, 0.2, 0.5, 0.93, 1.0])
def test_the_score_interval_is_newcombes_with_equal_classes(auc):
    assert score_interval(auc, 20, 20, Z) == pytest.approx(newcombe_interval(auc, 20, 20, Z), abs=1e-12)


def test_unequal_classes_use_hanley_and_mcneils_variance_towards_chance():
    def excess(a):
        variance = (a * (1 - a) + 14 * (a / (2 - a) - a**2) + 199 * (2 * a**2 / (1 + a) - a**2)) / 3000
        return (0.95 - a) ** 2 - Z**2 * variance

    lower, upper = score_interval(0.95, 15, 200, Z)
    assert lower == pytest.approx(optimize.brentq(excess, 0.5, 0.95))
    assert upper == newcombe_interval(0.95, 15, 200, Z)[1]
    assert score_interval(0.05, 200, 15, Z) == pytest.approx((1 - upper, 1 - lower))


def test_a_two_level_scores_upper_limit_is_at_least_the_exact_one():
    rows = np.arange(30)
    found = Auc.of(Ranking(rows < 15, 1.0 * (rows < 12), Design(30))).primary(0.95)
    assert found.upper == pytest.approx(stats.binomtest(27, 30, alternative="less").proportion_ci().high)


def test_a_near_perfect_model_still_differs_from_a_fair_one():
    rng, positive = np.random.default_rng(0), np.arange(400) < 200
    rankings = [Ranking(positive, rng.normal(size=400) + shift * positive, Design(400)) for shift in (5, 1.2)]
    difference = PairedAucs(rankings).difference(0, 1)
    assert difference.wald(0.95).p_value < difference.primary(0.95).p_value < 1e-6


def test_wilsons_guard_holds_false_passes_to_five_percent():
    rows = np.arange(40)
    found = [proportion("ppv", rows < hits, rows >= 0, Design(40), 0.95, "")[0] for hits in range(41)]

    def false_passes(goal, guard):
        clears = [e.lower > goal and not (guard and wilson_overreaches(e, goal, 0.95)) for e in found]
        return stats.binom.pmf(np.flatnonzero(clears), 40, goal).sum()

    goals = [e.lower - 1e-9 for e in found[1:]]
    assert max(false_passes(goal, False) for goal in goals) > 0.16
    assert max(false_passes(goal, True) for goal in goals) <= 0.05
    assert wilson_overreaches(found[39], found[39].upper + 1e-9, 0.95)
    assert not wilson_overreaches(found[39], found[39].lower - 1e-9, 0.95)


@pytest.mark.parametrize("correlation", [-0.5, 0, 0.7])
def test_a_ratios_limits_put_movers_difference_at_zero(correlation):
    lower, upper = ratio_limits(Share(0.8, 0.6, 0.9), Share(0.1, 0.03, 0.3), correlation)
    for ratio, a, b, side in ((lower, 0.2, 0.2 * lower, 1), (upper, 0.1, 0.07 * upper, -1)):
        assert side * (0.8 - 0.1 * ratio) == pytest.approx(np.sqrt(a * a + b * b - 2 * correlation * a * b))


@pytest.mark.parametrize("metric", ["lr_positive", "lr_negative", "odds_ratio", "mcc", "kappa"])
def test_mover_is_primary_only_in_sparse_tables_and_agrees_in_large_ones(metric):
    assert len(table(48, 12, 17, 23).measure(metric)) == 1
    primary, textbook = table(44, 7, 1, 168).measure(metric)
    assert (primary.method, primary.primary, textbook.primary) == ("mover_exact", True, False)
    assert primary.lower < primary.value == textbook.value < primary.upper
    primary, textbook = table(8000, 2000, 3000, 17000, negative_weight=1.01).measure(metric)
    assert np.subtract(primary.interval, primary.value) == pytest.approx(
        np.subtract(textbook.interval, textbook.value), rel=0.03
    )


def test_a_model_with_no_error_gets_bounds_where_its_measure_is_finite():
    perfect = table(30, 0, 0, 50)
    assert perfect.measure("lr_negative")[0].interval == (0, pytest.approx(1 - exact(30, 30).low, rel=0.005))
    assert perfect.measure("lr_positive")[0].value is None
    for found in (perfect.measure("kappa")[0], *(e for e in perfect.predictive_values(0.1) if e.primary)):
        assert 0 < found.lower < found.upper == found.value == 1


@pytest.mark.parametrize("counts", [(0, 0, 3, 2), (1, 0, 0, 1), (0, 4, 0, 4), (0, 3, 3, 0), (2, 1, 1, 0), (1, 0, 5, 5)])
@pytest.mark.parametrize("weight", [None, 1e6])
def test_degenerate_tables_give_one_primary_estimate_with_an_interval_or_a_reason(counts, weight):
    confusion = table(*counts, weight)
    groups = [confusion.measure(m) for m in ("lr_positive", "lr_negative", "odds_ratio", "mcc", "kappa", "f1")]
    groups += [[e for e in confusion.predictive_values(0.1) if e.metric == metric] for metric in ("ppv", "npv")]
    for first, *others in groups:
        assert first.primary
        assert not any(other.primary for other in others)
        assert first.lower <= first.value <= first.upper if first.interval else first.notes
