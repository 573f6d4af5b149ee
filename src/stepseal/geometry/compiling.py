"""How inner loops are compiled. They allocate nothing: callers pass in their scratch arrays.

Without reference counts they compile and run much faster. numba's cache watches only a kernel's
own file, so after editing a routine that another file calls, delete this folder's `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable

Decorator = Callable[[Callable[..., Any]], Any]

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Called from Python, and cached on disk.
kernel: Decorator = njit(cache=True, nogil=True, **_OPTIONS)
# Called from kernels, so it needs no wrapper, which would take longer to compile than it does.
routine: Decorator = register_jitable(**_OPTIONS)
