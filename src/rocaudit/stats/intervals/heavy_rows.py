"""What a weighted sample may have failed to show.

A variance knows only the errors that were seen. Where the errors fall on heavily weighted rows, a sample often
holds none of them, and then looks both better and more precise than it is.
"""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Bools
from rocaudit.stats.design import Design


def heaviest_weight(design: Design, among: Bools) -> float:
    """The largest weight among these rows, or 0 without weights."""
    return 0.0 if design.weight is None else float(np.max(design.weight, where=among, initial=0.0))


def unseen_mass(weight: float, level: float) -> float:
    """The mass of rows this heavy that a sample misses altogether with chance 1 - level: three rows at 95%."""
    return -math.log1p(-level) * weight


def gamma_limit(total: float, variance: float, heaviest: float, level: float) -> float:
    """Fay and Feuer's one-sided upper limit for a weighted sum of rare events. With none seen, it is `unseen_mass`."""
    mean, spread = total + heaviest, variance + heaviest**2
    return float(special.gammaincinv(mean**2 / spread, level)) * spread / mean
