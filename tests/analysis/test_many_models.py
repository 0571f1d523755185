"""Which pairs of models are compared within subgroups, when all of them would be too many."""

from itertools import combinations

import numpy as np
import pytest

import rocaudit
from rocaudit.analysis import subgroups
from rocaudit.errors import InputError

EVERY_PAIR = set(combinations("abcd", 2))
WITH_THE_FIRST = {("a", "b"), ("a", "c"), ("a", "d")}
GOAL = {"metric": "auc_difference", "model": "d", "versus": "b", "subset": "site=2", "at_least": -0.5}


def run(criteria=(), **data):
    rng, rows = np.random.default_rng(0), 300
    y = (rng.random(rows) < 0.4).astype(int)
    table = {"y": y, "site": np.arange(rows) % 3, "years": rng.exponential(8, rows)}
    table |= {name: y + rng.normal(size=rows) for name in "abcd"}
    plan = {
        "data": {"label": "y", "groups": ["site"]} | data,
        "models": [{"score": name} for name in "abcd"],
        "criteria": list(criteria),
        "analysis": {"n_resamples": 200},
    }
    return rocaudit.validate(table, plan=plan)


def pairs(found, subset):
    return {(e.model, e.versus) for e in found.estimates if e.metric == "auc_difference" and e.subset == subset}


@pytest.fixture
def crowded(monkeypatch):
    """Six pairs in three levels are one too many."""
    monkeypatch.setattr(subgroups, "_MOST_DIFFERENCES", 17)


@pytest.mark.parametrize("data", [{}, {"time": "years", "horizon": 5}], ids=["two classes", "time to event"])
def test_too_many_pairs_become_those_with_the_first_model(data, monkeypatch):
    monkeypatch.setattr(subgroups, "_MOST_DIFFERENCES", 18)
    full = run(**data)
    assert pairs(full, "site=1") == EVERY_PAIR
    monkeypatch.setattr(subgroups, "_MOST_DIFFERENCES", 17)
    fewer = run(**data)
    assert pairs(fewer, "site=1") == WITH_THE_FIRST
    assert pairs(fewer, "") == EVERY_PAIR
    assert set(fewer.estimates) < set(full.estimates)


@pytest.mark.parametrize("more", [{}, {"alpha": 0.05}, {"method": "delong"}])
def test_a_criterion_may_name_any_pair(more, request):
    expected = run([GOAL | more]).criteria
    request.getfixturevalue("crowded")
    found = run([GOAL | more])
    assert found.criteria == expected
    assert pairs(found, "site=0") == WITH_THE_FIRST | {("b", "d")}


def test_a_criterion_without_its_rival_does_not_fall_to_the_first_model(crowded):
    with pytest.raises(InputError, match="selects 3 estimates"):
        run([{key: value for key, value in GOAL.items() if key != "versus"}])
