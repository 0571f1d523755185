"""Sample sizes for a criterion's own method and alpha."""

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import rocaudit
from rocaudit.cli import app
from rocaudit.stats.sample_size import Clusters, Target, auc_size, clustered_proportion_size, hits_needed


@pytest.mark.parametrize(("method", "in_scipy"), [("wilson", "wilson"), ("clopper_pearson", "exact")])
@pytest.mark.parametrize(("goal", "level"), [(0.8, 0.95), (0.98, 0.9), (0.03, 0.99), (0.995, 0.9999)])
def test_the_hits_needed_are_the_fewest_whose_scipy_bound_clears_the_goal(method, in_scipy, goal, level):
    sizes = np.array([20, 57, 100, 333, 4000])

    def clears(hits, size):
        return stats.binomtest(hits, size).proportion_ci(level, in_scipy).low > goal

    needed = hits_needed(sizes.astype(float), Target(0.999, goal, 0.8, level, method)).astype(int)
    for hits, size in zip(needed.tolist(), sizes.tolist(), strict=True):
        assert hits > size or clears(hits, size)
        assert not clears(min(hits - 1, size), size)


def test_the_study_that_it_sizes_meets_the_same_criterion_and_one_hit_fewer_does_not():
    options = "sample-size --metric sensitivity --expected 0.9 --goal 0.8 --method clopper_pearson --alpha 0.05"
    printed = CliRunner().invoke(app, options.split()).output
    hits, size = (int(word) for word in printed.split("at least ")[1].split(" are right")[0].split(" of the "))
    assert "one-sided alpha 0.05" in printed
    assert stats.binom.sf(hits - 1, size, 0.9) >= 0.8

    criterion = {"metric": "sensitivity", "at_least": 0.8, "method": "clopper_pearson", "alpha": 0.05}
    plan = {"data": {"label": "y", "count": "n"}, "models": [{"prediction": "p"}], "criteria": [criterion]}
    tables = ({"y": [1, 1, 0], "p": [1, 0, 0], "n": [right, size - right, 50]} for right in (hits, hits - 1))
    assert [rocaudit.validate(table, plan=plan).verdict for table in tables] == ["met", "not_met"]


def test_delongs_size_has_its_power_in_simulated_studies():
    size = auc_size(Target(0.85, 0.75, 0.8, 0.95, "delong"), ratio=1).units
    rng, shift = np.random.default_rng(0), np.sqrt(2) * stats.norm.ppf(0.85)
    labels = np.repeat([1, 0], size)
    passed = [rocaudit.auc(labels, rng.normal(shift * labels), "delong").lower > 0.75 for _ in range(1500)]
    # Three Monte Carlo standard errors.
    assert np.mean(passed) == pytest.approx(0.8, abs=0.031)


def test_korn_and_graubards_size_has_its_power_in_simulated_studies():
    clusters = clustered_proportion_size(Target(0.9, 0.8, 0.8, 0.95, "korn_graubard"), Clusters(4, 1.9)).units
    rng = np.random.default_rng(0)
    # A beta-binomial correlation of 0.3 gives clusters of four a design effect of 1.9.
    hits = rng.binomial(4, rng.beta(0.9 * (1 / 0.3 - 1), 0.1 * (1 / 0.3 - 1), (4000, clusters)))
    share, variance = hits.mean(1) / 4, (hits / 4).var(1, ddof=1) / clusters
    t_ratio = stats.t.ppf(0.975, 4 * clusters - 1) / stats.t.ppf(0.975, clusters - 1)
    size = np.minimum(share * (1 - share) / variance * t_ratio**2, 4 * clusters)
    assert np.mean(stats.beta.ppf(0.025, share * size, size - share * size + 1) > 0.8) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method bootstrap_bca", "no sample size by 'bootstrap_bca'"),
        ("--metric sensitivity --method wilson --design-effect 2", "'added_unit', 'korn_graubard'"),
        ("--alpha 0.05 --confidence-level 0.9", "both set"),
        ("--alpha 5", "as 0.025"),
    ],
)
def test_refusals(options, cause):
    outcome = CliRunner().invoke(app, f"sample-size --expected 0.9 --goal 0.8 {options}".split())
    assert isinstance(outcome.exception, rocaudit.InputError)
    assert cause in str(outcome.exception)
