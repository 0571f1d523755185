"""The development sample that stability is measured against. It needs no labels."""

from dataclasses import dataclass

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.data.factors import grade_factor
from rocaudit.data.features import Feature, read_features
from rocaudit.data.labels import read_calls
from rocaudit.data.request import Request, named, score_columns, score_levels
from rocaudit.data.rounding import rounded
from rocaudit.data.sample import Factor
from rocaudit.data.scores import check_confidence, check_no_codes, probability_of_positive
from rocaudit.data.table import read_table
from rocaudit.data.units import read_amounts, read_counts
from rocaudit.errors import InputError, quoted
from rocaudit.model.provenance import Source
from rocaudit.plan.schema import Plan
from rocaudit.stats.design import Design


@dataclass(frozen=True, eq=False)
class Baseline:
    """Whichever of the plan's grade, score and feature columns the table has. A missing score is NaN.

    The grade's levels are the baseline's own, so match them to a sample's by name.
    """

    source: Source
    design: Design
    grade: Factor | None
    scores: dict[str, Floats]
    features: dict[str, Feature]


def read_baseline(source: object, plan: Plan) -> Baseline:
    """`data.encoding` and `data.decimal` apply here too; `data.sheet` is the main file's alone."""
    try:
        return _baseline(source, plan)
    except InputError as error:
        raise InputError(f"Baseline: {error}") from None


def _baseline(source: object, plan: Plan) -> Baseline:
    data, grade = plan.data, plan.credit.grade
    request = Request(
        categories=named(grade, *plan.confidences.values(), *plan.credit.features),
        scores=score_columns(plan),
        levels=score_levels(plan),
        numbers=named(data.count, data.weight),
        optional=True,
        equivocal=data.equivocal,
        encoding=data.encoding,
        decimal=data.decimal,
    )
    wanted = named(grade, *request.scores, *plan.credit.features)
    if not wanted:
        raise InputError(
            "The plan has no grade, score or feature to compare.", "Name credit.grade, or remove credit.baseline."
        )
    table = read_table(source, request)
    scores = [column for column in request.scores if column in table.numbers]
    if not table.columns & {*wanted}:
        raise InputError(f"There is none of the columns {quoted(wanted)}.", "Name them as in the main table.")

    counts = read_counts(table, data.count if data.count in table.numbers else None)
    kept = np.ones(table.rows, np.bool_) if counts is None else counts > 0
    weights = read_amounts(table, data.weight, "weight", kept) if data.weight in table.numbers else None
    if weights is not None:
        kept &= weights > 0
    if not kept.any():
        raise InputError(f"Every weight in {quoted([data.weight])} is 0, so there are no rows.", "Check the column.")
    check_no_codes(table, plan, kept)
    values = {column: rounded(table.numbers[column].values, data.round_scores) for column in scores}
    for column in plan.confidences.keys() & values.keys():
        check_confidence(table, column, kept)
        values[column] = probability_of_positive(values[column], read_calls(table, plan, plan.confidences[column]))
    return Baseline(
        table.source,
        Design(table.rows, count=counts, weight=weights).take(kept),
        grade_factor(table, grade, kept, kept).take(kept) if grade in table.categories else None,
        {column: score[kept] for column, score in values.items()},
        read_features(table, plan.credit.features, kept),
    )
