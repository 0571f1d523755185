"""An engine's table of counts stands for exactly the rows that are read in memory."""

import datetime
import shutil
import sys
from collections import Counter
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pytest
from data.reading_helpers import cells, read, refusal

import rocaudit

ROWS = 400
MODELS = [{"score": "model.v1 a"}, {"score": "b", "direction": "lower"}, {"prediction": "p"}]


def make_table() -> pl.DataFrame:
    rng = np.random.default_rng(7)
    # Halves of a step and their neighbours are where two ways of rounding would part.
    halves = (np.arange(-20, 80) + 0.5) / 100
    edges = [np.inf, -np.inf, np.nan, None, -1.0, -0.999, 1e300, -1e300, 1e13 + 0.125, -0.0]
    scores = [*halves, *np.nextafter(halves, 9), *np.nextafter(halves, -9), *rng.random(90), *edges]
    return pl.DataFrame(
        {
            "y": [None, *rng.integers(2, size=ROWS - 1).tolist()],
            "model.v1 a": scores,
            "b": rng.choice([0.7, 0.705, 0.285, 2.5], ROWS).astype(np.float32),
            "exact": [Decimal(f"0.{digits}5") for digits in rng.integers(10, 30, ROWS)],
            "text": rng.choice(["12.5%", "0.125", "NA", "0.3"], ROWS),
            "p": rng.choice(["yes", "No", "unclear"], ROWS),
            "Site": [None, *rng.choice(["01", "1", "NA", "1 "], ROWS - 1)],
            "age": [None, np.nan, 50.0, *rng.uniform(20, 90, ROWS - 3)],
            "seen": [datetime.datetime(2026, 1 + row % 2, 5 + row % 9, 12, row % 60) for row in range(ROWS)],
            "id": np.arange(ROWS) // 2,
            "n": rng.integers(4, size=ROWS),
            "w": rng.choice([0, 0.5, 2], ROWS),
            "ward": rng.integers(12, size=ROWS),
        }
    )


TABLE = make_table()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
    }
    session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


# PySpark leaves its own sockets for the collector to close.
SPARK_WARNINGS = pytest.mark.filterwarnings(
    "ignore:PySpark does not yet fully support pandas:FutureWarning",
    "ignore:unclosed <socket:ResourceWarning",
)


@pytest.fixture(params=["polars", "duckdb", pytest.param("spark", marks=SPARK_WARNINGS)])
def lazy(request):
    if request.param == "spark":
        session = request.getfixturevalue("spark")
        return lambda table: session.createDataFrame(table.to_arrow())
    return pl.DataFrame.lazy if request.param == "polars" else lambda table: duckdb.from_arrow(table.to_arrow())


def observations(sample) -> Counter:
    """How often each distinct observation occurs. As text, so that NaN equals NaN."""
    design = sample.design
    columns = [
        cells(sample.label),
        *(
            values.tolist()
            for values in (*sample.scores.values(), *sample.predictions.values(), *sample.numbers.values())
        ),
        *map(cells, sample.factors.values()),
        *(values.tolist() for values in (design.weight, design.cluster) if values is not None),
    ]
    counts = Counter()
    for row, *values in zip(range(design.rows), *columns, strict=True):
        counts[repr(values)] += 1 if design.count is None else int(design.count[row])
    return counts


@pytest.mark.parametrize(
    "options",
    [
        {"models": MODELS, "round_scores": 2, "equivocal": [-1, "unclear"], "missing": "worst_case", "count": "n"},
        {"models": MODELS[:1], "round_scores": -1, "groups": ["site", "age"], "breaks": {"age": [50, 65]}},
        {"models": [{"score": "exact"}, {"score": "text"}], "round_scores": 2, "weight": "w", "cluster": "ward"},
        {"models": MODELS[1:2], "id": "id", "period": "seen", "count": "n", "credit": {"grade": "ward", "pd": "exact"}},
        {"models": [{"score": "exact"}], "round_scores": 1, "credit": {"pd": "exact"}},
    ],
    ids=["rounded", "groups", "design", "credit", "score as pd"],
)
def test_counts_equal_the_rows_in_memory(lazy, options):
    counted, in_memory = read(lazy(TABLE), **options), read(TABLE, **options)
    assert counted.account == in_memory.account
    assert observations(counted.sample) == observations(in_memory.sample)
    if in_memory.labelled:
        assert observations(counted.labelled) == observations(in_memory.labelled)


def test_only_the_distinct_rows_are_fetched(lazy):
    table = pl.DataFrame({"y": [0, 1] * 50, "s": np.linspace(0, 0.99, 100), "id": range(100)})
    sample = read(lazy(table), round_scores=0, id="id").sample
    assert (sample.scores["s"].tolist(), sample.design.count.tolist()) == ([0, 1, 0, 1], [25] * 4)


def test_the_fingerprint_ignores_the_engine_and_the_order_of_rows(lazy):
    def fingerprint(frame):
        return read(frame, models=MODELS[:1], groups=["site"]).source.sha256

    table = pl.concat([TABLE, TABLE.tail(1).with_columns(pl.col("model.v1 a").abs())])
    assert fingerprint(lazy(table.reverse())) == fingerprint(table.lazy())
    assert fingerprint(table.lazy()) != fingerprint(TABLE.lazy())


def test_too_many_distinct_rows_are_refused_unfetched(lazy, monkeypatch):
    monkeypatch.setattr("rocaudit.limits.DISTINCT_ROWS", 5)
    monkeypatch.setattr("rocaudit.data.engine.memory_table", None)
    message = refusal(lazy(pl.DataFrame({"y": [0, 1] * 4, "s": range(8)})))
    assert "8 distinct combinations, and at most 5 can be fetched. Set data.round_scores" in message


def test_ids_are_checked_in_the_engine(lazy):
    table = lazy(
        pl.DataFrame({"y": [0, 1, 1, 0, 0], "s": range(5), "id": ["a", "b", "a ", None, None], "n": [1, 1, 0, 1, 1]})
    )
    assert "column 'id': 'a' is a repeated id" in refusal(table, id="id")
    assert read(table, id="id", count="n").account.analysed == 4


def test_ids_within_periods(lazy):
    options = {"models": MODELS[1:2], "id": "id", "period": "seen"}
    assert "is a repeated id within 2026-Q1" in refusal(lazy(TABLE), period_unit="quarter", **options)
    assert (
        read(lazy(TABLE.with_columns(id=pl.row_index().cast(int))), **options).account.ids_repeat_across_periods
        is False
    )


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"y": [0, 0, 1], "s": [1, 1, 2], "n": [3, -1, 1]}, "In a row, column 'n': '-1' is negative."),
        ({"y": [0, 0, 1], "s": [1, 1, 2], "n": [0.5, 0.5, 1.0]}, "'0.5' is not a whole number"),
        ({"y": [0, 0, 1], "ss": [1, 1, 2], "n": [1, 1, 1]}, "Did you mean 'ss'?"),
    ],
)
def test_the_checks_on_any_table_apply(lazy, table, expected):
    assert expected in refusal(lazy(pl.DataFrame(table)), count="n")


def test_a_frame_without_rows(lazy):
    assert "no rows" in refusal(lazy(TABLE).limit(0), models=MODELS)


def test_analytic_estimates_equal_those_in_memory(lazy):
    def aucs(source):
        plan = {"data": {"round_scores": 2}}
        results = rocaudit.validate(source, label="y", scores=["model.v1 a", "b"], n_resamples=200, plan=plan)
        found = [
            results.find("auc", "b", method="delong"),
            results.find("auc", "model.v1 a"),
            results.find("auc_difference", "model.v1 a", versus="b", method="delong"),
        ]
        return [number for estimate in found for number in (estimate.value, estimate.lower, estimate.upper)]

    # The same terms are added in another order.
    assert aucs(lazy(TABLE)) == pytest.approx(aucs(TABLE), abs=1e-12)


def test_duckdb_without_pyarrow_names_the_extra(monkeypatch):
    frame = duckdb.sql("select range % 2 as y, range as s from range(4)")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "Install rocaudit[duckdb]" in refusal(frame)
