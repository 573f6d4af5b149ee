"""A model's binary data, decoded on demand and once. The arrays are shared: never edit them."""

import base64
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from stepseal.gltf import accessors
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.compression import DRACO, MESHOPT, decode_draco, decode_meshopt
from stepseal.gltf.container import parse
from stepseal.gltf.faults import Undecodable, extension, item, reading
from stepseal.gltf.primitive import TRIANGLES, Primitive, triangulate
from stepseal.gltf.references import decode_uri, is_data_uri

__all__ = ["Asset", "Primitive", "load"]

T = TypeVar("T")


@lru_cache(maxsize=4)
def load(bundle: Bundle) -> "Asset":
    return Asset(bundle)


class Asset:
    """Every method raises GltfError on data that can't be decoded."""

    def __init__(self, bundle: Bundle) -> None:
        container = parse(bundle.data, bundle.entry)
        self.bundle = bundle
        self.document: dict[str, Any] = container.document
        self._binary = container.binary
        self._memo: dict[Hashable, Any] = {}

    def once(self, what: str, make: Callable[[], T]) -> T:
        """The memoised result of `make`. `what` is its key, and names it in an error."""
        if what not in self._memo:
            with reading(self.bundle.entry, what):
                self._memo[what] = make()
        return self._memo[what]

    def item(self, kind: str, index: Any) -> Any:
        return item(self.document, kind, index)

    def accessor(self, index: int) -> NDArray:
        """In its stored type: (count,) for scalars, else (count, components)."""
        return self.once(
            f"accessors[{index}]",
            lambda: accessors.decode(self.item("accessors", index), self._strided_view),
        )

    def floats(self, index: int) -> NDArray[np.float32]:
        values = self.accessor(index)
        return accessors.dequantise(values, self.item("accessors", index).get("normalized", False))

    def primitive(self, mesh: int, index: int) -> Primitive:
        return self.once(
            f"meshes[{mesh}].primitives[{index}]",
            lambda: self._primitive(item(self.item("meshes", mesh), "primitives", index)),
        )

    def primitives(self) -> dict[tuple[int, int], Primitive]:
        """Every stored primitive, by (mesh, index)."""
        with reading(self.bundle.entry, "meshes"):
            return {
                (mesh, index): self.primitive(mesh, index)
                for mesh, entry in enumerate(self.document.get("meshes", ()))
                for index in range(len(entry["primitives"]))
            }

    def image_bytes(self, index: int) -> bytes:
        with reading(self.bundle.entry, f"images[{index}]"):
            image = self.item("images", index)
            if "bufferView" in image:
                return bytes(self.view(image["bufferView"]))
            return bytes(self.fetch(image["uri"]))

    def view(self, index: int) -> memoryview:
        """A buffer view's bytes, decompressed."""
        return self.once(f"bufferViews[{index}]", lambda: self._view(index))

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        for name in MESHOPT:
            if rules := extension(view, name):
                return decode_meshopt(self._slice(rules), rules)
        return self._slice(view)

    def _strided_view(self, index: int) -> tuple[memoryview, int | None]:
        return self.view(index), int(self.item("bufferViews", index).get("byteStride", 0))

    def _slice(self, view: Mapping[str, Any]) -> memoryview:
        index, start = view["buffer"], int(view.get("byteOffset", 0))
        data = self.once(f"buffers[{index}]", lambda: self._buffer(index))
        end = start + int(view["byteLength"])
        if not 0 <= start <= end <= len(data):
            raise Undecodable(f"it ends at byte {end:,}, and buffers[{index}] has {len(data):,}")
        return data[start:end]

    def _buffer(self, index: int) -> memoryview:
        buffer = self.item("buffers", index)
        if "uri" in buffer:
            return memoryview(self.fetch(buffer["uri"]))
        if index != 0 or self._binary is None:
            raise Undecodable("it has no data")
        return self._binary

    def fetch(self, uri: str) -> bytes:
        """The bytes of a data URI, or of a file in the bundle."""
        if not is_data_uri(uri):
            return self.bundle.read(decode_uri(uri))
        header, _, text = uri.partition(",")
        data = unquote_to_bytes(text)
        return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data

    def _primitive(self, entry: Mapping[str, Any]) -> Primitive:
        mode, indices = entry.get("mode", TRIANGLES), None
        unpacked: dict[str, NDArray] = {}
        if draco := extension(entry, DRACO):
            unpacked, indices = decode_draco(self.view(draco["bufferView"]), draco["attributes"])
            mode = TRIANGLES
        elif "indices" in entry:
            indices = self.accessor(entry["indices"])
        attributes, normalized = {}, set()
        for name, index in entry["attributes"].items():
            accessor = self.item("accessors", index)
            values = unpacked[name] if name in unpacked else self.accessor(index)
            attributes[name] = values.astype(
                accessors.DTYPES[accessor["componentType"]], copy=False
            )
            if accessor.get("normalized"):
                normalized.add(name)
        targets = [
            {name: self.floats(index) for name, index in target.items()}
            for target in entry.get("targets", ())
        ]
        counts = {len(values) for group in (attributes, *targets) for values in group.values()}
        if len(counts) > 1:
            raise Undecodable("its attributes differ in length")
        count = max(counts, default=0)
        if indices is None:
            indices = np.arange(count)
        elif indices.ndim != 1 or indices.dtype.kind == "f":
            raise Undecodable("its indices are not whole numbers")
        elif len(indices) and not 0 <= indices.min() <= indices.max() < count:
            raise Undecodable(f"it uses vertex {indices.max()}, and has only {count}")
        if "POSITION" in attributes and attributes["POSITION"].shape[1:] != (3,):
            raise Undecodable("its positions are not VEC3")
        return Primitive(attributes, triangulate(indices, mode), targets, frozenset(normalized))
