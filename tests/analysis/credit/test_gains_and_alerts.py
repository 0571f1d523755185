import numpy as np
import pytest
from credit_support import findings, loans, run

# Twenty cases, riskiest first. The fourth to sixth are tied.
CASES = {
    "s": [20, 19, 18, 15, 15, 15, *range(14, 0, -1)],
    "y": [1, 1, 0, 1, 0, 0, 0, 1, *[0] * 11, 1],
    "amount": [100, 300, 999, 50, 9, 9, 9, 500, *[9] * 11, 50],
}
# Each case three times, so that no amount is withheld.
TRIPLED = CASES | {"n": [3] * 20}
MEASURES = ("alert_rate", "ppv", "sensitivity", "value_detected")


@pytest.mark.parametrize("sign", [1, -1])
def test_deciles_share_ties_pro_rata(sign):
    model = {"score": "s", "direction": "higher" if sign > 0 else "lower"}
    found = run(CASES | {"s": sign * np.array(CASES["s"])}, models=[model])
    column = {
        key: [found.find(key, "s", at=f"decile={n}") for n in range(1, 11)] for key in ("gain", "lift", "decile_rate")
    }
    assert [e.numerator for e in column["decile_rate"]] == pytest.approx([2, 1 / 3, 2 / 3, 1, 0, 0, 0, 0, 0, 1])
    assert [e.value for e in column["gain"][:4]] == pytest.approx([0.4, 7 / 15, 0.6, 0.8])
    assert (column["lift"][0].value, column["lift"][-1].value) == pytest.approx((4, 1))
    cuts = [sign * found.find("decile_cut", "s", at=f"decile={n}").value for n in range(1, 11)]
    assert cuts == CASES["s"][1::2]
    assert column["lift"][3].interval == pytest.approx([end / 0.4 for end in column["gain"][3].interval])


def test_the_cap_curves_accuracy_ratio_is_the_gini():
    table = loans()
    found = run(table, models=[{"score": "p"}])
    curve = found.results.curve("cap", "p")
    ratio = (np.trapezoid(curve.y, curve.x) - 0.5) / ((1 - table["y"].mean()) / 2)
    # The stored curve has five decimals.
    assert ratio == pytest.approx(found.find("gini", "p").value, abs=1e-4)


def test_a_criterion_within_a_budget_needs_no_threshold():
    criteria = [{"metric": "sensitivity", "at": "alert_budget=0.3", "at_least": 0.1}]
    found = run(TRIPLED, models=[{"score": "s"}], fraud={"alert_budgets": [0.3]}, criteria=criteria)
    assert found.criteria[0].estimate.value == pytest.approx(0.6)


def test_alerts_at_a_threshold_and_within_budgets():
    fraud = {"amount": "amount", "alert_budgets": [0.01, 0.25, 0.3]}
    found = run(TRIPLED, models=[{"score": "s", "threshold": 13}], fraud=fraud)
    expected = {
        "threshold=13": (0.4, 0.5, 0.8, 0.95),
        "alert_budget=0.01": (0, None, 0, 0),
        "alert_budget=0.25": (0.15, 2 / 3, 0.4, 0.4),
        "alert_budget=0.3": (0.3, 0.5, 0.6, 0.45),
    }
    for at, values in expected.items():
        assert tuple(found.find(key, "s", at=at).value for key in MEASURES) == pytest.approx(values)
    assert found.find("threshold", "s", at="alert_budget=0.25").value == 18
    assert "s alerts on 40.00% of rows, with a precision of 50.0% (95% CI 31.4 to 68.6%)" in findings(found)
    assert "backtest" not in found.results.analyses


def test_weights_restore_down_sampled_negatives():
    table, fraud = loans(), {"amount": "amount", "alert_budgets": 0.1}
    weighted, whole = (
        run(table, data={role: "w"}, models=[{"score": "p"}], fraud=fraud) for role in ("weight", "count")
    )
    for key, at in [*((key, "alert_budget=0.1") for key in MEASURES), ("lift", "decile=2")]:
        assert weighted.find(key, "p", at=at).value == pytest.approx(whole.find(key, "p", at=at).value)
    precision = [found.find("ppv", "p", at="alert_budget=0.1") for found in (weighted, whole)]
    assert np.ptp(precision[0].interval) > np.ptp(precision[1].interval)


def test_a_budget_can_meet_a_criterion_unless_the_sample_hides_the_prevalence():
    criterion = {"metric": "value_detected", "at": "alert_budget=0.30", "at_least": 0.44, "on": "estimate"}
    plan = {"models": [{"score": "s"}], "fraud": {"amount": "amount", "alert_budgets": 0.3}}
    assert run(TRIPLED, criteria=[criterion], **plan).verdict == "met"
    sampled = run(CASES, data={"sampling": "case_control"}, **plan)
    assert sampled.find("value_detected", "s", at="alert_budget=0.3").exploratory
    assert sampled.find("alert_rate", "s", at="alert_budget=0.3").value is None
    assert sampled.find("lift", "s", at="decile=1").value is None
