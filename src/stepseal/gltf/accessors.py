"""The layout of accessors in bytes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.gltf.faults import Undecodable
from stepseal.gltf.limits import UNPACKED_BYTES

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
SHAPES = {  # (columns, rows)
    "SCALAR": (1, 1),
    "VEC2": (1, 2),
    "VEC3": (1, 3),
    "VEC4": (1, 4),
    "MAT2": (2, 2),
    "MAT3": (3, 3),
    "MAT4": (4, 4),
}

View = Callable[[int], tuple[memoryview, int | None]]  # index -> (bytes, stride)


def decode(accessor: Mapping[str, Any], view: View) -> NDArray:
    """(count,) for scalars, else (count, components), with matrices in column order."""
    count, shape = int(accessor["count"]), SHAPES[accessor["type"]]
    dtype = np.dtype(DTYPES[accessor["componentType"]])
    if "bufferView" in accessor:
        values = _read(accessor, view, count, dtype, shape)
    else:
        check_unpacked(count * shape[0] * shape[1] * dtype.itemsize)
        values = np.zeros((count, shape[0] * shape[1]), dtype)
    if sparse := accessor.get("sparse"):
        changed, places = int(sparse["count"]), sparse["indices"]
        rows = _read(places, view, changed, np.dtype(DTYPES[places["componentType"]]), (1, 1))
        if changed and rows.max() >= count:
            raise Undecodable("a sparse index is past its end")
        values = values.copy()
        values[rows[:, 0]] = _read(sparse["values"], view, changed, dtype, shape)
    return values[:, 0] if shape == (1, 1) else values


def check_unpacked(size: int) -> None:
    if not 0 <= size <= UNPACKED_BYTES:
        raise Undecodable(f"it unpacks to {size:,} bytes, and the limit is {UNPACKED_BYTES:,}")


def dequantise(values: NDArray, normalized: bool) -> NDArray[np.float32]:
    floats = values.astype(np.float32, copy=False)
    if normalized and values.dtype.kind in "iu":
        return np.maximum(floats / np.float32(np.iinfo(values.dtype).max), np.float32(-1))
    return floats


def padded(size: int) -> int:
    return size + -size % 4


def _read(
    place: Mapping[str, Any], view: View, count: int, dtype: np.dtype, shape: tuple[int, int]
) -> NDArray:
    data, stride = view(place["bufferView"])
    columns, rows = shape
    column = rows * dtype.itemsize if columns == 1 else padded(rows * dtype.itemsize)
    offset, stride = int(place.get("byteOffset", 0)), stride or columns * column
    end = offset + (count - 1) * stride + (columns - 1) * column + rows * dtype.itemsize
    if count < 0 or offset < 0 or stride < columns * column or end > len(data):
        raise Undecodable(f"it does not fit in bufferViews[{place['bufferView']}]")
    strides = (stride, column, dtype.itemsize)
    laid_out: NDArray = np.ndarray((count, columns, rows), dtype, data, offset, strides)
    return np.require(laid_out.reshape(count, columns * rows), requirements=["C", "A"])
