"""Lazy frames. Their engine groups the rows into a table of counts, and only that table is fetched.

Rows are grouped on the values of the plan's columns. Where the analysis needs a column only
coarsely (a rounded score, an age that is cut at breaks), they are grouped on its interval, for
which the smallest value in the group then stands. So the table goes through the same checks,
rounding and cutting as any other, and these are not written again for each engine.
"""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from rocaudit import limits
from rocaudit.array_types import Bools, Ints
from rocaudit.data.cells import MISSING, PADDING
from rocaudit.data.formats.contents import Contents, one_batch
from rocaudit.data.formats.frames import plain_columns, series_of
from rocaudit.data.numbers import numeric_codes
from rocaudit.data.request import named, request_for, role_count
from rocaudit.data.rounding import MOST_STEPS, steps_per_unit
from rocaudit.data.sample import Factor
from rocaudit.data.subjects import FIRST_ROWS, hashed_ids, ids_recur
from rocaudit.data.table import Table, memory_table
from rocaudit.data.texts import as_text, is_missing
from rocaudit.data.units import REPEATED_ID_ADVICE, check_ids
from rocaudit.errors import InputError, quoted
from rocaudit.plan.schema import Plan


class Grouped:
    """A lazy frame's table of counts, and the one check that the table cannot answer."""

    def __init__(self, native: Any, plan: Plan) -> None:
        _refuse_steps_on_rows(plan)
        if not isinstance(native, pl.LazyFrame) and not find_spec("pyarrow"):
            raise InputError(
                "Reading from DuckDB or Spark needs pyarrow.", "Install rocaudit[duckdb] or rocaudit[spark]."
            )
        self._plan = plan
        self._request = request = request_for(plan)
        # Plain names of our own, since each engine has its rules for dots, quotes and case.
        self._aliases = {name: f"c{position}" for position, name in enumerate(request.names)}
        header = native.collect_schema().names() if isinstance(native, pl.LazyFrame) else list(native.columns)
        positions = request.locate(header, "the table")
        self._frame = _selected(native, header, {alias: positions[name] for name, alias in self._aliases.items()})
        self._schema = self._frame.collect_schema()

        data = plan.data
        grouped = replace(request, identifiers=named(data.id if data.id == data.cluster else None))
        counts = self._fetch_counts(grouped.names)
        self._columns = {name: series_of(name, counts[self._aliases[name]]) for name in grouped.names}
        unused = request.unused_subjects(header)
        tops = _first_rows(native, header, unused)
        contents = Contents(
            f"{self._frame.implementation} counts",
            one_batch(self._columns, tops),
            place="a row",
            repeats=counts["rows"].cast(pl.Float64).to_numpy(),
        )
        subjects = [name for name in tops if request.is_unused_subject(name) and len(hashed_ids(tops[name]))]
        recurring = (name for name in subjects if ids_recur(_rows_per_id(native, header, unused[name])))
        self.table: Table = replace(memory_table(contents, grouped), repeated_ids=tuple(recurring))

    def check_ids(self, periods: Factor | None, present: Bools | None) -> bool | None:
        """As `units.check_ids`, in the engine."""
        data = self._plan.data
        if data.id is None or data.id == data.cluster:
            return check_ids(self.table, data, periods, present)
        ids = nw.col(self._aliases[data.id]).cast(nw.String).str.strip_chars(PADDING)
        frame = self._frame.filter(~ids.str.to_lowercase().is_in(sorted(MISSING)))
        if present is not None:
            for name in named(data.count, data.sample, *(rule.column for rule in data.exclude)):
                frame = frame.filter(self._is_among(name, present))
        period = nw.lit(0)
        if data.period and periods is not None:
            dated = pl.DataFrame({"cell": self._columns[data.period], "code": periods.codes})
            cells, codes = dated.filter(pl.col("code") >= 0).unique().get_columns()
            period = self._value(data.period).replace_strict(
                cells.to_list(), codes.to_list(), default=-1, return_dtype=nw.Int32
            )
        visits = frame.select(id=ids, period=period).filter(nw.col("period") >= 0)

        for repeat, code, _ in _repeated(visits, "id", "period").iter_rows():
            within = "" if periods is None else f" within {periods.levels[code]}"
            raise self.table.places.refusal(0, data.id, repeat, f"is a repeated id{within}", REPEATED_ID_ADVICE)
        return None if periods is None else not _repeated(visits, "id").is_empty()

    def _is_among(self, name: str, present: Bools) -> nw.Expr:
        """Whether a row's cell is one that the `present` rows have. Each column lets a row in or not by itself."""
        column, cells = nw.col(self._aliases[name]), self._columns[name].filter(present)
        if self._interval(name):
            return ~nw.any_horizontal(self._limit_tests(name), ignore_nulls=True)
        among = column.is_in(cells.drop_nulls().unique().to_list())
        return column.is_null() | among if cells.has_nulls() else among

    def _number(self, name: str) -> nw.Expr:
        column = nw.col(self._aliases[name])
        return (column.cast(nw.String) if self._schema[self._aliases[name]].is_decimal() else column).cast(nw.Float64)

    def _at_precision(self, name: str, numbers: Any) -> list[float]:
        precision = np.float32 if self._schema[self._aliases[name]] == nw.Float32 else np.float64
        return np.array(numbers, precision).tolist()  # type: ignore[no-any-return]

    def _limit_tests(self, name: str) -> list[nw.Expr]:
        """For each condition of the exclusions that hold a column against limits, whether a row meets it."""
        value, tests = self._number(name), []
        # The engines take NaN for the greatest number.
        given = ~value.is_null() & ~value.is_nan()
        for rule in (rule for rule in self._plan.data.exclude if rule.column == name):
            if rule.below is not None:
                tests.append(given & (value < self._at_precision(name, [rule.below])[0]))
            if rule.above is not None:
                tests.append(given & (value > self._at_precision(name, [rule.above])[0]))
            if rule.missing:
                tests.append(~given)
        return tests

    def _fetch_counts(self, names: tuple[str, ...]) -> pl.DataFrame:
        values = {self._aliases[name]: self._value(name) for name in names}
        intervals = {
            f"{self._aliases[name]}_{part}": key for name in names for part, key in self._interval(name).items()
        }
        coarse = [alias for alias in values if f"{alias}_interval" in intervals]
        keys = [*(alias for alias in values if alias not in coarse), *intervals]
        counts = (
            self._frame.select(**values, **intervals)
            .group_by(keys)
            .agg(*(nw.col(alias).min() for alias in coarse), rows=nw.len())
            .select(*values, "rows")
        )
        distinct = _fetch(counts.select(nw.len())).item()
        if distinct > limits.DISTINCT_ROWS:
            decimals = self._plan.data.round_scores
            raise InputError(
                f"The columns {quoted(names)} have {distinct:,} distinct combinations, "
                f"and at most {limits.DISTINCT_ROWS:,} can be fetched.",
                (
                    "Set data.round_scores, such as to 3"
                    if decimals is None
                    else f"Lower data.round_scores from {decimals}"
                )
                + ", or drop a column with many values, such as a cluster, a weight or an amount.",
            )
        # Engines give rows in any order, and either sign of zero.
        floats = pl.selectors.float()
        return _fetch(counts).with_columns(pl.when(floats == 0).then(floats.abs()).otherwise(floats)).sort(pl.all())

    def _value(self, name: str) -> nw.Expr:
        column = nw.col(self._aliases[name])
        is_timestamp = self._schema[self._aliases[name]] == nw.Datetime
        only_period = name == self._plan.data.period and role_count(self._plan, name) == 1
        return column.dt.date() if is_timestamp and only_period else column

    def _interval(self, name: str) -> dict[str, nw.Expr]:
        """Keys that are equal for values that the analysis cannot tell apart; none if it needs them exactly."""
        data, dtype = self._plan.data, self._schema[self._aliases[name]]
        rules = [rule for rule in data.exclude if rule.column == name]
        other_roles = role_count(self._plan, name) - len(rules)
        if not dtype.is_numeric() or other_roles > 1 or name in (*self._request.categories, *self._request.levels):
            return {}
        value = self._number(name)
        if name in data.breaks or (rules and not other_roles):
            ordinary = value.abs() < np.finfo(np.float64).max.item()
            sides = [value >= end for end in self._at_precision(name, data.breaks.get(name, ()))]
            # Each test's side is a key of its own, since a sum would confuse the ages below 18 with those above 90.
            keys = {f"limit{place}": test for place, test in enumerate(self._limit_tests(name))}
            interval = nw.sum_horizontal(side.cast(nw.Int32) for side in sides or [ordinary])
        elif name in self._request.scores and data.round_scores is not None and not rules:
            keys = {}
            steps = steps_per_unit(data.round_scores)
            # Half the limit, so that the last bit of this quotient cannot matter.
            ordinary = value.abs() < MOST_STEPS / 2 / steps
            for code in self._at_precision(name, numeric_codes(data.equivocal)):
                ordinary &= value != code
            interval = (value * steps + 0.5).floor()
        else:
            return {}
        return keys | {"interval": nw.when(ordinary).then(interval), "exact": nw.when(~ordinary).then(value)}


def _refuse_steps_on_rows(plan: Plan) -> None:
    """These need each row's key, which a table of counts does not have."""
    if plan.data.join:
        raise InputError(
            "data.join is not run on a warehouse frame.",
            "Left-join in the engine, so that rows without a match are still counted, and remove data.join.",
        )
    if how := plan.data.aggregate:
        raise InputError(
            "data.aggregate is not run on a warehouse frame.",
            f"Group by {quoted([how.by])} in the engine and remove data.aggregate, or collect the frame first.",
        )


def _selected(native: Any, header: list[str], places: dict[str, int]) -> nw.LazyFrame[Any]:
    """The columns at these places, under these names."""
    if isinstance(native, pl.LazyFrame):
        return nw.from_native(native.select(pl.nth(place).alias(alias) for alias, place in places.items()))
    if hasattr(native, "toDF"):
        # Narwhals passes names to Spark unquoted, where a dot would select a field.
        header = [f"column{position}" for position in range(len(header))]
        native = native.toDF(*header)
    frame: nw.LazyFrame[Any] = nw.from_native(native)
    return frame.select(nw.col(header[place]).alias(alias) for alias, place in places.items())


def _first_rows(native: Any, header: list[str], places: dict[str, int]) -> dict[str, pl.Series]:
    if not places:
        return {}
    top = _fetch(_selected(native, header, {f"c{place}": place for place in places.values()}).head(FIRST_ROWS))
    return plain_columns(dict(zip(places, top, strict=True)))


def _rows_per_id(native: Any, header: list[str], place: int) -> Ints:
    """How many of all the rows each of the first ids has. Counting every id would shuffle the whole table."""
    ids = _selected(native, header, {"id": place})
    counts = _fetch(ids.join(ids.head(FIRST_ROWS), on="id", how="semi").group_by("id").agg(rows=nw.len()))
    return counts["rows"].filter(~is_missing(as_text(counts["id"]))).to_numpy()


def _repeated(frame: nw.LazyFrame[Any], *keys: str) -> pl.DataFrame:
    """One combination of the keys that occurs more than once, if any does."""
    return _fetch(frame.group_by(*keys).agg(rows=nw.len()).filter(nw.col("rows") > 1).head(1))


def _fetch(frame: nw.LazyFrame[Any]) -> pl.DataFrame:
    return frame.collect(backend="polars").to_polars()
