"""The time that each of the plan's steps adds to reading a CSV file. Run: python benchmarks/steps.py [ROWS...]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from rocaudit.data.dataset import read_dataset
from rocaudit.plan import Plan

LEVELS = ["2", "3", "4a", "4b", "5"]


def write_files(folder: Path, rows: int) -> None:
    """A table with three images to a patient, and a second score for its images in another order."""
    rng, patient = np.random.default_rng(1), np.arange(rows) // 3
    table = pl.DataFrame(
        {
            "image": pl.select(pl.format("IMG{}", pl.int_range(rows))).to_series(),
            "who": patient,
            "y": rng.integers(2, size=rows),
            "coded": rng.integers(-1, 2, size=rows),
            "s": rng.random(rows).round(6),
            "rating": pl.Series(LEVELS).gather(rng.integers(5, size=rows)),
            "age": patient % 90,
            "site": rng.zipf(2, rows) % 500,
            "split": pl.Series(["train", "test", "OOT"]).gather(patient % 3),
        }
    )
    table.write_csv(folder / "main.csv")
    table.select("image", ai="s").sample(fraction=0.99, shuffle=True, seed=1).write_csv(folder / "scores.csv")


def plans(folder: Path) -> dict[str, Plan]:
    def plan(model: dict[str, object] | None = None, **data: object) -> Plan:
        return Plan.model_validate({"data": {"label": "y", **data}, "models": [model or {"score": "s"}]})

    return {
        "No step": plan(),
        "join": plan({"score": "ai"}, join={"file": str(folder / "scores.csv"), "on": "image"}),
        "exclude": plan(exclude={"reason": "Under 18", "column": "age", "below": 18}),
        "unknown": plan(label="coded", unknown=-1),
        "aggregate": plan(aggregate={"by": "who", "score": "mean", "label": "any"}),
        "sample": plan(sample="split", main_sample="OOT"),
        "levels": plan({"score": "rating", "levels": LEVELS}),
        "pool_below": plan(groups="site", pool_below=1000),
    }


def main(sizes: list[int]) -> None:
    for rows in sizes:
        with tempfile.TemporaryDirectory() as name:
            write_files(Path(name), rows)
            for step, plan in plans(Path(name)).items():
                times = []
                for _ in range(3):
                    wall, processor = time.perf_counter(), time.process_time()
                    read_dataset(Path(name) / "main.csv", plan)
                    times.append((time.perf_counter() - wall, time.process_time() - processor))
                wall, processor = np.min(times, axis=0)
                print(f"{rows:>10,} rows  {step:<11} {wall:8.3f} s, {processor:8.3f} s of CPU", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [2_000, 5_000_000])
