"""Features, cut-offs and score bands, against tables worked by hand."""

from math import log

import numpy as np
import pytest
from credit_support import baseline, book, codes, loans, run
from support import table_rows

from rocaudit.errors import InputError
from rocaudit.report.html import render_html

HOUSING = book(
    *[("Own", 0.1, 0, 450), ("Own", 0.1, 1, 10), ("Rent", 0.2, 0, 300), ("Rent", 0.2, 1, 30)],
    *[("", 0.3, 0, 150), ("NA", 0.3, 1, 60)],
    names=("housing", "pd", "y", "n"),
)
# Scores of the champion and the challenger. The last line is of applicants who were turned down.
APPLICANTS = book(
    *[(600, 0.05, "0", 57), (600, 0.05, "1", 3), (600, 0.3, "0", 6), (600, 0.3, "1", 4)],
    *[(500, 0.05, "0", 19), (500, 0.05, "1", 1), (500, 0.3, "0", 5), (500, 0.3, "1", 5), (450, 0.4, "", 25)],
    names=("old", "new", "y", "n"),
)
MODELS = [{"score": "old", "direction": "lower", "threshold": 500}, {"score": "new", "threshold": 0.2}]


def divergence(first, second):
    return sum((p - q) * log(p / q) for p, q in zip(first, second, strict=True))


def test_a_category_s_psi_and_information_value(tmp_path):
    then = baseline(tmp_path, housing=["Own", "Rent", ""], n=[600, 350, 50])
    found = run(HOUSING, {"features": "housing", "baseline": then})
    psi, value = (found.find(metric, subset="feature=housing").value for metric in ("feature_psi", "information_value"))
    assert psi == pytest.approx(divergence([0.46, 0.33, 0.21], [0.6, 0.35, 0.05]))
    assert value == pytest.approx(divergence([1 / 2, 1 / 3, 1 / 6], [0.1, 0.3, 0.6]))
    assert "housing" in codes(found)["features_shifted"].text
    assert table_rows(render_html(found.results), "Features")[2][3:] == ["(empty)", "5.0%", "21.0%"]


def test_a_number_is_cut_at_the_baseline_s_deciles(tmp_path):
    table = loans(200) | {"age": [f"{value}%" for value in [*range(1, 101), *[95] * 100]]}
    found = run(table, {"features": "age", "baseline": baseline(tmp_path, age=np.arange(1, 101) / 100)})
    assert found.find("feature_psi", subset="feature=age").value == pytest.approx(
        divergence([0.05] * 9 + [0.55], [0.1] * 10)
    )
    assert table_rows(render_html(found.results), "Features")[2][3] == "Above 0.905"


def test_a_feature_that_was_constant_can_move(tmp_path):
    found = run(loans() | {"flag": [0, 1] * 200}, {"features": "flag", "baseline": baseline(tmp_path, flag=[0] * 50)})
    assert found.find("feature_psi", subset="feature=flag").value == pytest.approx(divergence([0.5, 0.5], [1, 0.01]))


def test_features_that_cannot_be_compared(tmp_path):
    found = run(loans(), {"features": ["site", "amount"], "baseline": baseline(tmp_path, site=["north", "south"])})
    assert "amount" in codes(found)["baseline_lacks_features"].text
    assert found.find("information_value", subset="feature=amount").value > 0
    with pytest.raises(InputError, match="'amount' holds text, such as 'unknown'"):
        run(loans() | {"amount": ["unknown", *map(str, range(399))]}, {"features": "amount"})


def test_weights_count_as_counts_do_but_allow_no_test():
    table = loans()
    counted, weighted = (
        run(table, {"features": ["site", "points"]}, {key: "w", "period": "year"}) for key in ("count", "weight")
    )
    for metric, subset in (("information_value", "feature=site"), ("feature_psi", "year=2025;feature=points")):
        assert weighted.find(metric, subset=subset).value == pytest.approx(counted.find(metric, subset=subset).value)
    assert weighted.find("feature_psi", subset="year=2025;feature=points").p_value is None


def test_cutoffs_and_the_swap_set():
    criterion = {"metric": "bad_rate_approved", "model": "new", "at_most": 0.15}
    found = run(APPLICANTS, models=MODELS, criteria=[criterion])
    expected = {
        ("approval_rate", "old"): (70, 125),
        ("approval_rate", "new"): (80, 125),
        ("bad_rate_approved", "old"): (7, 70),
        ("bad_rate_approved", "new"): (4, 80),
        ("bad_rate_declined", "old"): (6, 30),
        ("swap_in", "new"): (20, 125),
        ("swap_out", "new"): (10, 125),
        ("bad_rate_swap_in", "new"): (1, 20),
        ("bad_rate_swap_out", "new"): (4, 10),
    }
    for (metric, model), counts in expected.items():
        (estimate,) = found.results.index.select(metric, model=model)
        assert (estimate.numerator, estimate.denominator) == counts
    assert found.verdict == "met"


def test_score_bands_keep_ties_together():
    rows = table_rows(render_html(run(APPLICANTS, models=MODELS).results), "Score bands of old")
    assert [row[:5] for row in rows[2:]] == [["1", "—", "550", "30", "6"], ["2", "550", "—", "70", "7"]]
