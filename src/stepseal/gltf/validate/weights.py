"""Skin weights: each vertex names real joints, once each, with weights that add up to 1."""

from collections.abc import Callable

import numpy as np

from stepseal.gltf.validate.elements import as_fractions, by_row, describe, read_rows
from stepseal.gltf.validate.meshes import set_count
from stepseal.gltf.validate.state import UBYTE, USHORT, Json, Validation, children

_SLACK_PER_WEIGHT = 2e-7


def check_weights(model: Validation) -> None:
    fewest_joints: dict[int, int] = {}
    for node in model.all("nodes"):
        joints = len(model.at("skins", node.get("skin")).get("joints") or ())
        if joints and node.get("mesh") is not None:
            fewest_joints[node["mesh"]] = min(joints, fewest_joints.get(node["mesh"], joints))
    done = set()
    for mesh, joints in fewest_joints.items():
        for pointer, primitive in children(
            model.at("meshes", mesh), "primitives", f"/meshes/{mesh}"
        ):
            sets = _sets(primitive, "JOINTS"), _sets(primitive, "WEIGHTS")
            if (sets, joints) not in done:
                done.add((sets, joints))
                _check_primitive(model, *sets, joints, f"{pointer}/attributes")


def _sets(primitive: Json, semantic: str) -> tuple[int | None, ...]:
    count = set_count(primitive, semantic)
    return tuple(primitive["attributes"][f"{semantic}_{number}"] for number in range(count))


def _side_by_side(
    model: Validation, indices: tuple[int | None, ...], convert: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray | None:
    parts: list[np.ndarray] = []
    for index in indices:
        rows = None if index is None else read_rows(model, index)
        if rows is None or rows.shape[1] != 4 or (parts and len(rows) != len(parts[0])):
            return None
        parts.append(convert(rows))
    return np.hstack(parts) if parts else None


def _check_primitive(
    model: Validation,
    joint_sets: tuple[int | None, ...],
    weight_sets: tuple[int | None, ...],
    available: int,
    pointer: str,
) -> None:
    kinds = {model.at("accessors", index).get("componentType") for index in joint_sets}
    if len(joint_sets) != len(weight_sets) or not kinds <= {UBYTE, USHORT}:
        return
    joints = _side_by_side(model, joint_sets, lambda rows: rows.astype(np.int32))
    weights = _side_by_side(model, weight_sets, as_fractions)
    if joints is not None and weights is not None and joints.shape == weights.shape:
        check_influences(model, joints, weights, available, pointer)


def _repeats(joints: np.ndarray) -> np.ndarray:
    """Marks each joint that its row has named before. -1 is no joint."""
    order = np.argsort(joints, axis=1, kind="stable")
    ordered = np.take_along_axis(joints, order, axis=1)
    again = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)
    repeats = np.zeros(joints.shape, bool)
    np.put_along_axis(repeats, order[:, 1:], again, axis=1)
    return repeats


def check_influences(
    model: Validation, joints: np.ndarray, weights: np.ndarray, available: int, pointer: str
) -> None:
    def flag(
        wrong: np.ndarray, rows: np.ndarray, code: str, cause: str, warn: bool = False
    ) -> None:
        if wrong.any():
            wrong = by_row(wrong)
            first = int(wrong.argmax())
            report = model.warn if warn else model.error
            report(code, pointer, describe(rows[first], first, wrong, cause))

    flag(
        joints >= available,
        joints,
        "ACCESSOR_JOINTS_INDEX_OOB",
        f"names a joint past the skin's {available}",
    )
    real = joints < available
    used = real & (weights != 0)
    idle = real & ~used & (joints != 0)
    flag(idle, joints, "ACCESSOR_JOINTS_USED_ZERO_WEIGHT", "names a joint of no weight", warn=True)
    twice = _repeats(np.where(used, joints, -1))
    flag(twice, joints, "ACCESSOR_JOINTS_INDEX_DUPLICATE", "names a joint twice")
    flag(used & (weights < 0), weights, "ACCESSOR_WEIGHTS_NEGATIVE", "holds a negative weight")
    counted = used & ~twice & ~(weights < 0)
    cause = "has weights that don't add up to 1 (normalize them before export)"
    flag(misweighted(weights, counted), weights, "ACCESSOR_WEIGHTS_NON_NORMALIZED", cause)


def misweighted(weights: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Marks each vertex whose counted weights don't add up to 1."""
    total = np.zeros(len(weights), np.float32)
    for column in np.where(counted, weights, 0).T:  # in single precision, as a GPU adds them
        total = (total + column).astype(np.float32)
    slack = counted.sum(axis=1) * _SLACK_PER_WEIGHT
    return np.asarray(np.abs(total.astype(np.float64) - 1) > slack)
