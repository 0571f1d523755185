"""A reader study's time as its cases grow: python benchmarks/readers.py

The times are CPU seconds over all threads, which other work on the machine disturbs less than it does the clock.
"""

import math
import time

import numpy as np
import polars as pl
from timing import medians, print_heading, print_row, shown

import rocaudit

READERS, CASES = 20, (500, 2000, 8000)
COLUMNS = {key: key for key in ("reader", "case", "modality", "score")}
PLANS = {
    "AUC": {"data": {"label": "y"}, "readers": COLUMNS},
    "With decisions": {"data": {"label": "y"}, "readers": COLUMNS | {"decision": "decision"}},
    "With a standalone model and 4 subgroups too": {
        "data": {"label": "y", "groups": ["site"]},
        "readers": COLUMNS | {"decision": "decision", "standalone": str(READERS)},
    },
}


def reads(cases: int, standalone: bool) -> pl.DataFrame:
    """Two modalities, fully crossed. No ratings are tied, which is the most work."""
    rng = np.random.default_rng(cases)
    modality, reader, case = np.indices((3, READERS + 1, cases)).reshape(3, -1)
    y = case % 2
    score = (1.5 - 0.2 * modality) * y + 0.7 * rng.normal(size=cases)[case] + 0.7 * rng.normal(size=len(case))
    columns = {"reader": reader, "case": case, "modality": modality, "y": y, "site": case // 2 % 4}
    table = pl.DataFrame(columns | {"score": score, "decision": (score > 0.7).astype(np.int8)})
    return table.filter(((reader < READERS) & (modality < 2)) | (standalone & (reader == READERS) & (modality == 2)))


def cpu_seconds(table: pl.DataFrame, plan: dict) -> float:
    start = time.process_time()
    rocaudit.validate(table, plan=plan)
    return time.process_time() - start


def main() -> None:
    growth = CASES[-1] * math.log(CASES[-1]) / (CASES[-2] * math.log(CASES[-2]))
    headings = (f"{cases:,} cases" for cases in CASES)
    print_heading(f"`validate`, {READERS} readers", *headings, f"Last step (n log n is {growth:.1f}×)")
    for name, plan in PLANS.items():
        tables = [reads(cases, "standalone" in plan["readers"]) for cases in CASES]
        seconds = medians(*(lambda table=table, plan=plan: cpu_seconds(table, plan) for table in tables), runs=3)
        print_row(name, *map(shown, seconds), f"{seconds[-1] / seconds[-2]:.1f}×")


if __name__ == "__main__":
    main()
