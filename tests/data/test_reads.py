"""What a table of reads and its plan must be, and how one is recognised."""

import tomllib

import numpy as np
import polars as pl
import pytest
from reader_support import changed, plan_of, reads, studied
from support import said, simulated

import rocaudit
from rocaudit.errors import InputError

READER, CASE, MODALITY = pl.col("reader"), pl.col("case"), pl.col("modality")
LINE = pl.int_range(pl.len()) + 2


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (
            changed(reads(), LINE == 64, truth=1),
            {},
            "line 64, column 'truth' differs from the truth of case 'c2' in line 4",
        ),
        (
            pl.concat([reads(), reads()[3]]),
            {},
            "'c3' by reader 'r1' in modality 'aided' is given twice, in line 5 and in line 602",
        ),
        (reads(readers=1), {}, "only the reader 'r1'"),
        (reads(readers=1, model=True), {"standalone": "AI"}, "only the reader 'r1'"),
        (changed(reads(), LINE == 9, reader=""), {}, "line 9.*names no reader"),
        (changed(reads(), LINE == 9, case="NA"), {}, "line 9.*names no case"),
        (reads().filter((READER != "r2") | (MODALITY == "aided")), {}, "'unaided', reader 'r2' has no read"),
        (reads(model=True), {}, "name it in readers.standalone"),
        (reads(model=True), {"standalone": "ai2"}, "no read that can be analysed has that reader"),
        (changed(reads(model=True), LINE == 9, modality="standalone"), {"standalone": "AI"}, "line 9.*keep 'AI' apart"),
        (changed(reads(), LINE == 9, recall=2), {"decision": "recall"}, "line 9, column 'recall'"),
        (reads(), {"score": "truth"}, "both the label and"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line_or_cause(tmp_path, table, keys, message):
    table.write_csv(tmp_path / "reads.csv")
    with pytest.raises(InputError, match=message):
        studied(tmp_path / "reads.csv", keys)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (plan_of(models=[{"score": "rating"}]), "takes the place of models"),
        (plan_of({"decision": "recall", "threshold": 3}), "two ways to one call"),
        (plan_of({"score": None}), "name the ratings"),
        (plan_of({"case": "reader"}), "named twice"),
        (plan_of({"standalone_threshold": 0.5}), "needs standalone and threshold"),
        (plan_of(data={"cluster": "size"}), "data.cluster cannot be used"),
        (plan_of(data={"weight": "rating"}), "data.weight cannot be used"),
        (plan_of(data={"missing": "worst_case"}), "does not apply"),
        (plan_of(data={"groups": ["reader"]}), "groups cannot name"),
        (plan_of(data={"groups": ["recall"]}), "must describe the case or the reader"),
        (plan_of(analysis={"prevalence": 0.1}), "analysis.prevalence does not apply"),
        (plan_of(fairness={"reference": {"size": "large"}, "favourable": "negative"}), "does not apply"),
        (plan_of(profile="credit"), "does not apply"),
        (plan_of(criteria=[{"metric": "sensitivity", "at_least": 0.8}]), "needs decision or threshold"),
        (plan_of(criteria=[{"metric": "auc", "at_least": 0.8}]), "Set model to one of 'aided'"),
        (plan_of(criteria=[{"metric": "auc", "model": "aid", "at_least": 0.8}]), "aided"),
    ],
)
def test_what_cannot_apply_is_refused(plan, message):
    with pytest.raises(InputError, match=message):
        rocaudit.validate(reads(), plan=plan)


def test_a_blank_rating_is_a_missing_read_that_criteria_must_allow_for():
    table = changed(reads(), LINE < 6, rating=None)
    found, without = studied(table), studied(reads()[4:])
    assert (found.results.rows.excluded, found.results.rows.analysed) == (4, 596)
    assert "4 with no rating or decision" in said(found)["rows_excluded"]
    assert "In 4 instances" in said(found)["design_incomplete"]
    assert found.find("auc_difference", "aided", versus="unaided") == without.find(
        "auc_difference", "aided", versus="unaided"
    )
    with pytest.raises(InputError, match='missing = "exclude"'):
        studied(table, criteria=[{"metric": "auc", "model": "aided", "at_least": 0.5}])


def test_exclusions_come_before_the_checks_of_the_reads():
    again = reads(seed=1)[:10].with_columns(session=2)
    table = pl.concat([reads().with_columns(session=1), again])
    found = studied(table, data={"exclude": [{"reason": "Read again", "column": "session", "above": 1}]})
    assert found.find("auc", "aided") == studied(reads()).find("auc", "aided")


def test_the_form_of_the_ratings_and_the_order_of_rows_change_nothing():
    def numbers(table, **keys):
        found = studied(table, keys).estimates
        return [(e.metric, e.model, e.subset, e.value, e.lower, e.upper) for e in found]

    table, words = reads(), list("gfedcba")
    usual = numbers(table, decision="recall")
    assert numbers(table, threshold=4) == usual
    assert numbers(table.sample(fraction=1, shuffle=True, seed=1), decision="recall") == usual
    assert numbers(table.with_columns(-pl.col("rating")), direction="lower", threshold=-4) == usual
    in_words = table.with_columns(pl.col("rating").replace_strict(np.arange(1.0, 8), words))
    assert numbers(in_words, levels=words, decision="recall") == usual


def test_init_proposes_a_plan_that_runs(cli, tmp_path):
    reads(model=True).write_csv(tmp_path / "reads.csv")
    assert cli("init", tmp_path / "reads.csv", "--out", tmp_path / "plan.toml").status == 0
    plan = tomllib.loads((tmp_path / "plan.toml").read_text(encoding="utf-8"))
    assert plan["readers"] == plan_of({"decision": "recall", "standalone": "AI"})["readers"]
    assert (plan["data"]["label"], plan["data"]["groups"]) == ("truth", ["size", "grade"])
    assert rocaudit.validate(plan=tmp_path / "plan.toml").find("readers").value == 5


@pytest.mark.parametrize("flags", [{}, {"cluster": "case"}, {"cluster": "reader"}, {"groups": "reader"}])
@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_a_two_class_run_on_reads_warns(tmp_path, flags, suffix):
    wide = reads().pivot("modality", index=["reader", "case", "truth"], values="rating")
    getattr(wide, f"write_{suffix}")(path := tmp_path / f"wide.{suffix}")
    found = rocaudit.validate(path, label="truth", scores=["aided", "unaided"], n_resamples=200, **flags)
    assert "most values of “case” have several of “reader”" in said(found)["looks_like_reader_study"]


@pytest.mark.parametrize(
    "columns",
    [
        {"radiologist": np.arange(300) // 2 % 4},
        {"radiologist": np.arange(300) % 4, "image": np.arange(300)},
        {"radiologist": np.arange(300) % 4, "patient": np.arange(300) * 9 // 10},
        {"reader_count": np.arange(300) % 4},
    ],
    ids=["one reader to a patient", "one reader to an image", "a few second opinions", "no reader"],
)
def test_an_ordinary_table_does_not_warn(columns):
    found = rocaudit.validate(simulated() | columns, label="y", scores="a", n_resamples=200)
    assert "looks_like_reader_study" not in said(found)
