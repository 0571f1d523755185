"""Criteria as a signed analysis plan has them: a named method, a one-sided level and an order of testing."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import said, simulated, table_rows, text_of, validated

from rocaudit import InputError
from rocaudit.report.html import render_html
from rocaudit.report.summary import summarise

TABLE = simulated(600)
CALL = [{"prediction": "call"}]
SENSITIVITY = {"metric": "sensitivity", "at_least": 0.8}
EASY, HARD = ({"metric": "auc", "model": "a", "at_least": goal} for goal in (0.6, 0.99))
SUPERIOR = {"metric": "auc_difference", "model": "a", "versus": "b", "at_least": 0}


def detecting(hits, size=100):
    return {"y": [1] * size + [0] * 50, "call": [1] * hits + [0] * (size - hits + 50)}


def paired(only_new, only_old, size=100):
    """Two models' calls, which differ on so many positives."""
    rest = size - only_new - only_old
    new, old = [1] * only_new + [0] * only_old, [0] * only_new + [1] * only_old
    table = {"y": [1] * size + [0] * 50, "new": new + [1] * rest + [0] * 50, "old": old + [1] * rest + [0] * 50}
    return table, [{"prediction": "new"}, {"prediction": "old"}]


@pytest.mark.parametrize(
    ("method", "in_scipy", "verdict"), [(None, "wilson", "met"), ("clopper_pearson", "exact", "not_met")]
)
def test_88_of_100_against_80_percent_follows_the_named_method(method, in_scipy, verdict):
    found = validated(detecting(88), CALL, criteria=[SENSITIVITY | {"method": method}])
    assert found.verdict == verdict
    assert found.criteria[0].estimate.interval == approx(tuple(stats.binomtest(88, 100).proportion_ci(method=in_scipy)))
    assert summarise(found.results).criteria[0].basis.startswith("Clopper–Pearson" if method else "Wilson")


def test_alpha_is_one_sided_and_for_that_criterion_alone():
    exact = SENSITIVITY | {"method": "clopper_pearson"}
    found = validated(detecting(88), CALL, criteria=[exact | {"alpha": 0.05, "name": "Key goal"}, exact])
    one_sided = stats.binomtest(88, 100, alternative="greater").proportion_ci(0.95).low
    assert [criterion.met for criterion in found.criteria] == [True, False]
    assert found.criteria[0].estimate.lower == approx(one_sided)
    assert found.find("sensitivity", "call").level == 0.95
    row = table_rows(render_html(found.results), "Pre-specified criteria")[1]
    assert row[0].startswith("Key goal: Sensitivity, call Clopper–Pearson, 90% CI: one-sided α = 0.05")
    assert row[2].startswith(f"88.0% ({100 * one_sided:.1f} to")


@pytest.mark.parametrize("method", [None, "delong", "bootstrap_percentile"])
@pytest.mark.parametrize("pair", [("a", "b"), ("b", "a")])
def test_alpha_gives_the_interval_of_a_study_at_that_level(method, pair):
    criterion = SUPERIOR | {"model": pair[0], "versus": pair[1], "method": method}
    own = validated(TABLE, "ab", criteria=[criterion | {"alpha": 0.01}])
    whole = validated(TABLE, "ab", analysis={"confidence_level": 0.98}, criteria=[criterion])
    assert own.criteria[0].estimate == whole.criteria[0].estimate


def test_a_named_method_applies_in_a_subgroup():
    criterion = SENSITIVITY | {"subset": "site=east", "method": "clopper_pearson", "alpha": 0.1}
    found = validated(TABLE, [{"score": "a", "threshold": 0.4}], {"groups": "site"}, criteria=[criterion])
    hits = TABLE["a"][(TABLE["site"] == "east") & (TABLE["y"] == 1)] >= 0.4
    assert found.criteria[0].estimate.interval == approx(
        tuple(stats.binomtest(hits.sum(), len(hits)).proportion_ci(0.8))
    )


def test_page_one_shows_both_bounds_where_only_the_named_method_passes():
    plain = validated(simulated(60))
    primary, wald = (plain.find("auc", "a", method=method).lower for method in ("", "delong"))
    assert primary < wald
    found = validated(simulated(60), criteria=[EASY | {"at_least": (primary + wald) / 2, "method": "delong"}])
    page_one = text_of(render_html(found.results).partition("<nav")[0])
    assert found.verdict == "met"
    assert f"({wald:.3f} to" in page_one
    assert "would not be by rocaudit’s primary one (Logit" in page_one
    assert f": {primary:.3f} to" in page_one


@pytest.mark.parametrize(
    ("criterion", "data", "message"),
    [
        (SENSITIVITY | {"method": "clopper_pearson"}, {"cluster": "patient"}, "ignores the clusters.*'korn_graubard'"),
        (SENSITIVITY | {"method": "wilson"}, {"weight": "b"}, "ignores the weights"),
        (EASY | {"method": "delong"}, {"cluster": "patient"}, "ignores the clusters.*'obuchowski'"),
        (SENSITIVITY | {"method": "delong"}, {}, "not given for this estimate.*'wilson'"),
        (SENSITIVITY | {"method": "wilsen"}, {}, "Did you mean 'wilson'"),
        (SENSITIVITY | {"alpha": 0.2}, {}, "alpha"),
        (SENSITIVITY | {"alpha": 0.05, "on": "estimate"}, {}, "alpha sets a confidence bound"),
        (SENSITIVITY | {"role": "secondary"}, {}, "primary"),
    ],
)
def test_what_a_plan_cannot_ask_for_is_refused(criterion, data, message):
    with pytest.raises(InputError, match=message):
        validated(TABLE, [{"score": "a", "threshold": 0.4}], data, criteria=[criterion])


@pytest.mark.parametrize(
    ("primary", "verdict", "outcomes", "words"),
    [
        (EASY, "met", [True, True, False, None], "1 is met, 1 is not met and 1 is not tested"),
        (HARD, "not_met", [None, False, None, None], "3 are not tested"),
    ],
)
def test_secondary_criteria_are_tested_in_order_and_never_change_the_verdict(primary, verdict, outcomes, words):
    easy, hard = (criterion | {"role": "secondary"} for criterion in (EASY, HARD))
    found = validated(TABLE, criteria=[easy, primary, hard, easy])
    assert (found.verdict, [criterion.met for criterion in found.criteria]) == (verdict, outcomes)
    assert words in summarise(found.results).explanation


@pytest.mark.parametrize(
    ("criteria", "code"),
    [
        ([], "ahead"),
        ([SUPERIOR], "ahead"),
        ([{"metric": "auc_difference", "model": "b", "versus": "a", "at_most": 0}], "ahead"),
        ([EASY], "lead_not_tested"),
        ([SUPERIOR | {"at_least": -0.03}], "lead_not_tested"),
        ([SUPERIOR | {"on": "estimate"}], "lead_not_tested"),
        ([HARD, SUPERIOR | {"role": "secondary"}], "lead_not_tested"),
    ],
)
def test_no_superiority_is_claimed_that_the_plan_did_not_test(criteria, code):
    assert said(validated(TABLE, "ab", criteria=criteria)).keys() & {"ahead", "lead_not_tested"} == {code}


@pytest.mark.parametrize(
    ("criteria", "level", "headline", "grounds"),
    [
        ([EASY], 0.95, "Criterion met", "the bound of a 95% interval"),
        ([EASY | {"alpha": 0.05}], 0.95, "Criterion met", "a one-sided 95% bound"),
        ([EASY], 0.5, "Criterion met on the bound of a 50% interval", "does not rule out chance"),
        ([EASY | {"on": "estimate"}], 0.95, "Criterion met on the estimate alone", "does not rule out chance"),
        (
            [{"metric": "hosmer_lemeshow", "on": "p_value", "at_least": 1e-200}],
            0.95,
            "Criterion met on a test that found nothing against it",
            "does not rule out chance",
        ),
        (
            [EASY, EASY | {"on": "estimate"}],
            0.95,
            "Criteria met, 1 of 2 without a usual confidence bound",
            "1 on the estimate alone",
        ),
    ],
)
def test_the_headline_says_what_a_pass_rests_on(criteria, level, headline, grounds):
    summary = summarise(validated(TABLE, analysis={"confidence_level": level}, criteria=criteria).results)
    assert summary.headline == headline
    assert grounds in summary.explanation


@pytest.mark.parametrize("order", [("new", "old", "at_least"), ("old", "new", "at_most")])
@pytest.mark.parametrize(("pairs", "met"), [(4, False), (5, False), (6, True)])
def test_superiority_in_a_paired_proportion_needs_the_exact_test(pairs, met, order):
    model, versus, side = order
    criterion = {"metric": "sensitivity_difference", "model": model, "versus": versus, side: 0}
    found = validated(*paired(pairs, 0), criteria=[criterion])
    difference = found.find("sensitivity_difference", "new", versus="old")
    assert (difference.lower > 0, difference.p_value) == (True, approx(2 / 2**pairs))
    assert (found.criteria[0].met, "ahead" in said(found)) == (met, met)
    assert ("needs the exact test" in summarise(found.results).criteria[0].note) is not met
    assert ("but the test does not reject" in difference.note) is not met


def test_four_pairs_still_meet_non_inferiority_or_a_plan_that_names_tango():
    criterion = {"metric": "sensitivity_difference", "model": "new", "versus": "old"}
    criteria = [criterion | {"at_least": -0.05}, criterion | {"at_least": 0, "method": "tango"}]
    found = validated(*paired(4, 0), criteria=criteria)
    assert found.verdict == "met"
    assert "needs the exact test too, which gives p = 0.125" in text_of(summarise(found.results).criteria[1].note)


def test_no_finding_denies_a_lead_that_the_plans_own_level_shows():
    criterion = {"metric": "sensitivity_difference", "model": "new", "versus": "old", "at_least": 0, "alpha": 0.05}
    found = validated(*paired(5, 0), criteria=[criterion])
    assert found.verdict == "met"
    assert not [finding for finding in found.findings if finding.text.startswith("The sensitivity of new")]


@pytest.mark.parametrize("pair", ["ab", "ba"])
def test_blanks_that_count_as_wrong_cannot_make_a_test_reject(pair):
    table = TABLE | {"b": np.where(np.arange(600) % 4, TABLE["a"], np.nan)}
    criterion = {"metric": "auc_difference", "model": pair[0], "versus": pair[1], "on": "p_value", "at_most": 0.05}
    with pytest.raises(InputError, match="would help it pass"):
        validated(table, "ab", {"missing": "worst_case"}, criteria=[criterion])


def test_random_scores_do_not_beat_the_better_default():
    rng = np.random.default_rng(0)
    table = {"y": rng.random(2000) < 0.1, "a": rng.random(2000)}
    gain, over_default = (
        validated(table, criteria=[{"metric": metric, "at": "threshold=0.3", "at_least": 0}])
        for metric in ("net_benefit_gain", "net_benefit_over_default")
    )
    benefit = np.mean((table["a"] >= 0.3) * np.where(table["y"], 1, -3 / 7))
    assert (gain.verdict, over_default.verdict) == ("met", "not_met")
    assert over_default.criteria[0].estimate.value == approx(benefit)
    assert f"net benefit is −{-benefit:.4f} for a at threshold 0.3" in said(gain)["worse_than_treating_none"]
    useful = validated(TABLE, criteria=[{"metric": "net_benefit_gain", "at": "threshold=0.5", "at_least": 0}])
    assert (useful.verdict, "worse_than_treating_none" in said(useful)) == ("met", False)


@pytest.mark.parametrize(("level", "rate"), [("1.1", 1), ("1.10", 0), ("02", 0.5)])
def test_a_level_is_text_even_where_it_looks_like_a_number(level, rate):
    table = {"y": [1] * 4 + [0], "call": [1, 0, 1, 0, 0], "g": ["1.1", "1.10", "02", "02", "x"]}
    found = validated(table, CALL, {"groups": "g"}, criteria=[SENSITIVITY | {"subset": f"g={level}"}])
    assert found.criteria[0].estimate.value == rate
