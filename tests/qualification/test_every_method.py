from collections import defaultdict

import pytest

from rocaudit.model import catalogue
from rocaudit.qualification.examples import Examples

# A key with "@" is an earlier release's method. These give no verdict either.
NO_VERDICT = {
    "hazard_spline": "it draws a curve, whose summaries have no interval or test",
    "lowess": "it draws a curve, whose summaries have no interval or test",
}
METHODS = [key for key in catalogue.names("methods") if "@" not in key and key not in NO_VERDICT]


@pytest.fixture(scope="module")
def checked():
    """By the method that really gave it, each estimate of the examples with what is expected of it."""
    shipped, found = Examples.shipped(), defaultdict(list)
    for example in shipped.examples:
        for expected, estimate in zip(example.checks, shipped.run(example), strict=True):
            if estimate is not None:
                found[estimate.method].append((expected, estimate))
    return found


@pytest.mark.parametrize("method", METHODS)
def test_every_method_that_can_give_a_verdict_has_an_example(method, checked):
    wanted = ["lower", "upper"] if any(estimate.interval for _, estimate in checked[method]) else []
    if catalogue.has_test(method):
        wanted.append("p_value")
    wanted = wanted or ["value"]
    missing = [field for field in wanted if not any(getattr(expected, field) for expected, _ in checked[method])]
    assert not missing, (
        f"No example of `rocaudit qualify` checks {', '.join(missing)} of the method {method!r}. Add a check with "
        f'method = "{method}" to a TOML file in src/rocaudit/qualification/, with its limits and p-value from outside '
        "rocaudit: see docs/development.md. If no criterion can name it, list it in NO_VERDICT."
    )


def test_no_two_examples_share_a_title():
    titles = [example.title for example in Examples.shipped().examples]
    assert len(set(titles)) == len(titles)
