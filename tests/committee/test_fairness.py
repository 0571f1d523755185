"""Protected groups against their references."""

import re

import numpy as np
import pytest
from scipy import optimize, stats

import rocaudit
from rocaudit.model import catalogue
from rocaudit.report.html import render_html
from rocaudit.stats.fairness import koopman_interval

FAIRNESS = {"reference": {"race": "A"}, "favourable": "negative"}
B = {"subset": "race=B", "at": "threshold=0.5"}
# Race, label, score and count. B's 100 rows without an outcome were all refused.
CELLS = [
    *(("A", "0", 0.2, 300), ("A", "0", 0.7, 40), ("A", "1", 0.2, 20), ("A", "1", 0.7, 40)),
    *(("B", "0", 0.2, 90), ("B", "0", 0.7, 60), ("B", "1", 0.2, 10), ("B", "1", 0.7, 40), ("B", "", 0.7, 100)),
]


def table(cells=CELLS, expanded=True):
    columns = dict(zip(("race", "y", "p", "n"), map(np.array, zip(*cells, strict=True)), strict=True))
    return {name: values.repeat(columns["n"]) for name, values in columns.items()} if expanded else columns


def validated(columns=None, data=None, **keys):
    plan = {"data": {"label": "y"} | (data or {}), "models": [{"score": "p", "threshold": 0.5}], "fairness": FAIRNESS}
    return rocaudit.validate(columns or table(), plan=plan | {"analysis": {"n_resamples": 200}} | keys)


@pytest.fixture(scope="module")
def found():
    return validated()


@pytest.mark.parametrize(
    ("counts", "limits"),
    # Koopman (1984), page 517, and Gart and Nam (1988), example 2, as the manual of R's pairwiseCI gives them.
    [((36, 40, 16, 80), (2.94, 7.15)), ((6, 10, 6, 20), (0.844, 4.59))],
)
def test_the_score_interval_is_the_published_one(counts, limits):
    assert [float(f"{end:.3g}") for end in koopman_interval(*counts, 0.95)] == list(limits)


@pytest.mark.parametrize("counts", [(1, 9, 5, 7), (30, 30, 29, 30), (400, 5000, 90, 700), (12, 12, 20, 20)])
def test_each_score_limit_is_where_pearsons_test_just_rejects(counts):
    hits, sizes = np.array(counts[::2]), np.array(counts[1::2])
    for ratio in koopman_interval(*counts, 0.9):
        scale = np.array([ratio, 1])
        fit = optimize.minimize_scalar(
            lambda p, scale=scale: -stats.binom.logpmf(hits, sizes, p * scale).sum(),
            bounds=(1e-9, min(1, 1 / ratio)),
            options={"xatol": 1e-12},
        )
        expected = sizes * fit.x * scale
        pearson = ((hits - expected) ** 2 / (expected * (1 - expected / sizes))).sum()
        # The optimiser stops within 1e-8 of a maximum on the boundary.
        assert pearson == pytest.approx(stats.chi2.ppf(0.9, 1), rel=1e-4)


def test_rates_of_calls_take_every_scored_row_and_errors_those_with_an_outcome(found):
    rate = found.find("selection_rate", "p", **B)
    assert (rate.numerator, rate.denominator) == (100, 300)
    ratio = found.find("adverse_impact_ratio", "p", **B)
    assert (ratio.value, ratio.method) == (pytest.approx((100 / 300) / (320 / 400)), "koopman")
    assert found.find("fpr_gap", "p", **B).value == pytest.approx(60 / 150 - 40 / 340)
    assert found.find("fnr_gap", "p", **B).value == pytest.approx(10 / 50 - 20 / 60)
    excess = (50 - 100 * 0.2 - 100 * 0.7) / 200, (60 - 320 * 0.2 - 80 * 0.7) / 400
    assert found.find("calibration_gap", "p", subset="race=B").value == pytest.approx(excess[0] - excess[1])


def test_a_gaps_limits_are_recovered_from_the_exact_intervals(found):
    own, other = (stats.binomtest(*counts).proportion_ci() for counts in ((60, 150), (40, 340)))
    gap = found.find("fpr_gap", "p", **B)
    assert gap.lower == pytest.approx(gap.value - np.hypot(60 / 150 - own.low, other.high - 40 / 340))
    assert gap.upper == pytest.approx(gap.value + np.hypot(own.high - 60 / 150, 40 / 340 - other.low))


def test_counts_stand_for_rows(found):
    counted = validated(table(expanded=False), {"count": "n"})
    for metric in ("selection_rate", "adverse_impact_ratio", "fpr_gap", "selection_rate_gap"):
        mine, theirs = (each.find(metric, "p", **B) for each in (counted, found))
        assert (mine.value, mine.lower, mine.upper) == pytest.approx((theirs.value, theirs.lower, theirs.upper))


def test_hard_labels_count_without_an_outcome():
    columns = table()
    columns["call"] = np.where(columns["p"] > 0.5, "1", "0")
    columns["call"][:20] = ""
    ratio = validated(columns, models=[{"prediction": "call"}]).find("adverse_impact_ratio", "call", subset="race=B")
    assert ratio.value == pytest.approx((100 / 300) / (300 / 380))


def test_a_plan_without_a_label_still_compares_the_calls(found):
    other = validated(data={"label": ""})
    mine, theirs = (each.find("adverse_impact_ratio", "p", **B) for each in (other, found))
    assert (mine.value, mine.lower, mine.upper) == pytest.approx((theirs.value, theirs.lower, theirs.upper))
    assert "adverse_impact" in [finding.code for finding in other.findings]
    assert "Favourable calls of p" in render_html(other.results)


def test_a_ratio_and_a_gap_can_have_lights():
    limits = {"adverse_impact_ratio": {"amber": 0.9, "red": 0.8}, "fpr_gap": {"amber": 0.1, "red": 0.3}}
    results = validated(credit={"traffic_lights": limits}).results
    assert {e.metric: e.light for e in results.estimates if e.light} == {
        "adverse_impact_ratio": "red",
        "fpr_gap": "amber",
    }


def test_the_favourable_call_may_be_the_positive_one():
    other = validated(fairness=FAIRNESS | {"favourable": "positive"})
    assert other.find("adverse_impact_ratio", "p", **B).value == pytest.approx((200 / 300) / (80 / 400))
    assert "adverse_impact" not in [finding.code for finding in other.findings]


def test_a_level_that_has_no_outcomes_still_has_its_ratio():
    other = validated(table([*CELLS, ("C", "", 0.2, 30)]))
    where = B | {"subset": "race=C"}
    assert other.find("adverse_impact_ratio", "p", **where).value == pytest.approx(1 / 0.8)
    assert "no negatives" in other.find("fpr_gap", "p", **where).note
    assert "no negatives" in render_html(other.results)


def test_a_numeric_column_is_cut_without_being_a_group():
    columns = table()
    columns["age"] = np.where(columns["race"] == "B", 62, 61)
    other = validated(columns, {"breaks": {"age": [62]}}, fairness=FAIRNESS | {"reference": {"age": "<62"}})
    assert other.find("selection_rate", "p", **B | {"subset": "age=>=62"}).denominator == 300
    assert "subgroups" not in other.results.analyses


@pytest.mark.parametrize(
    ("design", "data"),
    [
        ("independent", {}),
        ("weighted", {"weight": "w"}),
        ("clustered", {"cluster": "person"}),
        ("sites", {"cluster": "branch", "cluster_kind": "site"}),
    ],
)
def test_every_design_has_claimed_intervals_that_can_judge_a_criterion(design, data, found):
    columns, rows = table(), np.arange(700)
    columns |= {"w": 1.0 + rows % 3, "person": rows // 4, "branch": rows % 8}
    metrics = ("selection_rate", "adverse_impact_ratio", "selection_rate_gap", "fpr_gap", "fnr_gap", "calibration_gap")
    criteria = [{"metric": metric, "subset": "race=B", "at_most": 0.8, "alpha": 0.05} for metric in metrics]
    other = validated(columns, data | {"groups": ["race"]}, criteria=criteria)
    assert other.verdict == "met"
    for judgement in other.results.criteria:
        assert catalogue.bound_is_tested(judgement.estimate.metric, design, judgement.estimate.method)
    keys = [(e.key, e.method) for e in other.results.estimates]
    assert len(set(keys)) == len(keys)
    mass, favoured = columns["w"] if design == "weighted" else np.ones(700), columns["p"] < 0.5
    rates = [np.average(favoured[columns["race"] == race], weights=mass[columns["race"] == race]) for race in "BA"]
    ratio, plain = (each.find("adverse_impact_ratio", "p", **B) for each in (other, found))
    assert ratio.value == pytest.approx(rates[0] / rates[1])
    if design == "clustered":
        assert ratio.upper - ratio.lower > 1.5 * (plain.upper - plain.lower)


def test_only_a_confirmed_gap_reaches_page_one(found):
    texts = {finding.code: finding.text for finding in found.findings}
    assert "race B than for A" in texts["adverse_impact"]
    assert "false-positive rate" in texts["unequal_errors"]
    # Three of five is a ratio of 0.75, which five people cannot confirm.
    few = validated(table([*CELLS[:4], ("B", "0", 0.2, 3), ("B", "1", 0.7, 2)]))
    assert few.find("adverse_impact_ratio", "p", **B).value < 0.8
    assert not {"adverse_impact", "unequal_errors"} & {finding.code for finding in few.findings}


def test_the_page_marks_four_fifths_as_a_convention_and_passes_no_judgement(found):
    page = render_html(found.results)
    assert "Four fifths (0.80) is a convention" in page
    assert re.findall(r"[^.,>]*\b(?:fair|lawful)\b[^.]*", page) == [
        " and do not show that a model is fair or lawful, or that it is not"
    ]


def test_case_control_sampling_withholds_the_rates_of_calls():
    other = validated(data={"sampling": "case_control"})
    assert "case-control" in other.find("adverse_impact_ratio", "p", **B).note
    assert other.find("fpr_gap", "p", **B).lower > 0
    assert "case-control" in render_html(other.results)


def test_a_reference_that_is_never_favoured_gives_no_ratio():
    other = validated(table([cell for cell in CELLS if cell[0] == "B" or cell[2] > 0.5]))
    assert "no row of the reference" in other.find("adverse_impact_ratio", "p", **B).note
    assert "no row of the reference" in render_html(other.results)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fairness": {"reference": {"race": "A"}}}, "lacks fairness.favourable"),
        ({"fairness": FAIRNESS | {"reference": {"race": "a"}}}, "Did you mean 'A'"),
        ({"fairness": FAIRNESS | {"reference": {"y": "0"}}}, "which is the label"),
        ({"fairness": FAIRNESS | {"reference": {"sex": "F"}}}, "no column 'sex'"),
        ({"models": [{"score": "p"}]}, "no model makes any"),
    ],
)
def test_a_faulty_plan_is_refused(keys, message):
    with pytest.raises(rocaudit.InputError, match=message):
        validated(**keys)


def test_many_classes_are_refused():
    with pytest.raises(rocaudit.InputError, match=r"\[fairness\] applies to two classes"):
        validated({"y": list("abcabc"), "c": list("abcaac"), "race": list("ABABAB")}, models=[{"prediction": "c"}])
