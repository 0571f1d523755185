"""Write the simulated table of the reader study's demo: python scripts/simulate_reader_demo.py"""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

READERS, CASES, CANCERS = 10, 240, 100
OUT = Path(__file__).parents[1] / "src" / "rocaudit" / "demo" / "simulated_mammogram_reads.csv"


def main() -> None:
    """Ratings follow Roe and Metz's model. The aid helps general radiologists most, and dense breasts are harder."""
    rng = np.random.default_rng(2)
    cancer = rng.permutation(CASES) < CANCERS
    dense = rng.random(CASES) < 0.45
    difficulty = rng.normal(0, 0.7, CASES) - 0.3 * (cancer & dense)

    def reads(reader: str, training: str, modality: str, latent: np.ndarray, cut: float) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "reader": reader,
                "training": training,
                "case": [f"M{number:03}" for number in range(1, CASES + 1)],
                "density": np.where(dense, "Dense", "Not dense"),
                "cancer": cancer.astype(int),
                "modality": modality,
                "suspicion": np.round(100 * special.expit(1.4 * (latent - 0.9))).astype(int),
                "recall": (latent > cut).astype(int),
            }
        )

    by_modality = {modality: difficulty + rng.normal(0, 0.25, CASES) for modality in ("Aided", "Unaided")}
    tables = [
        reads("Device", "", "Device alone", by_modality["Aided"] + 1.7 * cancer + rng.normal(0, 0.6, CASES), 0.85)
    ]
    for number in range(1, READERS + 1):
        training, skill, gain = ("Breast", 1.85, 0.25) if number % 2 else ("General", 1.55, 0.45)
        skill, cut, own = skill + rng.normal(0, 0.15), rng.normal(0.7, 0.18), rng.normal(0, 0.45, CASES)
        for modality, shared in by_modality.items():
            separation = skill + (gain if modality == "Aided" else 0) + rng.normal(0, 0.1)
            latent = shared + own + separation * cancer + rng.normal(0, 0.45, CASES)
            tables.append(reads(f"R{number:02}", training, modality, latent, cut))
    pl.concat([*tables[1:], tables[0]]).write_csv(OUT)


if __name__ == "__main__":
    main()
