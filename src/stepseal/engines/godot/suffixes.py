"""The endings of names that Godot's importer acts on, such as -col and _loop."""

from collections.abc import Iterable
from typing import NamedTuple

from stepseal.engines.godot.adapter import Dialect


class Effect(NamedTuple):
    words: str
    needs_mesh: bool = True
    drops_mesh: bool = False
    drops_branch: bool = False
    adds: str = ""  # the path of the nodes that it puts below the node
    wraps: bool = False  # whether a new node takes its place, and holds it


_BODY = "StaticBody3D/CollisionShape3D"
EFFECTS = {
    "noimp": Effect("leave it out, with all under it", False, True, True),
    "occ": Effect("also make it an occluder"),
    "occonly": Effect("turn it into an occluder, which isn't drawn", True, True, True),
    "navmesh": Effect("turn it into a navigation mesh, which isn't drawn", drops_mesh=True),
    "colonly": Effect(
        "turn it into a collision shape, which isn't drawn",
        drops_mesh=True,
        adds="CollisionShape3D",
    ),
    "convcolonly": Effect(
        "turn it into a convex collision shape, which isn't drawn",
        drops_mesh=True,
        adds="CollisionShape3D",
    ),
    "rigid": Effect("turn it into a rigid body", adds="CollisionShape3D", wraps=True),
    "col": Effect("give it a static collision shape", adds=_BODY),
    "convcol": Effect("give it a static convex collision shape", adds=_BODY),
    "vehicle": Effect("turn it into a physics vehicle", False, wraps=True),
    "wheel": Effect("turn it into a physics wheel", False, wraps=True),
}
ON_MESH_NAMES = ("col", "convcol", "occ")
_MOST_WARNINGS = 8


def without(name: str, suffix: str, dialect: Dialect) -> str | None:
    """The name with the suffix taken out; None if it doesn't have it."""
    stem = name.rstrip(dialect.padding)
    if f"${suffix}" in stem.lower():
        return name.replace(f"${suffix}", "")
    if stem.lower().endswith((f"-{suffix}", f"_{suffix}")):
        return stem[: -len(suffix) - 1] + name[len(stem) :]
    return None


def warning(kind: str, name: str, suffix: str, effect: str) -> str:
    return (
        f"the {kind} {name} has the suffix {suffix}, so Godot will {effect}; "
        "rename it if that isn't meant"
    )


def few(warnings: Iterable[str]) -> list[str]:
    """A level may hold hundreds. Each different suffix is still told once."""
    kept: list[str] = []
    suffixes, skipped = set(), 0
    for each in dict.fromkeys(warnings):
        suffix = each.rpartition(" has the suffix ")[2].partition(",")[0]
        if len(kept) < _MOST_WARNINGS or suffix not in suffixes:
            kept.append(each)
            suffixes.add(suffix)
        else:
            skipped += 1
    return kept + [f"{skipped:,} more names have those suffixes"] * bool(skipped)
