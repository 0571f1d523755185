"""Page one's warnings that the table may not mean what the plan takes it to mean."""

import duckdb
import numpy as np
import polars as pl
import pytest
from data.reading_helpers import read

import rocaudit

ROWS = 120
RNG = np.random.default_rng(3)
RISK = RNG.uniform(0.02, 0.98, ROWS)
TABLE = {"y": (RNG.random(ROWS) < RISK).astype(int), "s": RISK}


def warnings(table, **flags):
    flags = flags if "predictions" in flags or "plan" in flags else {"scores": "s", **flags}
    results = rocaudit.validate(table, label="y", n_resamples=200, **flags)
    found = {finding.code: finding.text for finding in results.findings if finding.section == "rows"}
    # These two are about the size of the study, which is small here.
    return {code: text for code, text in found.items() if code not in ("few_events", "rows_excluded")}


def test_an_ordinary_table_gets_no_caution():
    assert warnings(TABLE | {"patient_id": range(ROWS), "case": TABLE["y"]}, threshold=0.5) == {}


def test_a_class_read_as_missing_is_quoted():
    table = {"y": ["EU", "NA", "NA", "AS", "AF", "EU"], "p": ["EU", "EU", "NA", "AS", "NA", "EU"]}
    text = warnings(table, predictions="p")["class_read_as_missing"]
    assert "“NA”" in text
    assert "data.classes" in text
    assert warnings(table, predictions="p", plan={"data": {"classes": ["AF", "AS", "EU", "NA"]}}) == {}
    assert warnings({"y": ["1", "0", "NA"], "s": [0.7, 0.2, 0.4]}) == {}


def test_a_threshold_outside_the_scores_gives_their_range():
    table = {"y": [1, 0, 1, 0], "s": [82, 20, 57, 5]}
    assert "from 5 to 82" in warnings(table, threshold=0.5)["threshold_outside_scores"]
    assert warnings(table, threshold=82) == {}
    assert warnings({"y": [1, 0], "s": np.array([0.7, 0.1], np.float32)}, threshold=0.7) == {}


def test_a_confidence_is_noticed_until_the_plan_names_it():
    table = {"y": [1, 0] * 4, "p": [1, 0] * 4, "s": [0.9, 0.95, 0.8, 0.7, 0.95, 0.6, 0.7, 0.55]}
    assert "confidence_in" in warnings(table)["score_looks_like_confidence"]
    plan = {"models": [{"score": "s", "confidence_in": "p"}]}
    assert warnings(table, plan=plan) == {}
    assert rocaudit.validate(table, label="y", plan=plan, n_resamples=200).find("auc", "s").value == 1


def test_high_probabilities_of_a_common_class_are_not_a_confidence():
    assert warnings({"y": [1] * 9 + [0], "s": np.linspace(0.99, 0.7, 10)}) == {}


def test_a_code_far_from_the_other_scores_is_noticed():
    points = np.round(300 + 550 * RISK)
    assert warnings(TABLE | {"s": np.where(RISK < 0.1, 9999, points)}).keys() == {"score_looks_like_code"}
    assert warnings(TABLE | {"s": np.where(RISK > 0.9, 999, points)}) == {}


def test_a_copy_of_the_label_is_noticed():
    assert warnings(TABLE | {"s": TABLE["y"]}).keys() == {"score_equals_label"}


def test_repeated_ids_are_noticed_unless_rows_are_clustered():
    table = TABLE | {"Patient ID": np.arange(ROWS) // 2}
    assert "“Patient ID”" in warnings(table)["repeated_ids"]
    assert warnings(table, cluster="Patient ID") == {}


def test_repeated_ids_are_found_in_every_kind_of_source(tmp_path):
    frame = pl.DataFrame(TABLE | {"case_no": [f"C{row // 3}" for row in range(ROWS)]})
    frame.write_csv(tmp_path / "t.csv")
    frame.write_parquet(tmp_path / "t.parquet")
    frame.write_ndjson(tmp_path / "t.jsonl")
    frame.write_excel(tmp_path / "t.xlsx")
    frame.to_pandas().to_stata(tmp_path / "t.dta")
    in_memory = [frame, frame.lazy(), frame.to_pandas(), frame.to_arrow(), duckdb.from_arrow(frame.to_arrow())]
    for source in [*tmp_path.iterdir(), *in_memory]:
        assert read(source).account.repeated_id_columns == ("case_no",), source


@pytest.mark.parametrize("visits", [1, 2])
def test_repeated_ids_are_found_in_a_long_table_that_is_sorted_by_visit(tmp_path, monkeypatch, visits):
    monkeypatch.setattr("rocaudit.data.formats.delimited.BLOCK_CHARACTERS", 1 << 16)
    rows = np.arange(60_000)
    frame = pl.DataFrame({"y": rows % 2, "s": rows % 7, "patient_id": rows % (60_000 // visits)})
    frame.write_csv(tmp_path / "t.csv")
    frame.write_parquet(tmp_path / "t.parquet")
    frame.write_ndjson(tmp_path / "t.jsonl")
    frame.to_pandas().to_stata(tmp_path / "t.dta")
    for source in [*tmp_path.iterdir(), frame, frame.to_pandas().astype(str), frame.lazy(), duckdb.from_arrow(frame)]:
        assert read(source).account.repeated_id_columns == (() if visits == 1 else ("patient_id",)), source


def test_repeated_ids_are_found_in_a_long_shuffled_table():
    ids = np.random.default_rng(1).permutation(1_000_000) // 2
    assert read({"y": ids % 2, "s": ids, "subject": ids}).account.repeated_id_columns == ("subject",)


@pytest.mark.parametrize(
    "column",
    [
        {"site_id": np.arange(ROWS) % 10},
        {"patient_age": 20 + np.arange(ROWS) % 50},
        {"patient": ["unknown" if row % 3 else str(row) for row in range(ROWS)]},
        {"id": [None if row % 2 else row for row in range(ROWS)]},
        {"id": [[row] for row in range(ROWS)]},
    ],
)
def test_other_columns_are_not_repeated_ids(column):
    assert read(TABLE | column).account.repeated_id_columns == ()


@pytest.mark.parametrize(
    ("clusters", "kind", "codes"),
    [
        (6, None, {"cluster_kind_unstated"}),
        (6, "subject", {"few_clusters"}),
        (12, None, {"few_clusters"}),
        (40, None, set()),
        (5, "site", set()),
        (4, "site", {"too_few_sites"}),
    ],
)
def test_the_message_on_clusters_fits_their_kind(clusters, kind, codes):
    found = warnings(TABLE | {"c": np.arange(ROWS) % clusters}, cluster="c", cluster_kind=kind)
    assert found.keys() == codes
    assert not any("narrow" in text for text in found.values())
