"""Writing glTF. The same calls always give the same bytes."""

import hashlib
import json
import posixpath
import struct
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from stepseal.errors import StepsealError
from stepseal.gltf.accessors import DTYPES, SHAPES, padded
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.primitive import Primitive

VERTICES, INDICES = 34962, 34963

_COMPONENT_TYPES = {np.dtype(dtype): code for code, dtype in DTYPES.items()}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 9: "MAT3", 16: "MAT4"}


class Writer:
    """Fill in `document`, with `add` and the methods that store data. Equal data is stored once."""

    def __init__(self, document: dict[str, Any] | None = None, binary: bytes = b"") -> None:
        self.document: dict[str, Any] = document or {"asset": {"version": "2.0"}}
        self._binary = bytearray(binary)
        self._stored: dict[tuple, int] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        """Append to a top-level list such as "nodes", and give the index."""
        self.document.setdefault(kind, []).append(entry)
        return len(self.document[kind]) - 1

    def view(self, data: bytes, target: int | None = None, stride: int | None = None) -> int:
        self._binary += bytes(-len(self._binary) % 4)
        entry = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)}
        entry |= {key: n for key, n in (("target", target), ("byteStride", stride)) if n}
        self._binary += data
        return self.add("bufferViews", entry)

    def accessor(
        self,
        values: NDArray,
        *,
        target: int | None = None,
        normalized: bool = False,
        bounds: bool = False,
        kind: str | None = None,
    ) -> int:
        """Store (count,) or (count, components); a matrix is a row, in column order.

        Floats become float32. Positions and animation times need `bounds`.
        """
        if values.dtype.kind == "f":
            values = values.astype("<f4", copy=False) + np.float32(0)  # no -0
        rows = np.ascontiguousarray(values).reshape(len(values), -1)
        kind = kind or _TYPES[rows.shape[1]]
        entry: dict[str, Any] = {
            "componentType": _COMPONENT_TYPES[rows.dtype],
            "count": len(rows),
            "type": kind,
        }
        if normalized and rows.dtype.kind != "f":
            entry["normalized"] = True
        if bounds:
            entry["min"] = [column.min().item() for column in rows.T]
            entry["max"] = [column.max().item() for column in rows.T]
        key = (hashlib.sha256(rows.data).digest(), repr(entry), target)
        if key not in self._stored:
            data, stride = _laid_out(rows, SHAPES[kind][0], target)
            entry["bufferView"] = self.view(data, target, stride)
            self._stored[key] = self.add("accessors", entry)
        return self._stored[key]

    def attribute(self, name: str, values: NDArray, normalized: bool = False) -> int:
        return self.accessor(
            values, target=VERTICES, normalized=normalized, bounds=name == "POSITION"
        )

    def indices(self, indices: NDArray) -> int:
        dtype = "<u2" if indices.max() < 0xFFFF else "<u4"  # 0xFFFF means a restart
        return self.accessor(indices.reshape(-1).astype(dtype), target=INDICES)

    def primitive(self, primitive: Primitive) -> dict[str, Any]:
        """Store the data, and give the entry for a mesh's list of primitives."""
        entry: dict[str, Any] = {
            "attributes": {
                name: self.attribute(name, values, name in primitive.normalized)
                for name, values in sorted(primitive.attributes.items())
            },
            "indices": self.indices(primitive.triangles),
        }
        if primitive.targets:
            entry["targets"] = [
                {name: self.attribute(name, moves) for name, moves in sorted(target.items())}
                for target in primitive.targets
            ]
        return entry

    def image(self, data: bytes, mime_type: str = "image/png") -> int:
        return self.add("images", {"bufferView": self.view(data), "mimeType": mime_type})

    def glb(self) -> bytes:
        text = self._json({}, separators=(",", ":"))
        chunks = _chunk(b"JSON", text, b" ")
        if self._binary:
            chunks += _chunk(b"BIN\0", bytes(self._binary), b"\0")
        return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks

    def bundle(self, entry: str) -> Bundle:
        """One GLB, or a .gltf and its .bin if `entry` ends that way."""
        if not entry.lower().endswith(".gltf"):
            return Bundle(entry, {entry: self.glb()})
        binary = entry[: -len(".gltf")] + ".bin"
        files = {entry: self._json({"uri": quote(posixpath.basename(binary))}, indent=1) + b"\n"}
        if self._binary:
            files[binary] = bytes(self._binary)
        return Bundle(entry, files)

    def _json(self, buffer: dict[str, Any], **layout: Any) -> bytes:
        document = {key: value for key, value in self.document.items() if value != []}
        if self._binary:
            document["buffers"] = [{"byteLength": len(self._binary), **buffer}]
        try:
            text = json.dumps(
                document, sort_keys=True, allow_nan=False, ensure_ascii=False, **layout
            )
        except ValueError:
            raise StepsealError(
                "the model holds a number that is NaN or infinite; look for a division by zero"
            ) from None
        return text.encode("utf-8", "backslashreplace")  # a lone surrogate stays a JSON escape


def _laid_out(rows: NDArray, columns: int, target: int | None) -> tuple[bytes, int | None]:
    """Vertex attributes and the columns of matrices each start on a multiple of four bytes."""
    raw = rows.view(np.uint8).reshape(len(rows) * columns, -1)
    size = raw.shape[1]
    if size % 4 == 0 or (columns == 1 and target != VERTICES):
        return raw.tobytes(), None
    stride = padded(size) * columns if target == VERTICES else None
    return np.pad(raw, ((0, 0), (0, -size % 4))).tobytes(), stride


def _chunk(kind: bytes, data: bytes, fill: bytes) -> bytes:
    return struct.pack("<I", padded(len(data))) + kind + data + fill * (-len(data) % 4)
