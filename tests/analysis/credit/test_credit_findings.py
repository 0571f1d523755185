"""What reaches page one from periods, the back-test and stability."""

import numpy as np
import pytest
from credit_support import baseline, book, codes, loans, run
from scipy import special, stats
from sklearn.metrics import roc_auc_score

from rocaudit.report.html import render_html

GRADED = {"grade": "grade", "pd": "pd"}
LIGHTS = {"traffic_lights": {"p_value": {"amber": 0.05, "red": 0.01}, "psi": {"amber": 0.1, "red": 0.25}}}
QUARTERS = np.array([f"{year}-Q{quarter}" for year in (2024, 2025) for quarter in (1, 2, 3, 4)])


def quarters(latest_gap, rows=400):
    """Scores whose classes lie 1.3 apart in seven quarters, and `latest_gap` apart in the eighth."""
    rng, quarter = np.random.default_rng(1), np.repeat(QUARTERS, rows)
    y = (rng.random(8 * rows) < 0.2).astype(int)
    score = rng.standard_normal(8 * rows) + y * np.where(quarter == QUARTERS[-1], latest_gap, 1.3)
    return {"y": y, "s": score, "call": (score > 0.6).astype(int), "quarter": quarter}


def counted(*cells, names):
    """A table from lines that end with a PD, the borrowers and their defaults."""
    lines = [(*keys, y, n) for *keys, size, defaults in cells for y, n in ((1, defaults), (0, size - defaults)) if n]
    return book(*lines, names=(*names, "pd", "y", "n"))


@pytest.mark.parametrize("profile", ["general", "clinical", "credit"])
def test_a_collapse_in_the_latest_period_is_a_warning_with_no_reassurance(profile):
    table = quarters(0)
    found = run(table, {"initial_auc": 0.79}, {"period": "quarter"}, [{"score": "s"}], profile=profile)
    assert codes(found)["latest_period_worse"].kind == "warning"
    assert found.find("auc_change", "s").p_value > 0.05
    assert "auc_not_fallen" not in codes(found)
    parts = [(table["y"][rows], table["s"][rows]) for rows in (table["quarter"] == name for name in QUARTERS)]
    aucs, sizes = [roc_auc_score(*part) for part in parts], [y.sum() * (1 - y).sum() / len(y) for y, _ in parts]
    change = found.find("auc_latest_change", "s")
    assert change.value == pytest.approx(aucs[-1] - np.average(aucs[:-1], weights=sizes[:-1]))
    assert change.upper < -0.2


@pytest.mark.parametrize(("gap", "warned"), [(0, True), (1.3, False), (3, False)])
@pytest.mark.parametrize("model", [{"prediction": "call"}, {"score": "s", "threshold": 0.6}])
def test_rates_at_a_given_rule_warn_only_of_a_fall(model, gap, warned):
    found = run(quarters(gap), data={"period": "quarter"}, models=[model], profile="general")
    assert ("latest_period_worse" in codes(found)) == warned


@pytest.mark.parametrize(("sites", "warned"), [(3, False), (40, True)])
def test_a_fall_in_a_rate_needs_as_many_sites_as_the_rates_own_interval(sites, warned):
    table = quarters(0) | {"site": np.arange(3200) % sites}
    data = {"period": "quarter", "cluster": "site", "cluster_kind": "site"}
    found = run(table, data=data, models=[{"prediction": "call"}], profile="general")
    assert (found.find("sensitivity", "call").lower is not None) == warned
    assert ("latest_period_worse" in codes(found)) == warned


def test_a_period_without_outcomes_does_not_hide_the_fall_before_it():
    table = quarters(0)
    table = {name: [*column, *column[:50]] for name, column in table.items()}
    table["y"][-50:], table["quarter"][-50:] = [None] * 50, ["2026-Q1"] * 50
    assert "latest_period_worse" in codes(run(table, data={"period": "quarter"}, models=[{"score": "s"}]))


def test_a_shift_of_scores_and_prevalence_between_periods_is_no_fall():
    table = quarters(1.3, rows=2000)
    high = np.isin(table["quarter"], QUARTERS[:4])
    kept = high | (table["y"] == 0) | (np.arange(len(high)) % 4 == 0)
    table["s"] += 3 * high
    found = run({name: column[kept] for name, column in table.items()}, None, {"period": "quarter"}, [{"score": "s"}])
    assert found.find("auc_latest_change", "s").value == pytest.approx(0, abs=0.05)
    assert "latest_period_worse" not in codes(found)


def test_stability_counts_rows_without_an_outcome(tmp_path):
    table = loans(2000)
    credit = {"grade": "grade", "baseline": baseline(tmp_path, grade=table["grade"], p=table["p"])}
    declined = table | {"y": [None if grade == "C" else y for y, grade in zip(table["y"], table["grade"], strict=True)]}
    whole, found = (run(rows, credit, models=[{"score": "p"}]) for rows in (table, declined))
    assert (found.find("psi").value, found.find("score_psi", "p").value) == (0, 0)
    assert found.find("herfindahl").value == pytest.approx(whole.find("herfindahl").value)
    assert "population_shifted" not in codes(found)


@pytest.mark.parametrize("data", [{}, {"id": "borrower"}, {"weight": "w"}])
def test_a_shifted_period_without_outcomes_is_shown_and_warned_of(data):
    table = loans(2000)
    late = table["year"] == "2025"
    table["p"][late] *= 2
    table["y"] = [None if is_late else y for y, is_late in zip(table["y"], late, strict=True)]
    table["p"][:6] = np.nan
    found = run(table, {"grade": "grade"}, {"period": "year"} | data, [{"score": "p"}])
    assert (found.find("n", subset="year=2025").value, found.find("n_scored", subset="year=2025").value) == (0, 1000)
    assert found.find("score_psi", "p", subset="year=2025").value > 0.25
    assert codes(found)["population_shifted"].kind == "warning"


def test_a_segment_whose_pd_is_too_low_takes_the_reassurance_away():
    table = counted(("retail", 0.02, 7500, 200), ("firms", 0.08, 2500, 140), names=["book"])
    found = run(table, {"pd": "pd"}, {"groups": ["book"]})
    assert found.find("default_rate").p_value > 0.5
    exact = found.find("default_rate", subset="book=retail", method="binomial")
    # It is the first of two segments, which are one of two families.
    assert exact.p_adjusted == pytest.approx(4 * stats.binom.sf(199, 7500, 0.02))
    assert codes(found)["pd_too_low"].kind == "warning"
    assert "pd_not_rejected" not in codes(found)
    assert "pd_not_rejected" in codes(run(table, {"pd": "pd"}))


def test_segments_are_tested_by_period_where_borrowers_recur():
    table = loans(4000)
    table["pd"] = np.where(table["site"] == "north", table["pd"] / 2, table["pd"] * 2.5)
    found = run(table, {"pd": "pd"}, {"groups": ["site"], "period": "year", "id": "borrower"})
    assert found.find("default_rate", subset="year=2025").p_value > 0.5
    assert found.find("default_rate", subset="year=2025;site=north", method="binomial").p_adjusted < 0.001
    assert "pd_too_low" in codes(found)


def test_lists_of_periods_start_with_the_latest():
    found = run(
        counted(*((name, 0.02, 1000, 60) for name in QUARTERS), names=["q"]), {"pd": "pd"} | LIGHTS, {"period": "q"}
    )
    latest_first = list(QUARTERS[::-1])
    for code in ("pd_too_low", "red_light"):
        assert [key.subset[0][1] for key in codes(found)[code].evidence if key.subset] == latest_first
    assert sorted(QUARTERS, key=codes(found)["red_light"].text.index) == latest_first
    table = render_html(found.results).split("Default rates by period</caption>")[1]
    assert sorted(QUARTERS, key=table.index) == latest_first


def test_a_red_light_is_a_fact_and_needs_no_confirmation():
    table = counted(("A", 0.0001, 20, 0), ("B", 0.01, 100, 4), ("C", 0.2, 500, 90), names=["grade"])
    table["pd"][0] = 0.000001
    found = run(table, GRADED | LIGHTS)
    assert found.find("default_rate", subset="grade=A").p_value < 0.01
    assert codes(found)["red_light"].kind == "result"
    assert not {"pd_too_low", "pd_not_rejected"} & set(codes(found))


@pytest.mark.parametrize(("defaults", "warned"), [(60, True), (36, False)])
def test_an_inversion_of_grades_is_a_warning_if_fisher_confirms_it(defaults, warned):
    table = counted(("A", 0.01, 1000, 9), ("B", 0.06, 1000, defaults), ("D", 0.07, 1000, 30), names=["grade"])
    found = run(table, GRADED | {"grades": ["A", "B", "C", "D"]})
    expected = stats.fisher_exact([[defaults, 1000 - defaults], [30, 970]], alternative="greater").pvalue
    test = found.find("grade_inversion", subset="grade=B")
    assert (test.p_value, test.p_adjusted) == pytest.approx((expected, 2 * expected))
    assert ("grades_inverted" in codes(found)) == warned


@pytest.mark.parametrize("graded", [True, False])
def test_rows_in_default_at_the_start_change_none_of_the_ecbs_tests(graded):
    table = loans()
    in_default = {name: column[:40] for name, column in table.items()}
    in_default |= {"y": np.ones(40, int), "pd": np.ones(40), "grade": np.full(40, "X"), "end": np.full(40, "X")}
    both = {name: np.concatenate([column, in_default[name]]) for name, column in table.items()}
    credit = {"pd": "pd", "initial_auc": 0.8, "exposure": "amount"}
    keys = [("default_rate", ""), ("exposure", ""), ("auc_change", "" if graded else "pd")]
    if graded:
        credit |= {"grade": "grade", "end_grade": "end", "exits": "D", "initial_cv": 0.1}
        keys += [(metric, "") for metric in ("grade_auc", "herfindahl", "herfindahl_exposure", "bandwidth_upper")]
    without, found = run(table, credit), run(both, credit)
    for key in keys:
        assert (found.find(*key).value, found.find(*key).p_value) == pytest.approx(
            (without.find(*key).value, without.find(*key).p_value)
        )
    assert found.find("in_default_at_start").value == 40
    assert ("in_default_at_start" in codes(found), "in_default_at_start" in codes(without)) == (True, False)


@pytest.mark.parametrize("state", ["Default", "Ausfall"])
def test_a_label_that_disagrees_with_the_end_state_is_accounted_for(state):
    table = loans()
    table["end"] = np.where(table["end"] == "D", state, table["end"])
    credit = GRADED | {"end_grade": "end", "exits": [state, "Repaid"]}
    assert "default_counts_differ" not in codes(run(table, credit))
    table["end"][np.flatnonzero(table["y"])[:5]] = "C"
    table["end"][np.flatnonzero(table["y"] == 0)[:12]] = [state] * 2 + ["Repaid"] * 10
    found = run(table, credit)
    assert (found.find("default_by_label_only").value, found.find("default_by_end_state_only").value) == (5, 2)
    assert codes(found)["default_counts_differ"].kind == "warning"


def test_a_default_rate_has_the_exact_interval_and_the_jeffreys_test():
    found = run(counted((0.01, 200, 3), names=[]), {"pd": "pd"})
    rate = found.find("default_rate")
    assert rate.interval == pytest.approx(tuple(stats.binomtest(3, 200).proportion_ci()))
    assert rate.p_value == pytest.approx(stats.beta.cdf(0.01, 3.5, 197.5))
    assert found.find("default_rate", method="jeffreys").lower == pytest.approx(stats.beta.ppf(0.025, 3.5, 197.5))


@pytest.mark.parametrize(("scale", "warned"), [(1, False), (100, True)])
def test_concentration_warns_only_beyond_sampling_error(scale, warned):
    cells = [(name, 0.1, size * scale, 2 * scale) for name, size in zip("ABCD", (30, 25, 25, 20), strict=True)]
    found = run(counted(*cells, names=["grade"]), GRADED | {"initial_cv": 0.01})
    assert found.find("herfindahl").p_value < 0.05
    assert ("concentration_risen" in codes(found)) == warned


@pytest.mark.parametrize(("movers", "warned"), [(1, False), (20, True)])
def test_long_moves_warn_only_by_the_exact_test(movers, warned):
    lines = [("A", "C", 0.01, 0, movers), ("B", "B", 0.05, 0, 50), ("C", "C", 0.1, 0, 50), ("C", "D", 0.1, 1, 5)]
    found = run(book(*lines, names=("grade", "end", "pd", "y", "n")), GRADED | {"end_grade": "end", "exits": "D"})
    assert found.find("migration_reversals").p_value < 0.05
    assert ("migration_irregular" in codes(found)) == warned


@pytest.mark.parametrize(
    ("rows", "slope", "code"),
    [(5000, 1, "calibrated"), (5000, 0.7, "miscalibrated"), (100, 1, "calibration_unclear")],
)
def test_calibration_is_asserted_only_on_evidence(rows, slope, code):
    rng = np.random.default_rng(2)
    log_odds = rng.normal(-1, 1.2, rows)
    table = {"y": (rng.random(rows) < special.expit(slope * log_odds)).astype(int), "p": special.expit(log_odds)}
    found = codes(run(table, models=[{"score": "p"}], profile="general"))
    assert {"calibrated", "miscalibrated", "calibration_unclear"} & set(found) == {code}


@pytest.mark.parametrize(("missed", "size", "warned"), [(1, 1, False), (8, 10, True)])
def test_one_stray_case_in_a_rare_level_is_no_difference(missed, size, warned):
    lines = [("big", 1, 1, 294), ("big", 1, 0, 6), ("big", 0, 0, 300), ("rare", 1, 0, missed)]
    lines += [("rare", 1, 1, size - missed), ("rare", 0, 0, 5)]
    table = book(*(line for line in lines if line[-1]), names=("site", "y", "call", "n"))
    found = run(table, data={"groups": ["site"]}, models=[{"prediction": "call"}], profile="general")
    expected = stats.fisher_exact([[missed, size - missed], [6, 294]], alternative="greater").pvalue
    assert found.find("sensitivity_heterogeneity", "call", subset="site").p_value == pytest.approx(2 * expected)
    assert ("subgroups_differ" in codes(found)) == warned


def test_a_subgroup_difference_rests_on_mover_and_keeps_delong_beside_it():
    found = run(loans(), data={"groups": ["site"]}, models=[{"score": "p"}], profile="general")
    north, south = (found.find("auc", "p", subset=f"site={name}") for name in ("north", "south"))
    where = {"subset": "site=north", "at": "against=south"}
    difference = found.find("auc_subgroup_difference", "p", **where)
    reach = np.hypot(north.value - north.lower, south.upper - south.value)
    assert difference.lower == pytest.approx(north.value - south.value - reach)
    assert (difference.p_value < 0.05) == (difference.lower > 0 or difference.upper < 0)
    delong = found.find("auc_subgroup_difference", "p", method="delong_unpaired", **where)
    assert not delong.primary
    assert delong.statistic == pytest.approx(difference.value / np.hypot(north.std_error, south.std_error))


def test_calibration_over_all_rows_is_no_reassurance_above_a_segment_whose_pd_is_too_low():
    cells = [("retail", pd, 20_000, round(20_000 * pd * 1.15)) for pd in (0.02, 0.1)]
    cells += [("firms", pd, 20_000, round(20_000 * pd * 0.85)) for pd in (0.02, 0.1)]
    table = counted(*cells, names=["book"])
    assert "calibrated" in codes(run(table, {"pd": "pd"}))
    assert {"calibrated", "pd_too_low"} & set(codes(run(table, {"pd": "pd"}, {"groups": ["book"]}))) == {"pd_too_low"}
