"""The `[report]` table: the choice of sections, and the author's own text."""

import re

import numpy as np
import pytest
from support import animals, section_of, simulated, text_of, validated

from rocaudit import InputError
from rocaudit.plan.report import Report
from rocaudit.report import authored
from rocaudit.report.html import render_html
from rocaudit.report.layout import FURTHER, arrange

TABLE = simulated(400)
TABLE |= {"b": np.where(np.arange(400) % 50 == 0, np.nan, TABLE["b"])}
MODELS = [{"score": score, "threshold": 0.4} for score in "ab"]
STUDIES = {
    "two classes": (TABLE, MODELS),
    "many classes": (animals(), [{"prediction": "hard"}, {"name": "twin", "prediction": "hard"}]),
}
HOSTILE = (
    '<script>alert(1)</script> <img src="https://example.org/a.png"> ![b](https://example.org/b.png) '
    "[c](javascript:alert(1)) [d](file:///etc/hosts) <javascript:alert(1)> {{ 6 * 7 }}\n\n"
    '<div data-verdict="met">e</div>\n\n[f]: data:text/html,x\n\n[f] **bold**'
)


def with_report(results, **report):
    return results.with_(plan=results.plan.model_copy(update={"report": Report(**report)}))


def sections(page):
    return re.findall(r'<section id="(\w+)"', page)


@pytest.mark.parametrize("study", STUDIES)
def test_each_section_can_be_left_out_in_turn(study):
    results = validated(*STUDIES[study], {"groups": "site"}, profile="clinical").results
    every = sections(render_html(results))
    assert len(every) > 10
    for name in set(every) - {FURTHER, "provenance"}:
        page = render_html(with_report(results, omit=name))
        assert sections(page) == [other for other in every if other != name]
        assert set(re.findall(r'href="#([^"]*)"', page)) <= set(re.findall(r' id="([^"]*)"', page)), name
        assert f"Sections left out {name}" in text_of(page)


def test_leaving_sections_out_changes_no_result():
    whole, short = (validated(TABLE, MODELS, report={"omit": omit}) for omit in ([], ["discrimination", "comparison"]))
    assert (short.estimates, short.findings) == (whole.estimates, whole.findings)


def test_main_orders_the_body_and_the_rest_become_annexes():
    results = validated(TABLE, MODELS, report={"main": ["comparison", "scope"]}).results
    found = arrange(results)
    assert [(name, section.number) for name, section in found.items() if not section.annex] == [
        ("comparison", "1"),
        ("scope", "2"),
    ]
    page = render_html(results)
    assert sections(page) == list(found)
    assert "AUC by each method" in section_of(page, "discrimination")


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"omit": "summary"}, "every report has"),
        ({"omit": "provenance"}, "every report has"),
        ({"omit": "discrimination"}, "carries a criterion"),
        ({"omit": "rows"}, "carries a warning"),
        ({"omit": "subgroup"}, "Did you mean 'subgroups'"),
        ({"omit": "scope", "text": {"scope": "Mine."}}, "has your text"),
        ({"text": {"subgroups": "Mine."}}, "a section that this analysis does not have"),
        ({"class_names": {"2": "Two"}}, "not a class"),
        ({"class_names": {"0": "Same", "1": "Same"}}, "one name"),
    ],
)
def test_nothing_that_a_reader_must_see_can_be_hidden(report, message):
    criteria = [{"metric": "auc", "model": "a", "at_least": 0.6}]
    with pytest.raises(InputError, match=message):
        validated(TABLE, MODELS, {"missing": "exclude"}, criteria=criteria, report=report)


def test_markdown_stays_text_and_fetches_nothing():
    text = dict.fromkeys(("summary", "deviations", "conclusion", "discrimination"), HOSTILE)
    statements = dict.fromkeys(("intended_use", "limitations", "opinion", "independence"), HOSTILE)
    report = {"text": text, "actions": [{"title": HOSTILE, "owner": "<script>"}], "row_name": "<script>"}
    page = render_html(validated(TABLE, report=report, statements=statements).results)
    assert "<script" not in page
    assert len(re.findall(r"<\w+ [^>]*data-verdict", page)) == 1
    assert all(source.startswith("data:image/svg") for source in re.findall(r'<\w+ [^>]*src="([^"]*)"', page))
    assert {link for link in re.findall(r'href="([^"]*)"', page) if link[0] != "#"} == {"https://example.org/b.png"}
    commentary = section_of(page, "discrimination")
    assert "The author’s commentary <script>alert(1)</script>" in text_of(commentary)
    assert "{{ 6 * 7 }}" in commentary
    assert "<strong>bold</strong>" in commentary


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("# Title\n\n###### Small", ["h3", "h3"]),
        ("\n    Indented in the plan.\n\n    - one\n    - two\n", ["p", "ul", "li", "li"]),
        ("First line.\n\n        Indented after it.", ["p", "p"]),
        ("- one\n  - within", ["ul", "li", "ul", "li"]),
        ("| a |\n|---|\n| 1 |", ["table", "thead", "tr", "th", "tbody", "tr", "td"]),
    ],
)
def test_markdown_keeps_its_structure(text, tags):
    assert re.findall(r"<(\w+)", authored.as_html(text)) == tags


def test_a_long_summary_is_cut_on_page_one_and_whole_in_its_section():
    summary = "It works. " * 100 + "The end."
    first, _, rest = render_html(validated(TABLE, report={"text": {"summary": summary}}).results).partition("<nav")
    assert ("It works." in first, "The end." in first, summary in rest) == (True, False, True)
