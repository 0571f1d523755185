"""`data.join`: the columns of further files, added to the main table's rows by their keys."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from rocaudit.array_types import Bools, Ints
from rocaudit.data.formats.frames import is_lazy
from rocaudit.data.places import Places
from rocaudit.data.request import Request, named
from rocaudit.data.subjects import hashed_ids, ids_recur, names_a_subject, rows_per_id
from rocaudit.data.table import Table, read_table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model.provenance import JoinCount, Source
from rocaudit.plan.data import Data
from rocaudit.plan.steps import Join

# Between the parts of a key of several columns.
_SEPARATOR = "\x1f"
_FILE_ENDING = r"\.(0+|png|jpe?g|tiff?|dcm|nii(\.gz)?|svs|bmp|npy|wav|txt)$"


@dataclass(frozen=True, eq=False)
class Joined:
    """What one join did to the main table."""

    source: Source
    # The columns that it gave, and the rows in which they are empty for want of a match.
    columns: frozenset[str]
    unmatched: Bools
    rows: int
    unused: int
    nearly_matched: int

    def count(self, label: str) -> JoinCount:
        unmatched = int(np.count_nonzero(self.unmatched))
        matched = len(self.unmatched) - unmatched
        return JoinCount(self.rows, self.unused, matched, unmatched, self.nearly_matched, label in self.columns)


def read_joined(source: object, request: Request, data: Data) -> tuple[Table, list[Joined]]:
    """The main table with the wanted columns of each joined file. No row is added or lost."""
    if not data.join:
        return read_table(source, request), []
    keys = named(*(key for join in data.join for key in join.on))
    wanted = replace(request, identifiers=named(*request.identifiers, *keys), optional=True, required=data.join[0].on)
    table, joins = read_table(source, wanted), []
    offered = list(wanted.unused)
    for join in data.join:
        if absent := [key for key in join.on if key not in table.identifiers]:
            raise InputError(f"There is no column {quoted(absent[:1])} to join on.", suggest(absent[0], offered))
        # The file's own name of each column that it may give.
        own = {name.removeprefix(join.prefix): name for name in wanted.names if name.startswith(join.prefix)}
        own = {theirs: name for theirs, name in own.items() if theirs and name not in join.on}
        asked = _request_of(join, wanted, own)
        with _naming(join):
            other = _read(join, source, asked)
            table, joined = _join(table, other, join, own)
        offered += [join.prefix + name for name in asked.unused]
        joins.append(joined)
    if absent := [name for name in request.names if name not in table.columns]:
        raise InputError(
            f"There is no column {quoted(absent[:1])} in the main table or in a joined file.",
            suggest(absent[0], offered),
        )
    # A key is no use of a subject's column that allows for the subject's rows being alike.
    subjects = [key for key in keys if request.seek_subjects and key not in request.names and names_a_subject(key)]
    recurring = [key for key in subjects if ids_recur(rows_per_id([hashed_ids(table.identifiers[key])]))]
    return replace(table, repeated_ids=named(*table.repeated_ids, *recurring)), joins


@contextmanager
def _naming(join: Join) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Joining {quoted([Path(join.file).name])}: {error}") from None


def _request_of(join: Join, wanted: Request, own: Mapping[str, str]) -> Request:
    def among(names: Collection[str]) -> tuple[str, ...]:
        return tuple(theirs for theirs, name in own.items() if name in names)

    keys = join.right_on or join.on
    return replace(
        wanted,
        categories=among(wanted.categories),
        identifiers=named(*among(wanted.identifiers), *keys),
        numbers=among(wanted.numbers),
        scores=among(wanted.scores),
        levels={theirs: wanted.levels[own[theirs]] for theirs in among(wanted.levels)},
        judged=tuple((a, b) for label, output in wanted.judged for a in among([label]) for b in among([output])),
        required=keys,
        sheet=join.sheet,
        encoding=join.encoding or wanted.encoding,
        decimal=join.decimal or wanted.decimal,
    )


def _read(join: Join, main: object, request: Request) -> Table:
    source = join.source
    if is_lazy(source):
        raise InputError("A warehouse frame cannot be joined here.", "Collect it first, or join in its engine.")
    if isinstance(source, str) and isinstance(main, str | os.PathLike):
        # A report folder's plan has only the file's name, so the file is looked for beside the data.
        path = Path(source)
        if not path.exists() and (path.parent / "results.json").exists():
            source = Path(main).parent / path.name
    return read_table(source, request)


def _join(table: Table, other: Table, join: Join, own: Mapping[str, str]) -> tuple[Table, Joined]:
    their_columns = join.right_on or join.on
    ours, theirs = _keys(table, join.on), _keys(other, their_columns)
    _check_unique(other, theirs, their_columns)
    lookup = theirs.to_frame("key").with_row_index("position")
    found = ours.to_frame("key").join(lookup, "key", "left", maintain_order="left")["position"]
    positions: Ints = found.cast(pl.Int64).fill_null(-1).to_numpy()
    unmatched = positions < 0
    used = np.zeros(other.rows, np.bool_)
    used[positions[~unmatched]] = True
    nearly = _check_matches(ours.filter(unmatched), theirs.filter(~used), int(np.count_nonzero(used)))

    given = {theirs: own[theirs] for theirs in other.columns if theirs in own}
    added = _renamed(other, given).take(positions)
    origin = Places(f"{other.places.pattern} of {quoted([other.source.name])}", other.places.batches), positions
    for column in sorted(added.columns & table.columns):
        _check_agreement(table, added, column, ~unmatched)
    new = added.columns - table.columns
    joined = replace(
        table,
        places=replace(table.places, joined=table.places.joined | dict.fromkeys(new, origin)),
        categories=added.categories | table.categories,
        identifiers=added.identifiers | table.identifiers,
        numbers=added.numbers | table.numbers,
        repeated_ids=named(*table.repeated_ids, *other.repeated_ids),
        unused=table.unused | other.unused,
    )
    return joined, Joined(other.source, frozenset(new), unmatched, other.rows, int(np.count_nonzero(~used)), nearly)


def _keys(table: Table, columns: Collection[str]) -> pl.Series:
    """Each row's key as one text. It is null, and so matches nothing, where a part is missing."""
    parts = [table.identifiers[column] for column in columns]
    blanked = pl.DataFrame({str(at): part.set(pl.Series(is_missing(part)), None) for at, part in enumerate(parts)})
    keys = blanked.select(pl.concat_str(pl.all(), separator=_SEPARATOR)).to_series()
    # Normalising is slow, and ASCII has only one form.
    return keys if keys.str.len_bytes().sum() == keys.str.len_chars().sum() else keys.str.normalize("NFC")


def _check_unique(other: Table, keys: pl.Series, columns: Collection[str]) -> None:
    # Sorting the keys' hashes is much quicker than gathering the keys, and rules out a repeat in the usual case.
    hashes = np.sort(keys.drop_nulls().hash().to_numpy())
    if (hashes[1:] != hashes[:-1]).all():
        return
    repeats = (~keys.is_first_distinct() & keys.is_not_null()).arg_true()
    if len(repeats):
        key = keys[repeats[0]]
        raise InputError(
            f"The key {_shown(key)} in {quoted(columns)} occurs in {other.places.of((keys == key).arg_true()[0])} and "
            f"again in {other.places.of(repeats[0])}, so a row could take its values from either.",
            "Remove the repeats, join on more columns, or make this file the main table, whose keys may repeat.",
        )


def _check_matches(unmatched: pl.Series, unused: pl.Series, used: int) -> int:
    """Refuse a join in which almost nothing matches. Count the rows that miss their match only by its spelling."""
    ours, theirs = unmatched.drop_nulls(), unused.drop_nulls()
    pairs = pl.DataFrame()
    if len(ours) and len(theirs):
        loose_theirs = pl.DataFrame({"theirs": theirs, "loose": _loosened(theirs)}).unique("loose", keep="first")
        pairs = pl.DataFrame({"ours": ours, "loose": _loosened(ours)}).join(
            loose_theirs, "loose", maintain_order="left"
        )
    if len(pairs) > 9 * used:
        raise InputError(
            f"{'Almost no' if used else 'No'} key matches. Keys are text, so {_shown(pairs['ours'][0])} in the main "
            f"table is not {_shown(pairs['theirs'][0])} in this file.",
            "Write the keys alike in both. A spreadsheet may have dropped leading zeros.",
        )
    if not used:
        examples = [", ".join(map(_shown, keys.head(3))) or "all missing" for keys in (ours, theirs)]
        raise InputError(
            f"No key matches. Keys are text; the main table's are {examples[0]}, and this file's are {examples[1]}.",
            "Check that on names the right columns.",
        )
    return len(pairs)


def _loosened(keys: pl.Series) -> pl.Series:
    plain = keys.str.to_lowercase().str.replace(_FILE_ENDING, "").str.replace(r"^.*[/\\]", "")
    return plain.str.replace_all(r"(^|\D)0+(\d)", "${1}${2}")


def _shown(key: str) -> str:
    return quoted([key.replace(_SEPARATOR, ", ")])


def _renamed(table: Table, names: Mapping[str, str]) -> Table:
    """Only the columns in `names`."""
    return replace(
        table,
        categories={names[name]: cells for name, cells in table.categories.items() if name in names},
        identifiers={names[name]: cells for name, cells in table.identifiers.items() if name in names},
        numbers={names[name]: cells for name, cells in table.numbers.items() if name in names},
    )


def _check_agreement(table: Table, added: Table, column: str, matched: Bools) -> None:
    """A column that both tables have is read from the earlier one, which is safe only if they say the same."""
    if column in table.numbers:
        ours, theirs = table.numbers[column].values, added.numbers[column].values
        same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    else:
        same = (table.texts(column) == added.texts(column)).to_numpy()
    differing = matched & ~same
    table.refuse_any(
        differing,
        column,
        f"differs from {quoted([added.cell(int(differing.argmax()), column) or ''])} in this file's own column",
        'Give the join a prefix, such as prefix = "ai_", and name this file\'s columns with it.',
    )
