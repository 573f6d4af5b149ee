"""Writing a model again, with some of its geometry replaced and nothing else lost."""

import json
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from stepseal.errors import StepsealError
from stepseal.gltf import prune
from stepseal.gltf.asset import Asset
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.compression import DRACO, MESHOPT, is_quantised, unquantised
from stepseal.gltf.count import INSTANCING
from stepseal.gltf.faults import extension, reading
from stepseal.gltf.images import mime_type
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.references import decode_uri, is_data_uri
from stepseal.gltf.writer import Writer

Json = dict[str, Any]
Replacements = Mapping[tuple[int, int], Primitive | None]

_LAYOUT = ("accessors", "bufferViews", "buffers")
# In an unknown extension, these keys point at data that a rewrite moves.
_DATA_KEYS = ("accessor", "accessors", "attributes", "indices", "bufferViews", "propertyTables")


def rewrite(
    asset: Asset,
    primitives: Replacements,
    *,
    entry: str | None = None,
    likeness: bool = False,
    edit: Callable[[Json], None] | None = None,
) -> Bundle:
    """Repeatable, and with no compression or quantization, which many engines refuse.

    Nodes keep their indices, and external images their paths.
    A primitive given as None, or with no triangles, is removed. `edit` may change the document
    before its data is stored. A `likeness` is only for drawing: it has no animations, and none of
    the extensions that would have the rewrite refused.
    """
    with reading(asset.bundle.entry, "the model"):
        dropped = (*_LAYOUT, "animations") if likeness else _LAYOUT
        kept = {key: value for key, value in asset.document.items() if key not in dropped}
        document = json.loads(json.dumps(kept))  # many times quicker than a deep copy
        fresh = _replace_primitives(asset, document, primitives)
        if likeness:
            _drop_unmovable(document)
        prune.drop_empty_meshes(document)
        if edit:
            edit(document)
        copier = _Copier(asset, Writer(document))
        copier.foreign_data()
        for mesh in document.get("meshes", ()):
            for stored in mesh["primitives"]:
                copier.primitive(stored, fresh.get(id(stored)))
        copier.rigs()
        entry = entry or asset.bundle.entry
        images = copier.images(entry)
        _declare_extensions(document)
        return Bundle(entry, {**images, **copier.writer.bundle(entry).files})


def _replace_primitives(
    asset: Asset, document: Json, given: Replacements
) -> dict[int, tuple[Json, Primitive]]:
    """Take out the removed ones, and give the new data by the identity of its entry."""
    fresh = {}
    for mesh, entry in enumerate(document.get("meshes", ())):
        kept = []
        for index, stored in enumerate(entry["primitives"]):
            if (mesh, index) in given or extension(stored, DRACO):
                key = mesh, index
                data = given[key] if key in given else asset.primitive(mesh, index)
                if data is None or not len(data.triangles):
                    continue
                prune.remove_extension(stored, DRACO)
                fresh[id(stored)] = stored, data
            kept.append(stored)
        entry["primitives"] = kept
    return fresh


def _is_unmovable(name: str, body: Any) -> bool:
    return not prune.understood(name) and any(
        next(prune.holders_of(key, body), None) for key in _DATA_KEYS
    )


def _drop_unmovable(document: Json) -> None:
    """Their names stay declared, which is harmless."""
    for holder in list(prune.holders_of("extensions", document)):
        for name, body in list(holder["extensions"].items()):
            if _is_unmovable(name, body):
                prune.remove_extension(holder, name)


def _plain(primitive: Primitive) -> Primitive:
    floats = {
        name: unquantised(name, values, name in primitive.normalized)
        for name, values in primitive.attributes.items()
        if is_quantised(name, values, name in primitive.normalized)
    }
    return replace(primitive, attributes=primitive.attributes | floats)


class _Copier:
    """Stores what the document points at, and points it at the copies."""

    def __init__(self, asset: Asset, writer: Writer) -> None:
        self.asset, self.writer, self.document = asset, writer, writer.document
        self.copied: dict[tuple, int] = {}

    def primitive(self, stored: Json, fresh: tuple[Json, Primitive] | None) -> None:
        if fresh:
            stored.pop("mode", None)
            stored.pop("targets", None)
            stored.update(self.writer.primitive(_plain(fresh[1])))
            return
        for group in (stored["attributes"], *stored.get("targets", ())):
            for name, index in sorted(group.items()):
                is_move = group is not stored["attributes"]
                if (key := (index, name, is_move)) not in self.copied:
                    normalized = self.asset.item("accessors", index).get("normalized", False)
                    values = self.asset.floats(index) if is_move else self.asset.accessor(index)
                    if is_quantised(name, values, normalized):
                        values = unquantised(name, values, normalized)
                    self.copied[key] = self.writer.attribute(name, values, normalized)
                group[name] = self.copied[key]
        if "indices" in stored:
            stored["indices"] = self.writer.indices(self.asset.accessor(stored["indices"]))

    def rigs(self) -> None:
        for node in self.document.get("nodes", ()):
            attributes = (extension(node, INSTANCING) or {}).get("attributes", {})
            for name in sorted(attributes):
                self._accessor(attributes, name)
        for skin in self.document.get("skins", ()):
            if "inverseBindMatrices" in skin:
                self._accessor(skin, "inverseBindMatrices")
        for animation in self.document.get("animations", ()):
            for sampler in animation["samplers"]:
                self._accessor(sampler, "input")
                self._accessor(sampler, "output")

    def _accessor(self, holder: Json, role: str) -> None:
        if (key := (holder[role], role)) not in self.copied:
            entry, values = self.asset.item("accessors", key[0]), self.asset.accessor(key[0])
            self.copied[key] = self.writer.accessor(
                values,
                normalized=entry.get("normalized", False),
                bounds=role == "input",
                kind=entry["type"],
            )
        holder[role] = self.copied[key]

    def images(self, entry: str) -> dict[str, bytes]:
        """Store the embedded ones, and give the external ones by path."""
        files, source = {}, self.asset.bundle
        for image in self.document.get("images", ()):
            if "bufferView" in image:
                image["bufferView"] = self.writer.view(bytes(self.asset.view(image["bufferView"])))
            elif is_data_uri(image["uri"]):
                data = self.asset.fetch(image["uri"])
                declared = image.pop("uri")[5:].partition(",")[0].partition(";")[0]
                image["mimeType"] = mime_type(data) or image.get("mimeType", declared)
                image["bufferView"] = self.writer.view(data)
            else:
                path = source.path_of(decode_uri(image["uri"]))
                image["uri"] = image["uri"].replace("\\", "/")
                files[path] = self.asset.fetch(image["uri"])
                if (folder := posixpath.dirname(entry)) != posixpath.dirname(source.entry):
                    image["uri"] = quote(posixpath.relpath(f"/{path}", f"/{folder}"))
        return files

    def foreign_data(self) -> None:
        """Carry the buffer views of unknown extensions, such as sounds; refuse what can't be."""
        seen: set[int] = set()
        for name, body in list(prune.extensions_in(self.document)):
            if prune.understood(name):
                continue
            if _is_unmovable(name, body):
                raise StepsealError(
                    f"{self.asset.bundle.entry}: the extension {name} points at data that a "
                    "rewrite would move; export the model without it, or set `geometry: keep`"
                )
            for holder in prune.holders_of("bufferView", body):
                if id(holder) not in seen:
                    seen.add(id(holder))
                    data = bytes(self.asset.view(holder["bufferView"]))
                    holder["bufferView"] = self.writer.view(data)


def _declare_extensions(document: Json) -> None:
    """Stop declaring those that have gone. One that is only ever declared may still mean much."""
    present = {name for name, _ in prune.extensions_in(document)}
    for key in ("extensionsUsed", "extensionsRequired"):
        document[key] = [
            name
            for name in document.get(key, ())
            if name in present
            or not (prune.understood(name) or name in (DRACO, *MESHOPT, prune.POINTER))
        ]
