import numpy as np
import pytest
from credit_support import book, codes, loans, run
from scipy import stats
from support import reference_case

import rocaudit
from rocaudit.errors import InputError
from rocaudit.model.keys import level
from rocaudit.report.figures import backtest
from rocaudit.report.html import render_html

GRADED = {"grade": "grade", "pd": "pd"}
# The alphabet would put AA before AAA, and AAA has no default.
BOOK = book(("AAA", 0.01, 0, 50), ("AA", 0.1, 0, 84), ("AA", 0.1, 1, 16), ("C", 0.2, 0, 168), ("C", 0.2, 1, 32))
ON_P = {"metric": "default_rate", "on": "p_value", "at_least": 0.05}


def grade_names(validation):
    return [rate.subset[0][1] for rate in validation.results.index.select("default_rate") if rate.subset]


def test_the_reference_case_agrees_with_r():
    case = reference_case("credit")
    credit = {"grade": "grade", "pd": "grade_pd", "initial_auc": 0.78}
    credit["baseline"] = str(case["path"].with_name("credit_train.csv"))
    plan = {"data": {"label": "status", "positive": "bad"}, "models": [{"score": "champion"}], "credit": credit}
    found = rocaudit.validate(case["path"], plan=plan, n_resamples=200)
    expected = case["values"]["credit"]
    for grade in expected["grades"]:
        where = {"subset": f"grade={grade['grade']}"}
        rate = found.find("default_rate", method="jeffreys", **where)
        assert (rate.method, rate.numerator, rate.denominator) == ("jeffreys", grade["defaults"], grade["n"])
        assert rate.p_value == pytest.approx(grade["jeffreys_p"], rel=1e-10)
        assert found.find("default_rate", method="binomial", **where).p_value == pytest.approx(
            grade["binomial_p"], rel=1e-10
        )
    assert found.find("psi").value == pytest.approx(expected["psi"], rel=1e-10)
    terms = [found.find("psi_term", at=f"grade={grade['grade']}").value for grade in expected["grades"]]
    assert terms == pytest.approx([grade["psi_term"] for grade in expected["grades"]], rel=1e-8)


def test_the_portfolio_is_tested_at_its_mean_pd():
    found = run(BOOK, GRADED)
    assert found.find("mean_pd").value == pytest.approx(50.5 / 350)
    assert found.find("default_rate").p_value == pytest.approx(stats.beta.cdf(50.5 / 350, 48.5, 302.5))
    assert found.find("grade_chi_square").statistic == pytest.approx(0.25 / 0.495 + 36 / 9 + 64 / 32)


def test_a_grade_without_defaults_and_an_empty_one():
    found = run(BOOK, GRADED | {"grades": ["AAA", "AA", "B", "C"]})
    clean, empty = (found.find("default_rate", subset=f"grade={name}") for name in ("AAA", "B"))
    assert (clean.value, clean.lower, clean.p_value) == (0, 0, pytest.approx(stats.beta.cdf(0.01, 0.5, 50.5)))
    assert found.find("default_rate", subset="grade=AAA", method="binomial").p_value == 1
    assert (empty.value, empty.p_value, empty.denominator) == (None, None, 0)
    assert "no borrowers" in empty.note
    assert found.find("grade_chi_square").df == 3


def test_grades_follow_their_pds_or_the_plan():
    assert grade_names(run(BOOK, GRADED)) == ["AAA", "AA", "C"]
    backwards = run(BOOK, GRADED | {"grades": ["C", "AA", "AAA"]})
    assert grade_names(backwards) == ["C", "AA", "AAA"]
    assert "pds_out_of_order" in codes(backwards)


def test_a_grade_off_the_plans_scale_is_refused():
    with pytest.raises(InputError, match=r"'C' is in the data but not in credit\.grades"):
        run(BOOK, GRADED | {"grades": ["AAA", "AA"]})


def test_only_the_first_models_probability_supplies_the_pd():
    table = loans()
    found = run(table, {"grade": "grade"}, models=[{"score": "p"}])
    assert found.find("mean_pd", subset="grade=B").value == pytest.approx(table["p"][table["grade"] == "B"].mean())
    scorecard = run(table, {"grade": "grade"}, models=[{"score": "points", "direction": "lower"}, {"score": "p"}])
    rate = scorecard.find("default_rate")
    assert (rate.value, rate.p_value) == (table["y"].mean(), None)
    assert "credit.pd" in rate.note


def test_worst_case_scores_are_not_taken_as_pds():
    table = loans()
    table["p"][np.flatnonzero(table["y"] == 0)[:30]] = np.nan
    found = run(table, data={"missing": "worst_case"}, models=[{"score": "p"}], criteria=[ON_P])
    assert (found.find("default_rate").p_value, found.verdict) == (None, "not_met")


def test_criteria_judge_the_jeffreys_p_value():
    # In AA, the Jeffreys p is 0.029 and the binomial 0.040.
    criteria = [ON_P, ON_P | {"subset": "grade=AA", "at_least": 0.035}, {**ON_P, "metric": "grade_chi_square"}]
    assert stats.beta.cdf(0.1, 16.5, 84.5) < 0.035 < stats.binom.sf(15, 100, 0.1)
    assert [judgement.met for judgement in run(BOOK, GRADED, criteria=criteria).criteria] == [True, False, True]


def test_exposure_and_segments():
    table = loans()
    found = run(table, GRADED | {"exposure": "amount"}, {"groups": ["site", "grade"]})
    for column, name in (("site", "north"), ("grade", "C")):
        rows, subset = table[column] == name, f"{column}={name}"
        assert found.find("default_rate", subset=subset).value == pytest.approx(table["y"][rows].mean())
        share = found.find("exposure_defaulted", subset=subset)
        assert (share.numerator, share.denominator) == (
            table["amount"][rows] @ table["y"][rows],
            table["amount"][rows].sum(),
        )


@pytest.mark.parametrize(
    "data", [{"id": "borrower"}, {"cluster": "borrower"}, {"id": "borrower", "cluster": "borrower"}]
)
def test_borrowers_who_recur_are_tested_period_by_period(data):
    table = loans()
    credit = GRADED | {"initial_auc": 0.8, "initial_cv": 0.1, "end_grade": "end", "exits": "D"}
    pooled = run(table, credit, data | {"period": "year"})
    alone = run({name: column[table["year"] == "2025"] for name, column in table.items()}, credit)
    for metric in ("default_rate", "grade_chi_square", "auc_change", "herfindahl", "migration_reversals"):
        assert pooled.find(metric).p_value is None
        assert "recur" in pooled.find(metric).note
        assert pooled.find(metric, subset="year=2025").p_value == pytest.approx(alone.find(metric).p_value)
    in_grade = pooled.find("default_rate", subset="year=2025;grade=B").p_value
    assert in_grade == pytest.approx(alone.find("default_rate", subset="grade=B").p_value)
    assert ("id_recurs" in codes(pooled)) == ("cluster" not in data)


@pytest.mark.parametrize("data", [{"weight": "w"}, {"cluster": "borrower"}])
def test_weights_and_clusters_give_an_interval_and_no_binomial_test(data):
    table = loans()
    found = run(table, GRADED, data)
    rate = found.find("default_rate")
    assert rate.value == pytest.approx(np.average(table["y"], weights=table["w"] if "weight" in data else None))
    assert (rate.method, rate.p_value, found.find("grade_chi_square").p_value) == (
        found.find("prevalence").method,
        None,
        None,
    )
    assert rate.interval


def test_a_case_control_sample_has_no_default_rate():
    assert run(BOOK, GRADED, {"sampling": "case_control"}).find("default_rate").value is None


def test_lights_come_only_from_the_plan():
    assert not any(estimate.light for estimate in run(BOOK, GRADED).results.estimates)
    results = run(BOOK, GRADED | {"traffic_lights": {"p_value": {"amber": 0.4, "red": 0.035}}}).results
    lights = [results.index.get("default_rate", subset=level("grade", name)).light for name in ("AAA", "AA", "C")]
    assert lights == ["green", "red", "green"]
    assert results.index.get("grade_chi_square").light == "amber"
    page = render_html(results)
    assert ">Amber<" in page
    assert "the plan’s limits" in page


def test_the_chart_of_grades_keeps_a_rate_of_zero_apart():
    (axes,) = backtest.grades(run(BOOK, GRADED).results, "small").axes
    assert axes.get_ylabel().startswith("Default rate")
    assert list(axes.lines[0].get_ydata()) == [0, 0.16, 0.16]
    assert (axes.get_ylim()[0], axes.get_yticks()[0]) == (0, 0)
