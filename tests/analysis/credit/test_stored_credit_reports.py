"""Credit and fraud results of format 1, on today's pages."""

import json

import pytest
from support import ROOT

from rocaudit.model.migrations import parse_results
from rocaudit.report.html import render_html


def stored(name):
    content = (ROOT / "tests/record/stored/format-1" / name / "report/results.json").read_bytes()
    return json.loads(content)["sections"], parse_results(content)


def test_the_details_become_estimates_lights_and_curves():
    sections, results = stored("credit")
    index = results.index
    matrix = [moved for row in sections["migration"]["matrix"] for moved in row]
    assert [cell.numerator for cell in index.select("migration_share")] == matrix
    for compared in sections["stability"]["compared"]:
        model = compared["model"]
        assert [share.value for share in index.select("current_share", model=model)] == compared["current"]["shares"]
        terms = [term.value for term in index.select("psi_term", model=model)]
        assert sum(terms) == pytest.approx(index.get(compared["metric"], model).value)
    assert (index.get("psi").light, index.get("score_psi", "Scorecard").light) == ("green", "amber")
    assert index.get("auc_initial").value == 0.76
    assert list(results.curve("cap", "Scorecard").y) == sections["gains"]["curves"]["Scorecard"]["positives"]


@pytest.mark.parametrize(
    ("name", "captions"),
    [
        ("credit", ["Default rates by grade", "Migration matrix", "Shares of Scorecard at baseline and now"]),
        ("fraud", ["Alerts and what they detect, with 95% CIs", "Deciles of score"]),
        ("defaulted", ["Ranking of the grades, now and at development", "Concentration over the grades"]),
    ],
)
def test_the_tables_are_all_there(name, captions):
    page = render_html(stored(name)[1])
    assert [caption for caption in captions if f"{caption}</caption>" not in page] == []
