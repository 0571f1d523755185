import numpy as np
import pytest
from scipy import stats

from rocaudit.stats.exact import equal_shares_p, fisher_p


@pytest.mark.parametrize(
    "counts",
    [(0, 5, 3, 9), (5, 5, 0, 9), (7, 40, 3, 90), (900, 10**4, 700, 10**4), (3, 10, 10**4, 10**7), (9, 9, 8, 9)],
)
def test_fishers_test_agrees_with_scipy(counts):
    hits, size, other_hits, other_size = counts
    expected = stats.hypergeom.sf(hits - 1, size + other_size, hits + other_hits, size)
    assert fisher_p(*counts) == pytest.approx(expected, rel=1e-6)


def test_huge_counts_take_the_normal_curve():
    expected = stats.hypergeom.sf(5_005_000 - 1, 2 * 10**7, 10_005_000, 10**7)
    assert fisher_p(5_005_000, 10**7, 5_000_000, 10**7) == pytest.approx(expected, rel=1e-4)


def test_a_table_that_is_not_sparse_gets_pearsons_test():
    hits, sizes = np.array([20.0, 35, 12]), np.array([60.0, 70, 50])
    assert equal_shares_p(hits, sizes) == pytest.approx(stats.chi2_contingency([hits, sizes - hits]).pvalue)
