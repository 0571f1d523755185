"""Reports on rows whose outcomes are not yet known."""

import numpy as np
import pytest
from credit_support import baseline, codes, loans, run
from support import text_of, write_csv

import rocaudit
from rocaudit.errors import InputError
from rocaudit.report.html import render_html
from rocaudit.report.summary import plain_lines

STABILITY = ("psi", "score_psi", "feature_psi", "approval_rate", "herfindahl")
MODELS = [{"score": "p", "threshold": 0.2}]


@pytest.fixture
def credit(tmp_path):
    then = loans(seed=1)
    file = baseline(tmp_path, grade=then["grade"], p=then["p"], amount=then["amount"])
    return {"grade": "grade", "pd": "pd", "baseline": file, "features": "amount"}


def stability(found):
    return {e.key: e.value for e in found.results.estimates if e.metric in STABILITY}


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "borrower"}, {"count": "w"}], ids=str)
def test_stability_is_the_same_with_all_some_or_no_outcomes(credit, design):
    table, data = loans(), {"period": "year"} | design
    whole = run(table, credit, data, MODELS)
    unlabelled = run(table, credit, data | {"label": ""}, MODELS)
    empty = run(table | {"y": [""] * 400}, credit, data | {"positive": "1"}, MODELS)
    young = run(table | {"y": np.where(table["year"] == "2025", "", table["y"].astype(str))}, credit, data, MODELS)
    for found in (unlabelled, empty, young):
        assert stability(found) == pytest.approx(stability(whole))
    assert (codes(unlabelled)["no_outcomes"].kind, codes(empty)["no_outcomes"].kind) == ("result", "warning")
    assert "2025 have no outcomes yet" in codes(young)["awaiting_outcomes"].text
    assert "rows_excluded" not in codes(young)
    assert young.find("auc", "p").value == pytest.approx(whole.find("auc", "p", subset="year=2024").value)
    for found in (unlabelled, empty):
        assert not {"auc", "default_rate", "information_value"} & {e.metric for e in found.estimates}
        words = text_of(render_html(found.results).split("<main>")[1]) + " ".join(plain_lines(found.results))
        assert "without outcomes" in words
        assert not any(stray in words for stray in ("0 classes", "true class", "None", "“”"))


def test_missing_labels_in_a_mature_period_are_still_a_warning(credit):
    table = loans()
    labels = np.where(table["year"] == "2025", "", table["y"].astype(str))
    labels[0] = ""
    assert "rows_excluded" in codes(run(table | {"y": labels}, credit, {"period": "year"}, MODELS))


def test_a_criterion_on_performance_cannot_pass_unjudged(credit):
    with pytest.raises(InputError, match="gini, which is not given: there are no outcomes"):
        run(loans() | {"y": [""] * 400}, credit, None, MODELS, criteria=[{"metric": "gini", "at_least": 0.3}])


def test_without_a_baseline_or_periods_a_label_is_needed():
    with pytest.raises(InputError, match="give --baseline or --period"):
        rocaudit.validate(loans(), scores="p")


def test_from_flags_to_a_folder_that_verifies(cli, credit, tmp_path):
    data, out = write_csv(tmp_path / "now.csv", loans()), tmp_path / "out"
    flags = ["--score", "p", "--grade", "grade", "--feature", "amount", "--baseline", credit["baseline"]]
    assert cli("report", data, *flags, "--out", out, "--format", "html,xlsx,docx").status == 0
    assert "feature_psi" in (out / "estimates.csv").read_text(encoding="utf-8")
    assert cli("verify", out, "--data", data).status == 0


def test_periods_alone_give_page_one_the_latest_psi():
    found = run(loans(), {"features": ["site", "amount"]}, {"label": "", "period": "year"}, MODELS)
    assert "in 2025, against the first period" in codes(found)["psi"].text
    assert "in 2025" in codes(found)["feature_moved_most"].text
    with pytest.raises(InputError, match="nothing to report"):
        run(loans() | {"year": ["2025"] * 400}, None, {"label": "", "period": "year"}, MODELS)


def test_a_folder_s_own_plan_runs_again(cli, credit, tmp_path):
    limits = {"approval_rate": {"amber": [0.5, 0.9], "red": [0.3, 0.95]}}
    criteria = [{"metric": "feature_psi", "subset": "feature=amount", "at_most": 0.5, "on": "estimate"}]
    data = write_csv(tmp_path / "now.csv", loans())
    plan = {"profile": "credit", "models": MODELS, "credit": credit | {"traffic_lights": limits}, "criteria": criteria}
    first = rocaudit.validate(data, plan=plan)
    out = first.write(tmp_path / "out", formats="html")
    assert cli("verify", out, "--data", data).status == 0
    assert rocaudit.validate(data, plan=out / "plan.toml").estimates == first.estimates
