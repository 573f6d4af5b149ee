"""The numbers in the buffers: finite, within their bounds, and fit for their use."""

from collections.abc import Callable

import numpy as np

from stepseal.gltf.validate.elements import Batch, as_fractions, batches, describe, sparse_places
from stepseal.gltf.validate.nodes import UNIT_QUATERNION
from stepseal.gltf.validate.state import Validation
from stepseal.gltf.validate.weights import check_weights

UNIT_VECTOR = 0.00674  # how far from 1 a length may be: the error of storing it in bytes

_SIDES = {
    "min": (
        np.fmin,  # passes over NaN, which has its own code
        np.less,
        "below",
        "ACCESSOR_MIN_MISMATCH",
        "ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND",
    ),
    "max": (
        np.fmax,
        np.greater,
        "above",
        "ACCESSOR_MAX_MISMATCH",
        "ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND",
    ),
}


def check_values(model: Validation) -> None:
    with np.errstate(all="ignore"):
        for index, accessor in enumerate(model.all("accessors")):
            if accessor.get("sparse") and accessor.get("componentType"):
                _check_sparse(model, index, accessor.get("count"))
        for batch, rules in batches(model):
            check_batch(batch, rules)
        check_weights(model)


def check_batch(batch: Batch, rules: tuple[str, ...]) -> None:
    if batch.rows.dtype.kind == "f":
        batch.flag(~np.isfinite(batch.rows), "ACCESSOR_INVALID_FLOAT", "holds NaN or infinity")
    for side in _SIDES:
        _check_bound(batch, side)
    for rule in rules:
        RULES[rule](batch)


def _check_sparse(model: Validation, index: int, count: int | None) -> None:
    places = sparse_places(model, index)
    if places is None or count is None:
        return
    for wrong, code, cause in (
        (
            places >= count,
            "ACCESSOR_SPARSE_INDEX_OOB",
            f"lies past the accessor's {count} elements",
        ),
        (
            np.diff(places, prepend=-1) <= 0,
            "ACCESSOR_SPARSE_INDICES_NON_INCREASING",
            "fails to rise",
        ),
    ):
        if wrong.any():
            first = int(wrong.argmax())
            message = describe(places[first : first + 1], first, wrong, cause)
            model.error(code, f"/accessors/{index}/sparse/indices", message)


def _check_bound(batch: Batch, side: str) -> None:
    having = [number for number, accessor in enumerate(batch.accessors) if accessor.get(side)]
    if not having:
        return
    extreme, beyond, word, mismatch, outside = _SIDES[side]
    bounds = [batch.accessors[number][side] for number in having]
    declared = np.array(bounds, np.float64).astype(batch.rows.dtype)
    actual = extreme.reduceat(batch.rows, batch.starts)[having]
    for row in np.flatnonzero((actual != declared).any(axis=1)):
        pointer = f"/accessors/{batch.members[having[row]]}/{side}"
        found = ", ".join(map(str, actual[row]))
        batch.model.error(mismatch, pointer, f"it says {bounds[row]}, and the data [{found}]")
        if beyond(actual[row], declared[row]).any():
            batch.model.error(outside, pointer, f"some elements lie {word} it")


def _not_unit(rows: np.ndarray, tolerance: float) -> np.ndarray:
    squares = as_fractions(rows)
    squares *= squares
    lengths = np.sqrt(sum(squares[:, column] for column in range(rows.shape[1])))
    return np.abs(lengths - 1) > tolerance


def _normals(batch: Batch) -> None:
    wrong = _not_unit(batch.rows[:, :3], UNIT_VECTOR)
    batch.flag(wrong, "ACCESSOR_VECTOR3_NON_UNIT", "has a length other than 1")


def _tangents(batch: Batch) -> None:
    _normals(batch)
    wrong = np.abs(as_fractions(batch.rows[:, 3])) != 1
    batch.flag(wrong, "ACCESSOR_INVALID_SIGN", "ends in neither 1 nor -1")


def _colours(batch: Batch) -> None:
    if batch.rows.dtype.kind == "f":
        wrong = (batch.rows < 0) | (batch.rows > 1)
        batch.flag(wrong, "ACCESSOR_NON_CLAMPED", "lies outside 0 to 1")


def _indices(batch: Batch) -> None:
    values = batch.rows[:, 0]
    restart = np.iinfo(values.dtype).max
    ends = [min(batch.model.vertex_counts[index], 2**32) for index in batch.members]
    if (np.maximum.reduceat(values, batch.starts) < np.minimum(ends, restart)).all():
        return
    cause = "points past the last vertex"
    batch.flag(values >= np.repeat(ends, batch.counts), "ACCESSOR_INDEX_OOB", cause)
    cause = "holds the value that restarts a strip on a GPU"
    batch.flag(values == restart, "ACCESSOR_INDEX_PRIMITIVE_RESTART", cause)


def _times(batch: Batch) -> None:
    times = batch.rows[:, 0]
    batch.flag(times < 0, "ACCESSOR_ANIMATION_INPUT_NEGATIVE", "lies before time 0")
    stalled = np.zeros(len(times), bool)
    stalled[1:] = (times[1:] <= times[:-1]) & (times[1:] >= 0)
    stalled[batch.starts] = False
    batch.flag(stalled, "ACCESSOR_ANIMATION_INPUT_NON_INCREASING", "fails to follow the key before")


def _rotations(batch: Batch, values: np.ndarray | bool = True) -> None:
    code = "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"
    batch.flag(_not_unit(batch.rows, UNIT_QUATERNION) & values, code, "has a length other than 1")


def _cubic_rotations(batch: Batch) -> None:
    """Each key is a tangent, a value and a tangent; only the value is a rotation."""
    positions = np.arange(len(batch.rows)) - np.repeat(batch.starts, batch.counts)
    _rotations(batch, positions % 3 == 1)


def _binds(batch: Batch) -> None:
    wrong = batch.rows[:, 3::4] != (0, 0, 0, 1)
    batch.flag(wrong, "ACCESSOR_INVALID_IBM", "has a last row other than 0, 0, 0, 1")


RULES: dict[str, Callable[[Batch], None]] = {
    "normal": _normals,
    "tangent": _tangents,
    "colour": _colours,
    "indices": _indices,
    "times": _times,
    "rotations": _rotations,
    "cubic rotations": _cubic_rotations,
    "binds": _binds,
}
