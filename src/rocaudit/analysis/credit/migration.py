"""How borrowers moved between grades during the period."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np
from scipy import special

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.end_states import reconcile_defaults
from rocaudit.analysis.credit.scale import Scale, scale_of
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats, Ints
from rocaudit.data.sample import EMPTY
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at, level
from rocaudit.model.messages import note
from rocaudit.stats.credit.migration import bandwidths, exact_reversals, z_statistics
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.intervals.proportions import proportion

_MOVES = ("upgraded", "grade_unchanged", "downgraded", "left_scale")


def analyse(study: Study, store: Store) -> None:
    whole, column = scale_of(study), study.plan.credit.end_grade or ""
    scale = whole.without_default_grades()
    default_grades = [name for name in whole.names if name not in scale.names]
    states = _end_states(study, (*scale.names, *default_grades), column)
    places = np.array([states.index(name) for name in study.sample.factors[column].levels], np.int32)
    found, exact = [], []
    for cohort in portfolio.cohorts(portfolio.performing(portfolio.narrowed(study, scale.column, column))):
        start, end = scale.of(cohort).codes.astype(np.int32), places[cohort.sample.factors[column].codes]
        cells = np.bincount(start * len(states) + end, cohort.design.mass, minlength=len(scale.names) * len(states))
        matrix = cells.reshape(-1, len(states)).astype(np.float64)
        tests = _z_tests(matrix, scale, portfolio.why_no_test(cohort))
        reversals = _reversals(tests, cohort)
        found += [estimate.with_(subset=cohort.subset) for estimate in (*_bandwidths(matrix, scale), reversals)]
        if reversals.p_value is not None:
            exact.append(exact_reversals(matrix[:, : len(scale.names)]).with_(subset=cohort.subset))
        if not cohort.subset:
            store.add([*_cells(matrix, scale, states), *_shares(start, end, scale, cohort), *tests])
            reconcile_defaults(cohort, store, states, len(scale.names), end, default_grades)
    exact = with_holm(exact)
    store.add(portfolio.latest_first([*found, *exact], study))
    if irregular := portfolio.confirmed_among(exact, study):
        store.warn("migration_irregular", *irregular)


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


def _cells(matrix: Floats, scale: Scale, states: tuple[str, ...]) -> Iterator[Estimate]:
    for grade, row in zip(scale.names, matrix, strict=True):
        size = row.sum()
        for state, moved in zip(states, row, strict=True):
            cell = Estimate(
                "migration_share", subset=level(scale.column, grade), at=at(to=state), numerator=moved, denominator=size
            )
            yield cell.with_(value=moved / size) if size else cell.noted("no_rows")


def _shares(start: Ints, end: Ints, scale: Scale, study: Study) -> Iterator[Estimate]:
    design, move = study.design.pooled(np.where(end < len(scale.names), np.sign(end - start) + 1, 3), len(_MOVES))
    for code, metric in enumerate(_MOVES):
        if scale.why_unordered and metric in ("upgraded", "downgraded"):
            yield Estimate(metric, notes=scale.why_unordered)
        else:
            yield from proportion(metric, move == code, move >= 0, design, study.level, "no_rows")


def _bandwidths(matrix: Floats, scale: Scale) -> list[Estimate]:
    metrics = ("bandwidth_upper", "bandwidth_lower")
    if scale.why_unordered:
        return [Estimate(metric, notes=scale.why_unordered) for metric in metrics]
    return [
        Estimate(metric, value=value).noted("nobody_moved" if math.isnan(value) else "")
        for metric, value in zip(metrics, bandwidths(matrix[:, : len(scale.names)]), strict=True)
    ]


def _z_tests(matrix: Floats, scale: Scale, why_no_test: str) -> list[Estimate]:
    z = z_statistics(matrix[:, : len(scale.names)], matrix.sum(axis=1))
    untestable = scale.why_unordered or (note(why_no_test) if why_no_test else ())
    tests = []
    for (i, start), (j, end) in permutations(enumerate(scale.names), 2):
        test = Estimate("migration_z", subset=level(scale.column, start), at=at(to=end), method="migration_z")
        if untestable or math.isnan(z[i, j]):
            tests.append(test.with_(notes=untestable or note("both_cells_empty")))
        else:
            test = test.with_(statistic=z[i, j], p_value=float(special.ndtr(z[i, j])))
            tests.append(test.noted("whole_grade_in_cell" if math.isinf(z[i, j]) else ""))
    return with_holm(tests)


def _reversals(tests: list[Estimate], study: Study) -> Estimate:
    """How many cells reject one by one, with the p-value of all of them together."""
    estimate = Estimate("migration_reversals", method="migration_z")
    adjusted = [test.p_adjusted for test in tests if test.p_adjusted is not None]
    if not adjusted:
        return estimate.with_(notes=tests[0].notes if tests else note("too_few_grades"))
    rejected = sum(portfolio.rejects(test, study) for test in tests)
    return estimate.with_(value=rejected, numerator=rejected, denominator=len(adjusted), p_value=min(adjusted))
