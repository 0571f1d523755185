"""A reader study from its plan to its page."""

import re
import tomllib

import polars as pl
import pytest
from reader_support import changed, reads, studied
from support import ROOT, said, section_of, table_rows, text_of

import rocaudit
from rocaudit.model import catalogue
from rocaudit.report.html import render_html

READER, CASE, MODALITY, TRUTH = (pl.col(name) for name in ("reader", "case", "modality", "truth"))
BLOCK = READER.str.slice(1).cast(int) % 2 == CASE.str.slice(1).cast(int) // 2 % 2
THREE = ("a", 2.0), ("b", 1.2), ("c", 1.2)
GROUPS = {"groups": ["size", "grade"]}
SUPERIOR = {"metric": "auc_difference", "model": "aided", "versus": "unaided", "at_least": 0}
STUDIES = {
    "ratings alone": (reads(), {}),
    "decisions alone": (reads(model=True), {"score": None, "decision": "recall", "standalone": "AI"}),
    "three modalities": (reads(skills=THREE), {"threshold": 4}),
    "one modality and a model": (
        reads(skills=THREE[:1], model=True),
        {"threshold": 4, "standalone": "AI", "standalone_threshold": 5},
    ),
    "one modality of decisions": (reads(skills=THREE[:1]), {"score": None, "decision": "recall"}),
    "split-plot": (reads(readers=6).filter(BLOCK), {"decision": "recall"}),
    "the smallest": (reads(readers=2, cases=4), {"decision": "recall"}),
    "faultless": (reads().with_columns(rating=TRUTH, recall=TRUTH), {"decision": "recall"}),
    "constant": (reads().with_columns(rating=3), {"threshold": 4}),
    "a model with one class": (
        reads(model=True).filter((READER != "AI") | (TRUTH == 1)),
        {"decision": "recall", "standalone": "AI"},
    ),
    "no shared case": (reads().with_columns(case=CASE + MODALITY), {"decision": "recall"}),
    "no shared reader": (reads().with_columns(case=CASE + READER), {"decision": "recall"}),
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_design_gives_a_folder_that_verifies(cli, tmp_path, name):
    table, keys = STUDIES[name]
    table.write_csv(tmp_path / "reads.csv")
    found = studied(tmp_path / "reads.csv", keys, GROUPS, profile="clinical")
    estimates = found.results.estimates
    assert len({(e.key, e.method) for e in estimates}) == len(estimates)
    assert sorted(e.key for e in estimates if e.primary) == sorted({e.key for e in estimates})
    assert [e for e in estimates if e.value is None and e.p_value is None and not e.notes] == []
    found.write(tmp_path / "out", formats="html")
    done = cli("verify", tmp_path / "out", "--data", tmp_path / "reads.csv")
    assert done.status == 0, done.out + done.err
    page = text_of((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|None|inf)\b|taken to be independent", page)


def test_every_primary_interval_is_claimed_by_a_simulation():
    found = studied(reads(model=True), {"decision": "recall", "standalone": "AI"}).results
    given = [e for e in found.estimates if e.primary and e.interval]
    assert {e.method for e in given} > {"or_added_unit", "or_jackknife", "wilson"}
    for e in given:
        design = "independent" if e.subset or (e.model == "standalone" and not e.versus) else "readers"
        assert catalogue.bound_is_tested(e.metric, design, e.method), e


def test_the_design_is_named_and_counted():
    page = render_html(studied(reads(readers=6).filter(BLOCK)).results)
    assert "split-plot in 2 blocks" in text_of(section_of(page, "design"))
    assert table_rows(page, "Design of the study")[2] == ["aided", "6", "60", "30", "30", "180"]
    assert table_rows(page, "Cases that each reader read")[2] == ["r1", "15", "15"]
    assert "is fully crossed" in text_of(render_html(studied(reads()).results))


def test_a_criterion_has_its_own_method_level_and_order():
    backwards = SUPERIOR | {"model": "unaided", "versus": "aided", "at_least": None, "at_most": 0}
    criteria = [SUPERIOR | {"method": "u_statistic", "alpha": 0.05}, backwards | {"role": "secondary"}]
    found, at_90 = studied(reads(), criteria=criteria), studied(reads(), analysis={"confidence_level": 0.9})
    first, second = (criterion.estimate for criterion in found.criteria)
    assert first.lower == at_90.find("auc_difference", "aided", versus="unaided", method="u_statistic").lower
    assert second.upper == -found.find("auc_difference", "aided", versus="unaided").lower
    assert (found.verdict, "ahead" in said(found)) == ("met", True)


def test_a_pass_for_fixed_readers_alone_says_so():
    alike = reads(skills=(("aided", 1.2), ("unaided", 1.2)), cases=200)
    table = changed(alike, (READER < "r3") & (MODALITY == "aided"), rating=TRUTH)
    assert studied(table, criteria=[SUPERIOR]).verdict == "not_met"
    fixed = studied(table, criteria=[SUPERIOR | {"method": "or_fixed_readers"}])
    assert fixed.verdict == "met"
    assert "would not be by rocaudit’s primary one" in text_of(render_html(fixed.results))


def test_a_standalone_model_changes_no_result_of_the_readers():
    table = reads(model=True)
    alone, both = studied(table.filter(READER != "AI")), studied(table, {"standalone": "AI"})
    assert {e for e in alone.estimates if e.metric.startswith(("auc", "variance"))} < set(both.estimates)
    own = rocaudit.validate(table.filter(READER == "AI"), label="truth", scores="rating", n_resamples=200)
    assert both.find("auc", "standalone").lower == pytest.approx(own.find("auc", "rating").lower)


@pytest.mark.parametrize(("column", "name"), [("size", "small"), ("grade", "senior")])
def test_a_subgroup_is_a_study_of_its_own(column, name):
    table, keys = reads(cases=80, model=True), {"decision": "recall", "standalone": "AI"}
    whole = studied(table, keys, GROUPS)
    part = studied(table.filter((pl.col(column) == name) | ((READER == "AI") & (column == "grade"))), keys)
    compared = [e for e in part.estimates if e.lower is not None and not e.subset]
    assert len(compared) > 40
    for e in compared:
        found = whole.find(e.metric, e.model, versus=e.versus, subset=f"{column}={name}", method=e.method)
        assert (found.value, found.lower, found.upper) == pytest.approx((e.value, e.lower, e.upper))


def test_a_level_of_positive_cases_has_a_sensitivity_and_no_auc():
    table = changed(reads(), TRUTH == 0, size="no lesion")
    found = studied(table, {"decision": "recall"}, {"groups": ["size"]})
    hits = table.filter(size="small", modality="aided")["recall"].mean()
    assert found.find("sensitivity", "aided", subset="size=small").value == pytest.approx(hits)
    assert found.find("auc", "aided", subset="size=small").value is None
    assert found.find("sensitivity_heterogeneity", "aided", subset="size").p_value is not None


@pytest.mark.parametrize(
    ("table", "keys", "code", "words"),
    [
        (reads(readers=4), {}, "few_readers", "Only 4 readers"),
        (reads(cases=49), {}, "few_cases", "Only 24 positive cases."),
        (changed(reads(), READER == "r2", rating=-pl.col("rating")), {}, "reader_below_chance", "r2 in aided"),
        (reads(model=True)[:-3], {"standalone": "AI"}, "standalone_on_other_cases", "AI lacks 3 of the readers’ cases"),
        (
            changed(reads(model=True), READER == "AI", rating=pl.col("rating") / 7),
            {"standalone": "AI", "threshold": 4},
            "threshold_outside_scores",
            "The scores of AI",
        ),
        (changed(reads(cases=200), pl.col("size") == "small", rating=4), {}, "subgroups_differ", "by size"),
    ],
)
def test_each_caution_fires_on_its_fault(table, keys, code, words):
    assert words in said(studied(table, keys, {"groups": ["size"]}))[code]


def test_a_sound_study_has_no_caution():
    found = studied(reads(model=True), {"decision": "recall", "standalone": "AI"}, {"groups": ["size"]})
    assert [finding.code for finding in found.findings if finding.kind == "warning"] == []


def test_names_stay_text():
    table = reads().with_columns(READER + "<script>", MODALITY + "<img src=x>$")
    page = render_html(studied(table, {"decision": "recall"}, GROUPS).results)
    assert "r1&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<img src=x>" not in page


def test_the_manuals_plan_runs_on_the_demos_data():
    manual = (ROOT / "docs" / "readers.md").read_text(encoding="utf-8")
    plan = tomllib.loads(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    found = rocaudit.validate(ROOT / "src" / "rocaudit" / "demo" / "simulated_mammogram_reads.csv", plan=plan)
    assert found.verdict == "met"
    assert all(f"`{key}`" in manual for key in type(found.results.plan.readers).model_fields)


def test_a_reader_study_can_follow_a_report_and_enter_an_overview(cli, tmp_path):
    studied(reads(), {"decision": "recall"}).write(tmp_path / "first", formats="html")
    later = studied(reads(seed=1), {"decision": "recall"}, report={"previous": str(tmp_path / "first")})
    later.write(tmp_path / "second", formats="html")
    assert cli("verify", tmp_path / "second").status == 0
    done = cli("overview", tmp_path / "first", tmp_path / "second", "--out", tmp_path / "all", "--format", "html")
    assert done.status == 0, done.err
    assert "aided and unaided" in text_of(next((tmp_path / "all").glob("*.html")).read_text(encoding="utf-8"))
