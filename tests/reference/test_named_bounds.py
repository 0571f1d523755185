"""A criterion's own method and alpha give the bounds that R does. worked_examples.R prints them."""

from importlib.resources import files

import pytest

import rocaudit

TABLE = files("rocaudit.qualification") / "tables" / "two_models.csv"
# prop.test, binom.test, pROC's ci.auc and roc.test, and Tango's statistic with a numerical maximum of the likelihood.
FROM_R = [
    ("sensitivity", "wilson", 0.0125, 0.765748, 0.961209),
    ("sensitivity", "wilson", 0.025, 0.786398, 0.956524),
    ("sensitivity", "wilson", 0.05, 0.808462, 0.950471),
    ("sensitivity", "clopper_pearson", 0.0125, 0.763965, 0.972179),
    ("sensitivity", "clopper_pearson", 0.025, 0.781865, 0.966725),
    ("sensitivity", "clopper_pearson", 0.05, 0.801167, 0.959763),
    ("auc", "delong", 0.0125, 0.772590, 0.917410),
    ("auc", "delong", 0.025, 0.781682, 0.908318),
    ("auc", "delong", 0.05, 0.791862, 0.898138),
    ("auc_difference", "delong", 0.0125, 0.024410, 0.215590),
    ("auc_difference", "delong", 0.025, 0.036413, 0.203587),
    ("auc_difference", "delong", 0.05, 0.049852, 0.190148),
    ("sensitivity_difference", "tango", 0.0125, 0.038006, 0.366540),
    ("sensitivity_difference", "tango", 0.025, 0.061112, 0.344709),
    ("sensitivity_difference", "tango", 0.05, 0.085474, 0.320413),
]
ROUNDING = 1e-6


@pytest.mark.parametrize(("metric", "method", "alpha", "lower", "upper"), FROM_R)
def test_the_verdict_turns_at_the_bound_that_r_gives(metric, method, alpha, lower, upper):
    selection = {"metric": metric, "model": "new", "method": method, "alpha": alpha}
    if metric.endswith("_difference"):
        selection["versus"] = "old"
    sides = ("at_least", lower), ("at_most", upper)
    plan = {
        "data": {"label": "truth", "count": "cases"},
        "models": [{"score": "new", "threshold": 2}, {"score": "old", "threshold": 1, "probability": False}],
        "criteria": [selection | {side: bound + step} for side, bound in sides for step in (-ROUNDING, ROUNDING)],
    }
    judgements = rocaudit.validate(TABLE, plan=plan).results.criteria
    assert [judgement.met for judgement in judgements] == [True, False, False, True]
