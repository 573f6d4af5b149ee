"""What differs from one Godot to the next, and what any engine reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NAME_KINDS = ("nodes", "bones", "clips", "morphs", "materials")


@dataclass(frozen=True)
class Dialect:
    """The changes that an importer makes on purpose."""

    node_name: Callable[[str], str]
    padding: str  # what may follow a suffix, as in Rock-col.001
    suffixes: tuple[str, ...]  # in the order that they are tried
    names_attachments: bool  # a joint with children also gives its name to a node
    extensions: frozenset[str]  # those that a model may require
    checks_extensions: bool  # it refuses the others itself


@dataclass(frozen=True)
class Adapter:
    dialect: Dialect
    oldest: tuple[int, ...]
    files: Mapping[str, str]  # the scratch project, but for its models and its script
    script: str  # the name of a file in this package
    import_arguments: Callable[[Path], list[str]]
    script_arguments: tuple[str, ...]
    errors_are_faults: bool  # whether an error line that names a model's file is sure to matter
    shares_materials: bool  # whether models in one folder share a material by its name


@dataclass(frozen=True)
class Arrival:
    """A model as the engine loaded it, or the `fault` that stopped it."""

    fault: str | None = None
    triangles: int = 0
    textured: int = 0  # the triangles whose material has a loaded colour texture
    names: Mapping[str, list[str]] = field(default_factory=dict)  # each of `NAME_KINDS`, sorted
    # Godot 3 doesn't report these.
    bounds: list[list[float]] | None = None  # the least corner and the most
    textures: Mapping[str, list[int]] | None = None  # each one's width and height, by name
    digest: str | None = None  # of all that Godot made
    settings: Mapping[str, Any] = field(default_factory=dict)  # the sidecar that the engine wrote
