"""The largest work that the limits allow: python benchmarks/limits.py [PART OF A NAME]"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pikepdf
import polars as pl
import tomli_w
from timing import ROCAUDIT, print_heading, print_row, process_cost, shown

ROWS = 100_000
Case = tuple[pl.DataFrame, dict[str, Any]]


def many_models(models: int, rows: int = ROWS, groups: int = 0, **analysis: Any) -> Case:
    """Each group column has 100 levels."""
    rng = np.random.default_rng(0)
    y, shared = (rng.random(rows) < 0.2).astype(np.int8), rng.normal(size=rows)
    levels = {f"group_{k}": rng.integers(100, size=rows) for k in range(groups)}
    scores = {f"model_{k}": (1.5 - 0.02 * k) * y + 0.8 * shared + 0.6 * rng.normal(size=rows) for k in range(models)}
    plan = {
        "data": {"label": "y", "groups": list(levels)},
        "models": [{"score": name, "threshold": 0.7} for name in scores],
        "analysis": analysis,
    }
    return pl.DataFrame({"y": y} | levels | scores), plan


def many_periods(periods: int = 240, grades: int = 20) -> Case:
    """The same borrowers month after month, so that each period has its own tables of grades and exposures."""
    rng = np.random.default_rng(0)
    month, grade = np.arange(ROWS) % periods, rng.integers(grades, size=ROWS)
    pd = np.geomspace(0.002, 0.3, grades)[grade]
    table = {
        "borrower": np.arange(ROWS) // periods,
        "month": [f"{2000 + each // 12}-{each % 12 + 1:02}" for each in month],
        "grade": grade + 1,
        "pd": pd,
        "y": (rng.random(ROWS) < pd).astype(np.int8),
        "amount": rng.lognormal(9, 1, ROWS).round(2),
    }
    plan = {
        "profile": "credit",
        "data": {"label": "y", "period": "month", "id": "borrower"},
        "models": [{"score": "pd", "probability": True}],
        "credit": {"grade": "grade", "pd": "pd", "exposure": "amount"},
    }
    return pl.DataFrame(table), plan


def many_classes(classes: int = 50, models: int = 5, rows: int = 5000) -> Case:
    rng = np.random.default_rng(0)
    truth, names = rng.integers(classes, size=rows), [f"class_{k}" for k in range(classes)]
    table, listed = {"y": np.array(names)[truth]}, []
    for model in range(models):
        columns = {name: f"model_{model}_{name}" for name in names}
        table |= {column: rng.normal(size=rows) + 3 * (truth == k) for k, column in enumerate(columns.values())}
        listed.append({"name": f"model_{model}", "class_scores": columns})
    return pl.DataFrame(table), {"data": {"label": "y"}, "models": listed}


def many_columns(columns: int = 100_000, rows: int = 100) -> Case:
    table, plan = many_models(1, rows)
    others = np.random.default_rng(0).integers(100, size=(rows, columns - table.width))
    # Longer names would pass the limit on a line's length.
    return table.hstack(pl.DataFrame(others, [f"c{k}" for k in range(others.shape[1])])), plan


def cases() -> Iterator[tuple[str, Callable[[], Case], list[str]]]:
    """Each name, what makes its table and plan, and the formats of its reports. "init" stands for that command."""
    yield "20 models, 100,000 resamples, 2,000 rows", lambda: many_models(20, 2000, n_resamples=100_000), ["json"]
    for models in (5, 10, 20):
        name = f"{models} models × 20 groups × 100 levels, {ROWS:,} rows"
        yield name, lambda models=models: many_models(models, groups=20), ["json", "html"] if models == 20 else ["json"]
    yield f"240 periods × 20 grades, {ROWS:,} rows", many_periods, ["json", "pdf"]
    yield "50 classes × 5 models, 5,000 rows", many_classes, ["json", "pdf"]
    yield "100,000 columns, 100 rows", many_columns, ["init", "json"]


def measure(name: str, case: Case, formats: list[str], folder: Path) -> None:
    data, plan = folder / "table.csv", folder / "plan.toml"
    case[0].write_csv(data)
    plan.write_text(tomli_w.dumps(case[1]))
    for form in formats:
        out, size, pages = folder / form, "", ""
        if form == "init":
            command, cost = "init", process_cost(ROCAUDIT, "init", data)
        else:
            command = f"report --format {form}"
            cost = process_cost(ROCAUDIT, *command.split(), data, "--plan", plan, "--out", out)
            size = f"{(out / 'results.json').stat().st_size / 1e6:.1f} MB"
        if form == "pdf":
            pages = str(len(pikepdf.open(out / "report.pdf").pages))
        print_row(name, f"`{command}`", shown(cost.seconds), f"{cost.peak_gb:.2f} GB", size, pages)


def main(wanted: str = "") -> None:
    print_heading("Work", "Command", "Time", "Peak memory", "`results.json`", "Pages")
    for name, make, formats in cases():
        if wanted in name:
            with tempfile.TemporaryDirectory() as folder:
                measure(name, make(), formats, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
