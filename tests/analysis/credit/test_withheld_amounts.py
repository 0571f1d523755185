"""No amount that rests on one or two rows is stored, or follows from those that are."""

from itertools import combinations

import numpy as np
import pytest
from credit_support import run

from rocaudit.model.estimate import Estimate
from rocaudit.stats.credit.disclosure import ShareGuard
from rocaudit.stats.design import Design

CREDIT = {"grade": "grade", "pd": "pd", "exposure": "amount"}


def portfolio(**sizes):
    """Grades of these sizes, in which every other borrower defaults."""
    grade = np.repeat(list(sizes), list(sizes.values()))
    rows = np.arange(len(grade))
    return {"grade": grade, "pd": np.full(len(grade), 0.3), "y": rows % 2, "amount": 1000.0 + 7 * rows}


def shown(found, names):
    return [name for name in names if found.find("exposure", subset=f"grade={name}").value is not None]


def test_a_lone_borrower_and_the_next_smallest_grade_are_withheld():
    table = portfolio(A=1, B=40, C=10, D=30)
    found = run(table, CREDIT)
    assert shown(found, "ABCD") == ["B", "D"]
    share = found.find("exposure_defaulted", subset="grade=C")
    assert (share.value, share.numerator, share.denominator) == (None, None, None)
    assert found.find("exposure").value == table["amount"].sum()
    assert found.find("herfindahl_exposure").value is None


def test_nothing_is_withheld_without_need():
    found = run(portfolio(A=6, B=40, C=10), CREDIT)
    assert all(e.value is not None for e in found.estimates if "exposure" in e.metric)


def test_the_loans_of_one_borrower_count_once():
    table = portfolio(A=8, B=40, C=10, D=30)
    table["borrower"] = np.maximum(np.arange(88), 7)
    assert shown(run(table, CREDIT, {"cluster": "borrower"}), "ABCD") == ["B", "D"]


@pytest.mark.parametrize("seed", range(12))
def test_no_small_amount_follows_from_all_that_are_stored(seed):
    rng, rows = np.random.default_rng(seed), 120
    branch = rng.choice(6, rows, p=[0.01, 0.2, 0.04, 0.25, 0.2, 0.3])
    table = {
        "grade": rng.choice(list("ABCDE"), rows, p=[0.02, 0.08, 0.3, 0.3, 0.3]),
        "pd": np.full(rows, 0.3),
        "y": (rng.random(rows) < (0.1, 0.5, 0.85)[seed % 3]).astype(int),
        "amount": rng.uniform(1, 100, rows) * (rng.random(rows) < 0.9),
        "branch": branch.astype(str),
        "region": (branch // 2).astype(str),
        "year": np.tile(["2023", "2024", "2025"], rows // 3),
        "id": np.arange(rows) // 3,
    }
    found = run(table, CREDIT, {"groups": ["branch", "region"], "period": "year", "id": "id"})
    stored, cells = [], []
    for share in (e for e in found.estimates if e.metric == "exposure_defaulted"):
        within = table["amount"] > 0
        for column, level in (part.split("=") for part in share.subset.split(";") if part):
            within = within & (table[column] == level)
        defaulted = within & (table["y"] == 1)
        assert found.find("exposure", subset=share.subset).value == share.denominator
        for members, amount in ((within, share.denominator), (defaulted, share.numerator)):
            if amount is not None:
                assert amount == pytest.approx(table["amount"][members].sum())
                stored.append(members)
        cells += [within, defaulted, within & ~defaulted]
    small = [cell for cell in cells if 0 < cell.sum() < 3]
    assert small
    assert len(stored) > 10
    known = np.array(stored, float)
    projection = np.linalg.pinv(known) @ known
    for cell in [*small, *(a | b for a, b in combinations(small, 2) if (a | b).sum() < 3)]:
        assert np.abs(projection @ cell - cell).max() > 1e-6


def test_shares_of_fraud_amounts_are_withheld_where_few_rows_part_them():
    amounts, place = np.array([5.0] * 10 + [0] * 5), np.arange(15)
    guard, share = ShareGuard(amounts, Design(15)), Estimate("value_detected", value=0.5, numerator=1, denominator=2)
    found = [guard.checked(share, place < end) for end in (0, 2, 3, 4, 7, 9, 12)]
    assert [each == share for each in found] == [True, False, True, False, True, False, True]
    assert (found[1].value, found[1].numerator, found[1].denominator) == (None, None, None)


@pytest.mark.parametrize(("threshold", "withheld"), [(0.5, False), (0.98, True), (0.02, True)])
def test_the_value_of_one_fraud_caught_or_missed_is_withheld(threshold, withheld):
    table = portfolio(A=100) | {"s": np.arange(100) / 100}
    found = run(table, models=[{"score": "s", "threshold": threshold}], fraud={"amount": "amount"})
    share = found.find("value_detected", "s", at=f"threshold={threshold}")
    assert [number is None for number in (share.value, share.numerator, share.lower)] == [withheld] * 3
