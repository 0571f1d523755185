"""The Numba kernels. Importing this package imports Numba, so callers wait until they resample."""

import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Numba keeps the machine code beside the source or, where that is read-only, in the user's cache folder."""
    try:
        compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # Neither can be written.
        compiled = numba.njit(nogil=True, error_model="numpy")(function)
    return cast(Callable[Parameters, Result], compiled)


class _CompilationNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith(__name__):
            self.given = True
            print("Compiling the bootstrap for this machine. It takes a few seconds, once.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
