"""The rows that stability is measured on: all that have a score or a grade."""

import duckdb
import numpy as np
import polars as pl
import pytest
from data.reading_helpers import cells, read

from rocaudit.data.sample import EMPTY, NO_RESULT, PERIOD

BOOK = {
    "y": [1, 0, 0, None, None, None, None],
    "s": [0.9, 0.2, None, 0.5, 0.6, None, 0.7],
    "grade": ["B", "A", "A", "C", None, None, "A"],
    "day": ["2025-01", "2025-01", "2025-02", "2025-03", "soon", "2025-04", "2025-05"],
    "ead": [1.0, 2.0, 3.0, -4.0, None, 6.0, 7.0],
    "n": [1, 1, 1, 1, 1, 1, 0],
}
PLAN = {"period": "day", "count": "n", "credit": {"grade": "grade", "exposure": "ead"}}


@pytest.mark.parametrize("missing", ["exclude", "worst_case"])
def test_every_row_with_a_score_or_a_grade_is_kept(missing):
    dataset = read(BOOK, missing=missing, **PLAN)
    scored = dataset.scored
    assert scored.label.codes.tolist() == [1, 0, 0, NO_RESULT, NO_RESULT]
    np.testing.assert_array_equal(scored.scores["s"], [0.9, 0.2, np.nan, 0.5, 0.6])
    np.testing.assert_array_equal(scored.numbers["ead"], [1, 2, 3, np.nan, np.nan])
    assert cells(scored.factors["grade"]) == ["B", "A", "A", "C", EMPTY]
    assert cells(scored.factors[PERIOD]) == ["2025-01", "2025-01", "2025-02", "2025-03", EMPTY]
    assert scored.factors[PERIOD].levels == ("2025-01", "2025-02", "2025-03", EMPTY)
    assert dataset.sample.factors["grade"].levels == ("A", "B")


def test_a_warehouse_frame_gives_the_same_rows():
    frame = pl.DataFrame(BOOK)
    for lazy in (frame.lazy(), duckdb.from_arrow(frame.to_arrow())):
        scored = read(lazy, **PLAN).scored
        assert sorted(cells(scored.factors["grade"])) == [EMPTY, "A", "A", "B", "C"]
        assert scored.design.observations() == 5


def test_a_grade_off_the_scale_in_a_row_without_a_label_has_no_score():
    table = {"y": [1, 0, None, None], "grade": ["B", "A", "Declined", "B"]}
    scored = read(table, models=[{"score": "grade"}], credit={"grade": "grade", "grades": ["A", "B"]}).scored
    np.testing.assert_array_equal(scored.scores["grade"], [2, 1, np.nan, 2])


def test_there_is_none_where_it_would_add_nothing():
    table = {"y": [1, 0, None, None], "s": [0.9, 0.2, None, 0.4], "day": ["2025"] * 4, "w": [1, 2, 1, 0]}
    assert read(table, period="day", weight="w").scored is None
    assert read(table).scored is None
    assert read(table, period="day").scored.design.rows == 3
