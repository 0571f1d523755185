"""The calibration and decision-curve sections, from a table to the page."""

import re

import numpy as np
import pytest
from scipy import special
from support import reference_case, reference_validation, section_of, simulated, text_of, validated

from rocaudit.report.html import render_html


def section_text(found, name):
    return text_of(section_of(render_html(found.results), name))


def findings(results):
    return [(finding.kind, finding.text) for finding in results.findings if finding.section == "calibration"]


def bent(p):
    """A bend that is even in the log odds and sums to nothing, so that O/E and slope stay ideal."""
    wave, spread = np.cos(2 * special.logit(p)), p * (1 - p)
    return p + 0.5 * spread * (wave - np.average(wave, weights=spread))


def with_risk(true_risk, rows=4000):
    rng = np.random.default_rng(1)
    p = special.expit(rng.normal(0, 1.3, rows))
    return {"y": (rng.random(rows) < true_risk(p)).astype(int), "a": p}


@pytest.mark.parametrize("name", ["pima", "credit"])
def test_the_reference_cases(name):
    results = reference_validation(name)
    for model, values in reference_case(name)["values"]["models"].items():
        expected = values["calibration"]
        for metric in ("brier", "log_loss", "observed_over_expected"):
            assert results.find(metric, model).value == pytest.approx(expected[metric], abs=1e-9)
        for key in ("intercept", "slope"):
            found = reference_validation(name).find(f"calibration_{key}", model, method="logistic_wald")
            fit = expected[key]
            numbers = [fit["estimate"], fit["se"], *fit["ci"]]
            assert [found.value, found.std_error, *found.interval] == pytest.approx(numbers, abs=1e-9)
        for metric, value in expected["lowess"].items():
            assert results.find(metric, model).value == pytest.approx(value, abs=1e-7)

        found, test = results.find("spiegelhalter", model), expected["spiegelhalter"]
        assert [found.statistic, found.p_value] == pytest.approx([test["z"], test["p"]], abs=1e-9)
        found, test = results.find("hosmer_lemeshow", model), expected["hosmer_lemeshow"]
        numbers = [test["chi2"], test["groups"], test["p_external"]]
        assert [found.statistic, found.df, found.p_value] == pytest.approx(numbers, abs=1e-9)
        groups = [results.find("group_rate", model, at=f"group={number}") for number in range(1, 11)]
        assert [(g.numerator, g.denominator) for g in groups] == list(zip(test["observed"], test["n"], strict=True))

        for point in expected["net_benefit"]:
            at = f"threshold={point['threshold']}"
            keys = (("net_benefit", model), ("net_benefit_treat_all",), ("net_benefit_gain", model))
            numbers = [point["model"], point["treat_all"], point["model"] - point["treat_all"]]
            assert [results.find(*key, at=at).value for key in keys] == pytest.approx(numbers, abs=1e-9)


def test_the_weighted_reference_case():
    results = reference_validation("weights")
    for model, values in reference_case("weights")["values"]["models"].items():
        for metric, value in values["calibration"].items():
            assert results.find(metric, model).value == pytest.approx(value, abs=1e-9)


def test_without_a_probability_the_section_says_why():
    results = validated(simulated(), [{"score": "a", "probability": False}])
    assert "is not assessed. No score is a probability" in section_text(results, "calibration")
    assert not results.results.index.select("brier")
    assert "decision_curve" not in results.results.analyses


@pytest.mark.parametrize(
    ("data", "reason"), [({"sampling": "case_control"}, "case-control"), ({"reference": "comparator"}, "comparator")]
)
def test_without_a_true_prevalence_there_are_reasons_and_no_numbers(data, reason):
    results = validated(simulated(), data=data)
    for estimate in (results.find("calibration_slope", "a"), results.find("net_benefit", "a", at="threshold=0.2")):
        assert estimate.value is None
        assert reason in estimate.note
    assert reason in section_text(results, "calibration")
    assert reason in section_text(results, "decision_curve")


@pytest.mark.parametrize(
    ("models", "names"),
    [
        (["a"], ["a", "b"]),
        ([{"name": "new", "score": "b"}], ["new"]),
        ([{"name": "b", "score": "a"}], ["b", "b (PD)"]),
        ([{"score": "b", "probability": False}], ["b"]),
    ],
)
def test_a_declared_pd_is_assessed_once(models, names):
    table = simulated()
    results = validated(table, models, profile="credit", credit={"pd": "b"})
    assert [brier.model for brier in results.results.index.select("brier")] == names
    assert results.find("brier", names[-1]).value == pytest.approx(np.mean((table["y"] - table["b"]) ** 2))
    assert "decision_curve" not in results.results.analyses


def test_a_result_that_counts_as_wrong_is_a_certain_and_wrong_one():
    table = simulated()
    absent = np.arange(300) < 6
    results = validated(table | {"a": np.where(absent, np.nan, table["a"])}, data={"missing": "worst_case"})
    p = np.where(absent, 1 - table["y"], table["a"])
    assert results.find("brier", "a").value == pytest.approx(np.mean((table["y"] - p) ** 2))
    benefit = np.mean((p >= 0.2) * np.where(table["y"], 1, -0.25))
    assert results.find("net_benefit", "a", at="threshold=0.2").value == pytest.approx(benefit)
    assert "exactly 0 or 1" in results.find("calibration_slope", "a").note
    assert re.search("exactly 0 or 1 .* a 6 6 .* certain and wrong", section_text(results, "further_results"))


@pytest.mark.parametrize(
    ("true_risk", "kind", "words"),
    [
        (lambda p: p, "result", "is well calibrated: O/E"),
        (lambda p: special.expit(special.logit(p) + 0.6), "warning", "too low (O/E"),
        (lambda p: special.expit(special.logit(p) / 2), "warning", "too extreme (slope"),
        (lambda p: 1 - p, "warning", "in reverse order"),
        (bent, "warning", "more than chance"),
    ],
)
def test_page_one_has_one_finding_that_names_the_fault(true_risk, kind, words):
    [(found, text)] = findings(validated(with_risk(true_risk)))
    assert found == kind
    assert words in text


def test_criteria_can_judge_calibration_and_net_benefit():
    criteria = [
        {"metric": "observed_over_expected", "at_least": 0.8, "at_most": 1.25},
        {"metric": "net_benefit_gain", "at": "threshold=0.3", "at_least": 0},
        {"metric": "hosmer_lemeshow", "on": "p_value", "at_least": 0.01},
        {"metric": "brier", "at_most": 0.1},
    ]
    results = validated(with_risk(lambda p: p), criteria=criteria)
    assert [judgement.met for judgement in results.criteria] == [True, True, True, False]


@pytest.mark.parametrize("p", [[0.0] * 4, [0.5] * 4, [0, 0, 1, 1], [1e-30, 1e-20, 1e-25, 1e-9]])
@pytest.mark.parametrize("data", [{}, {"cluster": "patient"}])
def test_degenerate_rows_give_the_same_keys_and_a_page(p, data):
    def keys(results):
        estimates = results.results.estimates
        return {e.key for e in estimates if e.method in ("lowess", "bounded_mean") or "group" in dict(e.at)}

    results = validated({"y": [0, 0, 1, 1], "a": p, "patient": [1, 1, 2, 2]}, data=data)
    assert keys(results) == keys(validated(simulated(), data=data))
    assert not re.search(r"\b(nan|inf|None)\b", section_text(results, "calibration"))


def test_a_few_high_probabilities_do_not_stretch_the_plot():
    table = with_risk(lambda p: p / 20)
    table["a"] = np.where(np.arange(4000) < 3, 0.9, table["a"] / 20)
    results = validated(table)
    assert max(results.results.curve("calibration", "a").x) < 0.05
    assert results.find("emax", "a").value > 0.1
    assert "stops short of its highest 20 rows" in section_text(results, "calibration")


def test_bands_hold_their_curves_and_only_three_are_drawn():
    table = simulated()
    table |= {"c": table["a"] ** 2, "d": table["b"] ** 2}
    results = validated(table, "abcd", data={"cluster": "patient"})
    assert [curve.model for curve in results.results.curves if curve.kind == "calibration"] == ["a", "b", "c"]
    assert results.find("calibration_slope", "d").interval
    decision = results.results.curve("net_benefit", "a")
    for curve in (results.results.curve("calibration", "a"), decision):
        assert (np.diff([curve.lower, curve.y, curve.upper], axis=0) >= 0).all()
    place = decision.x.index(0.3)
    interval = results.find("net_benefit", "a", at="threshold=0.3").interval
    assert (decision.lower[place], decision.upper[place]) == pytest.approx(interval, abs=1e-7)
    assert "band of the first model" in section_text(results, "decision_curve")


def test_a_model_named_after_the_pd_column_is_not_called_the_pds():
    table = simulated()
    table |= {"low": np.asarray(table["a"]) / 5}
    results = validated(table, [{"name": "b", "score": "low"}], profile="credit", credit={"pd": "b"})
    assert findings(results)[0][1].startswith("The probabilities of b are too low")
