"""Whole analyses against R and scikit-learn."""

import math

import numpy as np
import polars as pl
import pytest
from pytest import approx
from support import reference_case, reference_validation

import rocaudit

INDEPENDENT = [
    *("asah", "pima", "credit", "ties", "separation", "below_half", "identical", "monotone"),
    *("two_positives", "missing", "clustered_as_rows", "counts", "counts_expanded"),
]


def close(expected):
    if expected is None:
        return None
    return approx(tuple(expected) if isinstance(expected, list) else expected, rel=1e-9, abs=1e-12)


def analysed(name):
    case = reference_case(name)
    return case, case["values"], reference_validation(name), "obuchowski" if case["cluster"] else "delong"


def check_auc(found, expected, model, wald, subset=""):
    auc = found.find("auc", model, subset=subset, method=wald)
    assert auc.value == close(expected["auc"])
    assert auc.std_error**2 == close(expected["variance"])
    assert auc.interval == close(expected["ci_wald"])
    assert found.find("auc", model, subset=subset, method="delong_logit").interval == close(expected["ci_logit"])


@pytest.mark.parametrize("name", [*INDEPENDENT, "clustered"])
def test_aucs_and_paired_tests(name):
    case, values, found, wald = analysed(name)
    for metric, key in (("n", "n"), ("positives", "positives"), ("excluded", "dropped")):
        assert found.find(metric).value == values[key]
    for model, expected in values["models"].items():
        check_auc(found, expected, model, wald)
    alike_pairs = [pair for pair in values["pairs"] if pair["variance"] < 1e-15]
    for pair in values["pairs"]:
        difference = found.find("auc_difference", pair["a"], versus=pair["b"], method=wald)
        assert difference.value == close(pair["difference"])
        assert difference.statistic == close(pair["z"])
        assert difference.interval == close(pair["ci"])
        # R leaves the p-value of models that rank alike empty, and out of Holm's family. Here it is 1.
        assert difference.p_value == (1 if pair in alike_pairs else close(pair["p"]))
        assert alike_pairs or difference.p_adjusted == close(pair["p_holm"])
    if len(case["scores"]) > 2:
        omnibus, expected = found.find("auc_omnibus"), values["omnibus"] or {"chi2": None, "p": None}
        assert (omnibus.statistic, omnibus.p_value) == (close(expected["chi2"]), close(expected["p"]))


@pytest.mark.parametrize("name", INDEPENDENT)
def test_the_shape_of_the_curve(name):
    _, values, found, _ = analysed(name)
    for model, expected in values["models"].items():
        for metric in ("gini", "ks", "average_precision"):
            assert found.find(metric, model).value == close(expected[metric])
        at = "specificity=0.9"
        assert found.find("partial_auc", model, at=at).value == close(expected["partial_auc"]["raw"])
        assert found.find("partial_auc_standardised", model, at=at).value == close(expected["partial_auc"]["mcclish"])
        attainable = expected["sensitivity_at_specificity_90"]["attainable"]
        assert found.find("sensitivity", model, at=at).value == close(attainable)
        best = next(point for point in expected["youden"]["points"] if point["threshold"] is not None)
        # Any threshold above the next lower score calls the same rows.
        next_lower = 2 * (best["midpoint_threshold"] or -math.inf) - best["threshold"]
        assert next_lower < found.find("threshold", model, at="youden").value <= best["threshold"]
        for metric in ("sensitivity", "specificity"):
            assert found.find(metric, model, at="youden").value == close(best[metric])
        if "roc" in expected:
            stored = found.results.curve("roc", model)
            assert stored.x == approx(expected["roc"]["fpr"], abs=6e-6)
            assert stored.y == approx(expected["roc"]["tpr"], abs=6e-6)


@pytest.mark.parametrize("name", INDEPENDENT)
def test_measures_at_the_threshold(name):
    case, values, found, _ = analysed(name)
    for model, expected in values["models"].items():
        at, expected = f"threshold={case['threshold'][model]}", expected["at_threshold"]
        for metric in ("tp", "fp", "fn", "tn", "f1", "mcc", "kappa"):
            assert found.find(metric, model, at=at).value == close(expected[metric])
        for metric in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
            assert found.find(metric, model, at=at).method == "wilson"
            for method in ("wilson", "clopper_pearson"):
                share = found.find(metric, model, at=at, method=method)
                assert (share.value, share.interval) == (
                    close(expected[metric]["estimate"]),
                    close(expected[metric][method]),
                )
        for metric in ("lr_positive", "lr_negative", "odds_ratio"):
            ratio = found.find(metric, model, at=at, method="woolf" if metric == "odds_ratio" else "log_ratio")
            assert (ratio.value, ratio.interval) == (close(expected[metric]["estimate"]), close(expected[metric]["ci"]))


@pytest.mark.parametrize("name", INDEPENDENT)
def test_paired_sensitivity_and_specificity(name):
    _, values, found, _ = analysed(name)
    for pair in values["pairs"]:
        for metric in ("sensitivity", "specificity"):
            key = (f"{metric}_difference", pair["a"], pair["b"], "", "tango")
            (difference,) = [e for e in found.estimates if (e.metric, e.model, e.versus, e.subset, e.method) == key]
            assert difference.value == close(pair[metric]["difference"])
            assert difference.interval == close(pair[metric]["tango_ci"])
            assert difference.p_value == close(pair[metric]["mcnemar_exact_p"])


@pytest.mark.parametrize("name", ["asah", "pima", "credit", "clustered", "clustered_as_rows"])
def test_subgroups(name):
    case, values, found, wald = analysed(name)
    for level, expected in values["subgroups"]["levels"].items():
        subset = f"{case['group']}={level}"
        assert found.find("n", subset=subset).value == expected["n"]
        for model in case["scores"]:
            check_auc(found, expected["models"][model], model, wald, subset)
    for model, tests in values["subgroups"]["tests"].items():
        for test in tests:
            where = {"subset": f"{case['group']}={test['a']}", "at": f"against={test['b']}"}
            difference = found.find("auc_subgroup_difference", model, method="delong_unpaired", **where)
            assert (difference.value, difference.statistic) == (close(test["difference"]), close(test["statistic"]))
            assert "p_t" not in test or difference.p_value == close(test["p_t"])


@pytest.mark.parametrize("name", ["asah", "pima", "ties", "below_half"])
def test_bootstrap_within_monte_carlo_error(name):
    _, values, found, _ = analysed(name)
    reference = values["bootstrap"]
    targets = [("auc", model, "", expected) for model, expected in reference["models"].items()]
    targets += [("auc_difference", pair["a"], pair["b"], pair) for pair in reference["pairs"]]
    for metric, model, versus, expected in targets:
        for kind in ("percentile", "bca"):
            interval = found.find(metric, model, versus=versus, method=f"bootstrap_{kind}").interval
            for end, wanted, error in zip(interval, expected[kind], expected[f"{kind}_mc_se"], strict=True):
                assert abs(end - wanted) <= 4 * max(error, reference["lattice_step"]) * math.sqrt(1 + 20000 / 2000)


def test_weighted_estimates_and_their_standard_errors():
    _, values, found, _ = analysed("weights")
    jackknife = np.array(values["jackknife_covariance"])
    for position, (model, expected) in enumerate(values["models"].items()):
        assert found.find("auc", model).value == close(expected["auc"])
        assert found.find("auc", model).std_error == approx(math.sqrt(jackknife[position, position]), rel=0.05)
        assert found.find("average_precision", model).value == close(expected["average_precision"])
        for metric, wanted in expected["at_threshold"].items():
            wanted = wanted["estimate"] if isinstance(wanted, dict) else wanted
            assert found.find(metric, model, at="threshold=0.2").value == close(wanted)
    spread = math.sqrt(np.array([1, -1]) @ jackknife @ np.array([1, -1]))
    assert found.find("auc_difference", "a", versus="b").std_error == approx(spread, rel=0.05)


def test_the_cluster_bootstrap_draws_whole_clusters():
    _, values, found, _ = analysed("clustered")
    for model, expected in values["models"].items():
        # A standard error from 2,000 resamples is itself uncertain by 1.6%.
        resampled = found.find("auc", model, method="bootstrap_percentile")
        assert resampled.std_error == approx(expected["cluster_bootstrap_se"], rel=0.065)


def test_counts_give_every_number_of_the_expanded_rows():
    counted, expanded = (reference_validation(name).estimates for name in ("counts", "counts_expanded"))
    assert counted == expanded


def test_scaling_the_weights_changes_no_interval():
    case = reference_case("weights")
    scaled = pl.read_csv(case["path"]).with_columns(pl.col("weight") * 1e4)
    rescaled = rocaudit.validate(scaled, label="y", scores=["a", "b"], threshold=0.2, weight="weight")
    pairs = list(zip(reference_validation("weights").estimates, rescaled.estimates, strict=True))
    assert [after.interval for _, after in pairs] == [close(list(e.interval)) if e.interval else None for e, _ in pairs]
