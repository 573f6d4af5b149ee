"""Fixes to joints, weights and bind matrices. They do to the file what an engine does on import."""

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.transforms import Floats, inner
from stepseal.gltf.accessors import DTYPES
from stepseal.gltf.repair.draft import Draft, Json
from stepseal.gltf.repair.values import ROUNDING, flagged
from stepseal.gltf.validate import Issue
from stepseal.gltf.validate.weights import misweighted


def binds(draft: Draft, issues: list[Issue]) -> None:
    for index, rows in flagged(draft, issues):
        last_row = np.array([0, 0, 0, 1])
        rows[(np.abs(rows[:, 3::4] - last_row) <= ROUNDING).all(axis=1), 3::4] = last_row
        draft.store(index, rows)


def influences(draft: Draft, issues: list[Issue]) -> None:
    available: dict[int, int] = {}
    for node in draft.document["nodes"]:
        if "skin" in node and "mesh" in node:
            count = len(draft.asset.item("skins", node["skin"])["joints"])
            available[node["mesh"]] = min(count, available.get(node["mesh"], count))
    for mesh, primitive in draft.primitives():
        if mesh in available and "JOINTS_0" in primitive["attributes"]:
            _fix_primitive(draft, primitive["attributes"], available[mesh])


def _fix_primitive(draft: Draft, attributes: Json, available: int) -> None:
    sets = range(sum(name.startswith("JOINTS_") for name in attributes))
    indices = [attributes[f"{kind}_{number}"] for kind in ("JOINTS", "WEIGHTS") for number in sets]
    columns = [rows for index in indices if (rows := draft.rows(index)) is not None]
    types = {
        draft.asset.item("accessors", index)["componentType"] for index in indices[len(sets) :]
    }
    if len(columns) < len(indices) or len(types) > 1:
        return
    dtype = np.dtype(DTYPES[types.pop()])
    joints, weights = np.split(np.hstack(columns), 2, axis=1)
    # No fix is sure for a vertex that follows nothing, or a joint that doesn't exist.
    fixable = (weights.max(axis=1) > 0) & (weights >= -ROUNDING).all(axis=1)
    fixable &= ((joints < available) | (weights == 0)).all(axis=1) & np.isfinite(weights).all(
        axis=1
    )
    used = np.where(weights != 0, joints, -1 - np.arange(joints.shape[1]))
    is_wrong = (np.diff(np.sort(used, axis=1), axis=1) == 0).any(axis=1)
    is_wrong |= ((joints >= available) | (weights < 0)).any(axis=1)
    rows = fixable & (is_wrong | misweighted(weights, weights > 0))
    merged = _merged(joints[rows], np.maximum(weights[rows], 0))
    weights[rows] = _adding_to_one(merged, 0 if dtype.kind == "f" else np.iinfo(dtype).max)
    joints[rows] *= weights[rows] > 0
    for index, values in zip(
        indices, np.split(np.hstack([joints, weights]), len(indices), axis=1), strict=True
    ):
        draft.store(index, values)


def _merged(joints: NDArray, weights: Floats) -> Floats:
    """A joint's first place takes all its weight."""
    for later in range(1, joints.shape[1]):
        for first in range(later):
            same = (joints[:, first] == joints[:, later]) & (weights[:, first] > 0)
            weights[same, first] += weights[same, later]
            weights[same, later] = 0
    return weights


def _adding_to_one(weights: Floats, steps: int) -> Floats:
    """Stored as integers, the largest weight takes up what rounding to `steps` loses."""
    ones = np.ones(weights.shape[1])
    weights = weights / inner(weights, ones)[:, None]
    if not steps:
        return weights
    whole = np.rint(weights * steps)
    whole[np.arange(len(whole)), whole.argmax(axis=1)] += steps - inner(whole, ones)
    return whole / steps
