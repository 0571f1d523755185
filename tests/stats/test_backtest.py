import numpy as np
import pytest
from scipy import stats
from support import published

from rocaudit.stats.credit.backtest import binomial_p, chi_square, default_rate


def critical_defaults(size, pd, confidence):
    return next(k for k in range(size + 1) if binomial_p(k, size, pd) <= 1 - confidence)


def test_critical_numbers_of_defaults_are_those_of_bcbs_working_paper_14():
    rows = [row for row in published("bcbs_wp14_critical_values.csv") if float(row["asset_corr"]) == 0]
    found = [critical_defaults(int(row["n"]), float(row["pd"]), float(row["q"])) for row in rows]
    assert len(rows) == 5
    assert found == [int(row["recomputed_exact_k"]) for row in rows]
    # The paper prints 11 for one of them, where its own rule gives 12.
    assert [
        (k, int(row["printed_exact_k"])) for k, row in zip(found, rows, strict=True) if k != int(row["printed_exact_k"])
    ] == [(12, 11)]


@pytest.mark.parametrize(
    ("defaults", "size", "pd"), [(3, 50, 0.02), (0, 400, 0.0003), (7, 7, 0.5), (10**7 + 9000, 10**10, 0.001)]
)
def test_both_tests_and_intervals_agree_with_scipy(defaults, size, pd):
    primary, jeffreys, binomial = default_rate(defaults, size, pd, 0.9)
    posterior, exact = stats.beta(defaults + 0.5, size - defaults + 0.5), stats.binomtest(defaults, size, pd)
    assert (primary.primary, jeffreys.primary, binomial.primary) == (True, False, False)
    assert (primary.interval, primary.p_value) == (binomial.interval, jeffreys.p_value)
    assert jeffreys.p_value == pytest.approx(posterior.cdf(pd))
    assert binomial.p_value == pytest.approx(stats.binom.sf(defaults - 1, size, pd))
    assert jeffreys.lower == pytest.approx(posterior.ppf(0.05) if defaults else 0)
    assert jeffreys.upper == pytest.approx(posterior.ppf(0.95) if defaults < size else 1)
    assert binomial.interval == pytest.approx(tuple(exact.proportion_ci(0.9)))


def test_chi_square_on_a_small_table_leaves_out_an_empty_grade():
    # (10 - 16)²/9 + (40 - 32)²/32 = 6, and the tail on two degrees of freedom is exp(-3).
    test = chi_square(np.array([16.0, 0, 32]), np.array([100.0, 0, 200]), np.array([0.1, 0, 0.2]))
    assert (test.statistic, test.df, test.p_value, test.notes) == (pytest.approx(6), 2, pytest.approx(np.exp(-3)), ())


def test_a_certain_pd_is_untested_if_it_came_true_and_rejected_if_not():
    sizes, pds = np.array([50.0, 100, 5]), np.array([0, 0.1, 1])
    assert chi_square(np.array([0.0, 16, 5]), sizes, pds).df == 1
    contradicted = chi_square(np.array([1.0, 10, 5]), sizes, pds)
    assert contradicted.p_value < 1e-200
    assert contradicted.has_note("certain_pd_contradicted")
