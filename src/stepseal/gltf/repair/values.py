"""Fixes to numbers in the buffers. Only the elements that the validator refuses are changed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.transforms import Floats, face_areas, lengths
from stepseal.gltf.materials import texture_slots
from stepseal.gltf.primitive import TRIANGLES, triangulate
from stepseal.gltf.repair.draft import Draft, Json
from stepseal.gltf.validate import Issue
from stepseal.gltf.validate.nodes import UNIT_QUATERNION
from stepseal.gltf.validate.values import UNIT_VECTOR

ROUNDING = 1 / 255  # one step of an 8-bit colour
_NO_DIRECTION = 1e-6
# Where other values are added to these, their length sets the blend. So little doesn't show.
_BLENDED_SLACK = 0.05


def flagged(draft: Draft, issues: list[Issue]) -> Iterator[tuple[int, Floats]]:
    for index in dict.fromkeys(int(issue.pointer.split("/")[2]) for issue in issues):
        if (rows := draft.rows(index)) is not None:
            yield index, rows


def colours(draft: Draft, issues: list[Issue]) -> None:
    for index, rows in flagged(draft, issues):
        clamped = np.clip(rows, 0, 1)
        draft.store(index, np.where(np.abs(rows - clamped) <= ROUNDING, clamped, rows))


def directions(draft: Draft, issues: list[Issue]) -> None:
    """One of no length has no direction to keep, so it is replaced only where it is never seen."""
    for index, rows in flagged(draft, issues):
        name = "NORMAL" if rows.shape[1] == 3 else "TANGENT"
        users = _users(draft, name, index)
        morphs = any(name in target for user in users for target in user.get("targets", ()))
        rows[:, :3] = _unit(rows[:, :3], UNIT_VECTOR, _BLENDED_SLACK if morphs else np.inf)
        if (empty := lengths(rows[:, :3]) <= _NO_DIRECTION).any():
            for user in users:
                if name == "NORMAL" or _needs_tangents(draft, user):
                    empty &= ~_is_drawn(draft, user)
            rows[empty, :3] = (0, 1, 0) if name == "NORMAL" else (1, 0, 0)
        draft.store(index, rows)


def tangent_signs(draft: Draft, issues: list[Issue]) -> None:
    for index, rows in flagged(draft, issues):
        is_used = any(_needs_tangents(draft, user) for user in _users(draft, "TANGENT", index))
        fixable = np.abs(np.abs(rows[:, 3]) - 1) <= (_BLENDED_SLACK if is_used else np.inf)
        rows[fixable, 3] = np.where(rows[fixable, 3] < 0, -1, 1)
        draft.store(index, rows)


def rotations(draft: Draft, issues: list[Issue]) -> None:
    samplers = [each for clip in draft.document["animations"] for each in clip["samplers"]]
    cubic = {each["output"] for each in samplers if each.get("interpolation") == "CUBICSPLINE"}
    for index, rows in flagged(draft, issues):
        keys = rows[1::3] if index in cubic else rows
        keys[:] = _unit(keys, UNIT_QUATERNION, _BLENDED_SLACK if index in cubic else np.inf)
        draft.store(index, rows)


def times(draft: Draft, issues: list[Issue]) -> None:
    for index, rows in flagged(draft, issues):
        if rows[0, 0] >= -ROUNDING and (rows[1:] > 0).all():
            rows[0] = 0
            draft.store(index, rows)


def _unit(rows: Floats, tolerance: float, most: float) -> Floats:
    length = lengths(rows)
    error = np.abs(length - 1)
    # A little stricter than the validator, which rounds in another order.
    wrong = (error > 0.999 * tolerance) & (error <= most) & (length > _NO_DIRECTION)
    return rows / np.where(wrong & np.isfinite(length), length, 1)[:, None]


def _users(draft: Draft, name: str, index: int) -> list[Json]:
    return [each for _, each in draft.primitives() if each["attributes"].get(name) == index]


def _needs_tangents(draft: Draft, primitive: Json) -> bool:
    if "material" not in primitive:
        return False
    material = draft.asset.item("materials", primitive["material"])
    extensions = material.get("extensions", {})
    has_layers = any(texture_slots(extensions)) or "KHR_materials_anisotropy" in extensions
    return "normalTexture" in material or has_layers


def _is_drawn(draft: Draft, primitive: Json) -> NDArray[np.bool_]:
    """Whether each vertex is on a face with an area, in any pose."""
    asset, mode = draft.asset, primitive.get("mode", TRIANGLES)
    positions = asset.floats(primitive["attributes"]["POSITION"]).astype(np.float64)
    order = np.arange(len(positions))
    faces = triangulate(
        asset.accessor(primitive["indices"]) if "indices" in primitive else order, mode
    )
    if "targets" not in primitive and "JOINTS_0" not in primitive["attributes"]:
        faces = faces[face_areas(positions[faces]) > 0]
    return np.isin(order, faces) | (mode < TRIANGLES)
