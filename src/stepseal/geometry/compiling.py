"""How inner loops are compiled. They allocate nothing: callers pass in their scratch arrays.

Without reference counts they compile and run much faster. numba's cache watches only a kernel's
own file, so after editing a routine that another file calls, delete this folder's `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

from numba import njit, types
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.typing.templates import infer_global

Function = Callable[..., Any]

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_routines: list[Any] = []  # numba holds them only weakly


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba's own first imports its whole compiler, which takes longer than a small build."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Any:
    """Called from Python, and cached on disk."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return compiled


def routine(function: Function) -> Any:
    """Called from kernels, so it needs no wrapper, which would take longer to compile than it does.

    `register_jitable` would compile it again for each kind of caller.
    """
    _routines.append(njit(no_cpython_wrapper=True, **_OPTIONS)(function))
    infer_global(function, types.Dispatcher(_routines[-1]))
    return function
