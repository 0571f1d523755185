"""Compiled templates, kept between runs as Python keeps compiled modules. Compiling takes longer than rendering."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache
from jinja2.bccache import Bucket

import rocaudit


class Compiled(FileSystemBytecodeCache):
    """In memory too, for an installation that is read-only. A user's own templates are kept only there."""

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder), f"%s.{rocaudit.__version__}.jinja")
        self._latest: dict[str, Bucket] = {}
        self._of_users: set[str] = set()

    def get_bucket(self, environment: Environment, name: str, filename: str | None, source: str) -> Bucket:
        bucket = Bucket(None, self.get_cache_key(name, filename), self.get_source_checksum(source))  # type: ignore[arg-type]
        if (known := self._latest.get(bucket.key)) and known.checksum == bucket.checksum:
            return known
        self._latest[bucket.key] = bucket
        if filename:
            with suppress(Exception):  # A damaged file is compiled afresh.
                self.load_bytecode(bucket)
        else:
            self._of_users.add(bucket.key)
        return bucket

    def set_bucket(self, bucket: Bucket) -> None:
        if bucket.key not in self._of_users:
            with suppress(OSError):
                Path(self.directory).mkdir(exist_ok=True)
                self.dump_bytecode(bucket)


COMPILED = Compiled(Path(str(files("rocaudit.templates")), "__pycache__"))
