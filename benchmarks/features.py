"""Each feature through Python and the command line: python benchmarks/features.py [PART OF A NAME]"""

import gzip
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import tomli_w
from timing import ROCAUDIT, call_seconds, print_heading, print_row, process_cost, scored_table, shown

import rocaudit

SMALL, LARGE = 3000, 700_000
FORMAT_ROWS = 200_000
TEN, CLASSES = "abcdefghij", "pqrs"
GRADE_EDGES = np.array([0.02, 0.04, 0.08, 0.15, 0.3, 0.5])


def plan(models: Any = "ab", probability: bool = False, data: dict[str, Any] | None = None, **rest: Any) -> Any:
    if isinstance(models, str):
        models = [{"score": name, "threshold": 0.3, "probability": probability} for name in models]
    return {"data": {"label": "y"} | (data or {}), "models": models} | rest


PLANS = {
    "Two models": plan(),
    "Heavy ties": plan([{"score": f"tied_{name}", "threshold": 3} for name in "ab"]),
    "0.1% prevalence": plan(data={"label": "rare"}),
    "Ten models": plan(TEN),
    "43 subgroups": plan(data={"groups": ["site", "arm"]}),
    "Clusters of two": plan(data={"cluster": "patient"}),
    "Weights": plan(data={"weight": "weight"}),
    "Calibration": plan(probability=True),
    "Calibration with clusters": plan(probability=True, data={"cluster": "patient"}),
    "Credit, 12 months": plan(
        profile="credit", data={"period": "month"}, credit={"grade": "grade", "pd": "pd", "end_grade": "end_grade"}
    ),
    "Four classes, scores": plan([{"class_scores": {name: name for name in CLASSES}}], data={"label": "kind"}),
    "Four classes, labels": plan([{"prediction": "called"}], data={"label": "kind"}),
}
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.write_csv().encode(), 1)),
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "jsonl": pl.DataFrame.write_ndjson,
    "xlsx": pl.DataFrame.write_excel,
    "dta": lambda table, path: table.to_pandas().to_stata(path, write_index=False),
}


def wide_table(rows: int) -> pl.DataFrame:
    """Every column that a plan above needs."""
    rng = np.random.default_rng(0)
    table = scored_table(rows, models=TEN)
    grade = np.searchsorted(GRADE_EDGES, table["a"])
    kind = rng.integers(len(CLASSES), size=rows)
    by_class = rng.normal(size=(len(CLASSES), rows)) + 2 * (kind == np.arange(len(CLASSES))[:, None])
    names = np.array(list(CLASSES))
    return table.with_columns(
        tied_a=(pl.col("a") * 10).round(),
        tied_b=(pl.col("b") * 10).round(),
        rare=pl.col("y") * (pl.col("y").cum_sum() <= rows // 1000),
        site=rng.integers(40, size=rows),
        arm=rng.integers(3, size=rows),
        patient=np.arange(rows) // 2,
        weight=rng.uniform(1, 5, rows),
        month=np.char.add("2026-", np.char.zfill(rng.integers(1, 13, rows).astype(str), 2)),
        grade=grade,
        end_grade=(grade + rng.integers(-1, 2, rows)).clip(0, len(GRADE_EDGES)),
        pd=np.append(GRADE_EDGES, 0.7)[grade] * 0.75,
        kind=names[kind],
        called=names[by_class.argmax(0)],
        **dict(zip(CLASSES, by_class, strict=True)),
    )


def analyses(folder: Path, wanted: str) -> None:
    tables = {rows: wide_table(rows) for rows in (SMALL, LARGE)}
    for rows, table in tables.items():
        table.write_parquet(folder / f"{rows}.parquet")
    print_heading("Analysis", *(f"`{way}`, {rows:,} rows" for way in ("validate", "report") for rows in tables))
    for name, document in PLANS.items():
        if wanted not in name:
            continue
        (folder / "plan.toml").write_text(tomli_w.dumps(document))
        rocaudit.validate(tables[SMALL], plan=document)
        in_python = [call_seconds(lambda t=t, d=document: rocaudit.validate(t, plan=d)) for t in tables.values()]
        command = (ROCAUDIT, "report", "--plan", folder / "plan.toml", "--out", "out")
        whole = [process_cost(*command, folder / f"{rows}.parquet").seconds for rows in tables]
        print_row(name, *map(shown, in_python + whole))


def formats_and_commands(folder: Path) -> None:
    table = scored_table(FORMAT_ROWS)
    flags = ("--label", "y", "--score", "a", "--score", "b")
    print_heading(f"Command, {FORMAT_ROWS:,} rows", "Time")
    for suffix, write in WRITERS.items():
        write(table, data := folder / f"table.{suffix}")
        cost = process_cost(ROCAUDIT, "report", data, *flags, "--format", "json", "--out", "out")
        print_row(f"`report --format json` from {suffix}", shown(cost.seconds))
    data, report = folder / "table.csv", folder / "report"
    for name, arguments in {
        "init": ("init", data),
        "report": ("report", data, *flags, "--out", report),
        "render": ("render", report, "--out", "out"),
        "render --format docx": ("render", report, "--format", "docx", "--out", "out"),
        "render --format xlsx": ("render", report, "--format", "xlsx", "--out", "out"),
        "render --format figures": ("render", report, "--format", "figures", "--out", "out"),
        "verify": ("verify", report),
        "verify --data": ("verify", report, "--data", data),
        "email": ("email", report, "--to", "reviewer@example.org", "--out", "draft.eml"),
        "qualify": ("qualify", "--out", "out"),
    }.items():
        print_row(f"`{name}`", shown(process_cost(ROCAUDIT, *arguments).seconds))


def main(wanted: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        analyses(Path(folder), wanted)
        if wanted in "commands":
            formats_and_commands(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
