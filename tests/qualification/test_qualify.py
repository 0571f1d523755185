import hashlib
import json
from pathlib import Path

import pikepdf
import pytest

from rocaudit.model.estimate import Estimate
from rocaudit.qualification.checks import compared, qualify
from rocaudit.qualification.examples import Examples, Expected
from rocaudit.stats import design
from rocaudit.stats.classification import multiclass_bootstrap
from rocaudit.stats.credit import backtest
from rocaudit.stats.intervals import proportions

NEW_YEAR_2030 = "1893456000"


@pytest.fixture(autouse=True)
def nothing_remembered():
    """A remembered proportion would hide a planted fault, or carry it into later tests."""
    proportions.counted_proportion.cache_clear()
    yield
    proportions.counted_proportion.cache_clear()


def scaled(monkeypatch, owner, name, factor):
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: right(*given) * factor)


def failed(record):
    return {example.title for example in record.examples if not all(check.passed for check in example.checks)}


# WeasyPrint leaves its colour profile open.
@pytest.mark.filterwarnings("ignore:.*sRGB2014")
def test_this_installation_passes_and_gets_an_archival_record(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", NEW_YEAR_2030)
    out = tmp_path / "record"
    assert cli("qualify", "--out", out).status == 0
    assert "holds a qualification, not a report" in cli("verify", out).err

    contents = {path.name: path.read_bytes() for path in out.iterdir()}
    listed = json.loads(contents.pop("manifest.json"))["files"]
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    assert sorted(listed) == ["qualification.html", "qualification.json", "qualification.pdf"]
    record, page = json.loads(contents["qualification.json"]), contents["qualification.html"].decode()
    assert (record["passed"], record["date"]) == (True, "2030-01-01")
    assert all(example["sources"] and example["checks"] for example in record["examples"])
    # Hanley and McNeil's AUC is 2642/2958.
    assert record["examples"][0]["checks"][0]["observed"] == pytest.approx(2642 / 2958)
    for text in ("<b>Passed.</b>", "2030-01-01", "<td>0.893</td><td>0.89317</td><td>±0.0005</td>", "Performed by"):
        assert text in page
    assert str(Path.home()) not in page + json.dumps(record)
    with pikepdf.open(out / "qualification.pdf") as pdf:
        declared = pdf.open_metadata()
        assert (declared.pdfa_status, declared["pdfuaid:part"]) == ("2A", "1")


def test_a_wrong_statistic_fails_the_command_and_says_so(cli, tmp_path, monkeypatch):
    scaled(monkeypatch, design.Design, "covariance", 1.01)
    done = cli("qualify", "--out", tmp_path / "record", "--format", "html")
    assert done.status == 3
    assert "Failed: AUC of a five-point rating: AUC, DeLong, standard error: expected 0.0307" in done.err
    page = (tmp_path / "record" / "qualification.html").read_text(encoding="utf-8")
    assert "<b>Failed.</b>" in page
    assert ">FAIL<" in page
    assert not json.loads((tmp_path / "record" / "qualification.json").read_bytes())["passed"]


@pytest.mark.parametrize(
    ("owner", "name", "factor", "example"),
    [
        (proportions, "critical_value", 1.96 / 2, "Intervals for a proportion"),
        (backtest, "binomial_p", 2, "The binomial test of a PD"),
    ],
)
def test_a_fault_fails_its_own_example_and_not_all(monkeypatch, owner, name, factor, example):
    scaled(monkeypatch, owner, name, factor)
    record, _ = qualify()
    assert example in failed(record)
    assert "Critical values of the PSI" not in failed(record)


def test_an_example_that_crashes_is_a_failure_and_the_rest_still_run(monkeypatch):
    def broken(*_):
        raise OSError("cannot load /somewhere/private")

    monkeypatch.setattr(multiclass_bootstrap, "resample", broken)
    record, failures = qualify()
    assert not record.passed
    assert "Agreement over three classes" in failed(record)
    assert "Sensitivity and specificity" not in failed(record)
    assert "/somewhere/private" in failures[0]
    assert "private" not in record.model_dump_json()


@pytest.mark.parametrize(
    ("observed", "passed"), [(0.89349, True), (0.89251, True), (0.89351, False), (0.89249, False), (None, False)]
)
def test_a_value_must_round_to_the_printed_one(observed, passed):
    (check,) = compared(Expected(metric="auc", value="0.893"), Estimate("auc", value=observed))
    assert (check.tolerance, check.passed) == ("0.0005", passed)


def test_every_entry_checks_something_and_a_tolerance_of_its_own_has_a_reason():
    for example in Examples.shipped().examples:
        for expected in example.checks:
            assert list(compared(expected, None))
            assert expected.tolerance in (None, "0") or expected.note


def test_force_replaces_only_an_untouched_record_with_the_same_bytes(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", NEW_YEAR_2030)
    out = tmp_path / "record"
    command = ("qualify", "--out", out, "--format", "json")
    assert cli(*command).status == 0
    first = {path.name: path.read_bytes() for path in out.iterdir()}
    assert sorted(first) == ["manifest.json", "qualification.json"]
    assert cli(*command).status == 2
    assert cli(*command, "--force").status == 0
    assert {path.name: path.read_bytes() for path in out.iterdir()} == first
    (out / "signed scan.pdf").write_bytes(b"mine")
    assert cli(*command, "--force").status == 2
    assert (out / "signed scan.pdf").read_bytes() == b"mine"


def test_a_bad_format_or_date_is_refused_and_nothing_is_written(cli, tmp_path, monkeypatch):
    assert cli("qualify", "--out", tmp_path / "record", "--format", "docx").status == 2
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "soon")
    assert cli("qualify", "--out", tmp_path / "record").status == 2
    assert not list(tmp_path.iterdir())
