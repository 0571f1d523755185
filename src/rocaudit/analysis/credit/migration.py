"""How borrowers moved between grades during the period."""

import math
from itertools import permutations

import numpy as np
from scipy import special

from rocaudit.array_types import Floats, Ints
from rocaudit.data.sample import EMPTY
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import lights, portfolio
from rocaudit.sections.credit.end_states import reconcile_defaults
from rocaudit.sections.credit.scale import Scale, scale_of
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.migration import bandwidths, exact_reversals, z_statistics
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.multiplicity import confirmed
from rocaudit.study import Study

_MOVES = ("upgraded", "grade_unchanged", "downgraded", "left_scale")


def compute(study: Study) -> Part:
    whole, column = scale_of(study), study.plan.credit.end_grade or ""
    scale = whole.without_default_grades()
    default_grades = [name for name in whole.names if name not in scale.names]
    states = _end_states(study, (*scale.names, *default_grades), column)
    places = np.array([states.index(name) for name in study.sample.factors[column].levels], np.int32)
    part = Part(details={"grades": scale.names, "states": states, "periods": [], "ordered": not scale.order_obstacle})
    exact = []
    for period, cohort in portfolio.cohorts(portfolio.performing(portfolio.narrowed(study, scale.column, column))):
        start, end = scale.of(cohort).codes.astype(np.int32), places[cohort.sample.factors[column].codes]
        cells = np.bincount(start * len(states) + end, cohort.design.mass, minlength=len(scale.names) * len(states))
        matrix = cells.reshape(-1, len(states)).astype(np.float64)
        tests = _z_tests(matrix, scale, scale.order_obstacle or portfolio.obstacle_to_tests(cohort))
        reversals = _reversals(tests, cohort)
        part.add([*_bandwidths(matrix, scale), reversals], subset=cohort.subset)
        if reversals.p_value is not None:
            exact.append(exact_reversals(matrix[:, : len(scale.names)]).with_(subset=cohort.subset))
        if period:
            part.details["periods"].append({"name": period, "subset": cohort.subset})
            continue
        part.add([*_shares(start, end, scale, cohort), *tests])
        sizes = matrix.sum(axis=1)
        part.details |= {"matrix": matrix, "sizes": sizes, "shares": matrix / np.where(sizes, sizes, np.nan)[:, None]}
        reconcile_defaults(part, cohort, states, len(scale.names), end, default_grades)
    if irregular := [test.subset for test in part.add(with_holm(exact)) if confirmed(test, study.level)]:
        text = f"Some long moves between grades outnumber shorter ones, in {portfolio.places(study, irregular)}."
        part.warn(text, "migration_irregular")
    return lights.with_lights(part, study)


def _end_states(study: Study, grades: tuple[str, ...], column: str) -> tuple[str, ...]:
    """The grades, then the ways of leaving the scale."""
    levels, exits = study.sample.factors[column].levels, study.plan.credit.exits
    states = (*grades, *exits, *[EMPTY] * (EMPTY in levels and EMPTY not in exits))
    if unknown := [name for name in levels if name not in states]:
        raise InputError(
            f"The column {quoted([column])} has {quoted(unknown)}, which is neither a known grade nor an exit.",
            "List states such as default or repaid as credit.exits, and the whole scale, best first, as credit.grades.",
        )
    return states


def _shares(start: Ints, end: Ints, scale: Scale, study: Study) -> list[Estimate]:
    design, move = study.design.pooled(np.where(end < len(scale.names), np.sign(end - start) + 1, 3), len(_MOVES))
    return [
        Estimate(metric, note=scale.order_obstacle)
        if scale.order_obstacle and metric in ("upgraded", "downgraded")
        else proportion(metric, move == code, move >= 0, design, study.level, "borrowers")[0]
        for code, metric in enumerate(_MOVES)
    ]


def _bandwidths(matrix: Floats, scale: Scale) -> list[Estimate]:
    values = (math.nan, math.nan) if scale.order_obstacle else bandwidths(matrix[:, : len(scale.names)])
    return [
        Estimate(
            metric, value=value, note=scale.order_obstacle or f"Not estimable: nobody was {moved}." * math.isnan(value)
        )
        for metric, moved, value in zip(
            ("bandwidth_upper", "bandwidth_lower"), ("downgraded", "upgraded"), values, strict=True
        )
    ]


def _z_tests(matrix: Floats, scale: Scale, obstacle: str) -> list[Estimate]:
    z = z_statistics(matrix[:, : len(scale.names)], matrix.sum(axis=1))
    tests = []
    for (i, start), (j, end) in permutations(enumerate(scale.names), 2):
        note = obstacle or "No test: this cell and its neighbour are both empty." * math.isnan(z[i, j])
        statistic = math.nan if note else z[i, j]
        tests.append(
            Estimate(
                "migration_z",
                subset=f"{scale.column}={start}",
                at=f"to={end}",
                method="migration_z",
                statistic=statistic,
                p_value=float(special.ndtr(statistic)),
                note=note
                or "The statistic is infinite: one of the two cells holds the whole grade." * math.isinf(statistic),
            )
        )
    return with_holm(tests)


def _reversals(tests: list[Estimate], study: Study) -> Estimate:
    """How many cells reject one by one, with the p-value of all of them together."""
    estimate = Estimate("migration_reversals", method="migration_z")
    adjusted = [test.p_adjusted for test in tests if test.p_adjusted is not None]
    if not adjusted:
        return estimate.with_(note=tests[0].note if tests else "No test: there are fewer than two grades.")
    rejected = sum(portfolio.rejects(test, study) for test in tests)
    return estimate.with_(value=rejected, numerator=rejected, denominator=len(adjusted), p_value=min(adjusted))


SECTION = Section("migration", "Migration", compute, lambda study: bool(study.plan.credit.end_grade))
