import pytest

from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate("auc", value=0.8234, lower=0.79, upper=0.85), "0.823 (0.790 to 0.850)"),
        (Estimate("auc", value=0.9996, lower=0.99, upper=1), "> 0.999 (0.990 to 1.000)"),
        (Estimate("auc", value=0.99999999998, lower=0.9991, upper=1 - 1e-12), "> 0.999 (0.999 to > 0.999)"),
        (Estimate("sensitivity", value=0.97, lower=0.57, upper=0.999999981), "97.0% (57.0 to > 99.9)"),
        (Estimate("specificity", value=0.999764812534), "> 99.9%"),
        (Estimate("prevalence", value=0.000891), "0.089%"),
        (Estimate("odds_ratio", value=12, lower=1e-9, upper=3e33), "12.00 (< 0.01 to > 10,000)"),
        (Estimate("tp", value=1495.8), "1,496"),
        (Estimate("auc_difference", value=0.02, lower=-0.0002, upper=0.04), "0.020 (−0.0002 to 0.040)"),
        (Estimate("sensitivity", value=44 / 51), "86.3%"),
        (Estimate("tp", value=12345), "12,345"),
        (Estimate("threshold", value=-0.123456789), "−0.123456789"),
        (Estimate("auc", value=float("nan")), "—"),
    ],
)
def test_rounding_hides_no_difference_that_matters(estimate, text):
    assert " ".join(str(numbers.shown(estimate)).split()) == text


def test_only_the_number_that_is_judged_gets_more_digits():
    estimate = Estimate("sensitivity", value=0.97, lower=0.8999999, upper=0.99)
    assert numbers.shown(estimate, [0.9]) == numbers.Shown("97.0", "89.99999", "99.0", "%", ("90%",))


@pytest.mark.parametrize(("p", "text"), [(0.0, "<0.001"), (0.0123, "0.012"), (0.04996, "0.04996"), (1, "1.000")])
def test_p_values(p, text):
    assert numbers.p_value(p) == text


def test_an_estimate_holds_no_empty_interval_and_no_p_of_zero():
    estimate = Estimate("auc", value=1, lower=1, upper=1, p_value=0, std_error=float("inf"))
    assert (estimate.interval, estimate.std_error, estimate.p_value > 0, bool(estimate.notes)) == (
        None,
        None,
        True,
        True,
    )
