"""A report's figures beside those of the last one."""

import hashlib
import io
import re
import shutil

import openpyxl
import pytest
import tomli_w
from support import ROOT, simulated, write_csv

import rocaudit
from rocaudit.progress import Progress
from rocaudit.record.check_data import Inputs
from rocaudit.record.check_marks import check_marks
from rocaudit.record.document_text import pdf_text
from rocaudit.record.verify import verify
from rocaudit.report.html import render_html

STORED = ROOT / "tests" / "record" / "stored" / "format-1"
MODEL = {"name": "M", "score": "a", "threshold": 0.4}


def validated(seed, previous=None, **keys):
    plan = {"data": {"label": "y"}, "models": [MODEL], "report": {"previous": previous and str(previous)}}
    return rocaudit.validate(simulated(seed=seed), plan=plan | {"analysis": {"n_resamples": 200}} | keys)


def rows_on_page_one(page):
    table = re.search(r"beside the last report.*?<tbody>(.*?)</tbody>", page, re.DOTALL)[1].replace("\u00a0", " ")
    return [re.findall(r">([^<>]+)</t[hd]>", row) for row in table.split("</tr>")[:-1]]


@pytest.fixture
def last(tmp_path):
    return validated(1).write(tmp_path / "private-quarter", formats="json")


def test_each_headline_figure_has_the_last_one_and_its_change(last):
    rows = {row[0]: row[1:] for row in rows_on_page_one(render_html(validated(2, last).results))}
    now, then = ((t["a"] >= 0.4)[t["y"] == 1].mean() for t in (simulated(seed=2), simulated(seed=1)))
    assert rows["Sensitivity"][1:] == [f"{then:.1%}", f"{100 * (now - then):+.1f} pp".replace("-", "−")]
    assert {"AUC", "Specificity", "Calibration slope"} < rows.keys()


@pytest.mark.parametrize(
    ("keys", "new"),
    [
        ({"models": [MODEL | {"threshold": 0.5}]}, {"AUC": False, "Sensitivity": True}),
        ({"models": [MODEL | {"name": "Other"}]}, {"AUC": True, "Sensitivity": True}),
        ({"data": {"label": "y", "positive": 0}}, {"AUC": True, "Sensitivity": True}),
    ],
)
def test_what_does_not_match_is_new(last, keys, new):
    rows = {row[0]: row[2] for row in rows_on_page_one(render_html(validated(2, last, **keys).results))}
    assert {name: rows[name] == "New" for name in new} == new


def test_the_folder_names_the_last_report_by_its_hash_and_needs_it_no_more(last, tmp_path, cli):
    digest = hashlib.sha256((last / "results.json").read_bytes()).hexdigest()
    data = write_csv(tmp_path / "data.csv", simulated(seed=2))
    plan = {"data": {"label": "y"}, "models": [MODEL], "report": {"previous": last.name}}
    (tmp_path / "plan.toml").write_text(tomli_w.dumps(plan))
    out = rocaudit.validate(data, plan=tmp_path / "plan.toml", n_resamples=200).write(tmp_path / "now", formats="html")
    shutil.rmtree(last)
    assert not any(b"private-quarter" in file.read_bytes() for file in out.iterdir())
    assert digest in (out / "report.html").read_text("utf-8")
    assert verify(out, Progress(), Inputs(data)).outcome == "passed"
    assert rocaudit.validate(data, plan=out / "plan.toml").results.previous.sha256 == digest
    cli("render", out, "--plan", out / "plan.toml", "--out", tmp_path / "again", "--format", "html")
    assert (tmp_path / "again" / "report.html").read_bytes() == (out / "report.html").read_bytes()


def test_render_can_set_it(last, tmp_path, cli):
    out = validated(2).write(tmp_path / "now", formats="json")
    plan = (out / "plan.toml").read_text("utf-8").replace("[report]\n", f'[report]\nprevious = "{last.name}"\n')
    (tmp_path / "plan.toml").write_text(plan, "utf-8")
    cli("render", out, "--plan", tmp_path / "plan.toml", "--out", tmp_path / "again", "--format", "html")
    page = (tmp_path / "again" / "report.html").read_text("utf-8")
    assert rows_on_page_one(page) == rows_on_page_one(render_html(validated(2, last).results))
    assert verify(tmp_path / "again", Progress()).outcome == "passed"


def test_a_changed_or_absent_folder_is_refused(last, tmp_path):
    (last / "estimates.csv").write_text("edited")
    with pytest.raises(rocaudit.InputError, match=r"report\.previous.*estimates\.csv has changed"):
        validated(2, last)
    with pytest.raises(rocaudit.InputError, match=r"report\.previous: Cannot read"):
        validated(2, tmp_path / "nowhere")


def test_an_edited_change_is_a_mismatch(last):
    results = validated(2, last).results
    page = render_html(results)
    edited = page.replace(f">{rows_on_page_one(page)[0][3]}<", ">+0.500<")
    for text, outcome in ((page, "passed"), (edited, "mismatch")):
        checks = check_marks(text, None, "none", [], [vars(estimate) for estimate in results.marked])
        assert [check.outcome for check in checks] == [outcome]


@pytest.mark.parametrize("name", ["clinical", "credit", "fraud", "multiclass"])
def test_a_folder_of_format_1_on_the_same_data_shows_no_change(name, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / name)
    plan = re.sub(r"(?m)^templates = .*$", "", (folder / "plan.toml").read_text("utf-8"))
    (folder / "plan.toml").write_text(f'{plan}\n[report]\nprevious = "report"\n', "utf-8")
    page = render_html(rocaudit.validate(folder / "data.csv", plan=folder / "plan.toml").results)
    changes = [row[3] for row in rows_on_page_one(page) if row[1:] and row[2] != "New"]
    assert len(changes) > 1
    assert not any(re.search("[1-9]", change) for change in changes)


def test_endpoints_are_matched_by_name(tmp_path):
    def of(names, previous=None):
        endpoints = [{"name": name, "label": "y", "models": [MODEL]} for name in names]
        return validated(1, previous, data={}, models=[], endpoints=endpoints)

    last = of(["Mass", "Nodule"]).write(tmp_path / "last", formats="json")
    rows = rows_on_page_one(render_html(of(["Effusion", "Mass"], last).results))
    assert [row[2] == "New" for row in rows if row[0] == "AUC"] == [True, False]


def test_four_models_leave_page_one_a_single_page_and_the_workbook_has_numbers(tmp_path):
    models = [MODEL | {"name": name} for name in "MNOP"]
    last = validated(1, models=models).write(tmp_path / "last", formats="json")
    criteria = [{"metric": "auc", "model": name, "at_least": 0.6} for name in "MNOP"]
    now = validated(2, last, models=models, criteria=criteria)
    out = now.write(tmp_path / "now", formats="pdf,xlsx")
    assert pdf_text((out / "report.pdf").read_bytes()).body.split("\f")[1].strip().startswith("Contents")
    sheet = openpyxl.load_workbook(io.BytesIO((out / "tables.xlsx").read_bytes()))["Table 2"]
    auc = next([cell for cell in row if cell is not None] for row in sheet.values if row[0] == "AUC")
    assert auc[-1] == pytest.approx(now.find("auc", "M").value - validated(1).find("auc", "M").value)
