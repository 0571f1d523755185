"""Ranking, stability, concentration and migration."""

import math

import numpy as np
import pytest
from credit_support import GRADES, baseline, book, codes, findings, loans, run
from scipy import stats

from rocaudit.errors import InputError
from rocaudit.model.migrations import parse_results
from rocaudit.report.html import render_html

GRADED = {"grade": "grade", "pd": "pd"}
SCORECARD = [{"score": "points", "direction": "lower"}]
MOVED = GRADED | {"end_grade": "end", "exits": ["D"]}


def migrations(*extra):
    """The matrix [[70, 10, 20], [5, 30, 15], [2, 8, 30]], with ten defaults from the last grade."""
    pds = {"AAA": 0.01, "AA": 0.05, "B": 0.2}
    matrix = [[70, 10, 20], [5, 30, 15], [2, 8, 30]]
    lines = [(a, pds[a], 0, n, b) for a, row in zip(pds, matrix, strict=True) for b, n in zip(pds, row, strict=True)]
    return book(*lines, ("B", 0.2, 1, 10, "D"), *extra, names=("grade", "pd", "y", "n", "end"))


def test_the_auc_test_is_on_the_grades():
    # Grades 1 1 2 3 against 2 2 3 3: counting pairs gives an AUC of 3/4 and a DeLong variance of 7/192.
    grades = ["AAA", "AAA", "AA", "B", "AA", "AA", "B", "B"]
    table = {"y": [0, 0, 0, 0, 1, 1, 1, 1], "grade": grades, "points": [9, 8, 7, 6, 5, 4, 3, 2]}
    credit = {"grade": "grade", "grades": ["AAA", "AA", "B"], "initial_auc": 0.9, "initial_ks": 0.6}
    found = run(table, credit, models=SCORECARD)
    change, statistic = found.find("auc_change"), 0.15 / math.sqrt(7 / 192)
    assert (found.find("auc", "points").value, found.find("grade_auc").value) == (1, 0.75)
    assert (change.value, change.statistic, change.p_value) == pytest.approx(
        (-0.15, statistic, stats.norm.sf(statistic))
    )
    assert (found.find("gini_change").value, found.find("ks_change").value) == pytest.approx((-0.3, -0.1))


def test_without_grades_the_auc_test_is_on_the_first_score():
    found = run(loans(), {"initial_auc": 0.9}, models=SCORECARD)
    auc = found.find("auc", "points")
    assert found.find("auc_change", "points").statistic == pytest.approx((0.9 - auc.value) / auc.std_error)
    assert "it has fallen" in findings(found)


def test_grades_with_no_order_give_what_needs_none(tmp_path):
    credit = {"grade": "grade", "baseline": baseline(tmp_path, grade=GRADES * 5), "initial_auc": 0.7}
    found = run(loans(), credit | {"end_grade": "end", "exits": "D"}, models=SCORECARD)
    for metric in ("grade_auc", "auc_change", "bandwidth_upper", "downgraded", "migration_reversals"):
        assert found.find(metric).value is None
        assert "credit.grades" in found.find(metric).note
    assert all(found.find(metric).value is not None for metric in ("psi", "herfindahl", "grade_unchanged"))


def test_grades_at_one_pd_tie_in_the_auc_and_have_no_bandwidth():
    table = loans(4000)
    table["pd"] = np.maximum(table["pd"], 0.07)
    found = run(table, MOVED)
    assert found.find("grade_auc").value == pytest.approx(found.find("auc", "pd").value)
    assert "equal PDs leave the order of AA and AAA open" in found.find("bandwidth_lower").note


def test_grades_absent_from_the_baseline_or_from_the_data(tmp_path):
    table = book(("A", 0.1, 0, 50), ("A", 0.1, 1, 10), ("C", 0.3, 1, 40))
    found = run(table, GRADED | {"baseline": baseline(tmp_path, grade=["A"] * 40 + ["B"] * 10)})
    shares = [(0.6, 0.8), (0.5 / 100, 0.2), (0.4, 0.5 / 50)]
    assert found.find("psi").value == pytest.approx(sum((p - q) * math.log(p / q) for p, q in shares))
    assert "half an observation" in found.find("psi").note
    assert found.find("psi_critical").value == pytest.approx(0.03 * stats.chi2.isf(0.05, 2))
    # All three grades count: Σ R² is 0.52 now, and was 0.68.
    assert found.find("herfindahl").value == pytest.approx(1 + math.log(0.52, 3))
    assert found.find("concentration_cv_initial").value == pytest.approx(math.sqrt(3 * 0.68 - 1))


def test_score_psi_in_any_profile_with_bins_from_the_baseline(tmp_path):
    rng = np.random.default_rng(3)
    then, now = rng.normal(size=500), rng.normal(0.4, 1, 300)
    path = baseline(tmp_path, s=[*then, ""], other=[0] * 501)
    table = {"y": rng.integers(2, size=300), "s": now, "t": now}
    found = run(table, {"baseline": path}, models=[{"score": "s"}, {"score": "t"}], profile="clinical")
    ordered = np.sort(then)
    shares = np.histogram(now, [-np.inf, *(ordered[49:-1:50] + ordered[50::50]) / 2, np.inf])[0] / 300
    assert found.find("score_psi", "s").value == pytest.approx(((shares - 0.1) * np.log(shares / 0.1)).sum())
    edges = [edge.value for edge in found.results.index.select("bin_edge", model="s")]
    # They are stored to six digits.
    assert edges == pytest.approx((ordered[49:-1:50] + ordered[50::50]) / 2, rel=1e-5)
    assert [found.find("current_share", "s", at=f"bin={n}").value for n in range(1, 11)] == pytest.approx(shares)
    assert "1 row without this score" in found.find("score_psi", "s").note
    assert found.results.index.find("score_psi", "t") is None


def test_a_baseline_without_grades_says_so(tmp_path):
    found = run(loans(), GRADED | {"baseline": baseline(tmp_path, pd=[0.02, 0.3])})
    assert (found.find("psi").value, found.find("psi").note) == (
        None,
        "Not estimable: the baseline has no column of grades.",
    )


def test_the_concentration_test_says_when_it_cannot_reject():
    table = book(("A", 0.1, 0, 50), ("B", 0.2, 0, 25), ("C", 0.3, 1, 25))
    credit = GRADED | {"grades": list("ABCD"), "traffic_lights": {"p_value": {"amber": 0.05, "red": 0.01}}}
    able, unable = (run(table, credit | {"initial_cv": cv}) for cv in (0.02, 0.6))
    assert able.find("herfindahl").p_value == pytest.approx(stats.norm.sf(math.sqrt(3) * (1 - 0.02 * math.sqrt(2))))
    assert "crowd into fewer grades" in findings(able)
    assert "No spread over these grades" in unable.find("herfindahl").note
    assert unable.results.index.get("herfindahl").light is None


def test_migration_counts_exits_in_the_totals_but_not_the_bandwidths():
    found = run(migrations(), MOVED)
    cells = found.results.index.select("migration_share")
    assert [cell.numerator for cell in cells] == [70, 10, 20, 0, 5, 30, 15, 0, 2, 8, 30, 10]
    assert found.find("migration_share", subset="grade=B", at="to=D").value == 10 / 50
    assert (found.find("bandwidth_upper").value, found.find("bandwidth_lower").value) == pytest.approx(
        (65 / 75, 17 / 25)
    )
    assert [found.find(key).numerator for key in ("upgraded", "grade_unchanged", "downgraded", "left_scale")] == [
        15,
        130,
        45,
        10,
    ]
    assert found.find("migration_z", subset="grade=B", at="to=AAA").statistic == pytest.approx(6 / math.sqrt(9.28))
    smallest, reversals = stats.norm.cdf(-10 / math.sqrt(29)), found.find("migration_reversals")
    assert found.find("migration_z", subset="grade=AAA", at="to=B").p_value == pytest.approx(smallest)
    assert (reversals.value, reversals.denominator, reversals.p_value) == (1, 6, pytest.approx(6 * smallest))


def test_a_grade_that_occurs_only_at_the_end_needs_the_plans_scale():
    table = migrations(("B", 0.2, 0, 5, "C"), ("B", 0.2, 0, 3, ""))
    with pytest.raises(InputError, match="'C', which is neither a known grade nor an exit"):
        run(table, MOVED)
    found = run(table, MOVED | {"grades": GRADES})
    assert found.find("bandwidth_upper").value == pytest.approx(70 / (3 * 30 + 2 * 15 + 2 * 5))
    assert found.find("left_scale").numerator == 13


def test_a_grade_that_occurs_only_in_the_baseline_has_no_place_by_pd(tmp_path):
    found = run(migrations(), MOVED | {"baseline": baseline(tmp_path, grade=["AAA", "A", "B"])})
    assert "A cannot be placed by PD" in found.find("bandwidth_upper").note
    assert found.find("grade_auc").value == pytest.approx(found.find("auc", "pd").value)


def test_a_borrower_cannot_start_in_an_exit():
    with pytest.raises(InputError, match="rows of the data start in that grade"):
        run(migrations(("D", 1, 1, 2, "D")), MOVED)


@pytest.mark.parametrize(("end", "movers"), [("1.1", 10), ("1.10", 30), ("02", 5), ("CCC/C", 15)])
def test_a_criterion_names_a_grade_as_text(end, movers):
    grades, moved = ["A", "1.1", "1.10", "02", "CCC/C"], [40, 10, 30, 5, 15]
    lines = [
        ("A", 0.1, y, n, grade) for grade, size in zip(grades, moved, strict=True) for y, n in ((0, size - 1), (1, 1))
    ]
    criterion = {"metric": "migration_share", "subset": "grade=A", "at": f"to={end}", "at_most": 0.2, "on": "estimate"}
    credit = GRADED | {"grades": grades, "end_grade": "end"}
    found = run(book(*lines, names=("grade", "pd", "y", "n", "end")), credit, criteria=[criterion])
    stored = parse_results(found.results.model_dump_json().encode())
    (judged,) = stored.criteria
    assert (judged.estimate.at, judged.estimate.numerator, judged.met) == ((("to", end),), movers, movers <= 20)
    assert f"grade A, to {end}<" in render_html(stored)


@pytest.mark.parametrize(
    ("limits", "words", "warning"),
    [
        (None, "by convention a moderate shift", "above 0.10 "),
        ({"amber": 0.05, "red": 0.15}, "by the plan’s limits a large shift", "above 0.05 "),
        ({"amber": 0.2, "red": 0.3}, "by the plan’s limits a small shift", None),
    ],
)
def test_the_plans_psi_limits_replace_the_conventional_ones(limits, words, warning, tmp_path):
    credit = GRADED | {"baseline": baseline(tmp_path, grade=["A", "B"] * 500), "traffic_lights": {"psi": limits}}
    found = run(book(("A", 0.1, 0, 700), ("B", 0.2, 1, 300)), credit)
    assert found.find("psi").value == pytest.approx(0.2 * math.log(7 / 3))
    assert words in codes(found)["psi"].text
    assert warning in codes(found)["population_shifted"].text if warning else "population_shifted" not in codes(found)
    assert ("By convention a PSI" in render_html(found.results)) == (limits is None)
