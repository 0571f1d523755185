"""Sums of exposure, except those that would tell the amount of one or two rows."""

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.data.sample import PERIOD, Factor
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import portfolio
from rocaudit.sections.credit.scale import Scale
from rocaudit.sections.section import Part
from rocaudit.stats.credit.disclosure import WITHHELD, Breakdown, sums_by_cell, withheld_sums
from rocaudit.stats.credit.stability import coefficient_of_variation, herfindahl
from rocaudit.study import Study


def add_exposure(part: Part, study: Study, scale: Scale | None, segments: list[str]) -> None:
    amounts, factors = study.sample.numbers[study.plan.credit.exposure or ""], study.sample.factors
    overall, *periods = part.details["cohorts"]
    # Each breakdown, with the rows of the report that its cells are.
    tables = [(Breakdown(np.zeros(study.design.rows, np.int16), 1, 1), [overall])]
    tables += [(_by(factors[column]), overall["segments"][column]) for column in segments]
    if periods:
        tables.append((_by(factors[PERIOD]), periods))
    first_by_grade = len(tables)
    if scale:
        grades = _by(scale.of(study))
        tables.append((grades, overall["grades"]))
        if periods:
            codes = factors[PERIOD].codes.astype(np.int64) * grades.cells + grades.codes
            rows = [grade for period in periods for grade in period["grades"]]
            tables.append((Breakdown(codes, len(rows), grades.cells), rows))

    sums = [sums_by_cell(breakdown, amounts, study.positive, study.design) for breakdown, _ in tables]
    withheld = withheld_sums([breakdown for breakdown, _ in tables], amounts, study.positive, study.design)
    for (_, rows), own_sums, own_withheld in zip(tables, sums, withheld, strict=True):
        for row, pair, hidden in zip(rows, own_sums, own_withheld, strict=True):
            part.add(_estimates(pair, hidden, study), subset=row["subset"])
    if scale:
        by_grade = np.concatenate(sums[first_by_grade:])[:, 0].reshape(-1, len(scale.names))
        # The index tells the sum of the withheld amounts' squares, which with their sum gives both away.
        secret = np.concatenate(withheld[first_by_grade:])[:, 0].any()
        kept = ~scale.default_grades
        for cohort, exposures in zip(part.details["cohorts"], by_grade, strict=True):
            index = portfolio.over_grades(
                "herfindahl_exposure", herfindahl(coefficient_of_variation(exposures[kept]), kept.sum())
            )
            part.add(index.with_(value=None, note=WITHHELD) if secret else index, subset=cohort["subset"])


def _by(factor: Factor) -> Breakdown:
    return Breakdown(factor.codes, len(factor.levels), len(factor.levels))


def _estimates(sums: Floats, withheld: Bools, study: Study) -> list[Estimate]:
    total, defaulted = (None if hidden else float(amount) for amount, hidden in zip(sums, withheld, strict=True))
    share = Estimate("exposure_defaulted", numerator=defaulted, denominator=total)
    if total is None or defaulted is None:
        share = share.with_(note=WITHHELD)
    elif obstacle := study.prevalence_obstacle or ("" if total else "Not estimable: there is no exposure."):
        share = share.with_(note=obstacle)
    else:
        share = share.with_(value=min(defaulted / total, 1))
    return [Estimate("exposure", value=total, note=WITHHELD if total is None else ""), share]
