"""Sums of exposure, except those that would tell the amount of one or two rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.scale import Scale
from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools, Floats
from rocaudit.data.sample import PERIOD, Factor
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset, level
from rocaudit.stats.credit.disclosure import WITHHELD, Breakdown, sums_by_cell, withheld_sums
from rocaudit.stats.credit.stability import coefficient_of_variation, herfindahl

# A breakdown, with the subset that each of its cells is.
_Table = tuple[Breakdown, list[Subset]]


def exposures(study: Study, scale: Scale | None, segments: Sequence[str]) -> Iterator[Estimate]:
    amounts, factors = study.sample.numbers[study.plan.credit.exposure or ""], study.sample.factors
    tables: list[_Table] = [(Breakdown(np.zeros(study.design.rows, np.int16), 1, 1), [()])]
    tables += [_by(column, factors[column]) for column in segments]
    periods = _by(study.plan.data.period or "", factors[PERIOD]) if portfolio.borrowers_recur(study) else None
    tables += [periods] if periods else []
    first_by_grade = len(tables)
    if scale:
        grades = _by(scale.column, scale.of(study))
        tables += [grades, _crossed(periods, grades)] if periods else [grades]

    sums = [sums_by_cell(breakdown, amounts, study.positive, study.design) for breakdown, _ in tables]
    withheld = withheld_sums([breakdown for breakdown, _ in tables], amounts, study.positive, study.design)
    for (_, subsets), own_sums, own_withheld in zip(tables, sums, withheld, strict=True):
        for subset, pair, hidden in zip(subsets, own_sums, own_withheld, strict=True):
            yield from (estimate.with_(subset=subset) for estimate in _estimates(pair, hidden, study))
    if scale:
        by_grade = np.concatenate(sums[first_by_grade:])[:, 0].reshape(-1, len(scale.names))
        # The index tells the sum of the withheld amounts' squares, which with their sum gives both away.
        secret = np.concatenate(withheld[first_by_grade:])[:, 0].any()
        for subset, own in zip([(), *(periods[1] if periods else ())], by_grade[:, ~scale.default_grades], strict=True):
            index = portfolio.over_grades("herfindahl_exposure", herfindahl(coefficient_of_variation(own), len(own)))
            yield (index.with_(value=None, notes=WITHHELD) if secret else index).with_(subset=subset)


def _by(column: str, factor: Factor) -> _Table:
    size = len(factor.levels)
    return Breakdown(factor.codes, size, size), [level(column, name) for name in factor.levels]


def _crossed(outer: _Table, inner: _Table) -> _Table:
    subsets = [first + second for first in outer[1] for second in inner[1]]
    codes = outer[0].codes.astype(np.int64) * inner[0].cells + inner[0].codes
    return Breakdown(codes, len(subsets), inner[0].cells), subsets


def _estimates(sums: Floats, withheld: Bools, study: Study) -> list[Estimate]:
    total, defaulted = (None if hidden else float(amount) for amount, hidden in zip(sums, withheld, strict=True))
    share = Estimate("exposure_defaulted", numerator=defaulted, denominator=total)
    if total is None or defaulted is None:
        share = share.with_(notes=WITHHELD)
    elif reason := study.why_no_prevalence or ("" if total else "no_exposure"):
        share = share.noted(reason)
    else:
        share = share.with_(value=min(defaulted / total, 1))
    return [Estimate("exposure", value=total, notes=WITHHELD if total is None else ()), share]
