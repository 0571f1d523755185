"""Every table of many kinds of report, read back: its numbers, its headings and its words."""

import re
from dataclasses import asdict
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from support import animals, pictures, section_of, simulated, table_rows, text_of, validated

from rocaudit.model import catalogue
from rocaudit.record.check_marks import check_marks
from rocaudit.report.html import render_html
from rocaudit.report.wording.names import Names

RNG = np.random.default_rng(3)
BASE = simulated(400)
TABLE = BASE | {
    "gaps": np.where(RNG.random(400) < 0.05, np.nan, BASE["b"]),
    "call": (BASE["b"] > 0.4).astype(int),
    "certain": BASE["b"].round(),
    "tiny": BASE["a"] / 1e5,
    "w": RNG.lognormal(0, 1, 400),
    "ward": np.where((BASE["y"] == 0) & (np.arange(400) < 20), "empty", "full"),
    "hospital": np.arange(400) % 8,
}
ALPHA, BRAVO = {"name": "Alpha", "score": "a", "threshold": 0.4}, {"name": "Bravo", "score": "b", "threshold": 0.3}
CHARLIE = {"name": "Charlie", "prediction": "call"}
BY_CLASS = [
    {"name": name, "class_scores": {label: f"{prefix}_{label}" for label in ("cat", "dog", "fox")}}
    for name, prefix in (("Alpha", "a"), ("Bravo", "b"))
]
WIDE = {"y": RNG.integers(30, size=600) + 100}
WIDE["call"] = np.where(RNG.random(600) < 0.7, WIDE["y"], RNG.integers(30, size=600) + 100)
CRITERIA = [
    {"metric": "auc_difference", "model": "Bravo", "versus": "Alpha", "at_least": -0.3, "alpha": 0.05},
    {"metric": "net_benefit_gain", "model": "Alpha", "at": "threshold=0.3", "at_least": 0},
    {"metric": "spiegelhalter", "model": "Alpha", "on": "p_value", "at_least": 0.05, "role": "secondary"},
    {"metric": "n", "on": "estimate", "at_least": 100, "role": "secondary"},
]
STUDIES = {
    "plain": (TABLE, [{"name": "Alpha", "score": "tiny"}, {"name": "Bravo", "score": "certain"}], {}, {}),
    "clinical": (
        TABLE,
        [ALPHA, BRAVO | {"score": "gaps"}],
        {"cluster": "patient", "groups": ["site", "ward"], "missing": "exclude"},
        {"profile": "clinical", "criteria": CRITERIA, "analysis": {"prevalence": 0.05}},
    ),
    "thresholds": (
        TABLE,
        [ALPHA | {"threshold": [0.2, 0.4, 0.6]}, BRAVO, CHARLIE],
        {"weight": "w", "groups": "site"},
        {},
    ),
    "comparator": (TABLE, [ALPHA, CHARLIE], {"reference": "comparator", "groups": "site"}, {}),
    "sites": (TABLE, [ALPHA, BRAVO], {"cluster": "hospital", "cluster_kind": "site", "sampling": "case_control"}, {}),
    "worst case": (TABLE, [ALPHA, BRAVO | {"score": "gaps"}], {"missing": "worst_case"}, {}),
    "classes": (animals(), [*BY_CLASS, {"name": "Charlie", "prediction": "hard"}], {"groups": "site"}, {}),
    "thirty classes": (WIDE, [CHARLIE], {}, {}),
}
every_study = pytest.mark.parametrize("study", STUDIES)
# Their cells hold what the plan or the catalogue says, and no result.
WITHOUT_RESULTS = ("Required", "Ideal", "Called", "Statement", "Column", "Called positive if", "Value", "Where")
PROSE = ("Definition", "Description")


@cache
def report(study):
    table, models, data, plan = STUDIES[study]
    names = {"row_name": "image", "cluster_name": "patient"}
    if table is TABLE:
        names["class_names"] = {"1": "Effusion", "0": "No effusion"}
    results = validated(table, models, data, report=names, **plan).results
    return results, render_html(results)


def cells(page):
    """Each body cell's attributes and text, its column's heading, and all the words that say what it is."""
    for caption, head, body in re.findall(r"<caption>(.*?)</caption>\s*<thead>(.*?)</thead>(.*?)</table>", page, re.S):
        tiers = [
            [
                text_of(words)
                for span, words in re.findall(r'<th[^>]*?(?:colspan="(\d+)"[^>]*)?>(.*?)</th>', tier, re.S)
                for _ in range(int(span or 1))
            ]
            for tier in head.split("<tr")[1:]
        ]
        group = ""
        for row in body.split("<tr")[1:]:
            found = re.findall(r"<t[hd](.*?)>(.*?)</t[hd]>", row, re.S)
            if "rowgroup" in found[0][0]:
                group = found[0][1]
                continue
            assert len(found) == len(tiers[-1]), caption
            for place, (attributes, text) in enumerate(found[1:], 1):
                around = " | ".join([caption, group, found[0][1], *(tier[place] for tier in tiers)])
                yield attributes, text_of(text), tiers[-1][place], text_of(around)


@every_study
def test_every_marked_number_is_its_estimates(study):
    results, page = report(study)
    estimates = [asdict(e) for e in (*results.estimates, *(judged.estimate for judged in results.criteria))]
    checks = list(check_marks(page, None, results.verdict, [judged.met for judged in results.criteria], estimates))
    assert [check.outcome for check in checks] == ["passed"], checks


@every_study
def test_no_number_stands_unmarked_in_a_cell(study):
    unmarked = [
        (around, text)
        for attributes, text, heading, around in cells(report(study)[1])
        if re.search(r"\d", text) and "data-numbers" not in attributes and heading not in (*WITHOUT_RESULTS, *PROSE)
    ]
    assert not unmarked


@every_study
def test_each_cell_stands_under_the_model_measure_level_and_threshold_of_its_estimate(study):
    results, page = report(study)
    names, checked = Names.of(results), 0
    for attributes, _, _, around in cells(page.partition("</nav>")[2]):
        for place, field in re.findall(r"(\d+)\.(\w+)", attributes)[-1:]:
            estimate = results.estimates[int(place)]
            metric = catalogue.metric(estimate.metric)
            wanted = [estimate.model, estimate.versus]
            # A total is the denominator of some rate, and a count is named by its place in a grid.
            if field != "denominator" and metric.scale != "count":
                wanted += [names.level(column, name) if name else "Heterogeneity" for column, name in estimate.subset]
                wanted += [
                    f"{value:.0%}" if "net benefit" in around.lower() else f"threshold {value}"
                    for key, value in estimate.at
                    if key == "threshold"
                ]
                if metric.definition and "benefit" not in estimate.metric:
                    wanted.append(metric.name)
                checked += 1
            if study != "thirty classes":
                assert not [words for words in wanted if words.lower() not in around.lower()], (around, estimate)
            else:
                assert all(
                    label in around
                    for _, label in estimate.subset
                    if metric.scale != "count" and field != "denominator"
                )
    assert checked > 30


@every_study
def test_the_authors_names_are_used_everywhere(study):
    page = report(study)[1]
    drawn = " ".join(text for svg in pictures(page) for text in ElementTree.fromstring(svg).itertext())
    # A paper's title keeps its own words.
    words = text_of(re.sub(r'<ol class="references">.*?</ol>', "", page, flags=re.S))
    # The plan's key keeps its name, and the label's value is stated once.
    words = words.replace("data.cluster", "").replace("where “1” is positive", "")
    words = " ".join([words, drawn, *re.findall(r'alt="(.*?)"', page)])
    assert not re.findall(r".{0,40}(?:\b(?:rows?|clusters?)\b|“[01]”|\ba image).{0,20}", words, re.IGNORECASE)


@pytest.mark.parametrize(
    ("study", "present", "absent"),
    [
        ("plain", "It is the primary interval unless", r"design-based|effective|\bpatients?\b|\bsites?\b|heaviest"),
        ("clinical", "The unit is a typical patient", r"CR2|\bsites?\b|as the heaviest|With weights"),
        ("sites", "The variance is CR2", r"typical patient|as the heaviest|With weights"),
        ("thresholds", "as much as the heaviest image", r"CR2|\bpatients?\b|\bsites?\b"),
    ],
)
def test_the_methods_describe_only_the_design_of_the_study(study, present, absent):
    methods = text_of(section_of(report(study)[1], "methods").partition("<h3>References")[0])
    assert present in methods
    assert not re.findall(absent, methods)


def test_against_a_comparator_nothing_is_called_true_or_right():
    body = report("comparator")[1].partition('<section id="methods">')[0].partition('<section id="classification">')[2]
    words = text_of(body).replace("need the true class", "").replace("the true class is unknown", "")
    assert not re.findall(r".{30}(?:true class|rightly|ensitivity|pecificity|ccuracy).{20}", words)


def test_many_thresholds_share_one_table_of_calls():
    rows = table_rows(report("thresholds")[1], "Calls against the true class")[2:]
    called, weights = TABLE["a"] >= 0.6, TABLE["w"]
    cells = [weights[(TABLE["y"] == truth) & (called == call)].sum() for truth in (1, 0) for call in (True, False)]
    assert (len(rows), rows[2][0]) == (5, "Alpha at threshold 0.6")
    assert list(map(float, rows[2][1:])) == pytest.approx(cells, abs=0.5)


@every_study
def test_sentences_are_apart_and_numbers_are_short(study):
    words = text_of(re.sub(r'<section id="provenance">.*', "", report(study)[1], flags=re.S))
    assert not re.findall(r"\w+[a-z)][.,][A-Z]\w+|\S+ [.,;](?: |$)|\.\.", words)
    assert not re.findall(r"\d\.\d{5,}%|[\d,]{14,}|\d\.0*[1-9]\d{9,}", words)


@every_study
def test_page_one_shows_every_warning_of_the_findings_and_no_other(study):
    results, page = report(study)
    cautions = page.partition("<nav")[0].partition("<h2>Cautions</h2>")[2].partition("<h2>")[0]
    shown = [re.sub(r" §\w+$", "", text_of(item)) for item in re.findall("<li>(.*?)</li>", cautions)]
    assert shown == [" ".join(finding.text.split()) for finding in results.findings if finding.kind == "warning"]
    assert all(" ".join(finding.text.split()) in text_of(page) for finding in results.findings)
