import numpy as np
import pytest
from scipy import special, stats

from rocaudit.stats import sample_size
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.sample_size import Clusters, Target


def slow_hits_needed(size, goal, level):
    """The score test, which Wilson's interval inverts, and the exact test, tried at every count."""
    hits = np.arange(size + 1)
    score = (hits - size * goal) / np.sqrt(size * goal * (1 - goal))
    passes = (score > stats.norm.ppf((1 + level) / 2)) & (stats.binom.sf(hits - 1, size, goal) <= 1 - level)
    return int(np.argmax(passes)) if passes.any() else size + 1


@pytest.mark.parametrize(
    "target",
    [
        Target(0.9, 0.8, 0.8, 0.95),
        Target(0.99, 0.9, 0.9, 0.95),
        Target(0.15, 0.02, 0.8, 0.95),
        Target(0.7, 0.5, 0.5, 0.9),
    ],
)
def test_a_proportion_needs_the_size_from_which_power_never_falls_short(target):
    sizes = np.arange(1, 500)
    needed = np.array([slow_hits_needed(size, target.goal, target.level) for size in sizes])
    powers = stats.binom.sf(needed - 1, sizes, target.expected)
    found = sample_size.proportion_size(target)
    assert found.units == sizes[powers < target.power].max() + 1
    assert found.first_enough == sizes[powers >= target.power].min()
    assert (found.hits, found.power) == (needed[found.units - 1], pytest.approx(powers[found.units - 1]))


def test_the_stated_hits_are_the_fewest_that_the_report_would_pass():
    found = sample_size.proportion_size(Target(0.9, 0.8, 0.8, 0.95))
    rows = np.arange(found.units)
    short, enough = (
        proportion("sensitivity", rows < hits, rows >= 0, Design(found.units), 0.95, "")[0].lower
        for hits in (found.hits - 1, found.hits)
    )
    assert short <= 0.8 < enough


def test_the_binormal_variance_is_mann_and_whitneys_at_chance():
    assert sample_size.binormal_variance(0.5, 20, 35, 1) == pytest.approx((20 + 35 + 1) / (12 * 20 * 35))


def test_a_study_of_the_given_size_has_the_power_for_its_auc():
    found = sample_size.auc_size(Target(0.9, 0.8, 0.8, 0.95), ratio=3, sd_ratio=2)
    rng, positive = np.random.default_rng(1), np.arange(4 * found.units) < found.units
    z = rng.standard_normal((1500, len(positive)))
    scores = np.where(positive, 2 * z + special.ndtri(0.9) * np.sqrt(5), z)
    bounds = np.array([Auc.of(Ranking(positive, s, Design(len(s)))).primary(0.95).lower for s in scores])
    # Three Monte Carlo standard errors.
    assert np.mean(bounds > 0.8) == pytest.approx(0.8, abs=0.031)


def test_clusters_of_identical_rows_are_worth_no_more_than_one_row_each():
    target, copies = Target(0.85, 0.8, 0.8, 0.95), Clusters(4, 4)
    independent = sample_size.auc_size(target, 1).units
    # The half cluster that is added to each limit costs a few more.
    assert independent <= sample_size.auc_size(target, 1, 1, copies).units <= independent + 5
    assert (
        sample_size.clustered_proportion_size(target, copies).units >= sample_size.proportion_size(target).first_enough
    )


def test_a_study_at_sites_of_the_given_size_has_the_power():
    cases = sample_size.site_proportion_size(Target(0.9, 0.82, 0.8, 0.95), sample_size.Sites(10, 0.03)).units
    rng, site = np.random.default_rng(2), np.arange(cases) % 10
    hits = rng.random((1000, cases)) < rng.normal(0.9, 0.03, (1000, 10))[:, site]
    design = Design(cases, cluster=site, sites=True)
    bounds = np.array([proportion("sensitivity", hit, site >= 0, design, 0.95, "")[0].lower for hit in hits])
    # Three Monte Carlo standard errors.
    assert np.mean(bounds > 0.82) == pytest.approx(0.8, abs=0.038)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--sites", 10), "need each other"),
        (("--sites", 4, "--site-sd", 0.02), "no interval"),
        (("--sites", 10, "--site-sd", 3), "must be from 0 to 0.3"),
        (("--sites", 10, "--site-sd", 0.02, "--design-effect", 2), "Give only one"),
        (("--sites", 5, "--site-sd", 0.1), "Add sites"),
    ],
)
def test_an_impossible_study_at_sites_is_refused(cli, options, message):
    done = cli("sample-size", "--metric", "sensitivity", "--expected", 0.9, "--goal", 0.85, *options)
    assert done.status == 2
    assert message in " ".join(done.err.split())
