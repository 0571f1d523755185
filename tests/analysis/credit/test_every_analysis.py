"""What must hold of all the credit analyses, on ordinary and on degenerate rows."""

import dataclasses
from collections import Counter
from importlib.resources import files

import numpy as np
import pikepdf
import pytest
from credit_support import GRADES, baseline, loans, run

import rocaudit
from rocaudit.analysis.credit import ANALYSES, portfolio
from rocaudit.analysis.store import Store
from rocaudit.errors import InputError
from rocaudit.model import catalogue
from rocaudit.report.html import render_html

MODELS = [{"score": "p", "threshold": 0.1}, {"score": "points", "direction": "lower"}]
DESIGNS = [
    {"id": "loan"},
    {"id": "borrower"},
    {"cluster": "borrower", "weight": "w"},
    {"sampling": "case_control"},
    {"reference": "comparator"},
]


def everything(table, folder, data=None, **credit):
    then = loans(seed=1)
    credit = {
        "grade": "grade",
        "end_grade": "end",
        "exits": "D",
        "pd": "pd",
        "exposure": "amount",
        "features": ["points", "site"],
        "asset_correlation": 0.1,
        "initial_auc": 0.7,
        "initial_ks": 0.3,
        "baseline": baseline(folder, grade=then["grade"], points=then["points"], w=then["w"]),
        "traffic_lights": {"p_value": {"amber": 0.05, "red": 0.01}, "psi": {"amber": 0.1, "red": 0.25}},
    } | credit
    data = {"period": "year", "groups": ["site"]} | (data or {})
    return run(table, credit, data, MODELS, fraud={"amount": "amount", "alert_budgets": [0.05]})


def check(estimates):
    assert max(Counter((e.key, e.method) for e in estimates).values()) == 1
    assert Counter(e.key for e in estimates if e.primary) == Counter({e.key for e in estimates})
    assert [e for e in estimates if e.value is None and e.p_value is None and not e.notes] == []
    assert all(catalogue.has_test(e.method) for e in estimates if e.p_value and e.primary)


@pytest.mark.parametrize("data", DESIGNS, ids=str)
def test_any_few_rows_give_the_same_keys(data, tmp_path, monkeypatch):
    studies, narrowed = [], portfolio.narrowed
    monkeypatch.setattr(portfolio, "narrowed", lambda study, *kept: studies.append(study) or narrowed(study, *kept))
    found = everything(loans(), tmp_path, data)
    check(found.results.estimates)
    assert "Results by period" in render_html(found.results)

    def keys(study):
        store = Store(study.plan)
        for analysis in ANALYSES:
            analysis.run(study, store)
        check(store.estimates)
        return {e.key for e in store.estimates}

    # The back-test is the first to narrow the study, so this one is whole.
    study = studies[0]
    for rows in ([0], [0, 1, 2], [399, 398], [0, 200, 399]):
        assert keys(dataclasses.replace(study, sample=study.sample.take(np.sort(rows)))) == keys(study)


@pytest.mark.parametrize(
    "changes",
    [
        {"grade": "B", "end": "B", "pd": 0.0, "amount": 0, "year": "2024", "p": 0.0},
        {"points": np.tile([-np.inf, np.inf], 20), "pd": 1.0, "end": "D"},
    ],
    ids=["constant", "infinite"],
)
def test_degenerate_columns_still_give_a_report(changes, tmp_path):
    table = loans(40) | {name: np.broadcast_to(value, 40).copy() for name, value in changes.items()}
    found = everything(table, tmp_path, grades=GRADES)
    check(found.results.estimates)
    assert "nan" not in render_html(found.results).split("<main>")[1].split()


def test_row_order_and_counts_change_nothing(tmp_path):
    table = loans(200)
    order = np.random.default_rng(0).permutation(400)
    twice = {name: np.tile(column, 2) for name, column in table.items()}
    plain, shuffled = (
        everything({name: column[rows] for name, column in twice.items()}, tmp_path) for rows in (slice(None), order)
    )
    assert plain.estimates == shuffled.estimates
    assert plain.results.curves == shuffled.results.curves
    counted = everything(table | {"n": np.full(200, 2)}, tmp_path)
    for expanded, pooled in zip(plain.results.estimates, counted.results.estimates, strict=True):
        if "bootstrap" not in expanded.method:
            assert (pooled.key, pooled.value, pooled.p_value) == (
                expanded.key,
                pytest.approx(expanded.value),
                pytest.approx(expanded.p_value),
            )


def test_hard_labels_and_many_classes_by_period():
    table = loans()
    table["call"] = (table["p"] > 0.1).astype(int)
    hard = run(table, {"grade": "grade", "pd": "pd"}, {"period": "year"}, [{"prediction": "call"}], fraud={})
    assert hard.find("alert_rate", "call", subset="year=2024").value == pytest.approx(table["call"][::2].mean())
    table["guess"] = np.roll(table["grade"], 1)
    many = run(table, data={"label": "grade", "period": "year"}, models=[{"prediction": "guess"}], profile="general")
    assert many.find("n", subset="year=2024").value == 200
    assert all("Results by period" in render_html(found.results) for found in (hard, many))


@pytest.mark.parametrize(
    ("credit", "message"),
    [
        ({"initial_auc": 78}, "credit.initial_auc cannot be"),
        ({"end_grade": "end"}, "end_grade needs a column named by grade"),
        ({"grade": "grade", "exits": "D"}, "exits needs a column named by end_grade"),
        ({"grade": "grade", "end_grade": "grade"}, "the same column"),
        ({"grade": "grade", "grades": ["A", "B", "A"]}, "'A' is listed twice"),
        ({"traffic_lights": {"p_value": {"amber": 0.01, "red": 0.05}}}, "red must be below amber"),
        ({"traffic_lights": {"psi": {"amber": 0.25, "red": 0.1}}}, "red must be above amber"),
        ({"traffic_lights": {"psi": {"amber": 0.1, "redd": 0.2}}}, "Did you mean 'red'"),
    ],
)
def test_faulty_plans_are_refused(credit, message):
    with pytest.raises(InputError, match=message):
        run(loans(), credit)


# WeasyPrint leaves its colour profile open.
@pytest.mark.filterwarnings("ignore:.*sRGB2014")
def test_the_demo_misses_one_criterion_and_says_so_on_one_page(tmp_path):
    found = rocaudit.validate(plan=str(files("rocaudit.demo") / "credit.toml"))
    assert [judgement.estimate.metric for judgement in found.criteria if not judgement.met] == ["default_rate"]
    assert "PDs and defaults" in render_html(found.results).partition("Contents</")[0]
    with (
        pikepdf.open(found.write(tmp_path / "report", formats="pdf") / "report.pdf") as pdf,
        pdf.open_outline() as outline,
    ):
        contents = next(item for item in outline.root if item.title == "Contents")
        assert pikepdf.Page(contents.destination[0]).index == 1
        annex = next(item for item in outline.root if item.title.startswith("Annex A"))
        assert pikepdf.Page(annex.destination[0]).index <= 10
