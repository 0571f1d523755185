"""Scores in words, such as BI-RADS 4a. Each becomes its place among the model's levels, from 1."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rocaudit.array_types import Floats
from rocaudit.data.cells import MISSING, class_key
from rocaudit.data.numbers import Cell, Numbers
from rocaudit.data.places import Places
from rocaudit.data.texts import coded
from rocaudit.errors import InputError, quoted

_EQUIVOCAL = 0


@dataclass
class RatingColumn:
    """Takes a column batch by batch, as a `NumberColumn` does."""

    name: str
    places: Places
    levels: Sequence[str]
    equivocal: Collection[str]
    # Words say nothing of the decimal mark.
    marks: dict[str, Cell] = field(default_factory=dict)
    _parts: list[Floats] = field(default_factory=list)

    def __post_init__(self) -> None:
        keys, unclear = list(map(class_key, self.levels)), set(map(class_key, self.equivocal))
        if len(set(keys) - unclear) < len(keys):
            raise InputError(
                f"Of the levels of {quoted([self.name])}, two read alike or one is in data.equivocal.",
                "List each once.",
            )
        self._scores = dict.fromkeys(MISSING, np.nan) | dict.fromkeys(unclear, _EQUIVOCAL)
        self._scores |= {key: place for place, key in enumerate(keys, 1)}

    def add(self, column: pl.Series) -> None:
        cells, scores = coded(column), []
        for code, text in enumerate(cells.texts):
            if class_key(text) not in self._scores:
                raise self.places.refusal(
                    sum(map(len, self._parts)) + int((cells.codes == code).argmax()),
                    self.name,
                    text,
                    f"is not one of the levels {quoted(self.levels, 20)}",
                    "Correct it, add it to the model's levels, or list it in data.equivocal if it means no result.",
                )
            scores.append(self._scores[class_key(text)])
        self._parts.append(np.array(scores, np.float64)[cells.codes])

    def finish(self, *_decimal_marks: str | None) -> Numbers:
        values = np.concatenate(self._parts)
        equivocal = values == _EQUIVOCAL
        values[equivocal] = np.nan
        return Numbers(values, equivocal if self.equivocal else None)
