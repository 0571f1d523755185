"""A time-to-event validation beside lifelines, and beside riskRegression with survival, in CPU seconds."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from peers import RSCRIPT, print_ratio
from timing import ROOT, medians, print_heading, print_row, shown

import rocaudit

ROWS, HORIZON = 200_000, 5
LIFELINES = (ROOT / ".venv-peers" / "bin" / "python", ROOT / "benchmarks" / "lifelines_concordance.py")
PLAN = {
    "data": {"label": "status", "time": "time", "horizon": HORIZON},
    "models": [{"score": "a", "threshold": 0.3}, {"score": "b", "threshold": 0.3}],
}


def cohort(rows: int) -> pl.DataFrame:
    """Times and risks at full precision, so that none is tied. About a quarter have the event by the horizon."""
    rng = np.random.default_rng(rows)
    seen, noise = rng.normal(size=(2, rows))
    event, censoring = rng.exponential(20 * np.exp(-seen)), rng.uniform(0, 15, rows)
    risks = {name: -np.expm1(-HORIZON * np.exp(x) / 20) for name, x in (("a", seen), ("b", 0.7 * seen + 0.4 * noise))}
    return pl.DataFrame({"time": np.minimum(event, censoring), "status": (event <= censoring).astype(np.int8)} | risks)


def validation_seconds(table: pl.DataFrame) -> float:
    """Of all threads together."""
    start = time.process_time()
    rocaudit.validate(table, plan=PLAN)
    return time.process_time() - start


def main() -> None:
    table, work = cohort(ROWS), f"`validate`, two survival models, {ROWS:,} rows"
    with tempfile.TemporaryDirectory() as folder:
        table.write_csv(data := Path(folder, "cohort.csv"))
        peers = [("lifelines, C alone", 2, [*LIFELINES, data])]
        if RSCRIPT:
            script = ROOT / "benchmarks" / "survival_peers.R"
            peers.append(("riskRegression and survival", 5, [RSCRIPT, script, data, str(HORIZON)]))
        clocks = (lambda command=command: float(subprocess.check_output(command)) for *_, command in peers)
        ours, *theirs = medians(lambda: validation_seconds(table), *clocks, runs=3)
    print_heading("Work", "rocaudit, CPU", "Peer", "Peer's CPU time", "Faster by", "Goal")
    for (peer, goal, _), seconds in zip(peers, theirs, strict=True):
        print_ratio(work, ours, peer, seconds, goal)
    if not RSCRIPT:
        print_row(work, "", "riskRegression and survival", "not measured: R is not installed", "", "")
    large = cohort(10 * ROWS)
    (seconds,) = medians(lambda: validation_seconds(large), runs=1)
    print_row(f"The same, {10 * ROWS:,} rows", shown(seconds), "", "", "", "")


if __name__ == "__main__":
    main()
