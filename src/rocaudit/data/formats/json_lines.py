"""JSON Lines: one object per line. A key that a line leaves out is a missing value."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TextIO

import polars as pl

from rocaudit.data.cells import PADDING, tidy
from rocaudit.data.formats.contents import Batch, Contents
from rocaudit.data.formats.frames import plain_columns, series_of
from rocaudit.data.formats.text import checked_length, lines_of
from rocaudit.data.request import Request
from rocaudit.errors import InputError

BATCH_LINES = 50_000
Keys = tuple[str, ...]


def read_json_lines(text: TextIO, request: Request) -> Contents:
    # Where each wanted column is, for every sequence of keys that occurs.
    layouts: dict[Keys, dict[str, int]] = {}
    batches = []
    unused_places: dict[Keys, dict[str, int]] = {}
    objects = _objects(text)
    for first in objects:
        cells: defaultdict[str, list[Any]] = defaultdict(lambda: [None] * BATCH_LINES)
        unused: defaultdict[str, list[Any]] = defaultdict(list)
        numbers = array("q")
        for row, (number, pairs) in enumerate(chain([first], islice(objects, BATCH_LINES - 1))):
            keys = tuple(map(itemgetter(0), pairs))
            if (layout := layouts.get(keys)) is None:
                layout = layouts[keys] = request.find(keys, f"line {number}")
                unused_places[keys] = request.unused_subjects(keys)
            for name, position in unused_places[keys].items():
                unused[name].append(pairs[position][1])
            for name, position in layout.items():
                value = pairs[position][1]
                cells[name][row] = repr(value) if type(value) in (list, tuple) else value
            numbers.append(number)
        columns = {name: series_of(name, values[: len(numbers)]) for name, values in cells.items()}
        batches.append(Batch(columns, numbers, plain_columns(unused)))

    found = {name: None for layout in layouts.values() for name in layout}
    others = {
        tidy(key): None for keys, at in layouts.items() for place, key in enumerate(keys) if place not in at.values()
    }
    if layouts:
        request.require(found, list(others) or list(found), "any line")
    for batch in batches:
        for name in found:
            batch.columns.setdefault(name, pl.repeat(None, len(batch.numbers), dtype=pl.String, eager=True))
    return Contents("jsonl", batches, place="line {}", encoding=text.encoding)


def _objects(text: TextIO) -> Iterator[tuple[int, tuple[tuple[str, Any], ...]]]:
    # Pairs, since a dictionary would hide a repeated key.
    decode = json.JSONDecoder(object_pairs_hook=tuple).raw_decode
    for number, line in enumerate(lines_of(text), 1):
        if not (line := checked_length(line, number).strip(PADDING)):
            continue
        try:
            pairs, end = decode(line)
        except (ValueError, RecursionError):
            pairs, end = None, 0
        if not isinstance(pairs, tuple) or end < len(line):
            raise InputError(
                f"Line {number} is not one whole JSON object: {line[:60]!r}.",
                'Write JSON Lines, with an object such as {"y": 1, "score": 0.5} on each line.',
            )
        yield number, pairs
