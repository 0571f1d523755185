"""Large reports: what the page keeps, what it says of the rest, and that the workbook has everything."""

import io
import json
import re
import zipfile
from functools import cache

import numpy as np
import openpyxl
import pytest
from credit_support import run
from support import pictures, section_of, simulated, table_rows, text_of, validated

import rocaudit
from rocaudit.record.manifest import Manifest, sha256
from rocaudit.report import abridged
from rocaudit.report.exports import exported, workbook
from rocaudit.report.html import render_html
from rocaudit.report.outline import Outline

MONTHS = [f"{2010 + month // 12}-{month % 12 + 1:02}" for month in range(48)]
GRADES = [f"G{grade:02}" for grade in range(1, 6)]
BAD_MONTH, SITES, WEAK_SITE, JUDGED_SITE = "2011-05", [f"s{site:02}" for site in range(90)], "s57", "s71"


@cache
def monthly():
    """Each of 300 borrowers recurs in 48 months. In one month they default three times as often as predicted."""
    rng, size = np.random.default_rng(1), 300 * len(MONTHS)
    place, month = rng.integers(len(GRADES), size=size), np.repeat(MONTHS, 300)
    pd = np.geomspace(0.01, 0.25, len(GRADES)).round(3)[place]
    table = {
        "y": (rng.random(size) < pd * np.where(month == BAD_MONTH, 3, 1)).astype(int),
        "pd": pd,
        "grade": np.array(GRADES)[place],
        "month": month,
        "borrower": np.arange(size) % 300,
        "amount": rng.integers(1000, 9000, size),
    }
    credit = {"grade": "grade", "exposure": "amount", "traffic_lights": {"p_value": {"amber": 0.05, "red": 0.01}}}
    results = run(table, credit, {"period": "month", "id": "borrower"}).results
    return results, render_html(results), render_html(results, outline=Outline(draws=False))


@cache
def sites():
    """Both scores are noise at one of 90 sites, and a criterion names another."""
    table, rng = simulated(9000), np.random.default_rng(2)
    table["site"] = np.array(SITES * 100)
    for score in ("a", "b"):
        table[score] = np.where(table["site"] == WEAK_SITE, rng.random(9000).round(4), table[score])
    criteria = [{"metric": "auc", "model": "a", "subset": f"site={JUDGED_SITE}", "at_least": 0.5}]
    models = [{"score": score, "threshold": 0.4} for score in ("a", "b")]
    found = validated(table, models, {"groups": "site"}, criteria=criteria)
    return found, render_html(found.results)


def tables(page):
    """Each table's rows of markup, and all of its markup, by its number."""
    found = re.findall(r'id="table-(\d+)">(.*?<tbody>(.*?)</tbody>.*?)</div>', page, re.S)
    return {int(number): (re.findall(r"<tr.*?</tr>", body, re.S), whole) for number, whole, body in found}


def marks(row):
    return tuple(re.findall(r'data-numbers="(.*?)"', row))


def test_the_plan_can_have_a_large_report_printed_whole():
    results, short, whole = monthly()
    report = results.plan.report.model_copy(update={"abridge": False})
    page = render_html(results.with_(plan=results.plan.model_copy(update={"report": report})))
    assert not abridged.is_abridged(page)
    assert len(tables(short)) < len(tables(page)) == len(tables(whole))


def test_a_report_of_ordinary_size_prints_a_long_table_whole():
    table = simulated(1200) | {"site": SITES[:60] * 20}
    page = render_html(validated(table, data={"groups": "site"}).results)
    assert not abridged.is_abridged(page)
    assert [row[0][:3] for row in table_rows(page, "AUC in subgroups, with")[1:-1]] == SITES[:60]


def test_each_printed_line_is_one_of_the_whole_table_of_that_number():
    _, page, whole_page = monthly()
    printed, whole = tables(page), tables(whole_page)
    assert len(printed) < len(whole) - 25
    assert sum(len(rows) for rows, _ in printed.values()) < sum(len(rows) for rows, _ in whole.values()) / 2
    for number, (rows, markup) in printed.items():
        remaining = iter(map(marks, whole[number][0]))
        assert all(marks(row) in remaining for row in rows)
        extent = re.search(r"\(([\d,]+) of ([\d,]+) lines\)", markup)
        omitted = int(extent[2].replace(",", "")) - int(extent[1]) if extent else 0
        assert omitted == len(whole[number][0]) - len(rows)
        assert bool(extent) == (f"the sheet “Table {number}” of tables.xlsx" in markup)


def test_every_red_or_amber_line_is_printed_or_counted():
    _, page, whole_page = monthly()
    printed, whole = tables(page), tables(whole_page)
    paragraph = text_of(re.search("Not printed.*?</p>", page)[0])
    assert f"{len(whole) - len(printed)} tables" in paragraph

    def lit(rows):
        return sum(bool(re.search(r'class="[^"]*\b(red|amber)"', row)) for row in rows)

    def counted(words):
        return sum(map(int, re.findall(r"(\d+) (?:with an? (?:red|amber) light|behind a caution)", words)))

    left_out = sum(lit(rows) for number, (rows, _) in whole.items() if number not in printed)
    assert counted(paragraph) == left_out > 5
    for number, (rows, markup) in printed.items():
        assert lit(rows) + counted(markup) >= lit(whole[number][0])


def test_the_latest_period_and_the_one_behind_a_caution_keep_their_tables():
    page = monthly()[1]
    for month in (MONTHS[-1], BAD_MONTH):
        assert [row[0] for row in table_rows(page, f"Default rates by grade in {month}")[1:]] == [*GRADES, "Portfolio"]
    assert f"by grade in {MONTHS[30]}</caption>" not in page
    assert BAD_MONTH in [row[0] for row in table_rows(page, "All grades tested at once")]


def test_notes_and_links_are_only_of_what_is_printed():
    page = monthly()[1]
    for rows, markup in tables(page).values():
        beneath = set(re.findall(r"<i>\((\w+)\)</i>&nbsp;", markup.partition("</table>")[2]))
        assert beneath == set(re.findall(r"&nbsp;<i>\((\w+)\)</i>", "".join(rows)))
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    assert "<!--" not in page


def test_the_workbook_is_whole_and_the_word_file_is_the_page():
    results, page, whole_page = monthly()
    files = dict(exported(page, results, {"xlsx", "docx"}))
    book = openpyxl.load_workbook(io.BytesIO(files["tables.xlsx"]), read_only=True)
    assert book.sheetnames[1:-1] == [f"Table {number}" for number in tables(whole_page)]
    number = re.search(r"<b>Table (\d+)\.</b> Gini by period", page)[1]
    assert [row[0] for row in book[f"Table {number}"].values if row[0] in MONTHS] == MONTHS[::-1]
    words = text_of(zipfile.ZipFile(io.BytesIO(files["report.docx"])).read("word/document.xml").decode())
    counted = [0]
    for restart in re.findall(r"SEQ Table(?: \\r (\d+))?", words):
        counted.append(int(restart or counted[-1] + 1))
    assert counted[1:] == list(tables(page))
    assert "of 48 lines" in words
    assert "Not printed, for length" in words
    assert f"Default rates by grade in {MONTHS[30]}" not in words


def test_the_weakest_level_and_the_one_with_a_criterion_stay_in_table_and_plot():
    page = sites()[1]
    headings = [row[0] for row in table_rows(page, "AUC in subgroups, with")]
    assert {WEAK_SITE, JUDGED_SITE, "Heterogeneity"} < set(headings)
    assert len(headings) < 30
    section = section_of(page, "subgroups")
    assert len(re.findall(r"The plot has \d+ of 90 lines", section)) == section.count("<figure") == 2
    assert all(f">{WEAK_SITE}<" in svg for svg in pictures(section))


def test_verify_proves_an_abridged_folder_and_catches_a_changed_number(cli, tmp_path):
    sites()[0].write(folder := tmp_path / "report", formats="html,xlsx")
    assert cli("verify", folder).status == 0
    page = (folder / "report.html").read_text(encoding="utf-8")
    edited = re.sub(
        rf"(AUC in subgroups, with.*?>{WEAK_SITE}</th><td[^>]*>0\.)\d", r"\g<1>9", page, count=1, flags=re.S
    )
    assert edited != page
    (folder / "report.html").write_bytes(edited.encode())
    fields = json.loads((folder / "manifest.json").read_bytes())
    fields["files"]["report.html"] = sha256(edited.encode())
    (folder / "manifest.json").write_bytes(Manifest(**fields).as_bytes())
    refused = cli("verify", folder)
    assert refused.status == 3
    assert "where auc.value is" in refused.err


def test_of_many_endpoints_the_one_that_misses_its_goal_keeps_a_whole_annex():
    table, names = simulated(200), [f"E{number}" for number in range(16)]
    plan = {
        "endpoints": [{"name": name, "label": "y", "models": [{"score": "a", "threshold": 0.4}]} for name in names],
        "criteria": [{"endpoint": "E9", "metric": "auc", "at_least": 0.99}],
        "analysis": {"n_resamples": 200},
    }
    results = rocaudit.validate(table, plan=plan).results
    page = render_html(results)
    brief, whole = (section_of(page, f"endpoint-{number}") for number in (9, 10))
    assert "E9: ROC curve" in whole
    assert "Not printed" not in whole
    assert "<figure" not in brief
    assert brief.count("Not printed") == 1
    assert "E8: Performance of the calls" in brief
    own = [finding.text for finding in results.findings if finding.endpoint == "E8"]
    assert own
    assert all(" ".join(text.split()) in text_of(brief) for text in own)
    # A figure has the same number in the page that the figure files are made from.
    caption = re.search(r"<b>Figure \d+\.</b> E9: ROC curve", whole)[0]
    assert caption in render_html(results, outline=Outline(draws=False))


@pytest.mark.parametrize("weak", [3, 29])
def test_the_panels_of_many_classes_start_from_the_weakest(monkeypatch, weak):
    monkeypatch.setattr(abridged, "MOST_ESTIMATES", 0)
    rng, names = np.random.default_rng(4), [f"k{code:02}" for code in range(30)]
    truth = np.arange(900) % 30
    scores = {name: rng.normal(size=900) + 3 * (truth == code) * (code != weak) for code, name in enumerate(names)}
    found = validated({"y": np.array(names)[truth], **scores}, [{"name": "m", "class_scores": {n: n for n in names}}])
    section = section_of(render_html(found.results), "multiclass")
    assert re.findall(r">(k\d\d)<", pictures(section)[-1])[0] == names[weak]
    assert section.count("<figure") == 2
    assert "Not printed, for length: Figure 4" in section


def test_estimates_past_the_end_of_a_sheet_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_ESTIMATES", 50)
    results = validated(simulated()).results
    content = dict(exported("<html><body></body></html>", results, {"xlsx"}))["tables.xlsx"]
    index, *sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    assert [row[0] for row in index.values][5:7] == ["All estimates", "All estimates 2"]
    assert [row[1] for sheet in sheets for row in list(sheet.values)[1:]] == [e.metric for e in results.estimates]
