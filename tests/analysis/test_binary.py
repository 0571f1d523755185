"""Findings, and the analyses that have no reference case, against arithmetic done here."""

import math
import re

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from sklearn.metrics import roc_auc_score
from support import said, simulated

import rocaudit
from rocaudit.model.estimate import Estimate
from rocaudit.report.wording import model_findings
from rocaudit.report.wording.context import Context

TABLE = simulated(900)
Y = TABLE["y"] == 1


def analysed(table=TABLE, *, data=None, analysis=None, report=None, **flags):
    plan = {"data": data or {}, "report": report or {}, "analysis": {"n_resamples": 200} | (analysis or {})}
    return rocaudit.validate(table, plan=plan, **{"label": "y", "scores": "a", "threshold": 0.4} | flags)


@pytest.mark.parametrize(
    ("figures", "bands", "words"),
    [
        ((0.85, 0.81, 0.89), None, "By convention that AUC is very good."),
        ((0.82, 0.79, 0.85), None, "is very good, though the data allow for acceptable."),
        ((0.95, 0.91, 1.0), None, "is excellent."),
        ((0.78, 0.7, 0.8), {"strong": 0.85, "fair": 0.75}, "is fair, though the data allow for below fair."),
        ((0.95, 0.91, 1.0), {}, "95.0% of the time."),
    ],
)
def test_a_lower_band_is_named_when_the_interval_reaches_it(figures, bands, words):
    context = Context(analysed(report={"auc_bands": bands}).results)
    auc = Estimate("auc", **dict(zip(("value", "lower", "upper"), figures, strict=True)))
    assert model_findings.ranking(context, auc).endswith(words)


def test_the_leader_is_named_with_whether_the_data_show_it():
    assert re.match(r"The AUC of a minus that of b is 0.*show this lead", said(analysed(scores=["b", "a"]))["ahead"])
    assert "do not show a difference" in said(analysed(simulated(30), scores=["a", "b"]))["no_lead_shown"]
    near_copy = TABLE | {"c": TABLE["a"] + np.random.default_rng(0).normal(0, 0.02, 900)}
    assert "ahead of b, but not of" in said(analysed(near_copy, scores=["a", "b", "c"]))["ahead"]


def test_warnings_of_few_events_and_imbalance():
    assert {"few_events", "no_better_than_guessing"} <= said(analysed(simulated(900, prevalence=0.03))).keys()
    rare = simulated(900, prevalence=0.15)
    assert "flatters accuracy" in said(analysed(rare | {"a": rare["a"] / 2 + 0.3 * rare["y"]}))["imbalanced"]
    assert not {"few_events", "no_better_than_guessing", "imbalanced"} & said(analysed()).keys()


def test_predictive_values_at_a_stated_prevalence_follow_mercaldo():
    found = analysed(analysis={"prevalence": 0.05}, data={"sampling": "case_control"})
    se, sp, m, n = (TABLE["a"][Y] >= 0.4).mean(), (TABLE["a"][~Y] < 0.4).mean(), Y.sum(), (~Y).sum()
    for metric, odds, variance in (
        ("ppv", se * 0.05 / ((1 - sp) * 0.95), (1 - se) / (se * m) + sp / ((1 - sp) * n)),
        ("npv", sp * 0.95 / ((1 - se) * 0.05), se / ((1 - se) * m) + (1 - sp) / (sp * n)),
    ):
        estimate = found.find(metric, "a", at="threshold=0.4;prevalence=0.05", method="mercaldo")
        expected = special.expit(math.log(odds) + stats.norm.ppf([0.5, 0.025, 0.975]) * math.sqrt(variance))
        assert (estimate.value, estimate.lower, estimate.upper) == approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize("sign", [1, -1])
def test_exploratory_thresholds_equal_a_search_of_all_of_them(sign):
    costs = {"false_positive": 1, "false_negative": 4}
    found = analysed(
        TABLE | {"a": sign * TABLE["a"]}, analysis={"costs": costs}, direction="higher" if sign > 0 else "lower"
    )
    candidates = np.unique(TABLE["a"])[::-1]
    missed, alarms = ((TABLE["a"][rows, None] >= candidates).sum(0) for rows in (Y, ~Y))
    missed = Y.sum() - missed
    assert found.find("threshold", "a", at="cost").value == sign * candidates[np.argmin(4 * missed + alarms)]
    assert found.find("specificity", "a", at="sensitivity=0.9").value == approx(
        1 - alarms[missed <= 0.1 * Y.sum()].min() / (~Y).sum()
    )


def test_equivocal_results_are_counted_both_ways():
    table = {"y": [1, 1, 1, 0, 0, 0], "call": ["1", "0", "unclear", "1", "0", "unclear"], "n": [40, 5, 3, 6, 70, 9]}
    found = rocaudit.validate(table, plan={"data": {"equivocal": "Unclear"}}, label="y", predictions="call", count="n")
    for at, expected in {
        "": (40 / 45, 70 / 76),
        "absent=positive": (43 / 48, 70 / 85),
        "absent=negative": (40 / 48, 79 / 85),
    }.items():
        assert tuple(found.find(metric, "call", at=at).value for metric in ("sensitivity", "specificity")) == approx(
            expected
        )


def test_the_bounds_on_the_auc_put_absent_scores_at_either_end():
    gaps = np.arange(900) % 11 == 0
    found = analysed(TABLE | {"a": np.where(gaps, np.nan, TABLE["a"])})
    for metric, sign in (("auc_best_case", 1), ("auc_worst_case", -1)):
        assert found.find(metric, "a").value == approx(
            roc_auc_score(Y, np.where(gaps, sign * np.where(Y, 9, -9), TABLE["a"]))
        )


def test_heterogeneity_of_sensitivity_is_pearsons_test():
    table = [
        [((TABLE["site"] == site) & Y & ((TABLE["a"] >= 0.4) == hit)).sum() for hit in (True, False)]
        for site in set(TABLE["site"])
    ]
    test = analysed(groups="site").find("sensitivity_heterogeneity", "a", subset="site", at="threshold=0.4")
    assert (test.statistic, test.p_value) == approx(tuple(stats.chi2_contingency(table)[:2]))


def test_a_subgroup_that_the_model_fails_is_named_on_page_one():
    noise = np.random.default_rng(0).random(900)
    assert (
        "differs by site"
        in said(analysed(TABLE | {"a": np.where(TABLE["site"] == "east", noise, TABLE["a"])}, groups="site"))[
            "subgroups_differ"
        ]
    )
    assert "subgroups_differ" not in said(analysed(groups="site"))


def test_clusters_that_span_subgroups_add_their_covariance():
    # Two eyes of each patient, scored almost alike: the comparison of eyes is then the paired one.
    other = TABLE["a"] + np.random.default_rng(0).normal(0, 0.1, 900)
    eyes = {
        "y": [*Y, *Y],
        "a": [*TABLE["a"], *other],
        "eye": ["left"] * 900 + ["right"] * 900,
        "patient": [*range(900)] * 2,
    }
    difference = analysed(eyes, groups="eye", cluster="patient").find(
        "auc_subgroup_difference", "a", subset="eye=left", at="against=right"
    )
    assert difference.std_error == approx(rocaudit.compare(Y, TABLE["a"], other).std_error, rel=0.01)


def test_rounding_is_stated_with_a_bound_that_holds():
    off_the_halves = TABLE["a"] + 1e-6
    found = analysed(TABLE | {"a": off_the_halves}, data={"round_scores": 1})
    rounded = off_the_halves.round(1)
    bound = found.find("auc_rounding_bound", "a").value
    assert bound == approx((rounded[Y, None] == rounded[~Y]).mean() / 2)
    assert abs(found.find("auc", "a").value - roc_auc_score(Y, TABLE["a"])) <= bound
    assert "rounded to the nearest 0.1" in said(found)["scores_rounded"]


def test_ratings_rank_by_the_stated_scale_and_not_the_alphabet():
    scale, places = ["AAA", "AA", "A", "BBB", "C"], (TABLE["a"] * 4.99).astype(int)
    table = {"y": Y, "rating": np.take(scale, places)}
    plan = {"data": {"label": "y"}, "models": [{"score": "rating"}], "credit": {"grade": "rating", "grades": scale}}
    assert rocaudit.validate(table, plan=plan).find("auc", "rating").value == approx(roc_auc_score(Y, places))
    with pytest.raises(rocaudit.InputError, match="'C' is in the data but not in"):
        rocaudit.validate(table, plan=plan | {"credit": {"grade": "rating", "grades": scale[:-1]}})


@pytest.mark.parametrize(
    ("counts", "criteria", "warned"),
    [
        ([95, 5, 190, 1710], [], False),
        ([95, 5, 190, 1710], [{"metric": "accuracy", "at_least": 0.8}], True),
        ([12, 88, 190, 1710], [], True),
    ],
)
def test_a_good_screen_for_a_rare_disease_is_not_warned_of_its_accuracy(counts, criteria, warned):
    table = {"y": [1, 1, 0, 0], "p": [1, 0, 1, 0], "n": counts}
    plan = {
        "profile": "clinical",
        "data": {"label": "y", "count": "n"},
        "models": [{"prediction": "p"}],
        "criteria": criteria,
    }
    codes = [finding.code for finding in rocaudit.validate(table, plan=plan).findings]
    assert ("no_better_than_guessing" in codes) == warned
