"""Files whose columns have types: Parquet and Arrow, and those of SAS, SPSS and Stata."""

import re
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from rocaudit.array_types import Floats
from rocaudit.data.formats.contents import Contents, damaged, one_batch
from rocaudit.data.formats.frames import is_flat, plain_columns, series_of
from rocaudit.data.request import Request
from rocaudit.errors import InputError

_ADVICE = "Copy or export it again."
_SAS_PERIODS = "(?i)MONYY|YYMON|YYMM|MMYY|YYQ|YEAR"
_DAYS_FROM_1960_TO_1970 = 3653
_STATISTICAL = {"xpt": "read_xport", "sas7bdat": "read_sas7bdat", "sav": "read_sav", "dta": "read_dta"}


def read_columnar(stream: BinaryIO, format: str, request: Request) -> Contents:
    scans: dict[str, Callable[[BinaryIO], pl.LazyFrame]] = {
        "parquet": pl.scan_parquet,
        "arrow": pl.scan_ipc,
        "arrow stream": lambda source: pl.read_ipc_stream(source.read()).lazy(),
    }
    try:
        scan = scans[format](stream)
        header = [name for name, dtype in scan.collect_schema().items() if request.names or is_flat(dtype)]
        names = {name: header[position] for name, position in request.locate(header, "the file").items()}
        places = {name: place for place, name in enumerate(scan.collect_schema().names())}
        unused = {name: header[position] for name, position in request.unused_subjects(header).items()}
        frame = scan.select(pl.nth(places[name]) for name in {*names.values(), *unused.values()}).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(f"{format.capitalize()} file", error, _ADVICE) from None
    columns = {name: series_of(name, frame[column]) for name, column in names.items()}
    return Contents(format, one_batch(columns, plain_columns({name: frame[own] for name, own in unused.items()})))


def read_statistical(stream: BinaryIO, format: str, request: Request) -> Contents:
    """Stored codes are read, not their value labels. User-defined missing values are missing."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"Reading a {format} file needs pyreadstat.", "Install rocaudit[stat-files], or export the table as CSV."
        ) from None

    def read(**options: Any) -> Any:
        stream.seek(0)
        try:
            reader = getattr(pyreadstat, _STATISTICAL[format])
            return reader(stream, output_format="dict", encoding=request.encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise damaged(f"{format} file", error, "Export it again, or name its encoding with --encoding.") from None

    metadata = read(metadataonly=True)[1]
    header = metadata.column_names
    names = {name: header[position] for name, position in request.locate(header, "the file").items()}
    unused = [header[position] for position in request.unused_subjects(header).values()]
    cells = read(usecols=list({*names.values(), *unused}))[0]
    columns = {
        name: _as_meant(series_of(name, cells[column]), column, format, metadata) for name, column in names.items()
    }
    batches = one_batch(columns, plain_columns({name: cells[name] for name in unused}))
    return Contents(format, batches, encoding=request.encoding or metadata.file_encoding)


def _as_meant(cells: pl.Series, column: str, format: str, metadata: Any) -> pl.Series:
    """pyreadstat widens every number to a double, and leaves months and quarters as counts from 1960."""
    if not cells.dtype.is_numeric():
        return cells
    shown_as = metadata.original_variable_types.get(column) or ""
    if format == "dta" and (unit := re.match("%-?t([mq])", shown_as)):
        per_year, mark = (12, "-") if unit[1] == "m" else (4, "Q")
        steps = cells.cast(pl.Int64, strict=False)
        return (1960 + steps // per_year).cast(pl.String) + mark + (steps % per_year + 1).cast(pl.String)
    if metadata.readstat_variable_types[column] == "float":
        return cells.cast(pl.Float32)
    if format in ("xpt", "sas7bdat"):
        if re.match(_SAS_PERIODS, shown_as):
            return (cells.cast(pl.Int32, strict=False) - _DAYS_FROM_1960_TO_1970).cast(pl.Date)
        if 1 < (width := metadata.variable_storage_width[column]) < 8:
            return pl.Series(_before_truncation(cells.cast(pl.Float64).to_numpy(), width, format))
    return cells


def _before_truncation(values: Floats, width: int, format: str) -> Floats:
    """The shortest decimals that SAS would cut to these values, when it keeps only `width` of their 8 bytes."""
    size = np.abs(values)
    exponent = np.frexp(size)[1]
    # A transport file holds IBM's floats, with one byte for the sign and a power of 16.
    last_bit = -(-exponent // 4) * 4 - 8 * (width - 1) if format == "xpt" else exponent - (8 * width - 11)
    restored, pending = size.copy(), size > 0
    for decimals in range(16):
        shorter = np.round(size + np.ldexp(0.5, last_bit), decimals)
        fits = pending & (size % 1 > 0) & (size <= shorter) & (shorter < size + np.ldexp(1.0, last_bit))
        restored[fits] = shorter[fits]
        pending &= ~fits
    return np.copysign(restored, values)
