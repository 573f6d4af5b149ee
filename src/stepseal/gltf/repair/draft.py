"""A model that is edited where it lies: no byte moves, and an untouched file stays as it is."""

import base64
import copy
import json
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.gltf.accessors import DTYPES
from stepseal.gltf.asset import Asset
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.compression import MESHOPT
from stepseal.gltf.container import parse
from stepseal.gltf.faults import Undecodable
from stepseal.gltf.references import decode_uri, is_data_uri

Json = dict[str, Any]

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_JSON_START = 20  # in a GLB


class Draft:
    """`asset` reads the model as it was. Edit `document`, and `store` accessors' new values."""

    def __init__(self, bundle: Bundle) -> None:
        data = bundle.data.removeprefix(_BYTE_ORDER_MARK)
        self.asset = Asset(Bundle(bundle.entry, {**bundle.files, bundle.entry: data}))
        self.document: Json = copy.deepcopy(self.asset.document)
        self._buffers: dict[int, bytearray] = {}
        self._stored: dict[int, NDArray] = {}

    def primitives(self) -> Iterator[tuple[int, Json]]:
        for index, mesh in enumerate(self.document.get("meshes", ())):
            for primitive in mesh["primitives"]:
                yield index, primitive

    def at(self, pointer: str) -> tuple[Any, Any]:
        """The list or object that holds what a JSON pointer names, and its key there."""
        holder, key = {"": self.document}, ""
        for step in pointer.split("/")[1:]:
            holder = holder[key]
            step = step.replace("~1", "/").replace("~0", "~")
            key = int(step) if isinstance(holder, list) else step  # type: ignore[assignment]
        return holder, key

    def rows(self, index: int) -> NDArray[np.float64] | None:
        """An accessor's elements, with normalized integers as fractions. None if compressed."""
        accessor = self.asset.item("accessors", index)
        if "bufferView" in accessor:
            view = self.asset.item("bufferViews", accessor["bufferView"])
            if set(MESHOPT) & set(view.get("extensions", ())):
                return None
        elif "sparse" not in accessor:
            return None
        return self.asset.floats(index).reshape(int(accessor["count"]), -1).astype(np.float64)

    def store(self, index: int, rows: NDArray) -> None:
        """The reverse of `rows`."""
        index, accessor = int(index), self.document["accessors"][int(index)]
        dtype = np.dtype(DTYPES[accessor["componentType"]])
        if dtype.kind != "f" and accessor.get("normalized"):
            rows = np.rint(rows * np.iinfo(dtype).max)
        rows = rows.astype(dtype)
        if self._stored.setdefault(index, rows).tobytes() != rows.tobytes():
            raise Undecodable("two users of an accessor need different values")
        old = self.asset.accessor(index).reshape(rows.shape)
        changed = ((rows != old) & (old == old)).any(axis=1)  # NaN differs from itself
        if not changed.any():
            return
        if len(self._roles[index]) > 1:
            raise Undecodable("the accessor has other uses")
        if sparse := accessor.get("sparse"):
            count = int(sparse["count"])
            places = self._cells(sparse["indices"], count, sparse["indices"], 1)[:, 0]
            self._cells(sparse["values"], count, accessor, rows.shape[1])[:] = rows[places]
            changed[places] = False
        if changed.any():
            self._cells(accessor, len(rows), accessor, rows.shape[1])[changed] = rows[changed]
        for side, extreme in (("min", rows.min), ("max", rows.max)):
            if side in accessor:
                accessor[side] = extreme(axis=0).tolist()

    def bundle(self) -> Bundle:
        before = self.asset.bundle
        files, binary = dict(before.files), None
        for index, data in self._buffers.items():
            buffer = self.document["buffers"][index]
            if "uri" not in buffer:
                binary = data
            elif is_data_uri(buffer["uri"]):
                kind = re.split("[;,]", buffer["uri"], maxsplit=1)[0]
                buffer["uri"] = f"{kind};base64,{base64.b64encode(data).decode()}"
            else:
                files[before.path_of(decode_uri(buffer["uri"]))] = bytes(data)
        is_glb = before.data.startswith(b"glTF")
        files[before.entry] = self._glb(binary) if is_glb else self._text(before.data)
        after = Bundle(before.entry, files)
        if self._buffers:
            self._refuse_side_effects(Asset(after))
        return after

    @cached_property
    def _roles(self) -> dict[int, set[str]]:
        roles = defaultdict(set)
        for _, primitive in self.primitives():
            for name, index in primitive["attributes"].items():
                roles[index].add(name.partition("_")[0])
            for target in primitive.get("targets", ()):
                for index in target.values():
                    roles[index].add("morph target")
        for clip in self.document.get("animations", ()):
            for channel in clip["channels"]:
                sampler = clip["samplers"][int(channel["sampler"])]
                roles[sampler["input"]].add("time")
                roles[sampler["output"]].add(channel["target"]["path"])
        return roles

    def _cells(self, place: Json, count: int, typed: Json, width: int) -> NDArray:
        """A writable window on the buffer. No fix edits the matrices whose columns are padded."""
        view = self.asset.item("bufferViews", place["bufferView"])
        index, dtype = int(view["buffer"]), np.dtype(DTYPES[typed["componentType"]])
        if index not in self._buffers:
            uri = self.asset.item("buffers", index).get("uri")
            data = self.asset.fetch(uri) if uri else parse(self.asset.bundle.data).binary
            self._buffers[index] = bytearray(data or b"")
        start = int(view.get("byteOffset", 0)) + int(place.get("byteOffset", 0))
        strides = int(view.get("byteStride", width * dtype.itemsize)), dtype.itemsize
        return np.ndarray((count, width), dtype, self._buffers[index], start, strides)

    def _refuse_side_effects(self, after: Asset) -> None:
        """Accessors may overlap, and two buffers may be one file."""
        for index in range(len(self.document["accessors"])):
            if self.rows(index) is not None:
                expected = self._stored.get(index, self.asset.accessor(index))
                if not np.array_equal(after.accessor(index).flat, expected.flat, equal_nan=True):
                    raise Undecodable("the fix would change other data")

    def _glb(self, binary: bytearray | None) -> bytes:
        data = self.asset.bundle.data
        end = _JSON_START + int.from_bytes(data[12:16], "little")
        text, rest = self._text(data[_JSON_START:end]), data[end:]
        text += b" " * (-len(text) % 4)
        if binary is not None:
            rest = rest[:8] + binary + rest[8 + len(binary) :]
        length = int.from_bytes(data[8:12], "little") + _JSON_START + len(text) - end
        return data[:8] + struct.pack("<II", length, len(text)) + b"JSON" + text + rest

    def _text(self, old: bytes) -> bytes:
        """With the old text's indent and line ends, so that a diff shows little but the fix."""
        if self.document == self.asset.document:
            return old
        lines = re.match(rb"\s*\{(\r?\n)([ \t]*)", old)
        indent, colon = lines and lines[2].decode(), re.search(rb'"( ?: ?)', old)
        separators = ",", colon[1].decode() if colon else ":"
        text = json.dumps(
            self.document, indent=indent, separators=separators, ensure_ascii=False, allow_nan=False
        ).encode("utf-8", "backslashreplace")  # a lone surrogate stays a JSON escape
        return text.replace(b"\n", lines[1]) + old[len(old.rstrip()) :] if lines else text
