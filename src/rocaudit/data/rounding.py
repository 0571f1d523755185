"""`data.round_scores`, in steps that every engine takes alike: one product, one sum and a floor, in doubles."""

import numpy as np

from rocaudit.array_types import Floats

# A score of more steps than this is left as it is, since a double has hardly a digit to drop there.
MOST_STEPS = 2.0**50


def steps_per_unit(decimals: int) -> float:
    return float(f"1e{decimals}")


def rounded(scores: Floats, decimals: int | None) -> Floats:
    """To the nearest step, with halves going up."""
    if decimals is None:
        return scores
    with np.errstate(over="ignore"):
        steps = np.multiply(scores, steps_per_unit(decimals), dtype=np.float64)
    too_large = ~(np.abs(steps) < MOST_STEPS)
    steps += 0.5
    np.floor(steps, out=steps)
    # Powers of ten are exact from 1 upwards only.
    (np.divide if decimals > 0 else np.multiply)(steps, steps_per_unit(abs(decimals)), out=steps)
    steps[too_large] = scores[too_large]
    return steps
