"""Welding a model and dropping what it doesn't need, without changing what it draws."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import snap
from stepseal.geometry.weld import has_three_corners, unique_rows
from stepseal.gltf import prune
from stepseal.gltf.asset import Asset
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.faults import extension, reading
from stepseal.gltf.images import image_size
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.rewrite import rewrite

_POSITION_CELLS = 32768  # at least, along a mesh's longest side
_UV_CELLS, _CELLS_A_TEXEL = 4096, 4
_VOLATILE = re.compile(
    r"(xmp:)?((creat|modif|export|generat|build|built|sav|updat|metadata)[a-z]*?)?"
    r"(date|time|datetime|timestamp|at|on)"
    r"|created|modified|exported|generated|generator|exporter|xmp:creatortool|host(name)?"
)


def tidy(asset: Asset, snapping: bool = False) -> Bundle:
    with reading(asset.bundle.entry, "the meshes"):
        primitives = {
            key: primitive
            for key, primitive in asset.primitives().items()
            if len(primitive.triangles) and "POSITION" in primitive.attributes
        }
        if snapping:
            primitives = _snapped(asset, primitives)
        welded = {key: _welded(primitive) for key, primitive in primitives.items()}
    return rewrite(asset, welded, edit=_drop_needless)


def _welded(primitive: Primitive) -> Primitive:
    """Vertices end in order of first use, so how an exporter split or ordered them is lost."""
    moves = [values for target in primitive.targets for values in target.values()]
    if primitive.vertex_count > primitive.triangles.size:
        return _welded(primitive.with_triangles(primitive.triangles))
    first, group = unique_rows([*primitive.attributes.values(), *moves])
    triangles = first[group][primitive.triangles]
    return primitive.with_triangles(triangles[has_three_corners(triangles)])


def _drop_needless(document: dict[str, Any]) -> None:
    prune.drop_unused(document)
    about = document["asset"]
    about.pop("generator", None)
    packets = (extension(document, "KHR_xmp_json_ld") or {}).get("packets", ())
    for notes in (about.get("extras"), *packets):
        for key in list(notes) if isinstance(notes, dict) else ():
            if _VOLATILE.fullmatch(re.sub(r"[-_ ]", "", key.lower())):
                del notes[key]
    if about.get("extras") == {}:
        del about["extras"]


def _snapped(
    asset: Asset, primitives: dict[tuple[int, int], Primitive]
) -> dict[tuple[int, int], Primitive]:
    """The primitives of one mesh share a grid, so no crack opens between them."""
    sizes: dict[int, float] = {}
    for (mesh, _), primitive in primitives.items():
        size = float(np.ptp(primitive.floats("POSITION"), axis=0).max())
        sizes[mesh] = max(sizes.get(mesh, 0.0), size)
    images = range(len(asset.document.get("images", ())))
    longest = max((max(image_size(asset, image)) for image in images), default=1)
    uv_grid = 1 / max(_UV_CELLS, _CELLS_A_TEXEL << (longest - 1).bit_length())
    return {
        key: _snap_primitive(primitive, snap.grid_for(sizes[key[0]], _POSITION_CELLS), uv_grid)
        for key, primitive in primitives.items()
    }


def _snap_primitive(primitive: Primitive, position_grid: float, uv_grid: float) -> Primitive:
    def snapped(name: str, values: NDArray, is_move: bool) -> NDArray:
        kind = name.partition("_")[0]
        if values.dtype.kind != "f" or kind in ("", "WEIGHTS"):  # "" is a game's own attribute
            return values
        if kind in ("NORMAL", "TANGENT") and not is_move:
            return snap.snap_directions(values)
        grid = {"POSITION": position_grid, "TEXCOORD": uv_grid}.get(kind)
        return snap.snap(values, grid) if grid else snap.snap_shares(values)

    attributes = {name: snapped(name, v, False) for name, v in primitive.attributes.items()}
    sets = sorted(name for name in attributes if name.startswith("WEIGHTS_"))
    if sets and all(attributes[name].dtype.kind == "f" for name in sets):
        weights = snap.snap_weights(np.hstack([attributes[name] for name in sets]))
        for name, values in zip(sets, np.hsplit(weights, len(sets)), strict=True):
            joints = name.replace("WEIGHTS", "JOINTS")
            attributes[name], attributes[joints] = values, attributes[joints] * (values != 0)
    targets = [{name: snapped(name, v, True) for name, v in t.items()} for t in primitive.targets]
    return replace(primitive, attributes=attributes, targets=targets)
