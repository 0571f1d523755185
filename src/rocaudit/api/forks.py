"""Refusing to run where polars would hang: in a process that was forked after polars had started its threads."""

import os
from functools import cache
from threading import Thread

import polars as pl

from rocaudit.errors import InputError

_IMPORTED_IN = os.getpid()
# The query below takes milliseconds, if it ends at all.
_PATIENCE_SECONDS = 10


def check_polars_runs() -> None:
    from multiprocessing import parent_process

    may_be_forked = hasattr(os, "fork") and (parent_process() is not None or os.getpid() != _IMPORTED_IN)
    if may_be_forked and not _polars_answers(os.getpid()):
        raise InputError(
            "validate would hang in a process that was forked after polars or validate had been used: "
            "polars loses its threads there.",
            'Make the pool with multiprocessing.get_context("spawn"), or use threads.',
        )


@cache
def _polars_answers(process: int) -> bool:
    """Tried once in each process. polars has no way to restart its threads, or to ask whether they are there."""
    query = Thread(target=pl.LazyFrame({"a": [1, 2]}).group_by("a").len().collect, daemon=True)
    query.start()
    query.join(_PATIENCE_SECONDS)
    return not query.is_alive()
