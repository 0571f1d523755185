"""The tests of PDs for cyclical and low-default books."""

import numpy as np
import pytest
from scipy import integrate, stats
from support import published

from rocaudit.stats.credit.cycle import normal_test, vasicek_p
from rocaudit.stats.credit.low_default import critical_defaults, detectable_pd, most_prudent_pd


def by_quadrature(defaults, size, pd, correlation):
    def integrand(x):
        given = stats.norm.cdf((stats.norm.ppf(pd) - np.sqrt(correlation) * x) / np.sqrt(1 - correlation))
        return stats.binom.sf(defaults - 1, size, given) * stats.norm.pdf(x)

    x = np.linspace(-15, 9, 240_001)
    return integrate.simpson(integrand(x), x=x)


def test_the_critical_values_of_working_paper_14():
    rows = published("bcbs_wp14_critical_values.csv")
    assert sum(float(row["asset_corr"]) > 0 for row in rows) == 20
    for row in rows:
        size, pd, correlation = int(row["n"]), float(row["pd"]), float(row["asset_corr"])
        found = critical_defaults(lambda d: vasicek_p(d, size, pd, correlation), size, 1 - float(row["q"]))  # noqa: B023
        assert found == int(row["printed_exact_k" if correlation else "recomputed_exact_k"])


@pytest.mark.parametrize(
    "case",
    [
        (1, 1, 0.3, 0.2),
        (3, 40, 0.001, 0.24),
        (40, 40, 0.1, 0.9),
        (30, 1000, 0.01, 1e-6),
        (30_000, 1_000_000, 0.01, 0.12),
        (400, 1000, 0.001, 0.05),
    ],
)
def test_the_integral_agrees_with_a_fine_grid(case):
    assert vasicek_p(*case) == pytest.approx(by_quadrature(*case), rel=1e-6, abs=0)


def test_the_ends_of_the_correlated_test():
    assert vasicek_p(0, 50, 0.01, 0.2) == 1
    assert vasicek_p(1, 50, 0.0, 0.2) == 0
    assert vasicek_p(4, 50, 0.03, 0) == pytest.approx(stats.binom.sf(3, 50, 0.03))


def test_the_normal_test_is_a_t_statistic_read_as_normal():
    gaps = [0.004, -0.001, 0.012, 0.0, 0.003]
    statistic, test = stats.ttest_1samp(gaps, 0).statistic, normal_test(gaps)
    assert (test.statistic, test.p_value, test.notes) == (
        pytest.approx(statistic),
        pytest.approx(stats.norm.sf(statistic)),
        (),
    )
    assert normal_test(gaps[:3]).has_note("normal_few_periods")
    assert normal_test([0.1]).p_value is normal_test([0.3 - 0.2, 0.1, 0.1]).p_value is None


@pytest.mark.parametrize(("defaults", "size"), [(0, 800), (3, 800), (5, 5)])
def test_the_most_prudent_pd_is_the_one_sided_exact_limit(defaults, size):
    expected = stats.binomtest(defaults, size, alternative="less").proportion_ci(0.9).high
    assert most_prudent_pd(defaults, size, 0.9) == pytest.approx(expected)


def test_the_detectable_pd_is_caught_four_times_in_five():
    assert stats.binom.sf(5, 300, detectable_pd(6, 300, 0)) == pytest.approx(0.8)
    assert by_quadrature(6, 300, detectable_pd(6, 300, 0.12), 0.12) == pytest.approx(0.8)
    assert critical_defaults(lambda defaults: 0.5**defaults, 3, 0.05) is None
