"""Scores that are not what they seem: codes for "no result", and the confidence of a called class."""

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.cells import text_of
from rocaudit.data.table import Table
from rocaudit.plan.schema import Plan

_MOST_CODES = 3
# One cell of -1 stands out only among this many others.
_MANY_ROWS = 20


def check_no_codes(table: Table, plan: Plan, rows: Bools) -> None:
    """Refuse a column of probabilities in which some of these rows hold a code such as -999."""
    for model in plan.models:
        if model.probability is False or model.levels:
            continue
        for column in table.numbers.keys() & {model.score, *model.class_scores.values()}:
            values = table.numbers[column].values
            codes = _codes_among_probabilities(values if rows.all() else values[rows], table.repeats is not None)
            if codes:
                table.refuse_any(
                    np.isin(values, codes) & rows,
                    column,
                    "looks like a code for no result, since the other scores lie within 0 to 1",
                    f"If it is one, set data.equivocal = [{', '.join(map(text_of, codes))}]. "
                    "If it is a real score, set probability = false for the model.",
                )


def is_nines(value: float) -> bool:
    """Whether a number is one of the codes 99, -999, 9998, 999.9 and so on."""
    digits = f"{abs(value):.7g}".replace(".", "")
    return abs(value) > 90 and set(digits[:-1]) == {"9"} and digits[-1] in "789"


def _is_code(value: float) -> bool:
    is_negative_whole = -np.inf < value < 0 and value % 1 == 0
    return is_negative_whole or is_nines(value) or value in (9, 77, 88, 777, 888, 7777, 8888)


def _codes_among_probabilities(values: Floats, grouped: bool) -> list[np.floating]:
    """In a table that an engine `grouped`, one row may stand for many."""
    ends = np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=1)
    if ends == (0, 1) or not all(end in (0, 1) or _is_code(end) for end in ends):
        return []
    outside = (values < 0) | (values > 1)
    if len(np.unique(values[outside][:1000])) > _MOST_CODES:
        return []
    codes, repeats = np.unique(values[outside], return_counts=True)
    if len(codes) > _MOST_CODES or not all(map(_is_code, codes)):
        return []
    if all(is_nines(code) or code == -9 for code in codes):
        return list(codes) if ((values >= 0) & (values <= 1)).any() else []
    # Without fractions, -1, 0 and 1 are a scale of their own.
    has_fractions = ((values > 0) & (values < 1)).any()
    stands_out = repeats.max() > 1 or grouped or len(values) > _MANY_ROWS
    return list(codes) if has_fractions and stands_out else []


def check_confidence(table: Table, column: str, rows: Bools) -> None:
    values = table.numbers[column].values
    table.refuse_any(
        ((values < 0) | (values > 1)) & rows,
        column,
        "is not a probability, which confidence_in needs",
        "Write it as a fraction, such as 0.85, or as 85%.",
    )


def probability_of_positive(confidence: Floats, called: Ints) -> Floats:
    """From the probability of the class called, which is 1 for the positive, 0 for the negative and else below 0."""
    # Rounding keeps 1 - 0.9 from falling just short of a threshold of 0.1.
    decimals = 7 if confidence.dtype == np.float32 else 15
    complement = np.round(1 - confidence.astype(np.float64), decimals).astype(confidence.dtype)
    return np.where(called < 0, np.nan, np.where(called == 1, confidence, complement))
