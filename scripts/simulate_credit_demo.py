"""Write the simulated data of the credit demo: a portfolio that has drifted since its scorecard was built."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

DEMO = Path(__file__).parents[1] / "src" / "rocaudit" / "demo"
GRADES = np.array(["AAA", "AA", "A", "BBB", "BB", "B", "C"])
# The PDs at which one grade gives way to the next.
EDGES = logit(np.array([0.005, 0.01, 0.02, 0.04, 0.08, 0.16]))
QUARTERS = np.array(["2025Q1", "2025Q2", "2025Q3", "2025Q4"])
HOUSING = np.array(["Owner", "Tenant", "Other"])


def borrowers(rng: np.random.Generator, shift: np.ndarray) -> dict[str, np.ndarray]:
    """Log-odds of default: as the scorecard sees them, and with what only the challenger sees."""
    seen = -3.75 + shift + 1.15 * rng.normal(size=len(shift))
    whole = seen - 0.1 + 0.5 * rng.normal(size=len(shift))
    return {
        "seen": seen,
        "whole": whole,
        "place": np.searchsorted(EDGES, seen),
        # 600 points are odds of 30 to 1, and 40 more double them.
        "scorecard": np.round(600 - 40 / np.log(2) * (seen + np.log(30))).astype(int),
    }


def features(rng: np.random.Generator, seen: np.ndarray, blank: np.ndarray | float) -> dict[str, pl.Series]:
    """Inputs that go with the scorecard's risk. `blank` is the chance that an applicant's income is missing."""
    risk, noise = (seen + 3.75) / 1.15, rng.normal(size=(3, len(seen)))
    income = np.round(np.exp(10.6 - 0.16 * risk + 0.4 * noise[0]), -3)
    return {
        "income": pl.Series(np.where(rng.random(len(seen)) < blank, np.nan, income), nan_to_null=True).cast(int),
        "debt_ratio": pl.Series(np.round(100 * expit(-0.9 + 0.45 * risk + 0.4 * noise[1]))).cast(int),
        "housing": pl.Series(HOUSING[np.searchsorted([0.0, 1.4], 0.3 * risk + noise[2])]),
    }


def development(rng: np.random.Generator, size: int = 5000) -> tuple[pl.DataFrame, np.ndarray]:
    """The baseline, and the master scale: each grade's mean risk in it."""
    drawn = borrowers(rng, np.zeros(size))
    master_scale = np.bincount(drawn["place"], expit(drawn["whole"])) / np.bincount(drawn["place"])
    columns = {"grade": GRADES[drawn["place"]], "scorecard": drawn["scorecard"]}
    return pl.DataFrame(columns | features(rng.spawn(1)[0], drawn["seen"], 0.03)), master_scale.round(4)


def portfolio(rng: np.random.Generator, master_scale: np.ndarray, size: int = 6400) -> pl.DataFrame:
    """Four cohorts of new loans. Applicants grow riskier, and from the third quarter default more at any score."""
    quarter = np.sort(rng.integers(len(QUARTERS), size=size))
    drawn = borrowers(rng, np.array([0.05, 0.12, 0.28, 0.45])[quarter])
    segment = rng.choice(["Branch", "Broker", "Online"], size, p=[0.45, 0.25, 0.3])
    downturn = np.array([0, 0.05, 0.35, 0.5])[quarter] * np.where(segment == "Broker", 1.8, 0.75)
    defaulted = rng.random(size) < expit(drawn["whole"] + downturn)
    later = drawn["seen"] + 0.3 * downturn + 0.26 * rng.standard_t(4, size)
    end = np.where(rng.random(size) < 0.06, "Repaid", GRADES[np.searchsorted(EDGES, later)])
    return pl.DataFrame(
        {
            "loan": np.arange(1, size + 1),
            "quarter": QUARTERS[quarter],
            "channel": segment,
            "scorecard": drawn["scorecard"],
            "challenger": expit(drawn["whole"] + 0.27).round(4).clip(0.0001),
            "grade": GRADES[drawn["place"]],
            "pd": master_scale[drawn["place"]],
            "exposure": np.round(rng.lognormal(8.8, 0.6, size), -2).astype(int),
            "end_grade": np.where(defaulted, "Default", end),
            "outcome": np.where(defaulted, "Bad", "Good"),
        }
        | features(rng.spawn(1)[0], drawn["seen"], 0.03)
    )


def latest_quarter(rng: np.random.Generator, master_scale: np.ndarray, first: int, size: int = 1600) -> pl.DataFrame:
    """Loans too young for an outcome. A fault in the application form has left many incomes blank."""
    drawn = borrowers(rng, np.full(size, 0.42))
    columns = {
        "loan": np.arange(first, first + size),
        "quarter": np.full(size, "2026Q1"),
        "channel": rng.choice(["Branch", "Broker", "Online"], size, p=[0.45, 0.25, 0.3]),
        "scorecard": drawn["scorecard"],
        "challenger": expit(drawn["whole"] + 0.27).round(4).clip(0.0001),
        "grade": GRADES[drawn["place"]],
        "pd": master_scale[drawn["place"]],
        "exposure": np.round(rng.lognormal(8.8, 0.6, size), -2).astype(int),
    }
    return pl.DataFrame(columns | features(rng, drawn["seen"], 0.18))


if __name__ == "__main__":
    generator = np.random.default_rng(2025)
    baseline, pds = development(generator)
    baseline.write_csv(DEMO / "simulated_loans_development.csv")
    mature = portfolio(generator, pds)
    loans = pl.concat([mature, latest_quarter(generator, pds, len(mature) + 1)], how="diagonal")
    # A protected group, on which neither model depends.
    loans = loans.with_columns(sex=generator.choice(["Female", "Male"], len(loans)))
    loans.write_csv(DEMO / "simulated_loans.csv")
