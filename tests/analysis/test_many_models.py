"""Which pairs of models are compared within subgroups, when all of them would be too many."""

from itertools import combinations

import numpy as np
import pytest

import rocaudit
from rocaudit.analysis import subgroups
from rocaudit.errors import InputError
from rocaudit.model.keys import Key, level
from rocaudit.progress import Progress
from rocaudit.record.check_data import Inputs, check_data

EVERY_PAIR = set(combinations("abcd", 2))
WITH_THE_FIRST = {("a", "b"), ("a", "c"), ("a", "d")}
GOAL = {"metric": "auc_difference", "model": "d", "versus": "b", "subset": "site=2", "at_least": -0.5}


def table():
    rng, rows = np.random.default_rng(0), 300
    y = (rng.random(rows) < 0.4).astype(int)
    columns = {"y": y, "site": np.arange(rows) % 3, "years": rng.exponential(8, rows)}
    return columns | {name: y + rng.normal(size=rows) for name in "abcd"}


def run(criteria=(), **data):
    plan = {
        "data": {"label": "y", "groups": ["site"]} | data,
        "models": [{"score": name} for name in "abcd"],
        "criteria": list(criteria),
        "analysis": {"n_resamples": 200},
    }
    return rocaudit.validate(table(), plan=plan)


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


def verdicts(results, same_rendering):
    checks = check_data(results, Inputs(table()), same_rendering, Progress())
    return " ".join(f"{check.outcome}: {check.text} {' '.join(check.details)}" for check in checks)


def test_every_pair_that_another_release_stored_is_recomputed(request):
    stored = run().results
    request.getfixturevalue("crowded")
    assert f"All {len(stored.estimates):,} estimates were recomputed" in verdicts(stored, same_rendering=False)
    key = Key("auc_difference", "c", "d", level("site", "1"))
    forged = stored.with_(estimates=tuple(e.with_(value=0.5) if e.key == key else e for e in stored.estimates))
    assert "auc_difference(c, d, site=1, mover).value: stored 0.5" in verdicts(forged, same_rendering=False)


def test_a_pair_that_was_deleted_is_missed(crowded):
    stored = run([GOAL]).results
    assert "mismatch" not in verdicts(stored, same_rendering=True)
    kept = tuple(e for e in stored.estimates if not (e.versus == "c" and e.subset))
    assert "auc_difference(a, c, site=0, mover): not stored" in verdicts(stored.with_(estimates=kept), True)
