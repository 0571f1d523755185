"""Intervals under clusters, sites and weights, against R, hand arithmetic and slow, obvious code."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import special, stats
from support import reference_case, simulated

import rocaudit
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.classification.net_benefit import DecisionCurve
from rocaudit.stats.classification.paired_proportions import paired_difference
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import class_rate, proportion
from rocaudit.stats.probabilities.calibration import brier, observed_over_expected
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking

LEVEL = 0.95


def share(hit, design):
    return proportion("sensitivity", hit, np.ones(len(hit), bool), design, LEVEL, "rows")


def misses_by_cluster(misses, size, sites=False):
    hit = (np.arange(size) >= np.array(misses)[:, None]).ravel()
    return hit, Design(len(hit), cluster=np.arange(len(hit)) // size, sites=sites)


def lower_limit_by_hand(estimate, variance, h):
    mean, spread = estimate / (1 + h), (variance + (estimate * h) ** 2 / (1 + h)) / ((1 + h) * (1 + 2 * h))
    strength = mean * (1 - mean) / spread - 1
    return stats.beta.ppf(0.025, mean * strength, (1 - mean) * strength)


# R 4.5.3, survey 4.5: confint(svyciprop(~hit, subset(design, y == 1), method = "beta")), and so on, where the design
# is svydesign(~subject) or svydesign(~1, weights = ~weight).
@pytest.mark.parametrize(
    ("name", "threshold", "metric", "expected"),
    [
        ("clustered", 0.5, "sensitivity", (0.5313478911353, 0.8286038876256)),
        ("clustered", 1.0, "specificity", (0.6932925086755, 0.9053229958183)),
        ("clustered", 1.0, "accuracy", (0.5943256863403, 0.7604929140461)),
        ("weights", 0.2, "specificity", (0.5181696259056, 0.7103356950816)),
        ("weights", 0.2, "accuracy", (0.5516217163401, 0.7273831415361)),
        # R's effective size is 68.9 of 60 rows, so this is the exact interval of its estimate on 60.
        (
            "weights",
            0.2,
            "sensitivity",
            stats.beta.ppf(
                [0.025, 0.975], 60 * 0.8677304623666 + np.array([0, 1]), 60 * 0.1322695376334 + np.array([1, 0])
            ),
        ),
    ],
)
def test_korn_graubard_has_rs_digits_and_stands_beside_the_primary_interval(name, threshold, metric, expected):
    table = pl.read_csv(reference_case(name)["path"])
    if name == "clustered":
        design = Design(len(table), cluster=np.unique(table["subject"], return_inverse=True)[1])
    else:
        design = Design(len(table), weight=table["weight"].to_numpy())
    confusion = Confusion(table["y"].to_numpy() == 1, table["a"].to_numpy() >= threshold, design, LEVEL)
    primary, published = confusion.measure(metric)
    assert (primary.method, published.method, published.primary) == ("added_unit", "korn_graubard", False)
    assert published.interval == approx(tuple(expected), abs=1e-10)


def test_the_manuals_example_by_hand():
    hit, design = misses_by_cluster([2] * 4 + [1] * 8 + [0] * 28, 4)
    variance = 40 / 39 * (4 * 1.6**2 + 8 * 0.6**2 + 28 * 0.4**2) / 160**2
    assert share(hit, design)[0].lower == approx(lower_limit_by_hand(0.9, variance, 0.85 / 40))


def test_with_no_error_the_limit_rests_on_the_subjects_or_the_heaviest_row():
    assert share(*misses_by_cluster([0] * 40, 10))[0].interval == approx((0.025 ** (0.85 / 40), 1))
    rows = np.arange(400)
    positive, design = rows < 200, Design(400, weight=np.where(rows == 0, 8.0, 1.0))
    assert Confusion(positive, positive, design, LEVEL).measure("sensitivity")[0].lower == approx(
        0.025 ** (0.85 * 8 / 207)
    )
    assert Auc.of(Ranking(positive, 1.0 * positive, design)).primary(LEVEL).lower == approx(0.025 ** (0.5 * 8 / 207))


def test_a_lead_on_light_rows_is_not_shown_where_a_few_heavy_ones_would_undo_it():
    rows = np.arange(200)
    everyone, design = rows >= 0, Design(200, weight=np.where(rows == 0, 8.0, 1.0))
    difference = paired_difference("sensitivity_difference", everyone, rows < 188, everyone, design, LEVEL)
    assert difference.lower < 0
    assert difference.p_value > 0.05


def test_cr2_and_its_degrees_of_freedom_equal_the_matrix_formulas():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(6), [3, 5, 8, 13, 21, 10])
    y, rows = rng.normal(size=len(site)), len(site)
    residual_maker, columns = np.eye(rows) - 1 / rows, []
    for inside in (site == k for k in range(6)):
        values, vectors = np.linalg.eigh(residual_maker[np.ix_(inside, inside)])
        columns.append(residual_maker[:, inside] @ (vectors / np.sqrt(values) @ vectors.T).sum(1) / rows)
    g = np.array(columns)
    eigenvalues = np.linalg.eigvalsh(g @ g.T)
    assert Design(rows, cluster=site, sites=True).site_variance((y - y.mean()) / rows, [None]) == approx(
        (((g @ y) ** 2).sum(), eigenvalues.sum() ** 2 / (eigenvalues**2).sum())
    )


def test_sites_that_agree_keep_a_useful_bound_and_one_poor_site_lowers_it():
    found = share(*misses_by_cluster([1, 2] * 5, 50, sites=True))[0]
    assert (found.method, found.std_error) == ("site_cr2", approx(np.sqrt(0.97 * 0.03 / 500)))
    assert 0.94 < found.lower < stats.binomtest(485, 500).proportion_ci().low
    assert share(*misses_by_cluster([15] + [0] * 9, 50, sites=True))[0].lower < 0.9


def test_sites_that_differ_moderate_their_variance_and_add_part_of_its_excess():
    misses, independent = np.array([0, 1, 2, 3, 4, 5, 6, 7, 10, 12]), 0.09 / 500
    variance = (9 * stats.sem(misses / 50) ** 2 + 1.2 * 2 * independent) / 10.2
    added = 1 / 500 + 0.75 * (np.sqrt(variance) - np.sqrt(independent))
    factor = (stats.t.ppf(0.975, 10.2) / stats.norm.ppf(0.975)) ** 2
    found = share(*misses_by_cluster(misses, 50, sites=True))[0]
    assert found.lower == approx(lower_limit_by_hand(0.9, factor * variance, factor * added))
    assert found.std_error == approx(stats.sem(misses / 50))


def test_correcting_a_miss_at_any_of_five_small_sites_costs_the_bound_at_most_a_point():
    def lower(misses):
        return share(*misses_by_cluster(misses, 20, sites=True))[0].lower

    for misses in np.random.default_rng(2).integers(1, 11, (40, 5)):
        assert min(lower(better) for better in misses - np.eye(5, dtype=int)) > lower(misses) - 0.01


def test_an_auc_at_equal_sites_has_their_standard_error_and_is_wider_than_the_normal_logit_interval():
    rng, rows = np.random.default_rng(1), np.arange(2000)
    positive, site = rows % 2 == 0, rows // 200
    score = rng.normal(size=2000) + positive * np.linspace(0.5, 2, 10)[site]
    wins = score[positive][:, None] > score[~positive]
    auc, by_site = wins.mean(), (wins.mean(1) + wins.mean(0)).reshape(10, 100).mean(1)
    half = stats.norm.ppf(0.975) * stats.sem(by_site) / (auc * (1 - auc))
    found = Auc.of(Ranking(positive, score, Design(2000, cluster=site, sites=True))).primary(LEVEL)
    assert (found.method, found.std_error) == ("logit_site_cr2", approx(stats.sem(by_site)))
    assert found.lower <= special.expit(special.logit(auc) - half)
    assert found.upper >= special.expit(special.logit(auc) + half)


@pytest.mark.parametrize("sites", [1, 4, 5])
def test_every_measure_needs_five_sites_and_says_so(sites):
    table = simulated(400)
    y, a, b = table["y"] == 1, table["a"], table["b"]
    design = Design(400, cluster=np.arange(400) % sites, sites=True)
    confusion, paired = Confusion(y, a >= 0.4, design, LEVEL), PairedAucs([Ranking(y, s, design) for s in (a, b)])
    for estimate in (
        *(confusion.measure(metric)[0] for metric in ("sensitivity", "ppv", "f1", "lr_positive", "odds_ratio", "mcc")),
        *(paired.aucs[0].primary(LEVEL), paired.difference(0, 1).primary(LEVEL)),
        paired_difference("sensitivity_difference", a >= 0.4, b >= 0.4, y, design, LEVEL),
        *(brier(y, a, design, LEVEL), observed_over_expected(y, a, design, LEVEL)),
        DecisionCurve(y, a, [0.2], design).over_default(0.2, LEVEL),
    ):
        assert estimate.value is not None
        if sites == 5:
            assert estimate.lower < estimate.value < estimate.upper
        else:
            assert (estimate.interval, estimate.p_value) == (None, None)
            assert estimate.notes


@pytest.mark.parametrize("design", [{"cluster": "row"}, {"weight": "same"}, {"cluster": "row", "weight": "same"}])
def test_one_row_per_cluster_or_equal_weights_give_the_independent_intervals(design):
    table = simulated(300) | {"row": np.arange(300), "same": np.full(300, 0.3)}
    options = {"label": "y", "scores": ["a", "b"], "threshold": 0.4, "n_resamples": 200}
    plain, found = rocaudit.validate(table, **options), rocaudit.validate(table, **options | design)
    metrics = {"auc", "auc_difference", "sensitivity", "ppv", "f1", "mcc", "lr_positive", "sensitivity_difference"}
    before, after = (
        {
            e.key: (e.method, e.lower, e.upper, e.p_value)
            for e in run.results.estimates
            if e.primary and e.metric in metrics and not e.exploratory
        }
        for run in (plain, found)
    )
    assert {key.metric for key in before} == metrics
    assert after == {key: approx(wanted) for key, wanted in before.items()}


def down_sampled(tp, fn, fp, tn, weight):
    positive, called = (np.repeat(np.array(x, bool), [tp, fn, fp, tn]) for x in ([1, 1, 0, 0], [1, 0, 1, 0]))
    return positive, called, Design(len(positive), weight=np.where(positive, 1.0, weight))


def test_under_down_sampled_negatives_an_unseen_positive_weighs_as_a_positive():
    positive, called, design = down_sampled(400, 92, 30, 2813, 100.0)
    confusion = Confusion(positive, called, design, LEVEL)
    rate = class_rate("prevalence", positive, design, LEVEL)[0]
    half = 1.96 * np.sqrt(1 / 492 + 1 / 2843)
    assert rate.interval == approx(rate.value * np.exp([-half, half]), rel=0.005)
    assert confusion.measure("prevalence")[0].interval == approx(rate.interval)
    half, npv = 1.96 * np.sqrt(1 / 92 + 1 / 2813), confusion.measure("npv")[0]
    assert (1 - npv.upper, 1 - npv.lower) == approx((1 - npv.value) * np.exp([-half, half]), rel=0.02)
    ratio = observed_over_expected(positive, np.full(len(positive), rate.value), design, LEVEL)
    assert ratio.interval == approx(np.divide(rate.interval, rate.value))
    assert confusion.measure("specificity")[0].interval == approx(
        stats.binomtest(2813, 2843).proportion_ci(method="wilson")
    )


def test_a_false_positive_that_was_not_seen_weighs_as_a_negative():
    ppv = Confusion(*down_sampled(30, 5, 0, 60, 20.0), LEVEL).measure("ppv")[0]
    assert ppv.lower == approx(0.025 ** (0.85 * 20 / 30))


def test_a_group_with_no_positive_keeps_the_whole_samples_weight_for_one():
    positive, _, design = down_sampled(30, 0, 0, 200, 20.0)
    group = design.sampled_by(positive).take(~positive)
    assert class_rate("default_rate", positive[~positive], group, LEVEL)[0].upper == approx(1 - 0.025 ** (0.85 / 4000))


def test_where_weights_do_not_follow_the_class_an_unseen_positive_may_be_heavy():
    rows = np.arange(200)
    rate = class_rate("prevalence", rows < 3, Design(200, weight=np.where(rows < 100, 1.0, 20.0)), LEVEL)[0]
    # One study in 20 sees no positive among 100 rows whose rate is 3%.
    assert rate.upper > 0.03 * 2000 / 2100


def random_design(rng, kind):
    """Rows, with a normal value for each that is correlated within clusters."""
    clusters = {"subjects": 40, "sites": 10, "weights": 120, "weighted subjects": 60}[kind]
    cluster = np.repeat(
        np.arange(clusters), rng.integers(30, 70, 10) if kind == "sites" else rng.integers(2, 12, clusters)
    )
    rows, shared = len(cluster), rng.uniform(0, 0.2 if kind == "sites" else 1)
    z = np.sqrt(shared) * rng.normal(size=clusters)[cluster] + np.sqrt(1 - shared) * rng.normal(size=rows)
    weight = rng.lognormal(0, 0.7, clusters)[cluster] if "weight" in kind else None
    return z, Design(rows, weight=weight, cluster=None if kind == "weights" else cluster, sites=kind == "sites")


@pytest.mark.parametrize("kind", ["subjects", "sites", "weights", "weighted subjects"])
@pytest.mark.parametrize("seed", range(4))
def test_a_better_result_is_not_punished(kind, seed):
    """The misses are corrected one at a time until none is left, which crosses any switch that there might be."""
    rng = np.random.default_rng(seed)
    z, design = random_design(rng, kind)
    hit = z > -1
    bounds = [share(hit, design)[0].lower]
    for row in rng.permutation(np.flatnonzero(~hit)):
        hit[row] = True
        bounds.append(share(hit, design)[0].lower)
    assert np.diff(bounds).min() >= -0.01

    positive = rng.random(design.rows) < 0.5
    score, bounds = z + 1.5 * positive, []
    for row in rng.permutation(np.flatnonzero(positive)):
        score[row] += 10
        bounds.append(Auc.of(Ranking(positive, score, design)).primary(LEVEL).lower)
    assert np.diff(bounds).min() >= -0.03


@pytest.mark.parametrize("threshold", [0.05, 0.3, 0.7])
def test_net_benefit_over_default_is_the_gain_over_the_better_one(threshold):
    table = simulated(600)
    y, treated, odds = table["y"] == 1, table["a"] >= threshold, threshold / (1 - threshold)
    benefit, treat_all = np.mean(treated * np.where(y, 1, -odds)), np.mean(np.where(y, 1, -odds))
    plan = {
        "data": {"label": "y"},
        "models": [{"score": "a", "probability": True}],
        "analysis": {"decision_thresholds": [threshold]},
    }
    found = rocaudit.validate(table, plan=plan).find("net_benefit_over_default", "a", at=f"threshold={threshold}")
    assert found.value == approx(benefit - max(treat_all, 0))
    assert found.lower < found.value < found.upper


def test_random_scores_beat_treating_everyone_but_not_the_better_default():
    rng = np.random.default_rng(0)
    curve = DecisionCurve(rng.random(2000) < 0.1, rng.random(2000), [0.3], Design(2000))
    assert curve.over_default(0.3, LEVEL).upper < 0 < curve.gain(0.3, LEVEL).lower
