"""The audit of sums against a slow one, which asks of every candidate what least squares could then work out."""

from itertools import combinations

import numpy as np
import pytest

from rocaudit.stats.credit import disclosure, sum_audit
from rocaudit.stats.credit.disclosure import Breakdown, withheld_sums
from rocaudit.stats.design import Design


def tables(rng, rows, periods, grades):
    period, grade = rng.integers(periods, size=rows), rng.binomial(grades - 1, 0.4, rows)
    branch = rng.choice(6, rows, p=[0.01, 0.2, 0.04, 0.25, 0.2, 0.3])
    columns = [(np.zeros(rows, int), 1), (branch, 6), (branch // 2, 3), (period, periods), (grade, grades)]
    crossed = Breakdown(period * grades + grade, periods * grades, grades)
    return [*(Breakdown(codes, cells, cells) for codes, cells in columns), crossed]


def members(breakdowns, positive):
    """For each cell: its rows, its positives and its negatives."""
    cells = [b.codes == cell for b in breakdowns for cell in range(b.cells)]
    return np.array([[rows, rows & positive, rows & ~positive] for rows in cells])


def secrets(sums):
    small = [rows for rows in sums.reshape(-1, sums.shape[2]) if 0 < rows.sum() < 3]
    singles = np.unique([rows for rows in small if rows.sum() == 1], axis=0)
    return np.array([*small, *(a | b for a, b in combinations(singles, 2))], float)


def gives_away(released, secret):
    known = np.array(released, float)
    return (np.abs(secret @ np.linalg.pinv(known, 1e-10) @ known - secret).max(axis=1) < 1e-8).any()


def slowly(sums, within_tables):
    hidden, secret, released = within_tables.copy(), secrets(sums), []
    for cell, column in sorted(np.ndindex(len(sums), 2), key=lambda place: -sums[place].sum()):
        if hidden[cell, 0] or hidden[cell, column] or gives_away([*released, sums[cell, column]], secret):
            hidden[cell, column] = True
        else:
            released.append(sums[cell, column])
    return hidden


@pytest.mark.parametrize("seed", range(18))
def test_the_same_sums_are_withheld_as_by_least_squares(seed, monkeypatch):
    rng, rows = np.random.default_rng(seed), (90, 200)[seed % 2]
    breakdowns, positive = tables(rng, rows, 5, 4), rng.random(rows) < (0.1, 0.5, 0.8)[seed % 3]
    arguments = breakdowns, np.ones(rows), positive, Design(rows)
    monkeypatch.setattr(sum_audit, "_BATCH", (3, 16, 128)[seed // 6])
    found = np.concatenate(withheld_sums(*arguments))
    monkeypatch.setattr(disclosure, "_across_tables", lambda hidden, *_: hidden)
    within_tables = np.concatenate(withheld_sums(*arguments))
    assert within_tables.any()
    assert found.tolist() == slowly(members(breakdowns, positive), within_tables).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_nothing_small_follows_from_a_long_table(seed):
    rng, rows = np.random.default_rng(seed), 1200
    breakdowns, positive = tables(rng, rows, 30, 6), rng.random(rows) < 0.3
    hidden = np.concatenate(withheld_sums(breakdowns, np.ones(rows), positive, Design(rows)))
    sums = members(breakdowns, positive)
    assert (~hidden).sum() > sum_audit._BATCH
    assert not gives_away(sums[:, :2][~hidden], secrets(sums))


def test_two_lone_rows_may_not_be_worked_out_together():
    """Cells 0 and 1 have one positive each, and the third has the rest."""
    codes, positive = np.repeat([0, 1, 2], [1, 1, 5]), np.ones(7, bool)
    sensitive = np.zeros((4, 3), bool)
    sensitive[[1, 2], 1] = True
    audit = sum_audit.SumAudit([(np.zeros(7, int), 1), (codes, 3)], positive, sensitive, sensitive)
    batch = next(audit.in_batches(np.array([0, 9])))
    assert [batch.release(0), batch.release(1)] == [True, False]
