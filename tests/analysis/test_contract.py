"""What holds for every analysis, on awkward data under every design."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import simulated

import rocaudit
from rocaudit.analysis import endpoint
from rocaudit.model import catalogue
from rocaudit.model.results import Results
from rocaudit.report.html import render_html

RNG = np.random.default_rng(5)
BASE = simulated(240) | {"w": RNG.uniform(0.1, 5, 240), "k": RNG.integers(1, 50, 240)}
TABLES = {
    "ordinary": BASE,
    "two rows": {name: column[[BASE["y"].argmin(), BASE["y"].argmax()]] for name, column in BASE.items()},
    "one positive": BASE | {"y": (np.arange(240) == 7).astype(int)},
    "constant and perfect": BASE | {"a": np.full(240, 0.5), "b": BASE["y"] * 1.0},
    "extreme": BASE | {"a": np.where(BASE["a"] > 0.5, np.inf, -np.inf), "b": (BASE["b"] - 0.5) * 1e308},
    "one cluster": BASE | {"patient": np.zeros(240, int)},
    "gaps": BASE | {"a": np.where(RNG.random(240) < 0.2, np.nan, BASE["a"])},
}
DESIGNS = [
    {},
    {"cluster": "patient"},
    {"weight": "w"},
    {"count": "k", "cluster": "patient"},
    {"sampling": "case_control"},
    {"reference": "comparator"},
]


def analysed(table, design):
    plan = {
        "profile": "clinical",
        "data": {"label": "y", "groups": ["site"]} | design,
        "models": [{"score": "a", "threshold": 0.4}, {"score": "b"}, {"prediction": "call"}],
        "analysis": {"n_resamples": 200, "prevalence": 0.05, "costs": {"false_positive": 1, "false_negative": 4}},
    }
    return rocaudit.validate(table | {"call": (table["b"] > 0.3).astype(int)}, plan=plan).results


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("name", TABLES)
def test_every_estimate_is_sound_or_says_why_not(name, design):
    results = analysed(TABLES[name], design)
    assert max(Counter((e.key, e.method) for e in results.estimates).values()) == 1
    assert sorted(e.key for e in results.estimates if e.primary) == sorted({e.key for e in results.estimates})
    for e in results.estimates:
        assert e.value is not None or e.p_value is not None or e.notes, e
        assert not e.method or catalogue.method(e.method).description
        if e.interval and catalogue.metric(e.metric).scale == "percent":
            assert 0 <= e.lower <= e.value + 1e-12, e
            assert e.value - 1e-12 <= e.upper <= 1, e
    stored = results.model_dump_json()
    json.loads(stored, parse_constant=pytest.fail)
    assert Results.model_validate_json(stored).model_dump() == results.model_dump()


@pytest.mark.parametrize(("name", "design"), list(zip(TABLES, [*DESIGNS[::-1], {}], strict=True)), ids=str)
def test_awkward_results_render_without_a_stray_value(name, design):
    page = re.sub(r"<style.*?</style>|<[^>]*>", " ", render_html(analysed(TABLES[name], design)), flags=re.S)
    assert not re.findall(r"\b(?:nan|NaN|None|inf|Undefined)\b|&amp;\w+;", page)


def test_a_trial_run_offers_the_same_estimates(monkeypatch):
    keys = []
    real = endpoint._run

    def both(study, analyses, progress):
        keys.extend({e.key for e in real(s, analyses, progress).estimates} for s in (study, endpoint.trial_of(study)))
        return real(study, analyses, progress)

    monkeypatch.setattr(endpoint, "_run", both)
    monkeypatch.setattr(endpoint, "_TRIAL_ROWS", 4)
    analysed(TABLES["gaps"], {})
    assert keys[0] == keys[1]


def test_each_analysis_gives_the_same_estimates_when_it_runs_alone(monkeypatch):
    real, stores = endpoint._run, []

    def both(study, analyses, progress):
        stores.extend(real(replace(study), [analysis], progress) for analysis in analyses)
        return real(study, analyses, progress)

    monkeypatch.setattr(endpoint, "_run", both)
    together = analysed(TABLES["gaps"], {}).estimates
    assert len(stores) > 5
    assert together == tuple(estimate for store in stores for estimate in store.estimates)


@pytest.mark.parametrize("design", [{"sampling": "case_control"}, {"reference": "comparator"}], ids=str)
def test_nothing_that_needs_the_true_prevalence_is_given_without_it(design):
    needing = {"ppv", "npv", "brier", "calibration_slope", "net_benefit", "observed_over_expected", "average_precision"}
    estimates = analysed(BASE, design).estimates
    assert not [e for e in estimates if e.metric in needing and "prevalence" not in dict(e.at) and e.value is not None]
