"""`data.aggregate`: one row for each subject, from its images, lesions or visits.

A label or an output is combined over those of the subject's rows that have one. Any other column must not vary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.exclusions import LeftOut
from rocaudit.data.factors import cut_factor
from rocaudit.data.labels import EQUIVOCAL, Labels
from rocaudit.data.numbers import Numbers
from rocaudit.data.periods import period_factor
from rocaudit.data.request import amount_columns, named, score_columns
from rocaudit.data.sample import NO_RESULT, Factor
from rocaudit.data.table import Table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError, quoted
from rocaudit.model.provenance import Exclusion
from rocaudit.plan.schema import Plan
from rocaudit.plan.steps import Aggregate

# A sum of doubles errs beyond these digits, so that three scores of 0.7 would average less than 0.7.
_DIGITS_OF_A_MEAN = 14


@dataclass(frozen=True, eq=False)
class Subjects:
    """Some rows of a table, by subject. Subjects are numbered in the order of their ids as text."""

    table: Table
    by: str
    rows: Ints
    # The subject of each of `rows`, and each subject's first row in the table.
    subject: Ints
    first: Ints

    @classmethod
    def of(cls, table: Table, by: str, among: Bools) -> "Subjects":
        ids, rows = table.categories[by], np.flatnonzero(among)
        advice = f"Give every row its {quoted([by])}."
        table.refuse_any(is_missing(ids.texts)[ids.codes] & among, by, "names no subject to aggregate by", advice)
        first = np.full(len(ids.texts), table.rows)
        np.minimum.at(first, ids.codes[rows], rows)
        present = first < table.rows
        return cls(table, by, rows, (np.cumsum(present) - 1)[ids.codes[rows]], first[present])

    def any(self, marked: Bools) -> Bools:
        """The subjects with a marked row."""
        found = np.zeros(len(self.first), np.bool_)
        found[self.subject[marked[self.rows]]] = True
        return found

    def extreme(self, values: Floats, highest: bool) -> Floats:
        """NaN where a subject has no other value."""
        found = values[self.first]
        with np.errstate(invalid="ignore"):
            (np.fmax if highest else np.fmin).at(found, self.subject, values[self.rows])
        return found

    def mean(self, values: Floats) -> Floats:
        given = ~np.isnan(values[self.rows])
        subject, size = self.subject[given], len(self.first)
        with np.errstate(invalid="ignore"):
            means = np.bincount(subject, values[self.rows][given], size) / np.bincount(subject, minlength=size)
        tidied = pl.Series(means).round_sig_figs(_DIGITS_OF_A_MEAN).to_numpy()
        means = np.where(np.isfinite(tidied), tidied, means).astype(values.dtype)
        return np.clip(means, self.extreme(values, highest=False), self.extreme(values, highest=True))

    def check_constant(self, column: str, values: NDArray[Any], advice: str) -> None:
        own, firsts = values[self.rows], values[self.first][self.subject]
        differing = (own != firsts) & ~(np.isnan(own) & np.isnan(firsts))
        if differing.any():
            at = int(differing.argmax())
            self.refuse(column, int(self.rows[at]), int(self.first[self.subject[at]]), advice)

    def refuse(self, column: str, row: int, other: int, advice: str) -> None:
        table = self.table
        subject = f"{self.by} {quoted([table.cell(row, self.by)])}"
        there = f"{quoted([table.cell(other, column) or ''])} in {table.places.of_cell(other, column)}"
        raise table.places.refusal(
            row, column, table.cell(row, column), f"differs from {there}, of the same {subject}", advice
        )


class Aggregated(NamedTuple):
    table: Table
    labels: Labels
    # The subjects that have a label, or all their results, though some of their rows do not.
    partly_labelled: Bools
    partly_scored: Bools


def aggregated(subjects: Subjects, labels: Labels, plan: Plan, how: Aggregate) -> Aggregated:
    table = subjects.table
    if len(labels.label.levels) > 2 and how.label != "same":
        raise InputError(f'label = "{how.label}" in data.aggregate needs two classes.', 'Use label = "same".')
    _check_other_columns(subjects, plan, labels)
    advice = 'If one positive row makes the subject positive, set label = "any" in data.aggregate.'
    highest = {"any": True, "all": False}.get(how.label)
    truth = _one_class(subjects, plan.data.label, labels.label.codes, highest, advice)
    unknown = None if labels.unknown is None else subjects.any(labels.unknown) & (truth == NO_RESULT)
    spoiled = _spoiled_by_absence(plan, how, truth)
    partly_scored, unscored = np.zeros((2, len(truth)), np.bool_)

    numbers = {}
    for column in score_columns(plan):
        values, equivocal = table.numbers[column]
        combined = subjects.mean(values) if how.score == "mean" else subjects.extreme(values, how.score == "max")
        has_gap = subjects.any(np.isnan(values))
        combined[has_gap & spoiled] = np.nan
        numbers[column] = Numbers(combined, None if equivocal is None else subjects.any(equivocal) & np.isnan(combined))
        partly_scored |= has_gap
        unscored |= np.isnan(combined)
    predictions = {}
    for column in named(*(model.prediction for model in plan.models)):
        codes = labels.predictions[column]
        highest = None if len(labels.label.levels) > 2 else {"max": True, "min": False}.get(how.score or "")
        advice = 'Of two classes, score = "max" in data.aggregate calls a subject positive if any of its rows is.'
        called, has_gap = _one_class(subjects, column, codes, highest, advice), subjects.any(codes < 0)
        called[has_gap & spoiled] = NO_RESULT
        called[(called < 0) & subjects.any(codes == EQUIVOCAL)] = EQUIVOCAL
        predictions[column] = called
        partly_scored |= has_gap
        unscored |= called < 0

    firsts = replace(table, identifiers={}).take(subjects.first)
    return Aggregated(
        replace(firsts, numbers=firsts.numbers | numbers),
        labels._replace(label=Factor(labels.label.levels, truth), predictions=predictions, unknown=unknown),
        subjects.any(labels.label.codes == NO_RESULT) & (truth != NO_RESULT),
        partly_scored & ~unscored,
    )


def subjects_left_out(
    table: Table, label: Factor, how: Aggregate, left_out: Sequence[LeftOut], sample: Bools, kept: Bools
) -> list[Exclusion]:
    """The subjects of a sample that have no row left, each under the step that took its last one."""
    if not left_out:
        return []
    ids = table.categories[how.by]
    subjects = Subjects.of(table, how.by, sample & ~is_missing(ids.texts)[ids.codes])
    truth = subjects.extreme(np.where(label.codes < 0, np.nan, label.codes), highest=how.label != "all")
    counted, exclusions = subjects.any(kept), []
    for reason, step, rows in reversed(left_out):
        lost = subjects.any(rows) & ~counted
        counted |= lost
        classes = {name: int(np.count_nonzero(lost & (truth == code))) for code, name in enumerate(label.levels)}
        exclusions.append(Exclusion(reason, int(np.count_nonzero(lost)), classes if reason == "rule" else {}, step))
    return exclusions[::-1]


def _one_class(subjects: Subjects, column: str, codes: Ints, highest: bool | None, advice: str) -> Ints:
    """Each subject's highest or lowest code of a class. Where neither is asked for, its rows must agree."""
    known = np.where(codes < 0, np.float32("nan"), codes.astype(np.float32))
    found = subjects.extreme(known, highest is not False)
    if highest is None and (lower := known[subjects.rows] < found[subjects.subject]).any():
        at = int(lower.argmax())
        own = subjects.rows[subjects.subject == subjects.subject[at]]
        subjects.refuse(column, int(subjects.rows[at]), int(own[np.nanargmax(known[own])]), advice)
    return np.where(np.isnan(found), NO_RESULT, found).astype(np.int32)


def _spoiled_by_absence(plan: Plan, how: Aggregate, truth: Ints) -> Bools:
    """Under the worst case, the subjects for which one absent result could have made the combined one wrong.

    A further score cannot lower the highest of a positive subject, but it can raise that of a negative one.
    """
    if plan.data.missing != "worst_case":
        return np.zeros(len(truth), np.bool_)
    if how.score not in ("max", "min"):
        return np.ones(len(truth), np.bool_)
    takes_most_suspicious = (how.score == "max") == (plan.models[0].direction == "higher")
    return np.asarray(truth == (0 if takes_most_suspicious else 1))


def _check_other_columns(subjects: Subjects, plan: Plan, labels: Labels) -> None:
    table, data, credit = subjects.table, plan.data, plan.credit
    among = np.zeros(table.rows, np.bool_)
    among[subjects.rows] = True
    advice = "A subject becomes one row, so give all its rows one value, or remove the column from the plan."
    for column in named(*plan.group_columns, data.cluster, credit.grade, credit.end_grade):
        cells = (
            cut_factor(table, column, data.breaks[column], None) if column in data.breaks else table.categories[column]
        )
        subjects.check_constant(column, cells.codes, advice)
    if data.period:
        labelled = labels.label.codes != NO_RESULT
        periods = period_factor(table, data, data.period, among & labelled, optional=among & ~labelled)
        subjects.check_constant(data.period, periods.codes, advice)
    for column in named(data.weight, credit.pd, *amount_columns(plan)):
        if column not in score_columns(plan):
            subjects.check_constant(column, table.numbers[column].values, advice)
