import doctest

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import rocaudit
from rocaudit.api import functions


@pytest.mark.parametrize(
    "options",
    [{"method": "wald"}, {"direction": "up"}, {"confidence_level": 95}, {"n_resamples": 5}, {"seed": -1}, {"jobs": 0}],
)
def test_a_bad_option_is_refused_by_name(options):
    with pytest.raises(rocaudit.InputError, match=next(iter(options))):
        rocaudit.auc([0, 1], [1, 2], **options)


def test_the_positive_class_is_never_guessed():
    with pytest.raises(rocaudit.InputError, match=r"'bad'.*'good'"):
        rocaudit.auc(["good", "bad"], [1, 2])
    assert rocaudit.auc(["good", "bad"], [1, 2], positive="bad").value == 1


def test_the_examples_in_docstrings():
    outcome = doctest.testmod(functions)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


@pytest.mark.parametrize(("prevalence", "decimals"), [(0.02, 12), (0.5, 1), (0.9, 3)])
def test_threads_change_no_number(prevalence, decimals):
    rng = np.random.default_rng(5)
    y = rng.random(120_000) < prevalence
    a, b = (rng.normal(size=(2, len(y))) + y).round(decimals)
    assert rocaudit.auc(y, a, jobs=2) == rocaudit.auc(y, a, jobs=1)
    assert rocaudit.compare(y, a, b, jobs=2) == rocaudit.compare(y, a, b, jobs=1)
    assert rocaudit.auc(y, a, jobs=2).value == pytest.approx(roc_auc_score(y, a), abs=1e-12)
