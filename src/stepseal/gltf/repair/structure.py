"""Fixes to the JSON. Each is given the errors that it is for."""

import math
from collections.abc import Iterator

from stepseal.gltf.images import mime_type
from stepseal.gltf.repair.draft import Draft
from stepseal.gltf.repair.values import ROUNDING
from stepseal.gltf.validate import Issue

# Lists that mean the same when they are left out.
_OPTIONAL_LISTS = {
    *("accessors", "animations", "buffers", "bufferViews", "cameras", "images", "materials"),
    *("meshes", "nodes", "samplers", "scenes", "skins", "textures"),
    *("extensionsUsed", "extensionsRequired", "children", "targets", "weights"),
}
_UNIT_RANGED = ("Factor", "color", "strength", "alphaCutoff")


def byte_order_mark(draft: Draft, issues: list[Issue]) -> None:
    """A draft has none."""


def empty_lists(draft: Draft, issues: list[Issue]) -> None:
    for issue in issues:
        holder, key = draft.at(issue.pointer)
        is_a_clip = issue.pointer.startswith("/animations/")  # which needs its samplers
        if key in _OPTIONAL_LISTS and holder[key] == [] and not is_a_clip:
            del holder[key]


def nulls(draft: Draft, issues: list[Issue]) -> None:
    """Not a null in place of a number, which is how JavaScript writes NaN."""
    for issue in issues:
        holder, key = draft.at(issue.pointer)
        if key in ("name", "extensions", "copyright", "generator") and holder[key] is None:
            del holder[key]


def extension_lists(draft: Draft, issues: list[Issue]) -> None:
    document = draft.document
    unlisted = [draft.at(each.pointer)[1] for each in issues if each.code == "UNDECLARED_EXTENSION"]
    if required := document.get("extensionsRequired", []):
        document["extensionsRequired"] = list(dict.fromkeys(required))
    if used := [*document.get("extensionsUsed", ()), *required, *unlisted]:
        document["extensionsUsed"] = list(dict.fromkeys(used))


def image_types(draft: Draft, issues: list[Issue]) -> None:
    for index in _indices(issues, "images"):
        if (kind := mime_type(draft.asset.image_bytes(index))) in ("image/png", "image/jpeg"):
            draft.document["images"][index]["mimeType"] = kind


def skeletons(draft: Draft, issues: list[Issue]) -> None:
    """It is only a hint: skinning uses the joints and their bind matrices."""
    for index in _indices(issues, "skins"):
        del draft.document["skins"][index]["skeleton"]


def rotations(draft: Draft, issues: list[Issue]) -> None:
    for index in _indices(issues, "nodes"):
        node = draft.document["nodes"][index]
        node["rotation"] = _unit(node["rotation"])


def factors(draft: Draft, issues: list[Issue]) -> None:
    for issue in issues:
        holder, key = draft.at(issue.pointer)
        name = issue.pointer.rstrip("/0123456789")
        if name.startswith("/nodes/") and name.endswith("/rotation"):
            holder[:] = _unit(holder)
        elif name.endswith(_UNIT_RANGED) and -ROUNDING <= holder[key] <= 1 + ROUNDING:
            holder[key] = min(max(holder[key], 0), 1)


def _unit(rotation: list[float]) -> list[float]:
    length = math.sqrt(math.fsum(value * value for value in rotation))
    return [value / length for value in rotation] if length > ROUNDING else list(rotation)


def _indices(issues: list[Issue], kind: str) -> Iterator[int]:
    steps = (issue.pointer.split("/") for issue in issues)
    return iter({int(each[2]): None for each in steps if each[1] == kind})
