"""Deciding on many tests at once, so that chance alone seldom raises a warning."""

from collections.abc import Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import with_holm


def confirmed(test: Estimate, level: float) -> bool:
    """Whether a test rejects once it is adjusted for the others of its family."""
    return test.p_adjusted is not None and test.p_adjusted < 1 - level


def with_holm_by_family(families: Sequence[Sequence[Estimate]]) -> list[Estimate]:
    """Holm's (1979) adjustment within each family, and Bonferroni's across the families that have a test.

    Each family gets an equal part of the error rate, so sixty periods do not weaken the test of one portfolio.
    """
    tested = sum(any(test.p_value is not None for test in family) for family in families)
    return [
        test if test.p_adjusted is None else test.with_(p_adjusted=tested * test.p_adjusted)
        for family in families
        for test in with_holm(family)
    ]
