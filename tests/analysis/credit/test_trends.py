import numpy as np
import pytest
from credit_support import baseline, codes, loans, run
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

from rocaudit.errors import InputError

MODEL = [{"score": "p", "threshold": 0.1}]


def test_each_period_in_any_profile():
    table = loans()
    found = run(table, data={"period": "year"}, models=MODEL, profile="general")
    for year in ("2024", "2025"):
        y, p = (table[column][table["year"] == year] for column in ("y", "p"))
        where = {"subset": f"year={year}"}
        assert found.find("prevalence", **where).value == pytest.approx(y.mean())
        assert found.find("auc", "p", **where).value == pytest.approx(roc_auc_score(y, p))
        assert found.find("brier", "p", **where).value == pytest.approx(brier_score_loss(y, p))
        assert found.find("observed_over_expected", "p", **where).value == pytest.approx(y.sum() / p.sum())
        assert found.find("sensitivity", "p", at="threshold=0.1", **where).value == pytest.approx(
            recall_score(y, p >= 0.1)
        )


def test_drift_is_from_the_baseline_or_else_the_first_period(tmp_path):
    table = loans()
    table["grade"][1:200:2] = "C"
    first = table["year"] == "2024"
    credit, data = {"grade": "grade"}, {"period": "year"}
    own = run(table, credit, data, MODEL)
    given = run(
        table, credit | {"baseline": baseline(tmp_path, grade=table["grade"][first], p=table["p"][first])}, data, MODEL
    )
    then, now = (np.unique(table["grade"][rows], return_counts=True)[1] / 200 for rows in (first, ~first))
    assert own.find("psi", subset="year=2025").value == pytest.approx(((now - then) * np.log(now / then)).sum())
    for key in (("psi",), ("score_psi", "p")):
        assert own.find(*key, subset="year=2025") == given.find(*key, subset="year=2025")
        assert (own.find(*key, subset="year=2024").value, given.find(*key, subset="year=2024").value) == (None, 0)
    assert "population_shifted" in codes(own)


def test_a_period_without_defaults_has_a_rate_and_no_auc():
    table = loans()
    table["y"][table["year"] == "2024"] = 0
    found = run(table, data={"period": "year"}, models=MODEL)
    assert found.find("default_rate", subset="year=2024").value == 0
    assert found.find("auc", "p", subset="year=2024").value is None


def test_a_column_cannot_be_both_period_and_group():
    with pytest.raises(InputError, match="both the period and a group"):
        run(loans(), data={"period": "year", "groups": ["year"]})


@pytest.mark.parametrize(("metric", "method"), [("sensitivity", "clopper_pearson"), ("auc", "delong")])
def test_a_criterion_on_a_period_may_name_its_method(metric, method):
    table, criterion = loans(), {"metric": metric, "method": method, "at_least": 0.5}
    by_period = run(table, data={"period": "year"}, models=MODEL, criteria=[criterion | {"subset": "year=2025"}])
    alone = run({name: column[1::2] for name, column in table.items()}, models=MODEL, criteria=[criterion])
    assert by_period.criteria[0].estimate.method == method
    assert by_period.criteria[0].estimate.interval == pytest.approx(alone.criteria[0].estimate.interval)
