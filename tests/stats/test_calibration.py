"""Calibration and net benefit against statsmodels, scikit-learn and slow, obvious formulas."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats
from sklearn import metrics

from rocaudit.stats.classification.net_benefit import DecisionCurve
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.bounded_mean import beta_limits
from rocaudit.stats.probabilities import calibration
from rocaudit.stats.probabilities.forecasts import BLOCK, Forecasts
from rocaudit.stats.probabilities.hosmer_lemeshow import hosmer_lemeshow
from rocaudit.stats.probabilities.lowess import Lowess
from rocaudit.stats.probabilities.recalibration import intercept_and_slope

LEVEL = 0.95


def drawn(rows=400, seed=0, mean=-1.0, spread=1.4):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(mean, spread, rows)
    return rng.random(rows) < special.expit(0.2 + 0.8 * log_odds), special.expit(log_odds)


def forecasts(y, p, **design):
    return Forecasts.of(np.asarray(y, dtype=bool), np.asarray(p, dtype=float), Design(len(y), **design))


def measured(y, p, **design):
    found = forecasts(y, p, **design)
    rows = found.positive, found.probability, found.design
    curve = DecisionCurve(*rows[:2], [0.2], found.design)
    estimates = [
        *(mean(*rows, LEVEL) for mean in (calibration.observed_over_expected, calibration.brier, calibration.log_loss)),
        *intercept_and_slope(found, LEVEL)[:2],
        *Lowess(found).gaps(),
        calibration.spiegelhalter(*rows),
        hosmer_lemeshow(found.deciles()),
        *(measure(0.2, LEVEL) for measure in (curve.net_benefit, curve.treat_all, curve.gain)),
    ]
    return {estimate.metric: estimate for estimate in estimates}


def assert_alike(first, second):
    for metric, estimate in first.items():
        for field in ("value", "std_error", "lower", "upper", "statistic", "p_value"):
            expected = getattr(second[metric], field)
            assert getattr(estimate, field) == pytest.approx(expected, abs=1e-9), (metric, field)


def local_line(y, p, knot):
    """The weights that a tricube-weighted line through the nearest two thirds puts on each outcome, and its fit."""
    distance = np.abs(p - knot)
    radius = np.sort(distance)[2 * len(p) // 3 - 1]
    weight = np.clip(1 - (distance / radius) ** 3, 0, 1) ** 3
    columns = np.column_stack([np.ones(len(p)), p - knot])
    solver = np.linalg.solve(columns.T @ (columns * weight[:, None]), columns.T * weight)
    return solver[0], columns @ (solver @ y)


@pytest.mark.parametrize(("hits", "size"), [(0, 12), (1, 12), (7, 30), (30, 30), (3, 100_000)])
def test_the_beta_interval_of_a_proportion_is_clopper_and_pearsons(hits, size):
    share = hits / size
    exact = stats.binomtest(hits, size).proportion_ci(LEVEL)
    assert beta_limits(share, share * (1 - share) / size, size, LEVEL) == pytest.approx(exact, abs=1e-10)


def test_counts_equal_expanded_rows():
    y, p = drawn(90)
    p, count = p.round(2).clip(0.01, 0.99), np.random.default_rng(1).integers(1, 9, 90)
    counted, expanded = (y, p), (y.repeat(count), p.repeat(count))
    assert_alike(measured(*counted, count=count.astype(float)), measured(*expanded))
    bands = Lowess(forecasts(*counted, count=count.astype(float))).band(LEVEL), Lowess(forecasts(*expanded)).band(LEVEL)
    np.testing.assert_allclose(*bands, atol=1e-9)


def test_counts_equal_expanded_rows_with_weights_and_clusters():
    y, p = drawn(120)
    rng = np.random.default_rng(2)
    count, weight, cluster = rng.integers(1, 5, 120), rng.lognormal(size=120), np.arange(120) // 3
    assert_alike(
        measured(y, p, count=count.astype(float), weight=weight, cluster=cluster),
        measured(y.repeat(count), p.repeat(count), weight=weight.repeat(count), cluster=cluster.repeat(count)),
    )


def test_the_scale_of_weights_changes_nothing():
    y, p = drawn()
    weight = np.random.default_rng(3).lognormal(size=len(y))
    assert_alike(measured(y, p, weight=weight), measured(y, p, weight=weight * 1e7))
    plain, equal = measured(y, p), measured(y, p, weight=np.full(len(y), 0.1))
    for metric, estimate in plain.items():
        assert equal[metric].value == pytest.approx(estimate.value, abs=1e-9)


def test_weighted_estimates_are_scikit_learns_and_statsmodels():
    y, p = drawn()
    weight = np.random.default_rng(4).lognormal(size=len(y))
    found = measured(y, p, weight=weight)
    assert found["brier"].value == pytest.approx(metrics.brier_score_loss(y, p, sample_weight=weight), abs=1e-12)
    assert found["log_loss"].value == pytest.approx(metrics.log_loss(y, p, sample_weight=weight), abs=1e-12)
    fit = sm.GLM(y, sm.add_constant(special.logit(p)), sm.families.Binomial(), var_weights=weight).fit(tol=1e-13)
    assert found["calibration_slope"].value == pytest.approx(fit.params[1], abs=1e-9)
    assert found["hosmer_lemeshow"].p_value is None
    assert found["hosmer_lemeshow"].has_note("no_test_for_design")


def test_the_clustered_slope_has_a_slightly_widened_sandwich_variance():
    y, p = drawn()
    cluster = np.arange(len(y)) // 5
    options = {"groups": cluster, "use_correction": False}
    fit = sm.Logit(y, sm.add_constant(special.logit(p))).fit(disp=0, tol=1e-13, cov_type="cluster", cov_kwds=options)
    slope = measured(y, p, cluster=cluster)["calibration_slope"]
    x = special.logit(p)
    risk = fit.predict()
    lever = sm.add_constant(x) @ np.linalg.inv(-fit.model.hessian(fit.params))[1]
    influence, leverage = (np.bincount(cluster, terms) for terms in (lever * (y - risk), lever**2 * risk * (1 - risk)))
    assert np.sqrt((influence**2).sum()) == pytest.approx(fit.bse[1], abs=1e-9)
    shortfall = max(leverage.sum() / ((lever * (y - risk)) ** 2).sum(), 1)
    widened = np.sqrt(shortfall) * influence / (1 - leverage / leverage.sum())
    assert slope.std_error == pytest.approx(np.sqrt((widened**2).sum() * 80 / 79), abs=1e-9)


def test_standard_errors_with_weights_and_clusters_are_near_the_jackknifes():
    y, p = drawn(600)
    weight, cluster = np.random.default_rng(5).uniform(0.5, 3, 600), np.arange(600) // 6
    found = measured(y, p, weight=weight, cluster=cluster)
    without = [measured(y[cluster != c], p[cluster != c], weight=weight[cluster != c]) for c in range(100)]
    with_errors = [metric for metric, estimate in found.items() if estimate.std_error]
    assert len(with_errors) == 7
    for metric in with_errors:
        jackknife = np.sqrt(99 * np.var([each[metric].value for each in without]))
        assert found[metric].std_error == pytest.approx(jackknife, rel=0.05), metric


def test_copies_within_a_cluster_add_no_precision():
    y, p = drawn(200)
    once = measured(y, p, cluster=np.arange(200))
    five = measured(y.repeat(5), p.repeat(5), cluster=np.arange(200).repeat(5))
    steady = [metric for metric, estimate in once.items() if estimate.std_error or metric == "spiegelhalter"]
    for metric in steady:
        assert five[metric].std_error == pytest.approx(once[metric].std_error)
        assert five[metric].p_value == pytest.approx(once[metric].p_value)


@pytest.mark.parametrize("rows", [7, 60, 3 * BLOCK + 5])
@pytest.mark.parametrize(("mean", "spread"), [(-1, 1.4), (-2, 3), (-7, 0.5)])
def test_lowess_is_statsmodels(rows, mean, spread):
    y, p = drawn(rows, 1, mean, spread)
    y[:2] = True, False
    curve = Lowess(forecasts(y, p))
    expected = sm.nonparametric.lowess(y, p, it=0, delta=0.01 * np.ptp(p), return_sorted=False)
    # statsmodels puts its last knot one row early, which moves the curve only beyond the knot before.
    compared = p <= curve.knots[-2]
    np.testing.assert_allclose(np.interp(p, curve.knots, curve.fitted)[compared], expected[compared], atol=1e-7)


def test_lowess_of_a_few_grades_is_their_rates():
    # Over two thirds of the rows tie, so the first window has no width. R's lowess gives these.
    p = np.repeat([0.1, 0.4], [80, 20])
    y = np.concatenate([np.arange(80) < 12, np.arange(20) < 5])
    assert Lowess(forecasts(y, p)).fitted == pytest.approx([0.15, 0.25])


@pytest.mark.parametrize("copies", [1, 4])
def test_the_band_is_near_the_row_by_row_sandwich(copies):
    y, p = drawn(6000)
    design = {"cluster": np.arange(6000).repeat(copies)} if copies > 1 else {}
    curve = Lowess(forecasts(y.repeat(copies), p.repeat(copies), **design))
    lower, upper = curve.band(LEVEL)
    for knot in (10, 40, 80):
        levers, line = local_line(y, p, curve.knots[knot])
        std_error = np.sqrt(((levers * (y - line)) ** 2).sum())
        assert curve.fitted[knot] == pytest.approx(levers @ y, abs=1e-9)
        assert upper[knot] - lower[knot] == pytest.approx(2 * 1.96 * std_error, rel=0.05)


@pytest.mark.parametrize(("rows", "scale"), [(3 * BLOCK, 1), (300, 8), (5000, 0.001), (5000, -1)])
def test_intercept_and_slope_are_statsmodels_far_from_the_ideal_too(rows, scale):
    y, p = drawn(rows, 2, -1, 1)
    p = special.expit(scale * special.logit(p) - 3)
    _, slope, intercept = intercept_and_slope(forecasts(y, p), LEVEL)
    fit = sm.Logit(y, sm.add_constant(special.logit(p))).fit(disp=0, tol=1e-9)
    assert slope.interval == pytest.approx(tuple(fit.conf_int()[1]), rel=1e-8)
    assert special.expit(special.logit(p) + intercept.value).sum() == pytest.approx(y.sum(), rel=1e-10)


def test_certain_and_wrong_rows_count_against_the_model():
    y, p = drawn()
    p = p.round(2).clip(0.01, 0.99)
    right, wrong = (measured([*y, outcome, True], [*p, 0, np.inf]) for outcome in (False, True))
    assert right["log_loss"].value == pytest.approx(metrics.log_loss(y, p) * 400 / 402)
    assert wrong["log_loss"].value is None
    assert wrong["log_loss"].has_note("certainty_contradicted")
    assert wrong["brier"].value == pytest.approx((metrics.brier_score_loss(y, p) * 400 + 1) / 402)
    moved = measured([*y, True, True], [*p, 0.005, 0.995])
    assert wrong["calibration_slope"].interval == pytest.approx(moved["calibration_slope"].interval)


def test_no_positives_still_bound_the_ratio():
    ratio = measured([False] * 50, np.linspace(0.1, 0.3, 50))["observed_over_expected"]
    assert ratio.value == 0
    assert ratio.interval == pytest.approx((0, (1 - 0.025 ** (1 / 50)) / 0.2))


@pytest.mark.parametrize(
    ("y", "p", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4], "separation"),
        ([1, 1, 0, 0], [0.1, 0.2, 0.2, 0.4], "separation"),
        ([0, 1, 0, 1], [0.3] * 4, "constant_probability"),
        ([0, 0, 0], [0.1, 0.2, 0.3], "one_class"),
        ([0, 1, 1, 0], [0, 0, 1, 1], "all_certain"),
    ],
)
def test_a_slope_that_does_not_exist_has_its_reason(y, p, reason):
    slope = measured(y, p)["calibration_slope"]
    assert slope.value is None
    assert slope.has_note(reason)


def test_awkward_rows_give_a_number_in_range_or_a_reason():
    rng = np.random.default_rng(6)
    values = [0, 1, 0.5, 0.3, 0.3 + 1e-16, 5e-324, 1e-200, 1e-9, 1 - 1e-16, 0.9, -np.inf, np.inf]
    for _ in range(400):
        rows = int(rng.integers(1, 14))
        y, p = rng.random(rows) < rng.random(), rng.choice(rng.choice(values, rng.integers(1, 6)), rows)
        options = {
            "count": rng.choice([1.0, 3, 1e6], rows),
            "weight": rng.choice([1e-3, 1, 1e4], rows),
            "cluster": rng.integers(0, 4, rows),
        }
        design = {name: column for name, column in options.items() if rng.random() < 0.3}
        for estimate in measured(y, p, **design).values():
            assert estimate.interval or estimate.p_value or estimate.notes, (estimate, y, p, design)
            if estimate.interval:
                assert estimate.lower - 1e-12 <= estimate.value <= estimate.upper + 1e-12
        if band := Lowess(forecasts(y, p, **design)).band(LEVEL):
            assert ((band[0] >= 0) & (band[0] <= band[1]) & (band[1] <= 1)).all()


def test_net_benefit_treats_a_single_precision_score_at_its_threshold():
    y, p = np.array([True, False, True, False]), np.array([0.7, 0.7, 0.9, 0.1], dtype=np.float32)
    curve = DecisionCurve(y, p, [0.2, 0.7], Design(4))
    assert curve.net_benefit(0.7, LEVEL).value == pytest.approx((2 - 7 / 3) / 4)
    assert curve.gain(0.7, LEVEL).value == pytest.approx(7 / 3 / 4)
    exact = np.array(stats.binomtest(2, 4).proportion_ci(LEVEL))
    assert curve.treat_all(0.2, LEVEL).interval == pytest.approx(tuple((exact - 0.2) / 0.8))
