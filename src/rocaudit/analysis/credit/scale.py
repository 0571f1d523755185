"""The rating scale: which grades there are, and their order of risk as far as it is known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rocaudit.analysis.credit.portfolio import is_about_defaults, pds, population
from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools, Floats
from rocaudit.data.cells import natural_order
from rocaudit.data.sample import EMPTY, Factor
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model.messages import Notes, note
from rocaudit.stats.credit.stability import Spread
from rocaudit.stats.design import Design
from rocaudit.stats.roc.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Scale:
    """`ranks` rise with risk. They are equal for grades of one PD, and NaN for a grade whose place is unknown."""

    column: str
    names: tuple[str, ...]
    ranks: Floats
    ordered_by: Literal["plan", "pd", ""]
    # The grades of borrowers who are already in default: every row in them has a PD of 100%.
    default_grades: Bools

    def recoded(self, factor: Factor) -> Factor:
        """With the scale's grades as its levels. No row may have a level that is off the scale."""
        places = [self.names.index(name) if name in self.names else 0 for name in factor.levels]
        return Factor(self.names, np.array(places, np.int16)[factor.codes])

    def of(self, study: Study) -> Factor:
        return self.recoded(study.sample.factors[self.column])

    def without_default_grades(self) -> "Scale":
        kept = ~self.default_grades
        if not kept.any():
            return self
        names = tuple(name for name, keep in zip(self.names, kept, strict=True) if keep)
        return replace(self, names=names, ranks=self.ranks[kept], default_grades=self.default_grades[kept])

    def spread(self, factor: Factor, design: Design) -> Spread:
        """Over the scale's grades, of the rows that have one."""
        places = np.array([self.names.index(name) if name in self.names else -1 for name in factor.levels], np.int16)
        codes = places[factor.codes]
        if (codes < 0).any():
            codes, design = codes[codes >= 0], design.take(codes >= 0)
        return Spread.of(codes, len(self.names), design)

    def ranking(self, study: Study) -> Ranking:
        codes, design = self.of(study).codes, study.design
        if design.cluster is not None:
            return Ranking(study.positive, self.ranks[codes], design)
        pooled, cell = design.pooled(codes * np.int16(2) + study.positive, 2 * len(self.names))
        return Ranking(cell % 2 == 1, self.ranks[cell // 2], pooled)

    @property
    def why_unordered(self) -> Notes:
        """Why the grades have no strict order, or else nothing."""
        if not self.ordered_by:
            return note("grades_unordered")
        if unplaced := [name for name, rank in zip(self.names, self.ranks, strict=True) if np.isnan(rank)]:
            return note("grades_unplaced", grades=unplaced)
        if tied := [name for name, rank in zip(self.names, self.ranks, strict=True) if (self.ranks == rank).sum() > 1]:
            return note("grades_tied", grades=tied)
        return ()


def scale_of(study: Study) -> Scale:
    credit = study.plan.credit
    column = credit.grade or ""
    factor = study.sample.factors[column]
    # Only an excluded row can lack a grade.
    seen = {"data": [name for name in factor.levels if name != EMPTY]}
    if study.baseline and study.baseline.grade:
        seen["baseline"] = list(study.baseline.grade.levels)
    for place, names in seen.items():
        _check_grades(names, place, credit.grades, credit.exits)
    if credit.grades:
        ranks = np.arange(len(credit.grades), dtype=np.float64)
        return Scale(column, credit.grades, ranks, "plan", _default_grades(study, credit.grades))

    names = sorted({name for names in seen.values() for name in names}, key=lambda name: (natural_order(name), name))
    values = pds(study)
    if values is None:
        return Scale(column, tuple(names), np.full(len(names), np.nan), "", _default_grades(study, names))
    masses = np.bincount(factor.codes, study.design.mass, minlength=len(factor.levels))
    totals = np.bincount(factor.codes, study.design.mass * values, minlength=len(factor.levels))
    # Rounded, so that the error of a long sum cannot part two grades at one PD floor.
    means = {
        name: float(f"{total / mass:.7g}")
        for name, total, mass in zip(factor.levels, totals, masses, strict=True)
        if mass
    }
    names.sort(key=lambda name: means.get(name, np.inf))
    ranks = np.array([means.get(name, np.nan) for name in names])
    return Scale(column, tuple(names), ranks, "pd", _default_grades(study, names))


def scale_of_population(study: Study) -> Scale:
    """Unless the plan lists the scale, grades that occur only in rows without an outcome join it, at its end."""
    scale, credit = scale_of(study), study.plan.credit
    known = {*scale.names, *credit.exits, EMPTY}
    levels = () if credit.grades else population(study).sample.factors[scale.column].levels
    further = [name for name in levels if name not in known]
    return replace(
        scale,
        names=(*scale.names, *further),
        ranks=np.append(scale.ranks, np.full(len(further), np.nan)),
        default_grades=_default_grades(population(study), (*scale.names, *further)),
    )


def _default_grades(study: Study, names: Sequence[str]) -> Bools:
    values = pds(study) if is_about_defaults(study) else None
    factor = study.sample.factors[study.plan.credit.grade or ""]
    found: set[str] = set()
    if values is not None and (values == 1).any():
        codes = np.setdiff1d(factor.codes[values == 1], factor.codes[values < 1])
        found = {factor.levels[code] for code in codes}
    return np.array([name in found for name in names], np.bool_)


def _check_grades(names: list[str], place: str, grades: tuple[str, ...], exits: tuple[str, ...]) -> None:
    for name in names:
        if name in exits:
            raise InputError(
                f"credit.exits names {quoted([name])}, but rows of the {place} start in that grade.",
                "Leave out borrowers who were not on the scale at the start, or remove it from exits.",
            )
        if grades and name not in grades:
            raise InputError(
                f"The grade {quoted([name])} is in the {place} but not in credit.grades.",
                f"Add it, or correct it. {suggest(name, grades)}",
            )
