"""The Numba kernels. Importing this package imports Numba, so callers wait until they resample."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Numba keeps the machine code beside the source or, where that is read-only, in the user's cache folder."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Neither can be written.
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Callable[Parameters, Result], compiled)


class _Cache(FunctionCache):
    """What `cache=True` sets up, except that a file left empty or short by a crash is compiled afresh."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba would first load its whole compiler. Machine code needs only the memory manager.
            rtsys.initialize(target_context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except (EOFError, pickle.UnpicklingError):
            self.flush()  # type: ignore[no-untyped-call]
            return None


class _CompilationNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith(__name__):
            self.given = True
            print("Compiling the bootstrap for this machine. It takes a few seconds, once.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
