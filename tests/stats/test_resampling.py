"""The draws are the ordinary bootstrap's, and the sweep reads each one rightly."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score

import rocaudit
from rocaudit.stats.bootstrap import counted_draws, resampling
from rocaudit.stats.bootstrap.compiled.draw import poisson_tables
from rocaudit.stats.bootstrap.intervals import bootstrap_estimate
from rocaudit.stats.bootstrap.resampling import Resampling, Units, resample
from rocaudit.stats.design import Design
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.roc.roc_bootstrap import bootstrap_roc
from rocaudit.stats.sorting import canonical_order


def draws(units, resamples, stream="test", seed=1, jobs=None):
    """Shaped (units, resamples)."""
    return resample(units, lambda blocks: blocks.astype(float), Resampling(resamples, seed, jobs), stream)


@pytest.mark.parametrize("size", [1, 12, 13, 40, 1000, 10**7])
def test_the_quick_law_and_its_correction_add_up_to_poisson(size):
    cuts, share, correction = poisson_tables(size)
    quick = np.bincount((np.arange(65536)[:, None] > cuts).sum(1), minlength=24) / 65536
    law = (1 - share) * quick + share * np.diff(
        np.pad(correction, (0, 24 - len(correction)), constant_values=1), prepend=0
    )
    assert law == approx(stats.poisson.pmf(np.arange(24), max(1 - 3.5 / size**0.5, 0)), abs=1e-14)


@pytest.mark.parametrize("size", [5, 60, 3000])
def test_counts_are_multinomial(size):
    drawn = draws(Units(None, None, (0, size, size + 30)), 6000)
    assert (drawn[:size].sum(0) == size).all()
    assert (drawn[size:].sum(0) == 30).all()
    counts = drawn[:size].astype(int)
    observed = np.bincount(counts.ravel(), minlength=size + 1)[:9]
    expected = stats.binom.pmf(np.arange(len(observed)), size, 1 / size) * counts.size
    assert (np.abs(observed - expected) < 4.5 * np.sqrt(expected) + 1).all()
    # The first half's total is binomial only if units are drawn evenly and independently.
    half, share = counts[: size // 2].sum(0), (size // 2) / size
    assert half.mean() == approx(size * share, abs=4 * np.sqrt(size / 4 / 6000))
    assert half.var() == approx(size * share * (1 - share), rel=4 * np.sqrt(2 / 6000))
    assert abs(np.corrcoef(half[1:], half[:-1])[0, 1]) < 4 / np.sqrt(6000)


def test_counted_rows_are_drawn_in_proportion_at_any_size():
    design = Design(3, count=np.array([6e11, 3e11, 1e11]))
    drawn = draws(Units.of(design, [np.arange(3.0)]), 4000)
    assert (drawn.sum(0) == 1e12).all()
    assert drawn.std(1) == approx(np.sqrt(1e12 * np.array([0.24, 0.21, 0.09])), rel=0.05)


@pytest.mark.parametrize("mean", [0.6, 1, 7.5, 300, 4096])
def test_tabulated_laws_are_poisson(mean):
    masses, lowest = counted_draws.poisson_masses(mean)
    assert masses == approx(stats.poisson.pmf(lowest + np.arange(len(masses)), mean), rel=1e-9)
    assert stats.poisson.cdf(lowest - 1, mean) + stats.poisson.sf(lowest + len(masses) - 1, mean) < 1e-15


@pytest.mark.parametrize(("shortfall", "largest"), [(3.5, 5000.0), (0.1, 100.0)], ids=["usual", "often overshot"])
def test_many_counted_rows_are_multinomial(monkeypatch, shortfall, largest):
    monkeypatch.setattr(counted_draws, "_FEWEST_UNITS", 1)
    monkeypatch.setattr(counted_draws, "SHORTFALL", shortfall)
    sizes, resamples = np.array([largest, *[1, 2, 9, 40] * 200]), 6000
    assert counted_draws.CountedDraws(sizes, 0).laws is not None
    drawn = draws(Units(None, None, (0, 2, 2 + len(sizes)), np.append([3, 4], sizes)), resamples)[2:]
    total = int(sizes.sum())
    assert (drawn.sum(0) == total).all()
    for size in (1, 2, 9, 40):
        counts = drawn[sizes == size].astype(int).ravel()
        observed = np.bincount(counts)
        expected = stats.binom.pmf(np.arange(len(observed)), total, size / total) * counts.size
        assert (np.abs(observed - expected) < 4.5 * np.sqrt(expected) + 2).all()
    for part in (slice(1), slice(1, 300), slice(-1, None)):
        found, law = drawn[part].sum(0), stats.binom(total, sizes[part].sum() / total)
        assert found.mean() == approx(law.mean(), abs=4 * law.std() / np.sqrt(resamples))
        assert found.var() == approx(law.var(), rel=4 * np.sqrt(2 / resamples))
        assert abs(np.corrcoef(found[1:], found[:-1])[0, 1]) < 4 / np.sqrt(resamples)


def test_the_bootstrap_of_a_large_table_of_counts_agrees_with_delong():
    rng = np.random.default_rng(6)
    y = np.arange(50_000) < 25_000
    table = {"y": y, "s": rng.normal(size=len(y)) + y, "n": rng.geometric(1 / 500, len(y))}
    found = rocaudit.validate(table, label="y", scores="s", count="n", n_resamples=1000)
    closed, drawn = (found.find("auc", "s", method=method) for method in ("delong", "bootstrap_percentile"))
    assert drawn.std_error == approx(closed.std_error, rel=4 / np.sqrt(2 * 1000))
    assert drawn.interval == approx(closed.interval, abs=0.4 * closed.std_error)


def test_threads_batches_and_length_change_no_draw_but_the_seed_does(monkeypatch):
    units = Units(None, None, (0, 70, 200))
    first = draws(units, 500, jobs=1)
    monkeypatch.setattr(resampling, "_BATCH_BYTES", 1)
    assert (draws(units, 900, jobs=4)[:, :500] == first).all()
    assert not {tuple(column) for column in first.T} & {tuple(column) for column in draws(units, 500, seed=2).T}


@pytest.mark.parametrize("kind", ["plain", "tied", "pooled", "weight", "cluster", "count"])
def test_each_replicate_equals_scikit_learn_on_the_same_draws(kind):
    rng = np.random.default_rng(3)
    size = 900 if kind == "pooled" else 90
    y = rng.random(size) < 0.4
    scores = [(y * shift + rng.normal(size=size)).round(8 if kind == "plain" else 1) for shift in (1.2, -0.4)]
    scores = [np.sign(score) for score in scores] if kind == "pooled" else scores
    order = canonical_order(y, scores)
    y, scores = y[order], [score[order] for score in scores]
    extra = {
        "weight": rng.uniform(0.2, 4, size),
        "cluster": rng.integers(0, 30, size),
        "count": rng.integers(1, 4, size) * 1.0,
    }
    design = Design(size, **{name: column for name, column in extra.items() if name == kind})
    found = bootstrap_roc([Ranking(y, score, design) for score in scores], Resampling(40, 1))

    units = Units.of(design, scores, within=y)
    assert (units.sizes is not None) == (kind == "pooled")
    rows = np.arange(size) if units.rows is None else units.rows
    for replicate, drawn in enumerate(draws(units, 40, "roc").T):
        weight = (drawn if units.of_row is None else drawn[units.of_row]) * (extra["weight"] if kind == "weight" else 1)
        for score, replicates in zip(scores, found, strict=True):
            assert replicates.auc[replicate] == approx(roc_auc_score(y[rows], score[rows], sample_weight=weight))


@pytest.mark.parametrize("acceleration", [None, 0.04, -0.04])
def test_the_p_value_is_where_the_interval_reaches_zero(acceleration):
    replicates = np.random.default_rng(4).gamma(9, 1, 20000) - 4.4
    p_value = bootstrap_estimate("auc_difference", 4.5, replicates, 0.95, acceleration, test=True).p_value
    assert bootstrap_estimate("auc_difference", 4.5, replicates, 1 - p_value, acceleration).lower == approx(0, abs=0.01)
