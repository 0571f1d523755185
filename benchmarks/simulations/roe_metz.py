"""Reader studies drawn from Roe and Metz's model (Academic Radiology 1997;4:298–303)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

# The first letter is the correlation between reads of one case, and the second the variance between readers.
STRUCTURES = ("HL", "LL", "HH", "LH")
# How far apart the classes lie. They give a typical reader an AUC of 0.70, 0.86 and 0.96.
SEPARATIONS = (0.75, 1.5, 2.5)
# The variances of case, modality by case, reader by case, and the rest. They sum to 1.
_CASE_VARIANCES = {"H": (0.3, 0.3, 0.2, 0.2), "L": (0.1, 0.1, 0.2, 0.6)}
# That of reader, which is also that of modality by reader.
_READER_VARIANCES = {"L": dict.fromkeys(SEPARATIONS, 0.0055), "H": {0.75: 0.011, 1.5: 0.030, 2.5: 0.056}}
# A rating above this is a positive decision.
THRESHOLD = 0.75


@dataclass(frozen=True)
class RoeMetz:
    structure: str
    separation: float
    readers: int
    per_class: int
    # What the first modality adds to the separation.
    gain: float = 0.0
    # In a split-plot design each block of readers has a block of cases to itself.
    blocks: int = 1
    missing: float = 0.0
    # Whether the second modality is a standalone model, whose ratings are the same for every reader.
    standalone: bool = False

    @property
    def positive(self):
        return np.arange(2 * self.per_class) < self.per_class

    def draw(self, rng):
        """Ratings by modality, reader and case."""
        readers, cases = self.readers, 2 * self.per_class
        shapes = (1, 1, cases), (2, 1, cases), (1, readers, cases), (2, readers, cases)
        variances = _CASE_VARIANCES[self.structure[0]]
        ratings = sum(rng.normal(0, variance**0.5, shape) for variance, shape in zip(variances, shapes, strict=True))
        ratings += np.array([self.separation + self.gain, self.separation])[:, None, None] * self.positive
        model = ratings[1, 0].copy()
        by_class = sum(rng.normal(0, self._reader_variance**0.5, (size, readers, 2)) for size in (1, 2))
        ratings += by_class[..., self.positive.astype(int)]
        ratings[:, np.arange(readers)[:, None] % self.blocks != np.arange(cases) % self.blocks] = np.nan
        if self.missing:
            ratings[rng.random(ratings.shape) < self.missing] = np.nan
        if self.standalone:
            ratings[1] = model
        return ratings

    def truth(self, metric, modality):
        """The mean over all readers, and not that of a typical one."""
        separation = self.separation + (0 if modality else self.gain)
        spread = 1 if modality and self.standalone else (1 + 2 * self._reader_variance) ** 0.5
        distance = {"auc": separation / 2**0.5, "sensitivity": separation - THRESHOLD, "specificity": THRESHOLD}
        return special.ndtr(distance[metric] / spread)

    @property
    def _reader_variance(self):
        return _READER_VARIANCES[self.structure[1]][self.separation]
