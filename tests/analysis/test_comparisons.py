"""Differences between models, results by subgroup, and the warnings that a page could otherwise leave out."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from support import said, simulated, table_rows, text_of, validated

import rocaudit
from rocaudit.analysis.leads import explained
from rocaudit.model.estimate import Estimate
from rocaudit.report.html import render_html

TABLE = simulated(900)
Y = TABLE["y"] == 1
BOTH = [{"score": score, "threshold": 0.4} for score in "ab"]
AT = "threshold=0.4"
BLANK = np.arange(900) % 4 == 0
# The better model, a, gives no result for a quarter of the rows.
WITH_BLANKS = TABLE | {"a": np.where(BLANK, np.nan, TABLE["a"])}
WORST_CASE = {"missing": "worst_case"}


def test_blanks_in_the_comparator_do_not_put_the_worse_model_ahead():
    found = validated(WITH_BLANKS, BOTH[::-1], WORST_CASE | {"groups": "site"})
    assert found.find("auc", "a").value < found.find("auc", "b").value
    difference = found.find("auc_difference", "b", versus="a")
    aucs = [roc_auc_score(Y[~BLANK], TABLE[score][~BLANK]) for score in "ba"]
    assert difference.value == approx(aucs[0] - aucs[1])
    assert "leaves out 225 rows for which a gave no result" in difference.note
    assert found.find("sensitivity_difference", "b", versus="a", at=AT).value < 0
    assert found.find("auc_difference", "b", versus="a", subset="site=east").value < 0
    assert not said(found).get("ahead", "").startswith("The AUC of b")


def test_blanks_in_the_model_under_review_count_against_it_but_give_no_one_a_lead():
    found = validated(WITH_BLANKS, BOTH, WORST_CASE)
    assert found.find("auc_difference", "a", versus="b").upper < 0
    assert "ahead" not in said(found)
    assert "no lead is claimed" in said(found)["lead_by_absence"]


def test_blanks_give_no_test_of_three_models():
    omnibus = validated(WITH_BLANKS | {"c": TABLE["b"] ** 2}, "abc", WORST_CASE).find("auc_omnibus")
    assert (omnibus.p_value, "would pass for a difference" in omnibus.note) == (None, True)


@pytest.mark.parametrize(
    ("lower", "p", "codes"),
    [(0.01, 0.01, []), (-0.01, 0.2, []), (0.01, 0.2, ["only_interval_shows"]), (-0.01, 0.01, ["only_test_shows"])],
)
def test_a_note_says_why_an_interval_and_its_test_disagree(lower, p, codes):
    difference = Estimate("auc_difference", value=0.1, lower=lower, upper=0.2, p_value=p)
    assert [note.code for note in explained(difference, 0.95).notes] == codes


def test_the_table_explains_a_disagreement_and_page_one_shows_only_the_interval():
    table = {"y": [1] * 100 + [0] * 50, "new": [1] * 100 + [0] * 50, "old": [0] * 4 + [1] * 96 + [0] * 50}
    page = render_html(validated(table, [{"prediction": "new"}, {"prediction": "old"}]).results)
    assert table_rows(page, "Paired differences")[2] == ["Sensitivity", "4.0 pp (0.2 to 9.8) (a)", "0.125"]
    assert "(a) The interval excludes zero but the test does not reject" in text_of(page)
    assert "0.125" not in text_of(page.partition("<nav")[0])


def test_the_paired_table_counts_each_class():
    rows = table_rows(render_html(validated(TABLE, BOTH).results), "The paired calls")
    a, b = ((TABLE[score] >= 0.4) == Y for score in "ab")
    for row, name, members in zip(rows[3:], ("Positive", "Negative"), (Y, ~Y), strict=True):
        assert row == [name, *(str((cell & members).sum()) for cell in (a & b, a & ~b, ~a & b, ~a & ~b))]


@pytest.mark.parametrize("data", [{}, {"cluster": "patient"}, {"weight": "w"}])
@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.7])
def test_the_difference_in_net_benefit_is_the_mean_of_each_rows_difference(threshold, data):
    weights = np.random.default_rng(2).uniform(0.5, 2, 900)
    found = validated(TABLE | {"w": weights}, "ab", data, {"decision_thresholds": [threshold]})
    difference = found.find("net_benefit_difference", "a", versus="b", at=f"threshold={threshold}")
    worth = np.where(Y, 1, -threshold / (1 - threshold))
    gains = worth * (TABLE["a"] >= threshold) - worth * (TABLE["b"] >= threshold)
    assert difference.value == approx(np.average(gains, weights=weights if "weight" in data else None))
    assert difference.lower < difference.value < difference.upper
    if not data:
        assert difference.std_error == approx(stats.sem(gains))


def test_predictive_values_and_o_over_e_by_subgroup():
    found = validated(TABLE, BOTH, {"groups": "site"})
    for site in ("north", "south", "east"):
        y, p = (column[TABLE["site"] == site] for column in (Y, TABLE["a"]))
        for metric, right in (("ppv", y[p >= 0.4]), ("npv", ~y[p < 0.4])):
            expected = stats.binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
            estimate = found.find(metric, "a", subset=f"site={site}", at=AT)
            assert (estimate.value, *estimate.interval) == approx((right.mean(), *expected))
        assert found.find("observed_over_expected", "a", subset=f"site={site}").value == approx(y.sum() / p.sum())


def test_baseline_characteristics_count_patients_as_well_as_rows():
    found = validated(
        TABLE, BOTH, {"groups": "site", "cluster": "patient"}, profile="clinical", report={"cluster_name": "patient"}
    )
    headings, _, east, *_ = table_rows(render_html(found.results), "Baseline characteristics")
    rows = TABLE["site"] == "east"
    assert headings == ["Level", "Rows", "Share", "Positive", "Negative", "Patients"]
    counts = Y[rows].sum(), (~Y[rows]).sum(), len(set(TABLE["patient"][rows]))
    assert east == ["east", str(rows.sum()), f"{rows.mean():.1%}", *map(str, counts)]


def test_a_sites_own_results_rest_on_its_rows_and_no_level_is_small_for_having_few_sites():
    table = TABLE | {"hospital": np.arange(900) % 6}
    data = {"groups": ["hospital", "site"]}
    at_sites, plain = (validated(table, BOTH, data | d) for d in ({"cluster": "hospital", "cluster_kind": "site"}, {}))
    for metric, at in (("auc", ""), ("sensitivity", AT)):
        own = at_sites.find(metric, "a", subset="hospital=2", at=at)
        assert own.interval == approx(plain.find(metric, "a", subset="hospital=2", at=at).interval)
        assert "cr2" in at_sites.find(metric, "a", subset="site=east", at=at).method
    assert "small_subgroups" not in said(at_sites)


def test_the_accuracy_warning_names_only_the_threshold_that_fails():
    warning = said(validated(TABLE, [{"score": "a", "threshold": [0.05, 0.5]}]))["no_better_than_guessing"]
    assert warning.startswith(f"The accuracy of a at threshold 0.05 is not shown to beat the {(~Y).mean():.1%}")


@pytest.mark.parametrize("threshold", [0.05, 0.5])
def test_against_a_comparator_no_finding_speaks_of_accuracy(threshold):
    rare = simulated(900, prevalence=0.15)
    table = rare | {"a": rare["a"] / 2 + 0.3 * rare["y"]}
    texts = " ".join(
        said(validated(table, [{"score": "a", "threshold": threshold}], {"reference": "comparator"})).values()
    )
    assert "overall percent agreement" in texts
    assert not [word for word in ("accuracy", "sensitivity", "specificity", "detects") if word in texts.lower()]


def test_probabilities_that_were_fitted_to_these_rows_are_warned_of():
    features = special.logit(np.column_stack([TABLE["a"], TABLE["b"]]))
    model = LogisticRegression(tol=1e-8).fit(features[:450], Y[:450])
    fitted, held_out = (
        said(validated({"y": Y[rows], "a": model.predict_proba(features[rows])[:, 1].round(4)}))
        for rows in (slice(450), slice(450, None))
    )
    assert "the mark of the data that a model was fitted" in fitted["fitted_to_these_data"]
    assert "fitted_to_these_data" not in held_out


def test_a_few_round_probabilities_may_add_up_by_chance():
    table = {"y": [1, 0, 0, 0, 0] * 40 + [1, 0] * 40, "a": [0.2] * 200 + [0.5] * 80}
    assert "fitted_to_these_data" not in said(validated(table))


def judged_on_p(**criterion):
    y = np.arange(200) % 2
    table = {"y": y, "a": y + np.linspace(0, 1.5, 200), "b": np.sin(np.arange(200))}
    plan = {"criteria": [{"model": "a", "on": "p_value", "at_most": 0.05} | criterion]}
    return rocaudit.validate(table, plan=plan, label="y", scores=["a", "b"], n_resamples=200)


def test_a_criterion_may_be_on_the_bootstrap_test_of_a_difference():
    (judged,) = judged_on_p(metric="auc_difference", versus="b", method="bootstrap_percentile").criteria
    # No resample reverses so wide a lead, which leaves the smallest p-value that 200 of them can give.
    assert (judged.met, judged.estimate.p_value) == (True, pytest.approx(2 / 201))


@pytest.mark.parametrize("method", ["bootstrap_percentile", "delong"])
def test_one_auc_has_no_test_by_a_method_that_tests_differences(method):
    with pytest.raises(rocaudit.InputError, match="has no test here"):
        judged_on_p(metric="auc", method=method)
