"""Random plans on awkward tables: each is refused, or gives a folder that `verify` accepts."""

import json
import os
import re
from itertools import product

import numpy as np
import polars as pl
import pytest

import rocaudit

# Raise it to search further.
STUDIES = int(os.environ.get("ROCAUDIT_RANDOM_PLANS", "6"))
FORMATS = ("xlsx", "docx", "html", "html,figures", "html", "pdf")
NAMES = ("north", "<b>&amp;", "=1+1", "$x_{1}$", "a|b;c=d", 'say "no"', "{{ 7 }}", "São Tomé", "w" * 90, "-1", "%s")
WRITERS = ("write_csv", "write_parquet", "write_ndjson", "write_excel")


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def awkward_score(rng, y):
    noisy = 1 / (1 + np.exp(1 - y - rng.normal(size=len(y))))
    perfect, constant = y.astype(float), np.full(len(y), 0.5)
    return pick(rng, noisy.round(6), noisy.round(1), noisy.round(), perfect, 1 - perfect, constant, noisy * 1e300)


def random_study(rng):
    rows = pick(rng, 4, 9, 40, 150)
    y = np.append([0, 1], rng.random(rows - 2) < pick(rng, 0.02, 0.5, 0.95)).astype(int)
    names = rng.choice(NAMES, 5, replace=False).tolist()
    table = {"y": y, "g": rng.choice(names[: pick(rng, 1, 2, 5)], rows), "c": np.arange(rows) // pick(rng, 1, 3, 15)}
    table |= {"k": rng.integers(1, pick(rng, 3, 10**6), rows), "w": 10 ** rng.uniform(-3, 3, rows)}
    table["month"] = rng.choice(["2024-01", "2024-02", "2024-07"], rows)

    data = {"label": "y", "groups": pick(rng, [], ["g"]), "missing": pick(rng, "exclude", "worst_case")}
    data |= pick(rng, {}, {}, {"count": "k"}, {"weight": "w"}) | pick(rng, {}, {}, {"period": "month"})
    data |= pick(rng, {}, {}, {"cluster": "c", "cluster_kind": pick(rng, "subject", "site")})
    data |= pick(rng, {}, {}, {}, {"sampling": "case_control"}, {"reference": "comparator"})
    plan = {"profile": pick(rng, "general", "clinical", "credit"), "title": names[0], "data": data}
    if plan["profile"] == "credit" and rng.random() < 0.7:
        table["grade"] = rng.integers(1, pick(rng, 2, 4, 9), rows)
        table["pd"] = table["grade"] / 20
        plan["credit"] = {"grade": "grade", "pd": "pd"}

    many_classes = plan["profile"] != "credit" and rng.random() < 0.25
    if many_classes:
        y[2::3], data["missing"] = 2, "exclude"
    plan["models"] = []
    for name in names[: pick(rng, 1, 2, 3)]:
        column = f"m{len(plan['models'])}"
        if rng.random() < 0.2:
            table[column] = np.where(rng.random(rows) < pick(rng, 0, 0.7, 1), y, 0)
            model = {"prediction": column}
        elif many_classes:
            table |= {f"{column}_{code}": awkward_score(rng, y == code) for code in range(3)}
            model = {"class_scores": {str(code): f"{column}_{code}" for code in range(3)}}
        else:
            table[column] = np.where(rng.random(rows) < pick(rng, 0, 0, 0.2), np.nan, awkward_score(rng, y))
            model = {"score": column, "threshold": pick(rng, [], [0.5], [-1, 0.3, 2])}
        plan["models"].append({"name": name, **model})
    if "score" in plan["models"][0] and rng.random() < 0.5:
        plan["criteria"] = [{"metric": "auc", "model": names[0], "at_least": 0.6}]
    plan["analysis"] = {"n_resamples": 200, "confidence_level": pick(rng, 0.5, 0.95, 0.9999)}
    return pl.DataFrame(table).fill_nan(None), plan


def auc_by_pairs(table, plan, column):
    """The slow and obvious way, over the rows that have every model's result."""
    data, models = plan["data"], [name for name in table.columns if name.startswith("m") and name != "month"]
    weight = data.get("count") or data.get("weight")
    rows = table.drop_nulls(models).select("y", column, pl.col(weight) if weight else pl.lit(1)).rows()
    pairs = list(product((row for row in rows if row[0]), (row for row in rows if not row[0])))
    won = sum(a[2] * b[2] * ((a[1] > b[1]) + (a[1] == b[1]) / 2) for a, b in pairs)
    return won / sum(a[2] * b[2] for a, b in pairs)


# In studies 14 and 32 a section has no further tables to point to.
@pytest.mark.parametrize("seed", sorted({*range(STUDIES), 14, 32}))
def test_a_random_study_is_refused_or_verified(tmp_path, cli, seed):
    rng = np.random.default_rng(seed)
    table, plan = random_study(rng)
    data, out = tmp_path / "data", tmp_path / "out"
    with data.open("wb") as file:
        getattr(table, pick(rng, *WRITERS))(file)
    try:
        found = rocaudit.validate(data, plan=plan)
    except rocaudit.InputError as refusal:
        pytest.skip(f"refused: {refusal}")

    for estimate in found.estimates:
        assert not estimate.interval or estimate.lower <= estimate.upper, estimate
        assert estimate.p_value is None or 0 <= estimate.p_value <= 1, estimate
    for model in plan["models"]:
        if "score" in model and plan["data"]["missing"] == "exclude":
            expected = auc_by_pairs(table, plan, model["score"])
            assert found.find("auc", model["name"]).value == pytest.approx(expected, abs=1e-9)

    found.write(out, formats=FORMATS[seed % len(FORMATS)])
    json.loads((out / "results.json").read_bytes(), parse_constant=pytest.fail)
    if (out / "report.html").exists():
        # A link that leads nowhere would stop the PDF.
        page = (out / "report.html").read_text(encoding="utf-8")
        assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))
    verified = cli("verify", out, "--data", data)
    assert verified.status == 0, verified.err


def test_a_rival_with_no_result_in_one_class_leaves_the_difference_undefined():
    table = {"y": [0, 1, 1], "a": [0.2, 0.6, 0.9], "b": [None, 0.5, 0.7], "k": [5000, 4000, 3000]}
    plan = {"data": {"label": "y", "count": "k", "missing": "worst_case"}}
    found = rocaudit.validate(table, plan=plan, scores=["a", "b"])
    assert found.find("auc", "a").value == 1
    assert found.find("auc_difference", "a", versus="b").value is None
