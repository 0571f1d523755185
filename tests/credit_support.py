"""Small portfolios for the credit analyses' tests."""

import numpy as np
from support import write_csv

import rocaudit

GRADES = ["AAA", "AA", "B", "C"]
PDS = dict(zip(GRADES, (0.02, 0.05, 0.12, 0.3), strict=True))


def book(*lines, names=("grade", "pd", "y", "n")):
    """A table of counts from its lines."""
    return dict(zip(names, map(list, zip(*lines, strict=True)), strict=True))


def loans(rows=400, seed=0):
    """Each of rows/2 borrowers occurs in two years."""
    rng = np.random.default_rng(seed)
    place = rng.integers(4, size=rows)
    pd = np.array(list(PDS.values()))[place]
    y = (rng.random(rows) < 1.3 * pd).astype(int)
    end = np.array(GRADES)[(place + rng.integers(-1, 2, rows)).clip(0, 3)]
    return {
        "y": y,
        "grade": np.array(GRADES)[place],
        "end": np.where(y, "D", end),
        "pd": pd,
        "p": (pd * rng.uniform(0.6, 1.6, rows)).round(3),
        "points": np.round(700 - 40 * place + rng.normal(0, 25, rows)),
        "amount": rng.integers(0, 900, rows),
        "year": np.where(np.arange(rows) % 2, "2025", "2024"),
        "borrower": np.arange(rows) // 2,
        "loan": np.arange(rows),
        "site": rng.choice(["north", "south"], rows),
        "w": np.where(y, 1, 5),
    }


def run(table, credit=None, data=None, models=({"score": "pd"},), **plan):
    data = {"label": "y"} | ({"count": "n"} if "n" in table else {}) | (data or {})
    plan = {"profile": "credit", "data": data, "models": list(models), "credit": credit or {}} | plan
    return rocaudit.validate(table, plan=plan | {"analysis": {"n_resamples": 200}})


def baseline(folder, **columns):
    return str(write_csv(folder / "baseline.csv", columns))


def findings(validation):
    return " ".join(finding.text for finding in validation.findings)


def codes(validation):
    """Each finding by its code."""
    return {finding.code: finding for finding in validation.findings}
