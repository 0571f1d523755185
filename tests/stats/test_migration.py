import math

import numpy as np
import pytest

from rocaudit.stats.credit.migration import bandwidths, z_statistics

MOVES = np.array([[70.0, 10, 20], [5, 30, 15], [2, 8, 30]])


def test_bandwidths_on_a_small_table():
    # Down: (10 + 2·20 + 15) / (2·30 + 1·15). Up: (5 + 2·2 + 8) / (1·5 + 2·10).
    assert bandwidths(MOVES) == pytest.approx((65 / 75, 17 / 25))


def test_a_direction_in_which_nobody_moved_has_no_bandwidth():
    upper, lower = bandwidths(np.array([[5.0, 0, 3], [0, 4, 0], [0, 0, 1]]))
    assert upper == 1
    assert math.isnan(lower)


def test_z_statistics_on_a_small_table():
    # Ten of the last grade's 50 left the scale. In counts, z = (near - far) / √(near + far - (near - far)²/N).
    expected = [
        [math.nan, 60 / math.sqrt(80 - 36), -10 / math.sqrt(30 - 1)],
        [25 / math.sqrt(35 - 12.5), math.nan, 15 / math.sqrt(45 - 4.5)],
        [6 / math.sqrt(10 - 0.72), 22 / math.sqrt(38 - 9.68), math.nan],
    ]
    np.testing.assert_allclose(z_statistics(MOVES, np.array([100.0, 50, 50])), expected)


def test_empty_and_full_cells():
    z = z_statistics(np.array([[0.0, 0, 6], [0, 0, 0], [0, 0, 4]]), np.array([6.0, 0, 4]))
    np.testing.assert_equal(z, [[np.nan, np.nan, -np.inf], [np.nan] * 3, [np.nan, np.inf, np.nan]])
