import pytest

from rocaudit.record.check_marks import check_marks
from rocaudit.record.document_text import pdf_text
from rocaudit.report.pdf import render_pdf

ESTIMATES = [
    {"metric": "auc", "value": 0.86749, "lower": 0.8125, "upper": 0.91, "p_value": 0.0004},
    {"metric": "sensitivity", "value": 0.9996, "numerator": 2499.0, "denominator": 2500.0, "lower": None},
    {"metric": "auc_difference", "value": -0.0312},
]
MET = [True, False, None]
PAGE = """<html lang=en><title>t</title>
<p data-verdict="not_met"><b>Criteria not met.</b> One of 3 is met.</p>
<table>
<tr><td data-criterion="0">Met</td><td data-criterion="1"><b>Not met</b></td><td data-criterion="2">Not tested</td></tr>
<tr><td data-numbers="0.value 0.lower 0.upper">0.867<br>(0.812&nbsp;to&nbsp;0.910) <i>(a)</i></td>
<td data-numbers="0.p_value">&lt;0.001</td><td data-numbers="2.value%">−3.1 pp</td></tr>
<tr><td data-numbers="1.numerator 1.denominator 1.value%">2,499/2,500, &gt;&nbsp;99.9%</td>
<td data-numbers="0.value">0.87</td><td data-numbers="0.value">0.87</td></tr>
</table>"""
TEXT = (
    "Criteria not\nmet. One of 3 is met. Met Not met Not tested 0.867 (0.812 to\f0.910) (a) <0.001 −3.1 pp "
    "2,499/ 2,500, > 99.9% 0.87 0.87"
)


def outcomes(page=PAGE, text=TEXT, **options):
    return [check.outcome for check in check_marks(page, text, "not_met", MET, ESTIMATES, **options)]


def test_a_true_page_passes_with_or_without_its_pdf():
    assert outcomes() == ["passed", "passed"]
    assert outcomes(text=None) == ["passed"]
    assert outcomes(text=pdf_text(render_pdf(PAGE)).body) == ["passed", "passed"]


@pytest.mark.parametrize(("verdict", "words"), [("met", "Criterion met."), ("none", "No criteria were set.")])
def test_each_verdict_has_its_words(verdict, words):
    page = f'<p data-verdict="{verdict}">{words}</p><td data-numbers="0.upper">0.9</td>'
    assert [check.outcome for check in check_marks(page, None, verdict, [], ESTIMATES)] == ["passed"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.867", "0.868"),
        ("0.867", "&gt;0.9"),
        ("0.812&nbsp;to&nbsp;0.910", "0.910&nbsp;to&nbsp;0.812"),
        ("−3.1", "3.1"),
        ("2.value%", "2.value"),
        ("&lt;0.001", "&lt;0.0001"),
        ("2,499", "2,500"),
        ("99.9%", "100%"),
        ("(a)", "(or 0.99)"),
        ("−3.1 pp", "—"),
        ("0.p_value", "1.lower"),
        ("0.p_value", "3.p_value"),
        ("0.p_value", "0.metric"),
        ("Criteria not met", "Criteria met"),
        ('"not_met"><b>Criteria not met', '"met"><b>Criteria met'),
        ("<b>Not met", "<b>Met"),
        ("Not tested", "Not met"),
        ('data-criterion="2"', 'data-criterion="3"'),
        ('data-criterion="1"', ""),
        ("data-verdict", "data-other"),
        ("data-numbers", "data-other"),
    ],
)
def test_an_edit_to_the_page_is_a_mismatch(old, new):
    assert old in PAGE
    assert outcomes(PAGE.replace(old, new)) == ["mismatch"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.867", "0.967"),
        ("Criteria not", "Criteria"),
        ("0.87 0.87", "0.87"),
        ("0.87 0.87", "0.87 0.879"),
        ("0.87 0.87", "0.87 10.87"),
        ("0.87 0.87", "0.87 −0.87"),
    ],
)
def test_an_edit_to_the_pdf_is_a_mismatch(old, new):
    assert outcomes(text=TEXT.replace(old, new)) == ["passed", "mismatch"]


def test_a_neighbouring_cell_hides_no_number():
    page = '<p data-verdict="none">No criteria</p><td data-numbers="0.value">11</td>'
    found = check_marks(page, "No criteria 1 11", "none", [], [{"value": 11.0}])
    assert [check.outcome for check in found] == ["passed", "passed"]


def test_replaced_templates_may_lack_marks_but_not_have_wrong_ones():
    assert outcomes("<p>All is well.</p>", own_templates=False) == ["limit"]
    assert outcomes(PAGE.replace("0.867", "0.967"), own_templates=False) == ["mismatch"]
