import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import published

from rocaudit.stats.credit.stability import (
    Spread,
    binned,
    coefficient_of_variation,
    concentration_z,
    critical_psi,
    decile_edges,
    herfindahl,
    psi,
)
from rocaudit.stats.design import Design


def spread(*counts):
    return Spread(np.array(counts, float), sum(counts))


def test_critical_values_are_those_of_yurdakul_and_naranjo():
    rows = published("yurdakul2020_psi.csv")
    found = [critical_psi(int(row["n"]), int(row["m"]), int(row["bins"]), float(row["alpha"])) for row in rows]
    assert [round(value, 3) for value in found] == [float(row["critical_psi"]) for row in rows]


def test_psi_on_a_small_table():
    # 0.25 ln 1.5 + 0.25 ln 2 = 0.25 ln 3. The third bin is empty in both samples.
    index = psi("psi", spread(75, 25, 0), spread(100, 100, 0))
    assert (index.value, index.df, index.notes) == (pytest.approx(math.log(3) / 4), 1, ())
    assert index.statistic == pytest.approx(math.log(3) / 4 / 0.015)
    assert index.p_value == pytest.approx(math.erfc(math.sqrt(index.statistic / 2)))


def test_the_test_of_the_psi_keeps_its_level():
    rng, design = np.random.default_rng(0), Design(600)
    rejected = 0
    for then, now in rng.normal(size=(1500, 2, 600)):
        edges = decile_edges(then, design)
        rejected += psi("psi", binned(now, edges, design), binned(then, edges, design)).p_value < 0.05
    # Three Monte Carlo standard errors.
    assert rejected / 1500 == pytest.approx(0.05, abs=0.017)


def test_distinct_scores_fall_in_ten_equal_bins():
    score = np.random.default_rng(1).permutation(200).astype(float)
    assert decile_edges(score, Design(200)).tolist() == [20 * k - 0.5 for k in range(1, 10)]


def test_a_heavy_tie_at_either_end_still_leaves_two_bins():
    for score in ([0.0] * 97 + [1.0] * 3, [0.0] * 3 + [1.0] * 97):
        assert decile_edges(np.array(score), Design(100)).tolist() == [0.5]


def test_tied_scores_keep_their_bins_in_single_precision():
    score, design = np.repeat([0.1, 0.3, 0.7], 10), Design(30)
    edges = decile_edges(score.astype(np.float32), design)
    assert binned(score, edges, design).masses.tolist() == [10, 10, 10]


@given(
    st.lists(st.tuples(st.sampled_from([-math.inf, -2.0, 0.0, 0.5, 1e308, math.inf]), st.integers(1, 30)), min_size=1)
)
def test_counts_bin_like_repeated_rows_and_no_baseline_bin_is_empty(rows):
    score, count = np.array(rows).T
    counted, repeated = Design(len(score), count=count), np.repeat(score, count.astype(int))
    edges = decile_edges(score, counted)
    assert edges.tolist() == decile_edges(repeated, Design(len(repeated))).tolist()
    assert binned(score, edges, counted).masses.all()


def test_concentration_on_a_small_table():
    # Shares ½, ¼, ¼, 0: CV² = 4 (1/16 + 1/16) = ½, and Σ R² = 3/8.
    cv = coefficient_of_variation(np.array([50.0, 25, 25, 0]))
    assert cv == pytest.approx(math.sqrt(0.5))
    assert herfindahl(cv, 4) == pytest.approx(1 + math.log(3 / 8) / math.log(4))
    assert concentration_z(cv, 0.2, 4) == pytest.approx(math.sqrt(3) * (1 - 0.2 * math.sqrt(2)))


def test_the_herfindahl_index_runs_from_an_even_spread_to_one_grade():
    assert herfindahl(coefficient_of_variation(np.full(7, 3.0)), 7) == 0
    assert herfindahl(coefficient_of_variation(np.array([0.0, 9, 0])), 3) == pytest.approx(1)
