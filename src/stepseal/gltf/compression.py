"""Draco, meshopt and quantization."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.transforms import normalised
from stepseal.gltf.accessors import check_unpacked, dequantise
from stepseal.gltf.faults import Undecodable

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_QUANTISABLE = ("POSITION", "NORMAL", "TANGENT", "TEXCOORD_")


def decode_meshopt(data: memoryview, rules: Mapping[str, Any]) -> memoryview:
    import meshopt

    count, stride, mode = int(rules["count"]), int(rules["byteStride"]), rules["mode"]
    check_unpacked(count * stride)
    try:
        values = meshopt.decode_gltf_buffer(bytes(data), count, stride, mode, rules.get("filter"))
    except Exception as fault:  # the library documents no exception types
        raise Undecodable(f"its meshopt data is damaged ({fault})") from None
    if mode != "ATTRIBUTES":
        values = values.astype(f"<u{stride}")
    return memoryview(values.tobytes())


def decode_draco(data: memoryview, ids: Mapping[str, int]) -> tuple[dict[str, NDArray], NDArray]:
    """The attributes by name, and the indices of the faces."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except Exception as fault:  # the library's exceptions share no base
        raise Undecodable(f"its Draco data is damaged ({fault})") from None
    found = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    if missing := [name for name, id_ in ids.items() if found.get(id_) is None]:
        raise Undecodable(f"its Draco data holds no {missing[0]}")
    attributes = {name: np.asarray(found[id_]) for name, id_ in ids.items()}
    _undo_rounding(attributes)
    return attributes, np.asarray(getattr(mesh, "faces", ()), np.int64).reshape(-1)


def _undo_rounding(attributes: dict[str, NDArray]) -> None:
    """Draco's rounding breaks glTF's rules on unit vectors, colours and sums of weights."""
    floats = {name: values for name, values in attributes.items() if values.dtype.kind == "f"}
    weights = [name for name in sorted(floats) if name.startswith("WEIGHTS_")]
    total = sum(floats[name].astype(np.float64).sum(axis=1, keepdims=True) for name in weights)
    for name, values in floats.items():
        if name in weights:
            attributes[name] = values / np.where(total > 0, total, 1)
        elif name in ("NORMAL", "TANGENT"):
            attributes[name] = _unit(values)
        elif name.startswith("COLOR_"):
            attributes[name] = np.clip(values, 0, 1)


def is_quantised(name: str, values: NDArray, normalized: bool) -> bool:
    """Whether only KHR_mesh_quantization allows this attribute its type."""
    if name.startswith("TEXCOORD_") and normalized:
        return values.dtype.kind == "i"
    return values.dtype.kind != "f" and name.startswith(_QUANTISABLE)


def unquantised(name: str, values: NDArray, normalized: bool) -> NDArray:
    floats = dequantise(values, normalized)
    return _unit(floats) if name in ("NORMAL", "TANGENT") else floats


def _unit(directions: NDArray) -> NDArray:
    """Normals, or tangents with their sign."""
    sign = np.where(directions[:, 3:] < 0, -1.0, 1.0)
    return np.hstack([normalised(directions[:, :3].astype(np.float64)), sign])
