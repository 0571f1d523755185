"""Columns that hold numbers, as people type them. One that could be read two ways is refused."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.cells import MISSING, class_key, text_of
from rocaudit.data.places import Places
from rocaudit.data.texts import as_text
from rocaudit.errors import InputError, quoted

OTHER_MARK = {".": ",", ",": "."}
_MARK_NAME = {".": "point", ",": "comma"}
_LEAD = r"^[+-]?[1-9][0-9]{0,2}"
_CURRENCY = "[$€£¥￥₹]"
_LOOKALIKES = dict(zip("−–－＋．，％０１２３４５６７８９", "---+.,%0123456789", strict=True))
_WRAPPED = re.compile(r"\[.*\d|\(.*\d, |[A-Za-z_][\w.]*\(.*\d")
_SPACE = "[ '’\u00a0\u2009\u202f]"


class Cell(NamedTuple):
    row: int
    text: str


class Numbers(NamedTuple):
    """NaN stands for a missing value, and for an equivocal one."""

    values: Floats
    equivocal: Bools | None

    def take(self, rows: Ints) -> "Numbers":
        """The position -1 gives a missing value."""
        values = self.values[rows]
        values[rows < 0] = np.nan
        return Numbers(values, None if self.equivocal is None else self.equivocal[rows] & (rows >= 0))


@dataclass
class NumberColumn:
    """Takes a column batch by batch. What `1,234` means is settled once all of it has been seen."""

    name: str
    places: Places
    is_score: bool = False
    equivocal: Collection[str] = ()
    # The first cell to prove each decimal mark.
    marks: dict[str, Cell] = field(default_factory=dict)
    _values: Floats = field(default_factory=lambda: np.empty(0))
    _rows: int = 0
    _equivocal_rows: list[Ints] = field(default_factory=list)
    _shows_thousands: bool = False
    _first_percent: Cell | None = None
    _first_bare: Cell | None = None
    _first_unsure: dict[str, Cell] = field(default_factory=dict)
    _unsure_rows: dict[str, list[Ints]] = field(default_factory=dict)

    def add(self, column: pl.Series) -> None:
        if column.dtype in (pl.Float16, pl.Float32):
            values = column.cast(pl.Float32).to_numpy(writable=True)
        elif column.dtype.is_float() or column.dtype.is_integer() or column.dtype == pl.Boolean:
            values = column.cast(pl.Float64).to_numpy(writable=True)
        elif column.dtype.is_decimal():
            # Through text, which rounds correctly.
            values = column.cast(pl.String).cast(pl.Float64).to_numpy(writable=True)
        else:
            values = self._from_text(column if column.dtype == pl.String else as_text(column))
        if self._first_bare is None and column.dtype.is_numeric():
            self._first_bare = self._first(_is_bare(values), column, range(len(values)))
        if self._rows:
            # Growing in place spares a second copy of the column, and the heap a hole per batch.
            self._values = self._values.astype(np.float64, copy=not self._values.flags.owndata)
            self._values.resize(self._rows + len(values), refcheck=False)
            self._values[self._rows :] = values
        else:
            self._values = values
        self._rows += len(values)

    def finish(self, declared: str | None, elsewhere: str | None, usual: str | None) -> Numbers:
        """The decimal mark is the declared one, or that of this column, the other columns or the format."""
        self._check_consistent(declared)
        values = self._values
        shown = declared or next(iter(self.marks), elsewhere)
        for mark, cell in self._first_unsure.items():
            if mark == (shown or usual):
                continue
            if not (declared or self._shows_thousands or (shown and not self.marks)):
                readings = f"{cell.text.replace(',', '.')} or {cell.text.replace(mark, '')}"
                raise self._refusal(
                    cell,
                    f"could be read two ways, as {readings}",
                    'Say which is the decimal mark, with --decimal or data.decimal: "." or ",".',
                )
            rows = np.concatenate(self._unsure_rows[mark])
            values[rows] = np.rint(values[rows] * 1000)
        return Numbers(values, self._mark_equivocal(values))

    def _from_text(self, text: pl.Series) -> Floats:
        plain = text.cast(pl.Float64, strict=False)
        values = plain.to_numpy(writable=True)
        rows = np.arange(len(text))
        odd = (plain.is_null() & text.is_not_null()).to_numpy()
        if odd.any():
            values[odd] = self._from_formatted(as_text(text.filter(odd)), rows[odd])
            text, rows = text.filter(~odd), rows[~odd]
            self._note_marks(text, values[rows], rows, ".")
        else:
            self._note_marks(text, values, rows, ".")
        return values

    def _from_formatted(self, cells: pl.Series, rows: Ints) -> Floats:
        """Cells that are more than digits and a point: separators, signs, units, or no number at all."""
        text = cells
        percent = np.zeros(len(cells), np.bool_)
        if not cells.str.contains(r"^-?[0-9]+,[0-9]+$").all():
            text = text.str.replace_many(_LOOKALIKES).str.replace(rf"^(-?){_CURRENCY}\s*|\s*{_CURRENCY}$", "${1}")
            percent = text.str.contains(r"[0-9]\s*%$").to_numpy()
            text = self._without_thousands(text.str.replace(r"([0-9])\s*%$", "${1}"), rows)
            # An exponent moves the point exactly, where dividing by 100 would round twice.
            text = (text + "e-2").zip_with(pl.Series(percent), text)
        parsed = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        values = parsed.to_numpy(writable=True)
        if parsed.has_nulls():
            self._check_words(cells, parsed.is_null(), rows)
        self._first_percent = self._first_percent or self._first(percent, cells, rows)
        for mark in OTHER_MARK:
            self._note_marks(text, values, rows, mark, cells, percent)
        return values

    def _without_thousands(self, text: pl.Series, rows: Ints) -> pl.Series:
        spaced = text.str.contains(rf"{_LEAD}({_SPACE}[0-9]{{3}})+([.,][0-9]*)?$")
        text = text.str.replace_all(_SPACE, "").zip_with(spaced, text)
        for mark, separator in OTHER_MARK.items():
            group = f"([{separator}][0-9]{{3}})"
            grouped = text.str.contains(rf"{_LEAD}({group}+[{mark}][0-9]+|{group}{{2,}})$")
            if cell := self._first(grouped.to_numpy(), text, rows):
                self.marks.setdefault(mark, cell)
                self._shows_thousands = True
                text = text.str.replace_all(separator, "", literal=True).zip_with(grouped, text)
        return text

    def _check_words(self, cells: pl.Series, is_word: pl.Series, rows: Ints) -> None:
        keys = {class_key(word) for word in self.equivocal}
        unclear = []
        for word in cells.filter(is_word).unique(maintain_order=True):
            if class_key(word) in keys:
                unclear.append(word)
            elif class_key(word) not in MISSING:
                cell = Cell(self._rows + int(rows[(cells == word).to_numpy().argmax()]), word)
                if _WRAPPED.match(word):
                    raise self._refusal(
                        cell,
                        "is not a number, but a vector or a tensor written as text",
                        "Save one plain number per cell, such as predict_proba(X)[:, 1] or tensor.item().",
                    )
                advice = "Correct it, or leave the cell empty if the value is missing"
                if self.is_score:
                    advice += "; list it in data.equivocal if it means no result"
                    advice += ". For a rating in words, give the model its levels, lowest first"
                raise self._refusal(cell, "is not a number", f"{advice}.")
        self._equivocal_rows.append(self._rows + rows[cells.is_in(unclear).to_numpy()])

    def _note_marks(
        self,
        text: pl.Series,
        values: Floats,
        rows: Ints,
        mark: str,
        cells: pl.Series | None = None,
        percent: Bools | None = None,
    ) -> None:
        """Sort the cells with this mark into those that prove it decimal and those like `1,234`."""
        cells = text if cells is None else cells
        size = np.abs(values)
        if self._first_bare is None:
            bare = _is_bare(values)
            self._first_bare = self._first(bare if percent is None else bare & ~percent, cells, rows)
        unsure = (size >= 1) & (size < 1000)
        if unsure.any():
            unsure[unsure] = text.filter(unsure).str.contains(rf"{_LEAD}[{mark}][0-9]{{3}}$").to_numpy()
        if cell := self._first(unsure, cells, rows):
            self._first_unsure.setdefault(mark, cell)
            self._unsure_rows.setdefault(mark, []).append(self._rows + rows[unsure])
        if mark not in self.marks:
            has_mark = text.str.contains(mark, literal=True).fill_null(False).to_numpy()
            if cell := self._first(has_mark & ~unsure & ~np.isnan(values), cells, rows):
                self.marks[mark] = cell

    def _check_consistent(self, declared: str | None) -> None:
        if declared and (cell := self.marks.get(OTHER_MARK[declared])):
            raise self._refusal(
                cell,
                f"does not fit the declared decimal {_MARK_NAME[declared]}",
                "Correct the cell, or change --decimal or data.decimal.",
            )
        if len(self.marks) > 1:
            first, second = sorted(self.marks.values())
            raise self._refusal(
                second,
                f"has another decimal mark than {quoted([first.text])} in {self.places.of(first.row)}",
                "Use one decimal mark throughout the column.",
            )
        if self._first_percent and self._first_bare:
            raise self._refusal(
                self._first_bare,
                f"could be read two ways, since {self.places.of(self._first_percent.row)} is a percentage",
                "Give every cell of the column a % sign, or none.",
            )

    def _mark_equivocal(self, values: Floats) -> Bools | None:
        if not self.equivocal:
            return None
        equivocal = np.isin(values, np.array(numeric_codes(self.equivocal), values.dtype))
        for rows in self._equivocal_rows:
            equivocal[rows] = True
        values[equivocal] = np.nan
        return equivocal

    def _first(self, among: Bools, cells: pl.Series, rows: Ints | range) -> Cell | None:
        if not among.any():
            return None
        position = int(among.argmax())
        return Cell(self._rows + int(rows[position]), text_of(cells[position]))

    def _refusal(self, cell: Cell, problem: str, advice: str) -> InputError:
        return self.places.refusal(cell.row, self.name, cell.text, problem, advice)


def _is_bare(values: Floats) -> Bools:
    """Too large to be a fraction, so that beside percentages it may be one that lacks its sign."""
    return ((values > 1) | (values < -1)) & np.isfinite(values)


def numeric_codes(words: Collection[str]) -> list[float]:
    """Those of the words that are numbers, such as an equivocal result coded -1."""
    keys = pl.Series([class_key(word) for word in words], dtype=pl.String)
    return keys.cast(pl.Float64, strict=False).drop_nulls().drop_nans().to_list()
