"""The requested columns of any source, in one compact form on which every check is made."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.cells import text_of
from rocaudit.data.formats.contents import Contents
from rocaudit.data.formats.files import from_home, open_file
from rocaudit.data.formats.frames import read_frame
from rocaudit.data.numbers import NumberColumn, Numbers
from rocaudit.data.places import Places
from rocaudit.data.ratings import RatingColumn
from rocaudit.data.reader_layout import reader_and_case
from rocaudit.data.request import Request
from rocaudit.data.subjects import FIRST_ROWS, hashed_ids, ids_recur, rows_per_id
from rocaudit.data.texts import Coded, as_text, coded, compact, joined
from rocaudit.errors import InputError
from rocaudit.model.provenance import Source

_COLUMNS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Table:
    source: Source
    places: Places
    categories: dict[str, Coded]
    # Text that may be different in every row, and so is not worth coding.
    identifiers: dict[str, pl.Series]
    numbers: dict[str, Numbers]
    # Where an engine grouped the rows: how many of them each row stands for.
    repeats: Floats | None
    # Unused columns in which the ids of subjects recur.
    repeated_ids: tuple[str, ...]
    # The first rows of the unused columns that the request sought, as text.
    unused: dict[str, pl.Series]
    # The columns of readers and of cases, if the table looks like a reader study.
    reader_columns: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.places)

    @property
    def columns(self) -> set[str]:
        return {*self.categories, *self.identifiers, *self.numbers}

    def texts(self, column: str) -> pl.Series:
        if column in self.identifiers:
            return self.identifiers[column]
        return self.categories[column].texts.gather(self.categories[column].codes)

    def cell(self, row: int, column: str) -> str | None:
        """None is a missing number."""
        if column in self.categories:
            return str(self.categories[column].texts[int(self.categories[column].codes[row])])
        if column in self.identifiers:
            return str(self.identifiers[column][row])
        return text_of(self.numbers[column].values[row]) or None

    def take(self, rows: Ints) -> "Table":
        """These rows of a table that no engine grouped. The position -1 gives a row of empty cells."""
        positions = pl.Series(rows).set(pl.Series(rows < 0), None)
        return replace(
            self,
            places=self.places.take(rows),
            categories={name: cells.take(rows) for name, cells in self.categories.items()},
            identifiers={name: cells.gather(positions).fill_null("") for name, cells in self.identifiers.items()},
            numbers={name: cells.take(rows) for name, cells in self.numbers.items()},
        )

    def refuse_any(self, faulty: Bools, column: str, problem: str, advice: str) -> None:
        """Refuse the table, at the first of these rows, if there is one."""
        count = int(np.count_nonzero(faulty))
        if not count:
            return
        row = int(faulty.argmax())
        others = f" (the first of {count:,} such rows)" if count > 1 and self.repeats is None else ""
        raise self.places.refusal(row, column, self.cell(row, column), problem + others, advice)


def read_table(source: object, request: Request) -> Table:
    if isinstance(source, str | os.PathLike):
        with open_file(from_home(source), request) as file:
            table = _assemble(file.contents, request, file.name)
            return replace(table, source=replace(table.source, sha256=file.sha256.result()))
    return memory_table(read_frame(source, request), request)


def memory_table(contents: Contents, request: Request) -> Table:
    table = _assemble(contents, request, "table")
    return replace(table, source=replace(table.source, sha256=_fingerprint(table)))


def _assemble(contents: Contents, request: Request, name: str) -> Table:
    places = Places(contents.place)
    categories: dict[str, list[Coded]] = {}
    identifiers: dict[str, list[pl.Series]] = {}
    numbers: dict[str, NumberColumn | RatingColumn] = {}
    unused: dict[str, pl.Series] = {}
    subjects: dict[str, list[pl.Series]] = {}

    def start(column: str) -> None:
        if column in request.categories:
            categories[column] = []
        if column in request.identifiers or not request.names:
            identifiers[column] = []
        if column in request.levels:
            numbers[column] = RatingColumn(column, places, request.levels[column], request.equivocal)
        elif column in request.scores:
            numbers[column] = NumberColumn(column, places, is_score=True, equivocal=request.equivocal)
        elif column in request.numbers:
            numbers[column] = NumberColumn(column, places)

    def take(column: str, cells: pl.Series) -> None:
        if column in categories:
            categories[column].append(compact(coded(cells)))
        if column in identifiers:
            identifiers[column].append(as_text(cells))
        if column in numbers:
            numbers[column].add(cells)
            if "." in numbers[column].marks and column not in categories and column not in identifiers:
                contents.plain_numbers.add(column)

    with ThreadPoolExecutor(_COLUMNS_AT_ONCE) as pool:
        for columns, row_numbers, others in contents.batches:
            if not row_numbers:
                continue
            if not places.batches:
                for column in columns:
                    start(column)
            places.batches.append(row_numbers)
            taken = pool.map(take, columns, columns.values())
            for column, cells in others.items():
                if column not in unused:
                    unused[column] = as_text(cells.head(FIRST_ROWS))
                if request.is_unused_subject(column):
                    subjects.setdefault(column, []).append(hashed_ids(cells))
            list(taken)
    if not len(places):
        raise InputError("The table has no rows of data.", "Check the export or the filter that made it.")

    # One program wrote all columns of a text file, so the decimal mark of one speaks for the others.
    marks = {mark for column in numbers.values() for mark in column.marks}
    shared = marks.pop() if len(marks) == 1 and contents.separator else None
    usual = "." if contents.separator in (None, ",") else None
    decimal = request.decimal or shared
    return Table(
        Source(name, contents.format, "", contents.encoding, contents.separator, decimal, contents.sheet),
        places,
        {column: joined(categories.pop(column)) for column in list(categories)},
        {column: pl.concat(parts) for column, parts in identifiers.items()},
        {column: cells.finish(request.decimal, shared, usual) for column, cells in numbers.items()},
        contents.repeats,
        tuple(column for column, hashes in subjects.items() if ids_recur(rows_per_id(hashes))),
        unused,
        reader_and_case(unused),
    )


def _fingerprint(table: Table) -> str:
    """SHA-256 of the columns as they were read, so that it does not depend on the library that held them."""
    digest = hashlib.sha256()

    def add(values: NDArray[Any] | None) -> None:
        if values is not None:
            digest.update(np.ascontiguousarray(values, values.dtype.newbyteorder("<")).data)

    def add_texts(name: str, texts: pl.Series) -> None:
        digest.update(f"{name!r} {len(texts)}".encode())
        add(texts.str.len_bytes().to_numpy())
        digest.update(texts.str.join().item().encode())

    for name, (texts, codes) in sorted(table.categories.items()):
        add_texts(name, texts)
        add(codes)
    for name, texts in sorted(table.identifiers.items()):
        add_texts(name, texts)
    for name, (values, equivocal) in sorted(table.numbers.items()):
        digest.update(f"{name!r} {len(values)}".encode())
        # NaN has many bit patterns.
        add(np.where(np.isnan(values), np.nan, values))
        add(equivocal)
    add(table.repeats)
    return digest.hexdigest()
