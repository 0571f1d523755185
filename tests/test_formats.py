import pytest

from rocaudit import formats
from rocaudit.model.estimate import Estimate


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate("auc", value=0.8234, lower=0.79, upper=0.85), "0.823 (0.790 to 0.850)"),
        (Estimate("auc", value=0.9996, lower=0.99, upper=1), "0.9996 (0.9900 to 1.0000)"),
        (Estimate("auc", value=0.80012, lower=0.8001, upper=0.80014), "0.80012 (0.80010 to 0.80014)"),
        (Estimate("auc_difference", value=0.02, lower=-0.0002, upper=0.04), "0.0200 (−0.0002 to 0.0400)"),
        (Estimate("sensitivity", value=44 / 51), "86.3%"),
        (Estimate("tp", value=12345), "12,345"),
        (Estimate("threshold", value=-0.123456789), "−0.123456789"),
        (Estimate("auc", value=float("nan")), "—"),
    ],
)
def test_rounding_hides_no_difference_that_matters(estimate, text):
    assert str(formats.shown(estimate)) == text


@pytest.mark.parametrize(("p", "text"), [(0.0, "<0.001"), (0.0123, "0.012"), (0.04996, "0.04996"), (1, "1.000")])
def test_p_values(p, text):
    assert formats.p_value(p) == text


def test_an_estimate_holds_no_empty_interval_and_no_p_of_zero():
    estimate = Estimate("auc", value=1, lower=1, upper=1, p_value=0, std_error=float("inf"))
    assert (estimate.interval, estimate.std_error, estimate.p_value > 0, bool(estimate.note)) == (
        None,
        None,
        True,
        True,
    )
