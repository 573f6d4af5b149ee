"""Runs kits, each from a scratch copy of its own bytes, in warm child processes.

`service` has the functions below, and lends each call a `KitRunner` from `runner`. The kit runs in
`child`, inside a Python worker or Blender, or as an outside `command`. `values` applies a spec to
the kit's knobs, `ranges` tries their ends, and `explain` turns a kit's exception into one line.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stepseal.generate.runner import KitRunner
    from stepseal.generate.service import (
        build_model,
        check_spec,
        describe_kit,
        kit_sources,
        load_kit,
        outside_versions,
    )

__all__ = [
    "KitRunner",
    "build_model",
    "check_spec",
    "describe_kit",
    "kit_sources",
    "load_kit",
    "outside_versions",
]


def __getattr__(name: str) -> Any:
    # Lazy, because Blender's own Python imports this package and has none of our dependencies.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("stepseal.generate.service"), name)
