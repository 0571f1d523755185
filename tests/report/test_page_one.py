"""Page one with names that are hard to fit, and the mail that repeats it."""

import io
import re

import numpy as np
import pikepdf
import pytest
from support import pictures, simulated, table_rows, text_of, validated

from rocaudit.report.html import render_html
from rocaudit.report.pdf import render_pdf
from rocaudit.report.summary import plain_lines

LONG = "Moderate or worse diabetic retinopathy with macular oedema, grade"


def with_long_classes():
    names = np.array([f"{LONG} {code}" for code in range(10)])
    truth = np.arange(400) % 10
    return validated(
        {"y": names[truth], "call": names[np.where(np.arange(400) % 7, truth, 0)]}, [{"prediction": "call"}]
    )


def with_long_models():
    table = simulated(900)
    table |= {"c": table["a"] * 0.9, "d": table["b"] * 0.9}
    models = [{"name": f"Retina screening network, release {key}", "score": key, "threshold": 0.4} for key in "abcd"]
    criteria = [{"metric": key, "model": models[0]["name"], "at_least": 0.5} for key in ("sensitivity", "specificity")]
    names = {"class_names": {"1": LONG * 2, "0": f"No {LONG}"}}
    return validated(table, models, profile="clinical", criteria=criteria, report=names)


@pytest.mark.parametrize("study", [with_long_classes, with_long_models])
def test_long_names_do_not_push_it_onto_a_second_page(study):
    first = render_html(study().results).partition("<nav")[0]
    with pikepdf.open(io.BytesIO(render_pdf(re.sub(r' href="#\w+"', "", first)))) as pdf:
        assert len(pdf.pages) == 1


def test_class_names_that_are_cut_in_its_chart_can_still_be_told_apart():
    chart = pictures(render_html(with_long_classes().results))[0]
    assert sorted(map(int, re.findall(r">C(\d+) Mod[^<]*…<", chart))) == list(range(1, 11))


def test_both_forms_of_the_mail_have_its_traffic_lights():
    limits = {"auc": {"amber": 0.99, "red": 0.98}}
    results = validated(simulated(), data={"groups": "site"}, credit={"traffic_lights": limits}).results
    auc = results.index.get("auc", "a").value
    expected = ["AUC, a", f"{auc:.3f}", "Red", "Red: site east, north and south."]
    assert table_rows(render_html(results), "Traffic lights")[1] == expected
    assert " ".join(expected) in text_of(render_html(results, "mail.html.j2"))
    assert f"- AUC, a: {auc:.3f}, red. {expected[3]}" in plain_lines(results)
