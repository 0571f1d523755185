"""No primary interval escapes the simulations."""

from itertools import product

import numpy as np
import pytest
from credit_support import GRADES, loans
from support import ROOT, simulated

import rocaudit
from rocaudit.model import catalogue

DESIGNS = {
    "independent": {},
    "clustered": {"cluster": "patient"},
    "sites": {"cluster": "hospital", "cluster_kind": "site"},
    "weighted": {"weight": "w"},
}
ROWS = 400
RNG = np.random.default_rng(8)
COLUMNS = {"patient": np.arange(ROWS) // 4, "hospital": np.arange(ROWS) % 10, "w": RNG.uniform(0.5, 3, ROWS)}


def two_classes(**data):
    """A sharp model, a perfect one and absent results bring in the methods for few errors."""
    table = simulated(ROWS)
    table |= {"sharp": table["a"] + 0.55 * table["y"], "perfect": table["y"] * 1.0}
    table["b"] = np.where(RNG.random(ROWS) < 0.02, np.nan, table["b"])
    models = [{"score": score, "threshold": 0.6} for score in ("a", "sharp", "perfect")] + [{"score": "b"}]
    analysis = {"prevalence": 0.05, "costs": {"false_positive": 1, "false_negative": 4}}
    return table, {"data": {"groups": ["site"], "missing": "exclude"} | data, "models": models, "analysis": analysis}


def multiclass():
    y = RNG.integers(3, size=ROWS)
    table = {f"{model}{k}": RNG.normal(size=ROWS) + 1.5 * (y == k) for model in "ab" for k in range(3)}
    models = [{"name": model, "class_scores": {str(k): f"{model}{k}" for k in range(3)}} for model in "ab"]
    return table | {"y": y, "site": RNG.choice(["north", "south"], ROWS)}, {
        "data": {"groups": ["site"]},
        "models": models,
    }


def credit():
    columns = {"grade": "grade", "grades": GRADES, "pd": "pd", "end_grade": "end", "exposure": "amount"}
    plan = {"profile": "credit", "data": {"period": "year", "groups": ["site"]}, "models": [{"score": "p"}]}
    return loans(ROWS), plan | {"credit": columns | {"exits": ["D"], "initial_auc": 0.7, "initial_ks": 0.3}}


def fraud():
    plan = {"profile": "credit", "data": {"period": "year"}, "models": [{"score": "p", "threshold": 0.1}]}
    return loans(ROWS), plan | {"fraud": {"amount": "amount", "alert_budgets": [0.1]}}


STUDIES = {
    "two classes": two_classes(),
    "comparator": two_classes(reference="comparator"),
    "multiclass": multiclass(),
    "credit": credit(),
    "fraud": fraud(),
}


@pytest.mark.parametrize(("study", "design"), list(product(STUDIES, DESIGNS)))
def test_every_primary_interval_is_claimed_by_a_simulation(study, design):
    table, plan = STUDIES[study]
    data, analysis = {"label": "y"} | plan["data"] | DESIGNS[design], {"n_resamples": 200} | plan.get("analysis", {})
    results = rocaudit.validate(table | COLUMNS, plan=plan | {"data": data, "analysis": analysis}).results
    given = {(e.metric, e.method) for e in results.estimates if e.primary and e.interval}
    assert len(given) > 5
    unclaimed = [
        (metric, method) for metric, method in sorted(given) if not catalogue.bound_is_tested(metric, design, method)
    ]
    assert not unclaimed, str(unclaimed)


def test_every_claim_names_a_simulation_and_known_terms():
    for claim in catalogue.claims():
        assert "def main(" in (ROOT / "benchmarks" / "simulations" / f"{claim.simulation}.py").read_text("utf-8")
        assert all(catalogue.metric(key).name for key in claim.metrics)
        assert all(catalogue.method(key).name for key in claim.methods)
        assert set(claim.designs) <= set(catalogue.DESIGNS)
