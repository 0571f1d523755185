"""Tables that are already in memory: pandas, polars, Arrow and dictionaries of columns."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from rocaudit.data.arrays import as_array, check_same_index, check_same_length
from rocaudit.data.cells import text_of
from rocaudit.data.formats.contents import Contents, one_batch
from rocaudit.data.request import Request
from rocaudit.errors import InputError, quoted


def read_frame(frame: Any, request: Request) -> Contents:
    column_at: Callable[[int], Any]
    kind = type(frame).__module__.partition(".")[0]
    if isinstance(frame, Mapping):
        kind, header, column_at = "dict", list(frame), list(frame.values()).__getitem__
    elif isinstance(frame, pl.DataFrame):
        header, column_at = frame.columns, frame.to_series
    elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
        header, column_at = list(frame.columns), lambda position: frame.iloc[:, position]
    elif hasattr(frame, "column_names") and hasattr(frame, "column"):
        kind, header, column_at = "arrow", frame.column_names, frame.column
    elif isinstance(frame, np.ndarray) and frame.dtype.names:
        header, column_at = list(frame.dtype.names), lambda position: frame[header[position]]
    else:
        raise InputError(
            f"A {type(frame).__name__} cannot be read as a table.",
            "Give a file's path, a data frame, or a dictionary of columns such as {'y': labels, 'score': scores}.",
        )
    names = [str(name) for name in header]
    positions = request.locate(names, "the table")
    given = {name: column_at(position) for name, position in positions.items()}
    check_same_index(given)
    columns = {name: series_of(name, values) for name, values in given.items()}
    check_same_length({name: len(column) for name, column in columns.items()})
    unused = plain_columns({name: column_at(position) for name, position in request.unused_subjects(names).items()})
    return Contents(kind, one_batch(columns, unused))


def plain_columns(unused: Mapping[str, Any]) -> dict[str, pl.Series]:
    """Of columns that the plan does not use, those with one value per cell. No other is a reason to refuse a table."""
    columns = {}
    for name, values in unused.items():
        with suppress(InputError, TypeError, KeyError):
            columns[name] = series_of(name, values)
    return columns


def is_lazy(source: object) -> bool:
    library = type(source).__module__.partition(".")[0]
    return isinstance(source, pl.LazyFrame) or (
        library in ("pyspark", "duckdb", "_duckdb") and hasattr(source, "limit")
    )


def is_flat(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype in (pl.Binary, pl.Duration))


def _is_arrow_text(values: Any) -> bool:
    is_series = hasattr(values, "iloc") and values.ndim == 1
    return is_series and values.dtype.name in ("str", "string") and values.dtype.storage == "pyarrow"


def series_of(name: str, values: Any) -> pl.Series:
    """Any column as a polars one, keeping its type if it has just one."""
    if _is_arrow_text(values):
        # pandas keeps text in Arrow if pyarrow is installed, and polars takes that many times faster.
        values = values.array.__arrow_array__()
    if type(values).__module__.startswith("pyarrow"):
        values = pl.Series(values)
    if isinstance(values, pl.Series):
        if values.dtype == pl.Object:
            return series_of(name, values.to_list())
        if not is_flat(values.dtype):
            raise InputError(
                f"The column {quoted([name])} holds values of the type {values.dtype.base_type()}.",
                "Give one number, text or date per cell.",
            )
        return values
    if hasattr(values, "iloc") and values.ndim == 1 and not isinstance(values.dtype, np.dtype):
        # One of pandas' own types. NumPy would turn its whole numbers into floats to hold a missing one.
        codes, distinct = values.factorize()
        exact = getattr(distinct.dtype, "numpy_dtype", np.dtype(object))
        levels = series_of(name, np.asarray(distinct, exact if exact.kind in "biuf" else object))
        return levels.extend_constant(None, 1).gather(codes)

    array = as_array(name, values)
    if array.dtype.kind in "biuf":
        return pl.Series(array.astype(np.float64 if array.itemsize > 8 else array.dtype.newbyteorder("="), copy=False))
    if array.dtype.kind == "M":
        return pl.Series(array.astype("datetime64[us]"))
    cells = array.tolist() if array.dtype.kind != "m" else array.astype(str).tolist()
    kinds = set(map(type, cells)) - {type(None)}
    if kinds in ({float}, {int, float}) and all(abs(cell) < 2**53 for cell in cells if type(cell) is int):
        return pl.Series(cells, dtype=pl.Float64)
    if kinds == {bool}:
        return pl.Series(cells, dtype=pl.Boolean)
    return pl.Series([cell if type(cell) is str else text_of(cell) for cell in cells], dtype=pl.String)
