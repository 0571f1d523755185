"""What the tests and intervals of calibration show, taken together."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate

Assessment = Literal["miscalibrated", "calibrated", "calibration_unclear"]

# O/E and the slope count as close to 1 between these, which are as far from it on the ratio scale.
CLOSE_TO_ONE = (0.8, 1.25)
_TESTS = ("calibration_intercept", "calibration_slope", "spiegelhalter")
# By chance, O/E comes within this share of a standard error of 1 in under 1% of samples.
_EXACTLY_ONE = 0.01
# Up to this many different probabilities, such as a scale's round PDs, can add up to a whole number by chance.
_FEW_VALUES = 20


def looks_fitted(ratio: Estimate, probability: Floats) -> bool:
    """Whether O/E is 1 all but exactly, as it is on the rows to which a model with an intercept was fitted."""
    if not (ratio.value and ratio.std_error and abs(ratio.value - 1) < _EXACTLY_ONE * ratio.std_error):
        return False
    return len(np.unique(probability[:: len(probability) // 1000 + 1])) > _FEW_VALUES


def assess(
    models: Sequence[Mapping[str, Estimate]],
    level: float,
    p_values_of: Callable[[Mapping[str, Estimate]], list[float]] | None = None,
) -> list[Assessment]:
    """One assessment for each model, from its estimates by metric.

    A model is miscalibrated if one of its tests rejects after Bonferroni's adjustment for all tests of all models.
    To pass no test is no evidence of calibration: that needs the intervals of O/E and of the slope to lie close to 1.
    """
    p_values = list(map(p_values_of or _p_values, models))
    tests = sum(map(len, p_values))
    found: list[Assessment] = []
    for model, own in zip(models, p_values, strict=True):
        if any(p * tests < 1 - level for p in own):
            found.append("miscalibrated")
        elif _is_close(model["observed_over_expected"]) and _is_close(model["calibration_slope"]):
            found.append("calibrated")
        else:
            found.append("calibration_unclear")
    return found


def _p_values(model: Mapping[str, Estimate]) -> list[float]:
    tests = [model[metric] for metric in _TESTS]
    # Hosmer and Lemeshow's test notices a bent curve. It has a note where a group expects too few cases to trust it.
    if not model["hosmer_lemeshow"].notes:
        tests.append(model["hosmer_lemeshow"])
    return [test.p_value for test in tests if test.p_value is not None]


def _is_close(ratio: Estimate) -> bool:
    return ratio.interval is not None and CLOSE_TO_ONE[0] <= ratio.interval[0] and ratio.interval[1] <= CLOSE_TO_ONE[1]
