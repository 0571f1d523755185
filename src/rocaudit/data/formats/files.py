"""Open a file, tell its format from its first bytes, and hash it."""

import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from rocaudit.data.formats.contents import Contents
from rocaudit.data.formats.delimited import read_delimited
from rocaudit.data.formats.json_lines import read_json_lines
from rocaudit.data.formats.text import as_text_stream
from rocaudit.data.formats.typed import read_columnar, read_statistical
from rocaudit.data.request import Request
from rocaudit.errors import InputError, quoted

STANDARD_INPUT = "-"
_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "arrow": rb"ARROW1\x00",
    "arrow stream": rb"\xff\xff\xff\xff",
    "ods": rb"PK\x03\x04.*opendocument",
    "xlsx": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "xpt": rb"HEADER RECORD\*{7}LIB",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}


class OpenFile(NamedTuple):
    name: str
    sha256: Future[str]
    contents: Contents


def from_home(path: str | os.PathLike[str]) -> Path:
    """With a leading `~` expanded. `Path.expanduser` would raise for a name such as `~scores.csv`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def open_file(path: Path, request: Request) -> Iterator[OpenFile]:
    """The contents are read as they are used, so their faults surface in the caller's block."""
    # A name from an older system may have bytes that are not UTF-8, which no document can hold.
    name = "standard input" if str(path) == STANDARD_INPUT else os.fsencode(path.name).decode(errors="replace")
    try:
        with ExitStack() as stack:
            reopen = _opener(path)
            stream = stack.enter_context(reopen())
            pool = stack.enter_context(ThreadPoolExecutor())
            sha256 = pool.submit(_sha256, reopen)
            if _first_bytes(stream).startswith(b"\x1f\x8b"):
                stream = cast(BinaryIO, stack.enter_context(gzip.GzipFile(fileobj=stream)))
                if _binary_format(stream):
                    # These readers would go round the decompressor, to the file itself.
                    stream = io.BytesIO(stream.read())
            yield OpenFile(name, sha256, _contents(stream, path, request, stack, pool))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"The compressed file {quoted([name])} is damaged or cut short.", "Copy it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {quoted([path])}: {error.strerror or error}.", "Check the path.") from None
    except UnicodeError as error:
        raise InputError(
            f"{quoted([name])} is not {getattr(error, 'encoding', request.encoding)} text throughout.",
            "Name its encoding with --encoding, or save it as UTF-8.",
        ) from None


def _opener(path: Path) -> Callable[[], BinaryIO]:
    """A way to read the bytes more than once, which a pipe does not allow by itself."""
    if str(path) == STANDARD_INPUT:
        return partial(io.BytesIO, sys.stdin.buffer.read())
    if path.is_file():
        return lambda: path.open("rb")
    return partial(io.BytesIO, path.read_bytes())


def _sha256(reopen: Callable[[], BinaryIO]) -> str:
    with reopen() as stream:
        return hashlib.file_digest(cast(io.BytesIO, stream), "sha256").hexdigest()


def _contents(stream: BinaryIO, path: Path, request: Request, stack: ExitStack, pool: Executor) -> Contents:
    format = _binary_format(stream)
    if format in ("xlsx", "xls", "ods"):
        from rocaudit.data.formats.sheets import read_workbook

        return read_workbook(stream.read(), format, request)
    if format in ("parquet", "arrow", "arrow stream"):
        return read_columnar(stream, format, request)
    if format:
        return read_statistical(stream, format, request)
    text = stack.enter_context(as_text_stream(stream, request.encoding))
    is_json = re.match(r'[\s\ufeff]*(\[\s*)?\{\s*["}]', text.read(1024)) or {".jsonl", ".ndjson"} & set(path.suffixes)
    text.seek(0)
    return read_json_lines(text, request) if is_json else read_delimited(text, request, pool)


def _binary_format(stream: BinaryIO) -> str | None:
    first = _first_bytes(stream)
    return next((format for format, start in _SIGNATURES.items() if re.match(start, first, re.DOTALL)), None)


def _first_bytes(stream: BinaryIO) -> bytes:
    stream.seek(0)
    first = stream.read(128)
    stream.seek(0)
    return first
