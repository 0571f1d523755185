"""On a warehouse frame, each step gives what it gives in memory, or says what to do in the engine."""

import numpy as np
import polars as pl
import pytest
from data.reading_helpers import read, refusal
from data.test_engines import lazy, observations, spark  # noqa: F401

ROWS = 300
RNG = np.random.default_rng(3)
TABLE = pl.DataFrame(
    {
        "y": RNG.choice([0, 1, -1], ROWS),
        "s": RNG.random(ROWS),
        "rating": RNG.choice([5, 3, 1], ROWS),
        "age": [None, np.nan, 18.0, 90.0, np.inf, *RNG.uniform(5, 99, ROWS - 5)],
        "ratio": RNG.choice([0.5, 0.7, 0.9], ROWS).astype(np.float32),
        "status": [None, *RNG.choice(["ok", "Withdrawn ", "lost"], ROWS - 1)],
        "site": RNG.choice(list("ABCD"), ROWS, p=[0.5, 0.46, 0.02, 0.02]),
        "split": ["train", "test"] * (ROWS // 2),
        "id": np.arange(ROWS) // 2,
    }
)
BY_AGE = {"reason": "Age", "column": "age", "below": 18, "above": 90}
BY_STATUS = {"reason": "Left", "column": "status", "values": ["withdrawn"]}
SAMPLES = {"sample": "split", "main_sample": "test"}


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": [BY_AGE, BY_STATUS], "groups": ["age", "site"], "breaks": {"age": [50]}, "pool_below": 11},
        {"exclude": [BY_AGE | {"missing": True}, {"reason": "Low", "column": "ratio", "below": 0.7}], **SAMPLES},
        {"exclude": [{"reason": "Low", "column": "s", "below": 0.333}], "round_scores": 1},
        {"models": [{"score": "rating", "levels": [5, 3, 1]}], "round_scores": -1},
    ],
    ids=["groups", "samples", "rounded", "levels"],
)
def test_steps_equal_those_in_memory(lazy, options):  # noqa: F811
    counted, in_memory = (read(table, unknown=-1, **options) for table in (lazy(TABLE), TABLE))
    assert counted.account == in_memory.account
    assert observations(counted.sample) == observations(in_memory.sample)
    for name, other in in_memory.others.items():
        assert observations(counted.others[name].sample) == observations(other.sample)


def test_an_excluded_number_is_fetched_only_by_its_side(lazy):  # noqa: F811
    assert read(lazy(TABLE), unknown=-1, round_scores=0, exclude=BY_AGE).sample.design.rows <= 12


def test_ids_are_checked_within_a_sample_and_among_the_rows_that_stay(lazy):  # noqa: F811
    assert read(lazy(TABLE), unknown=-1, id="id", exclude=[BY_AGE, BY_STATUS], **SAMPLES).account.analysed
    table = pl.DataFrame({"y": [0, 1, 1], "s": [0.1, 0.8, 0.9], "id": [1, 2, 2], "age": [30.0, None, 17.0]})
    assert read(lazy(table), id="id", exclude=BY_AGE).account.analysed == 2
    assert "repeated id" in refusal(lazy(table), id="id", exclude=BY_AGE | {"below": 10})


def test_steps_that_need_each_row_are_left_to_the_engine():
    assert "Left-join in the engine" in refusal(TABLE.lazy(), join={"file": "scores.csv", "on": "id"})
    assert "Group by 'id' in the engine" in refusal(TABLE.lazy(), aggregate={"by": "id", "score": "max"})
