"""Simulated reader studies for the tests."""

import numpy as np
import polars as pl

import rocaudit

COLUMNS = {"reader": "reader", "case": "case", "modality": "modality", "score": "rating"}


def reads(readers=5, cases=60, skills=(("aided", 2.0), ("unaided", 1.2)), seed=0, model=False):
    """A fully crossed table with ratings from 1 to 7. `size` describes the case, and `grade` the reader."""
    rng, case = np.random.default_rng(seed), np.arange(cases)
    truth, difficulty = case % 2, rng.normal(0, 0.7, cases)
    columns = [(f"r{n}", "senior" if n % 2 else "junior", *skill) for n in range(1, readers + 1) for skill in skills]
    tables = []
    for reader, grade, modality, skill in columns + ([("AI", "", "standalone", 1.6)] if model else []):
        rating = np.clip(np.round(3 + difficulty + skill * truth + rng.normal(0, 0.8, cases)), 1, 7)
        table = {"reader": reader, "case": [f"c{n}" for n in case], "modality": modality, "truth": truth}
        table |= {"rating": rating, "recall": (rating >= 4).astype(int), "grade": grade}
        tables.append(pl.DataFrame(table | {"size": np.where(case < cases / 2, "large", "small")}))
    return pl.concat(tables)


def plan_of(readers=None, data=None, **rest):
    return {"data": {"label": "truth"} | (data or {}), "readers": COLUMNS | (readers or {})} | rest


def studied(table, readers=None, data=None, **rest):
    return rocaudit.validate(table, plan=plan_of(readers, data, **rest))


def changed(table, where, **values):
    """The table with other values in the rows that an expression marks."""
    return table.with_columns(
        pl.when(where).then(value if isinstance(value, pl.Expr) else pl.lit(value)).otherwise(name).alias(name)
        for name, value in values.items()
    )
