"""rocaudit beside Evidently, rapidstats, scikit-learn and pROC, and against its own limits."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import rapidstats
from sklearn.metrics import roc_auc_score
from timing import ROCAUDIT, ROOT, call_seconds, medians, print_heading, print_row, process_cost, scored_table, shown

import rocaudit

MILLION = 1_000_000
RESAMPLES = 2000
EVIDENTLY = (ROOT / ".venv-peers" / "bin" / "python", ROOT / "benchmarks" / "evidently_report.py")
RSCRIPT = shutil.which("Rscript", path=ROOT / ".tools" / "r" / "bin") or shutil.which("Rscript")


def print_ratio(work: str, ours: float, peer: str, theirs: float, goal: float | None) -> None:
    ratio = theirs / ours
    outcome = "" if goal is None else f"{goal}×" + ("" if ratio >= goal else ", **missed**")
    print_row(work, shown(ours), peer, shown(theirs), f"{ratio:,.{1 if ratio < 20 else 0}f}×", outcome)


def report_command(data: Path, formats: str) -> list[object]:
    models = ["--score", "a", "--score", "b", "--threshold", "0.3"]
    return [ROCAUDIT, "report", data, "--label", "y", *models, "--format", formats, "--out", "out"]


def whole_process(data: Path, rows: int, goals: dict[str, float | None]) -> None:
    theirs, *ours = medians(
        lambda: process_cost(*EVIDENTLY, data, "out.html", variables={"DO_NOT_TRACK": "1"}).seconds,
        *(lambda formats=formats: process_cost(*report_command(data, formats)).seconds for formats in goals),
        runs=7 if rows < MILLION else 3,
    )
    for (formats, goal), seconds in zip(goals.items(), ours, strict=True):
        work = f"`report`, {formats.upper().replace(',', ' and ')}, {rows:,} rows"
        print_ratio(work, seconds, "Evidently", theirs, goal)


def delong(data: Path) -> None:
    y, a, b = (column.to_numpy() for column in scored_table(MILLION))
    ours, theirs = medians(
        partial(call_seconds, lambda: rocaudit.auc(y, a, "delong")),
        partial(call_seconds, lambda: rapidstats.metrics.roc_auc(y, a)),
        runs=100,
    )
    print_ratio(f"`auc`, DeLong, {MILLION:,} rows", ours, "rapidstats, no interval", theirs, 5)

    work = f"`compare`, DeLong, {MILLION:,} rows"
    if not RSCRIPT:
        print_row(work, "", "pROC", "not measured: R is not installed", "", "")
        return
    ours, theirs = medians(
        partial(call_seconds, lambda: rocaudit.compare(y, a, b, "delong")),
        lambda: float(subprocess.check_output([RSCRIPT, ROOT / "benchmarks" / "proc_compare.R", data])),
        runs=3,
    )
    print_ratio(work, ours, "pROC", theirs, 10)


def bootstrap(rows: int, peer_resamples: int, goal: float) -> None:
    """The peers run fewer resamples, and their times are scaled up to ours."""
    y, a, _ = (column.to_numpy() for column in scored_table(rows))
    loop_resamples = peer_resamples // 10

    def rapid(mode: str) -> float:
        resampler = rapidstats.Bootstrap(iterations=peer_resamples, sampling_method=mode, seed=1)
        return call_seconds(lambda: resampler.roc_auc(y, a)) * RESAMPLES / peer_resamples

    def loop() -> None:
        rng = np.random.default_rng(1)
        for _ in range(loop_resamples):
            drawn = rng.integers(rows, size=rows)
            roc_auc_score(y[drawn], a[drawn])

    ours, looped, *modes = medians(
        partial(call_seconds, lambda: rocaudit.auc(y, a, "bootstrap_percentile", n_resamples=RESAMPLES)),
        lambda: call_seconds(loop) * RESAMPLES / loop_resamples,
        *(partial(rapid, mode) for mode in ("multinomial", "poisson")),
        runs=15 if rows <= 1000 else 3,
    )
    work = f"`auc`, bootstrap, {rows:,} rows"
    print_ratio(work, ours, "rapidstats", min(modes), goal)
    print_ratio(work, ours, "scikit-learn loop", looped, None)


def own_limits(data: dict[int, Path]) -> None:
    def print_limit(work: str, figure: float, unit: str, limit: float) -> None:
        print_row(work, f"{figure:.2f}{unit}", f"{limit}{unit}" + ("" if figure <= limit else ", **missed**"))

    print_heading("Work", "Measured", "Limit")
    small, large = (process_cost(*report_command(data[rows], "html,pdf")) for rows in (MILLION, 10 * MILLION))
    work = "`report`, HTML and PDF, 10,000,000 rows"
    print_limit(f"{work} ({shown(large.seconds)}), against 1,000,000", large.seconds / small.seconds, "×", 12)
    print_limit(f"{work}, peak memory", large.peak_gb, " GB", 2)
    print_limit("`rocaudit --help`", *medians(lambda: process_cost(ROCAUDIT, "--help").seconds), " s", 0.3)
    with tempfile.TemporaryDirectory() as cache:
        first = process_cost(*report_command(data[2000], "html,pdf"), variables={"NUMBA_CACHE_DIR": cache})
    print_limit("The first `report`, which compiles the kernels, 2,000 rows", first.seconds, " s", 15)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = {rows: Path(folder, f"{rows}.csv") for rows in (2000, MILLION, 10 * MILLION)}
        for rows, path in data.items():
            scored_table(rows).write_csv(path)
        print_heading("Work", "rocaudit", "Peer", "Peer's time", "Faster by", "Goal")
        whole_process(data[2000], 2000, {"html": 2, "html,pdf": 2})
        whole_process(data[MILLION], MILLION, {"html": 2})
        delong(data[MILLION])
        for rows, peer_resamples, goal in ((1000, 900, 30), (100_000, 200, 100), (MILLION, 40, 100)):
            bootstrap(rows, peer_resamples, goal)
        own_limits(data)


if __name__ == "__main__":
    main()
