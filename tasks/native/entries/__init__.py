"""One module for each folder of kernels/ that the library holds, with the same name.

A module has `CONSTANTS`, and functions that `@entry` gives a C prototype. C gets both from
`<name>_kernel.h`. An entry only wraps pointers as arrays and calls the kernel.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import cfunc, types

_TYPES = {
    "void": types.void,
    "float": types.float32,
    "double": types.float64,
    **{
        f"{sign}int{bits}_t": getattr(types, f"{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
}


class Entry(NamedTuple):
    name: str
    prototype: str
    compiled: Any


def entry(result: str, parameters: str) -> Callable[[Callable[..., Any]], Entry]:
    """Compile a function for C, as in `@entry("void", "const float *values, int64_t count")`."""
    declarations = [each.strip() for each in parameters.split(",")]
    signature = _TYPES[result](*map(_type_of, declarations))

    def compile_function(function: Callable[..., Any]) -> Entry:
        prototype = f"{result} {function.__name__}({', '.join(declarations)});"
        return Entry(function.__name__, prototype, cfunc(signature, error_model="numpy")(function))

    return compile_function


def _type_of(declaration: str) -> Any:
    scalar = _TYPES[re.split(r"[ *]", declaration.removeprefix("const "))[0]]
    return types.CPointer(scalar) if "*" in declaration else scalar
