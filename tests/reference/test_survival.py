"""Time-to-event statistics against riskRegression and survival. survival/README.md says how the values were made."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from rocaudit.stats.survival import weighted
from rocaudit.stats.survival.calibration import Recalibration, observed_over_expected
from rocaudit.stats.survival.concordance import Pairs, ranks_of
from rocaudit.stats.survival.follow_up import FollowUp
from rocaudit.stats.survival.incidence import Incidence
from rocaudit.stats.survival.measure import compare
from rocaudit.stats.survival.net_benefit import net_benefit, treat_all

FOLDER = Path(__file__).with_name("survival")
CASES = json.loads((FOLDER / "survival.json").read_text())["cases"]
MODELS = ("risk_a", "risk_b")


def close(expected):
    return pytest.approx(expected, abs=1e-8, rel=0)


@pytest.fixture(params=CASES, ids=lambda case: case["id"])
def case(request):
    found = SimpleNamespace(**request.param)
    table = pl.read_csv(FOLDER / found.file)
    found.time, found.status = table["time"].to_numpy().astype(float), table["status"].to_numpy()
    found.follow_up = FollowUp.of(found.time, found.status, found.horizon)
    found.risks = {model: table[model].to_numpy() for model in MODELS}
    return found


def assert_agrees(estimate, expected):
    assert (estimate.value, estimate.std_error) == close((expected["estimate"], expected["se"]))


def assert_both_and_difference(measures, expected):
    for measure, model in zip(measures, MODELS, strict=True):
        primary, wald = measure.estimates(0.95)
        assert_agrees(primary, expected[model])
        if "ci" in expected[model]:
            assert wald.interval == close(tuple(expected[model]["ci"]))
    primary, wald = compare(*measures, 0.95)
    assert_agrees(primary, expected["difference"])
    if "p" in expected["difference"]:
        assert wald.p_value == close(expected["difference"]["p"])


def test_auc(case):
    rankings = [weighted.ranking_of(case.follow_up, risk) for risk in case.risks.values()]
    assert_both_and_difference([weighted.auc(case.follow_up, ranking) for ranking in rankings], case.values["auc"])


def test_brier_scores(case):
    scores = [weighted.brier(case.follow_up, risk) for risk in case.risks.values()]
    assert_both_and_difference(scores, case.values["brier"])
    scaled = [weighted.scaled_brier(case.follow_up, score).value for score in scores]
    assert scaled == close([case.values["scaled_brier"][model] for model in MODELS])


def test_results_at_the_threshold(case):
    for model, risk in case.risks.items():
        for metric, expected in case.values["at_threshold"][model].items():
            assert_agrees(weighted.share(case.follow_up, metric, risk >= case.threshold).primary(0.95), expected)


def test_observed_risk_and_its_ratio_to_the_expected(case):
    observed = Incidence(case.follow_up).measure()
    assert_agrees(observed.primary(0.95), case.values["observed"])
    for model, risk in case.risks.items():
        primary, logged, mclernon = observed_over_expected(case.follow_up, observed, risk, 0.95)
        ratio, relative = case.values["oe"][model], case.values["observed"]["se"] / case.values["observed"]["estimate"]
        assert_agrees(primary, {"estimate": ratio, "se": ratio * relative})
        assert logged.upper == close(ratio * np.exp(1.959963984540054 * relative))
        assert mclernon.lower == close(ratio * np.exp(-1.959963984540054 / np.sqrt(case.values["cases"])))


def test_net_benefit(case):
    found = {m: net_benefit(case.follow_up, x >= case.threshold, case.threshold).value for m, x in case.risks.items()}
    assert found | {"treat_all": treat_all(case.follow_up, case.threshold).value} == close(case.values["net_benefit"])


def test_c_statistics(case):
    ranks = [ranks_of(risk) for risk in case.risks.values()]
    pairs = {f"{name}_to_horizon": Pairs(case.follow_up, f"c_{name}") for name in ("harrell", "uno", "wolbers")}
    pairs["harrell"] = Pairs(FollowUp.of(case.time, case.status, np.inf), "c_harrell")
    for name in pairs.keys() & case.values.keys():
        assert_both_and_difference([pairs[name].concordance(each) for each in ranks], case.values[name])


def test_calibration_slope_and_curve(case):
    further = json.loads((FOLDER / "recalibration.json").read_text())["cases"][case.id]
    for model, risk in case.risks.items():
        fit, expected = Recalibration(case.follow_up, risk), further[model]
        primary = fit.slope(0.95)[0]
        assert_agrees(primary, case.values.get("calibration_slope", {}).get(model, expected["slope"]))
        error = max(expected["slope"]["se"], expected["slope"]["sandwich_se"])
        assert primary.upper - primary.value == close(stats.t.ppf(0.975, case.values["cases"] - 1) * error)
        # R's band on the log cumulative hazard, widened as the slope's interval is.
        lines = np.log(-np.log1p(-np.array([expected[name] for name in ("risk", "lower", "upper")])))
        widened = lines[0] + (lines - lines[0]) * error / expected["slope"]["se"]
        assert np.array(fit.curve(np.array(expected["at"]), 0.95)) == close(-np.expm1(-np.exp(widened)))
        assert [gap.value for gap in fit.gaps()] == close(expected["gaps"])
