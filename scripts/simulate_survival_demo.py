"""Write the simulated data of the time-to-event demo."""

from pathlib import Path

import numpy as np
import polars as pl

DEMO = Path(__file__).parents[1] / "src" / "rocaudit" / "demo"
HORIZON = 5


def recurrences(rng: np.random.Generator, size: int = 2400) -> pl.DataFrame:
    """Recurrence, with death from other causes competing. Entry is staggered, so late entrants are censored early.

    The new model is the true risk. The current one lacks a marker and was fitted when recurrence was commoner.
    """
    age = rng.normal(63, 11, size).clip(28, 92).round().astype(int)
    stage, marker = rng.normal(size=(2, size))
    recurs = 0.034 * np.exp(0.85 * stage + 0.6 * marker)
    dies = 0.016 * np.exp(0.07 * (age - 63))
    censoring = np.minimum(rng.uniform(3, 10, size), rng.exponential(40, size))
    times = np.array([censoring, rng.exponential(1 / recurs), rng.exponential(1 / dies)])

    def risk(hazard: np.ndarray) -> np.ndarray:
        return (hazard / (hazard + dies) * -np.expm1(-HORIZON * (hazard + dies))).round(4)

    table = pl.DataFrame(
        {
            "patient": [f"P{number:04d}" for number in range(1, size + 1)],
            "centre": rng.choice(["Centre A", "Centre B", "Centre C"], size, p=[0.45, 0.35, 0.2]),
            "sex": rng.choice(["Female", "Male"], size),
            "age": age,
            "years": times.min(axis=0).round(3),
            "status": times.argmin(axis=0),
            "new_model": risk(recurs),
            "current_model": risk(0.052 * np.exp(0.85 * stage)),
        }
    )
    return table.with_columns(pl.when(pl.Series(rng.random(size) > 0.005)).then("new_model"))


if __name__ == "__main__":
    recurrences(np.random.default_rng(15)).write_csv(DEMO / "simulated_recurrences.csv")
