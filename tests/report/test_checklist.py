"""The appendix of STARD and TRIPOD+AI items."""

import re
from collections import Counter

from support import section_of, simulated

import rocaudit
from rocaudit.plan.report import SECTIONS
from rocaudit.report.checklist import guidelines
from rocaudit.report.html import render_html

# The numbered items of each guideline, and the letters of those that have parts.
STARD = (30, {10: "ab", 12: "ab", 13: "ab", 21: "ab"})
TRIPOD = (
    27,
    {3: "abc", 5: "ab", 6: "abc", 8: "abc", 9: "abc", 12: "abcdefg", 18: "abcdef", 20: "abc", 23: "ab", 27: "abc"},
)
DEVELOPMENT_ONLY = ["9a", "12a", "12b", "12c", "15", "22", "27a", "27b"]


def validated(profile="clinical", data=None, **plan):
    plan |= {"profile": profile, "data": {"label": "y", **(data or {})}, "models": [{"score": "a"}]}
    return rocaudit.validate(simulated(), plan=plan | {"analysis": {"n_resamples": 200}}).results


def printed_rows(results):
    """For each topic, the sections that it links to and what lies beyond the report."""
    section = section_of(render_html(results), "checklist")
    rows = [re.findall("<td.*?>(.*?)</td>", row) for row in section.split('<th scope="row"')[1:]]
    return {topic: (re.findall('href="#(.*?)"', where), rest) for topic, where, rest in rows}


def spanned(first, last, parts):
    return [f"{number}{part}" for number in range(first, last + 1) for part in parts.get(number, [""])]


def test_every_item_is_listed_once_and_points_at_real_sections():
    both = guidelines(validated())
    for guideline, (last, parts), left_out in zip(both, (STARD, TRIPOD), ([], DEVELOPMENT_ONLY), strict=True):
        listed = Counter(left_out)
        for item in guideline.items:
            for number in item.number.split(", "):
                listed.update(spanned(*map(int, number.split("–")), parts) if "–" in number else [number])
            assert set(item.places) <= {*SECTIONS, "summary"}
        assert listed == Counter(spanned(1, last, parts))


def test_what_the_report_lacks_is_said_to_be_beyond_it():
    results = validated(data={"sampling": "case_control"}, statements={"limitations": " "})
    rows = printed_rows(results)
    beyond = re.search("Items (1, 2, .*?) are beyond this report", render_html(results))[1].split(", ")
    assert {"3", "4", "17", "26"} <= set(beyond)
    for topic in ("Background and intended use", "Analyses of variability", "Limitations", "Objectives"):
        assert topic not in rows
    assert rows["Performance, with intervals"] == (["discrimination", "classification"], "Calibration")
    assert rows["Cut-offs of the index test"][1] == "Pre-specified cut-offs"


def test_statements_and_sections_that_ran_are_linked():
    rows = printed_rows(validated(data={"groups": ["site"]}, statements={"intended_use": "Triage."}))
    assert rows["Background and intended use"] == (["scope"], "Background")
    assert rows["Analyses of variability"][0] == ["subgroups"]
    assert {"calibration", "decision_curve"} <= set(rows["Performance, with intervals"][0])


def test_only_the_clinical_profile_has_it():
    assert 'id="checklist"' not in render_html(validated("general"))
