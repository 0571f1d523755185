"""CSV and its relatives.

The csv module decides what the text means, row by row. A block that is plainly regular, with one
full row per line and nothing odd about its quotes, goes to polars instead, which is many times faster.
"""

import csv
import io
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TextIO

import numpy as np
import polars as pl

from rocaudit import limits
from rocaudit.data.cells import PADDING
from rocaudit.data.formats.contents import Batch, Contents
from rocaudit.data.formats.layouts import check_layout
from rocaudit.data.formats.text import checked_length, lines_of
from rocaudit.data.request import Request
from rocaudit.errors import InputError, quoted

SEPARATORS = ",;\t|"
BLOCK_CHARACTERS = 1 << 23
_BLOCKS_AHEAD = 2
# A block is decoded in pieces, which stay in the cache and need no fresh memory.
_PIECE_CHARACTERS = 1 << 18
_BLANKS = " \t\n\x1a"
_QUOTE, _LINE_FEED = b'"\n'


def read_delimited(text: TextIO, request: Request, pool: Executor) -> Contents:
    """The pool is the caller's to close: left to an abandoned generator, closing it can deadlock the collector."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    top = [checked_length(line, number) for number, line in enumerate(islice(lines_of(text), limits.HEADER_LINES), 1)]
    if not "".join(top).strip(PADDING):
        raise InputError("The file is empty.", "Give a table with a header and rows.")
    top[0] = top[0].lstrip("\ufeff")
    separator, header, header_line = _find_header(top, request)
    positions = request.locate(header, f"the header (line {header_line})")
    named_width = max(position for position, name in enumerate(header, 1) if name.strip())
    body = _Body(
        text, pool, separator, len(header), named_width, positions, request.unused_subjects(header), header_line
    )
    return Contents(
        "tsv" if separator == "\t" else "csv",
        body.batches("".join(top[header_line:])),
        place="line {}",
        encoding=text.encoding,
        separator=separator,
        plain_numbers=body.plain_numbers,
    )


class _Header(NamedTuple):
    """The top of a file as one separator divides it. `fit` is greater for a likelier separator."""

    fit: tuple[int, int, int]
    separator: str
    rows: list[list[str]]
    start: int
    last_line: int


def _find_header(top: list[str], request: Request) -> tuple[str, list[str], int]:
    """The separator, the names and the header's last line."""
    best = max((_header_by(separator, top, request) for separator in SEPARATORS), key=lambda header: header.fit)
    if best.fit[2] <= 1:
        # Spaces separate columns only where nothing else does, since names and cells hold them too.
        spaced = _header_by(" ", top, request)
        best = spaced if spaced.fit[:2] > (best.fit[0], 1) else best
    check_layout(best.rows, best.start, request)
    names = best.rows[best.start]
    # A lone column has no separator, and its commas are decimal ones.
    return best.separator if len(names) > 1 else ";", names, best.last_line


def _header_by(separator: str, top: list[str], request: Request) -> _Header:
    # Each line is tried as a start, so that a stray quote in a title cannot hide the header.
    firsts = [_first_row(top[start : start + 20], separator) for start in range(len(top))]
    rows = [cells for cells, _ in firsts]
    if _has_row_names(top, rows, separator):
        rows[0] = ["", *rows[0]]
    start = request.header_among(rows)
    alike = sum(len(other) == len(rows[start]) > 1 for other in rows)
    fit = request.matches(rows[start]), alike, len(rows[start])
    return _Header(fit, separator, rows, start, start + firsts[start][1])


def _has_row_names(lines: list[str], rows: list[list[str]], separator: str) -> bool:
    """Whether this is R's `write.table`: each row starts with its own quoted name, for which the header has no cell."""
    header, *body = rows
    body = [row for row in body if row]
    return (
        all(line.startswith('"') for line in lines if line.strip())
        and all(len(row) == len(header) + 1 for row in body)
        and len({row[0] for row in body}) == len(body) > 1
        # Neither a separator at the end of each row, nor a decimal comma, made the extra cell.
        and any(row[-1] for row in body)
        and (separator != "," or any(re.fullmatch(r"-?\d+\.\d+", cell) for row in body for cell in row))
    )


def _first_row(lines: list[str], separator: str) -> tuple[list[str], int]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


@dataclass
class _Body:
    text: TextIO
    pool: Executor
    separator: str
    width: int
    # A header may end in separators that the rows lack.
    named_width: int
    positions: dict[str, int]
    unused: dict[str, int]
    lines_read: int
    plain_numbers: set[str] = field(default_factory=set)
    _met_words: bool = False

    def batches(self, start: str) -> Iterator[Batch]:
        blocks = self._tried_ahead(start)
        for block, frame in blocks:
            if frame is None:
                yield self._row_by_row("".join(block), ("".join(later) for later, _ in blocks))
                continue
            numbers = range(self.lines_read + 1, self.lines_read + frame.height + 1)
            self.lines_read += frame.height
            yield self._batch(frame, numbers)

    def _batch(self, frame: pl.DataFrame, numbers: Sequence[int]) -> Batch:
        """The frame's columns are named by their positions."""
        columns = {name: frame[str(position)] for name, position in self.positions.items()}
        return Batch(columns, numbers, {name: frame[str(position)] for name, position in self.unused.items()})

    @property
    def _wanted(self) -> set[int]:
        return {*self.positions.values(), *self.unused.values()}

    def _tried_ahead(self, start: str) -> Iterator[tuple[list[str], pl.DataFrame | None]]:
        """Blocks of whole lines, each with its columns if it is regular. Later ones are tried in the meantime."""
        waiting: deque[tuple[list[str], Future[pl.DataFrame | None]]] = deque()
        piece = min(_PIECE_CHARACTERS, BLOCK_CHARACTERS)
        while True:
            pieces = [self.text.read(piece) for _ in range(BLOCK_CHARACTERS // piece)]
            block = list(filter(None, (start, *pieces, self.text.readline(limits.LINE_BYTES + 1))))
            start = ""
            if block:
                waiting.append((block, self.pool.submit(self._at_once, block)))
            if not waiting:
                return
            if not block or len(waiting) > _BLOCKS_AHEAD:
                block, attempt = waiting.popleft()
                yield block, attempt.result()

    def _at_once(self, block: list[str]) -> pl.DataFrame | None:
        # A header of our own keeps polars from judging the first bytes, or the width by the first row.
        header = self.separator.join(map(str, range(self.width)))
        raw = b"".join(map(str.encode, (header, "\n", *block, "" if block[-1].endswith("\n") else "\n")))
        lines = _regular_lines(raw, self.separator, self.width)
        if lines is None:
            return None
        frame = self._parsed(raw)
        return frame if frame.height == lines - 1 and not _may_have_empty_row(frame) else None

    def _parsed(self, raw: bytes) -> pl.DataFrame:
        read = partial(pl.read_csv, raw, separator=self.separator, columns=sorted(self._wanted), infer_schema=False)
        as_texts = {position for name, position in self.positions.items() if name not in self.plain_numbers}
        as_floats = set(self.positions.values()) - as_texts
        if as_floats and not self._met_words:
            try:
                return read(schema_overrides={str(position): pl.Float64 for position in as_floats})
            except pl.exceptions.ComputeError:
                self._met_words = True
        return read()

    def _row_by_row(self, block: str, later: Iterator[str]) -> Batch:
        """One block, and any of the later ones that a quoted cell runs on into."""
        lines_taken = 0

        def lines() -> Iterator[str]:
            nonlocal lines_taken
            for part in chain([block], later):
                taken = io.StringIO(part).readlines()
                lines_taken += len(taken)
                yield from taken

        reader = csv.reader(self._prepared(lines()), delimiter=self.separator, skipinitialspace=True, strict=True)
        columns: dict[int, list[str]] = {position: [] for position in self._wanted}
        numbers = array("q")
        while reader.line_num < max(lines_taken, 1):
            number = self.lines_read + reader.line_num + 1
            try:
                row = next(reader)
            except csv.Error:
                raise _unclosed_quote(number) from None
            if not "".join(row).strip(_BLANKS):
                continue
            if not self.named_width <= len(row) <= self.width:
                raise self._ragged(row, number)
            if self.lines_read + reader.line_num > number and self._swallowed_rows(row):
                raise _unclosed_quote(number)
            numbers.append(number)
            for position, cells in columns.items():
                cells.append(row[position])
        self.lines_read += reader.line_num
        series = [pl.Series(str(position), cells, pl.String) for position, cells in columns.items()]
        return self._batch(pl.DataFrame(series), numbers)

    def _prepared(self, lines: Iterable[str]) -> Iterator[str]:
        space_after_quote = re.compile(f'" +(?=[{self.separator}\n]|$)')
        for number, line in enumerate(lines, self.lines_read + 1):
            checked_length(line, number)
            yield space_after_quote.sub('"', line) if '" ' in line else line

    def _swallowed_rows(self, row: list[str]) -> bool:
        """Whether two stray quotes, such as ditto marks, joined lines that are each a full row."""
        lines = self.separator.join(row).split("\n")
        return self.width > 1 and all(line.count(self.separator) == self.width - 1 for line in lines)

    def _ragged(self, row: list[str], number: int) -> InputError:
        advice = (
            f"Quote any cell that holds {self.separator!r}, and give every column a name."
            if len(row) > self.width
            else "Complete the row, with empty cells for missing values, or remove it if it is a note."
        )
        return InputError(
            f"In line {number} there {'is 1 cell' if len(row) == 1 else f'are {len(row)} cells'}, "
            f"where the header has {self.width}: {quoted([self.separator.join(row)])}.",
            advice,
        )


def _unclosed_quote(number: int) -> InputError:
    return InputError(
        f"In line {number} a cell opens with a quotation mark and does not end with one.",
        'Close the quotation, and write a quotation mark inside it as "".',
    )


def _may_have_empty_row(frame: pl.DataFrame) -> bool:
    """Whether a row has none of the wanted cells. Only its other cells can tell if it is a row of data."""
    for column in frame:
        if not column.has_nulls() and (column.dtype != pl.String or not (column < "!").any()):
            return False
    blank = pl.selectors.string().fill_null("").str.strip_chars(_BLANKS) == "", pl.selectors.float().is_null()
    return bool(frame.select(pl.all_horizontal(blank).any()).item())


def _regular_lines(raw: bytes, separator: str, width: int) -> int | None:
    """The number of lines, if each has `width` cells and quotes only enclose whole cells."""
    data = np.frombuffer(raw, np.uint8)
    is_mark = (data == ord(separator)) | (data == _LINE_FEED)
    has_quotes = b'"' in raw
    if has_quotes:
        is_mark |= data == _QUOTE
    places = np.flatnonzero(is_mark)
    marks = data[places]
    if has_quotes:
        is_quote = marks == _QUOTE
        inside = np.logical_xor.accumulate(is_quote)
        if (inside & (marks == _LINE_FEED)).any():
            return None
        quotes = places[is_quote]
        if not (is_mark[quotes[::2] - 1].all() and is_mark[quotes[1::2] + 1].all()):
            return None
        outside = ~(inside | is_quote)
        places, marks = places[outside], marks[outside]
    rows = int(np.count_nonzero(marks == _LINE_FEED))
    if len(marks) != rows * width or (marks[width - 1 :: width] != _LINE_FEED).any():
        return None
    return rows if np.diff(places[width - 1 :: width], prepend=-1).max() <= limits.LINE_BYTES else None
