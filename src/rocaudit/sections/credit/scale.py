"""The rating scale: which grades there are, and their order of risk as far as it is known."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rocaudit import formats
from rocaudit.array_types import Floats
from rocaudit.data.cells import natural_order
from rocaudit.data.sample import EMPTY, Factor
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.sections.credit.portfolio import pds
from rocaudit.study import Study

_LIST_THEM = "List the scale, best grade first, as credit.grades."


@dataclass(frozen=True, eq=False)
class Scale:
    """`ranks` rise with risk. They are equal for grades of one PD, and NaN for a grade whose place is unknown."""

    column: str
    names: tuple[str, ...]
    ranks: Floats
    ordered_by: Literal["plan", "pd", ""]

    def recoded(self, factor: Factor) -> Factor:
        """With the scale's grades as its levels. No row may have a level that is off the scale."""
        places = [self.names.index(name) if name in self.names else 0 for name in factor.levels]
        return Factor(self.names, np.array(places, np.int16)[factor.codes])

    def of(self, study: Study) -> Factor:
        return self.recoded(study.sample.factors[self.column])

    @property
    def order_obstacle(self) -> str:
        """Why the grades have no strict order, or else nothing."""
        if not self.ordered_by:
            return f"Not given: the grades have neither PDs nor a stated order. {_LIST_THEM}"
        if unplaced := [name for name, rank in zip(self.names, self.ranks, strict=True) if np.isnan(rank)]:
            return f"Not given: with no borrowers, {formats.listed(unplaced)} cannot be placed by PD. {_LIST_THEM}"
        if tied := [name for name, rank in zip(self.names, self.ranks, strict=True) if (self.ranks == rank).sum() > 1]:
            return f"Not given: equal PDs leave the order of {formats.listed(tied)} open. {_LIST_THEM}"
        return ""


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
        return Scale(column, credit.grades, np.arange(len(credit.grades), dtype=np.float64), "plan")

    names = sorted({name for names in seen.values() for name in names}, key=lambda name: (natural_order(name), name))
    values = pds(study)
    if values is None:
        return Scale(column, tuple(names), np.full(len(names), np.nan), "")
    masses = np.bincount(factor.codes, study.design.mass, minlength=len(factor.levels))
    totals = np.bincount(factor.codes, study.design.mass * values, minlength=len(factor.levels))
    # Rounded, so that the error of a long sum cannot part two grades at one PD floor.
    means = {
        name: float(f"{total / mass:.7g}")
        for name, total, mass in zip(factor.levels, totals, masses, strict=True)
        if mass
    }
    names.sort(key=lambda name: means.get(name, np.inf))
    return Scale(column, tuple(names), np.array([means.get(name, np.nan) for name in names]), "pd")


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
