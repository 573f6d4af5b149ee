"""Turning a malformed document into one clear line. Step 8 says exactly what is wrong with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from stepseal.gltf.container import GltfError

_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


class Undecodable(Exception):
    """The cause alone; `reading` adds the file, the place and the fix."""


@contextmanager
def reading(entry: str, what: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (Undecodable, FileNotFoundError) as fault:
        raise _fault(entry, what, str(fault)) from None
    except _MALFORMED as fault:
        cause = f"{fault} is missing" if isinstance(fault, KeyError) else "it is malformed"
        raise _fault(entry, what, cause) from fault


def _fault(entry: str, what: str, cause: str) -> GltfError:
    return GltfError(
        code="UNDECODABLE",
        message=f"{entry}: {what} can't be read: {cause}; export the model again",
    )


def item(holder: Mapping[str, Any], kind: str, index: Any) -> Any:
    """`holder[kind][index]`, refusing the indices that Python would forgive."""
    items = holder.get(kind, ())
    if isinstance(index, bool) or index != int(index) or not 0 <= index < len(items):
        raise Undecodable(f"{kind}[{index}] does not exist")
    return items[int(index)]


def extension(holder: Mapping[str, Any], name: str) -> Any:
    return holder.get("extensions", {}).get(name)
