"""What a sheet says in words about a model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from stepseal.geometry.surface import Material, Surface
from stepseal.gltf import in_godot, measures
from stepseal.gltf.animation import animation_names
from stepseal.gltf.asset import Asset
from stepseal.render.canvas import metres
from stepseal.render.stage import Stage
from stepseal.wording import counted, listing

_CLIP_LETTERS = 190  # about what fits under the heading
_UNITS = (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10))
_CLOSE = 0.01  # of the model's size


def columns(
    asset: Asset, drawn: Sequence[Surface], stage: Stage, gaps: Mapping[str, Any]
) -> dict[str, list[str]]:
    """Heading -> paragraphs. `gaps` is what step 3 counted."""
    used = {asset.item("meshes", s.mesh)["primitives"][s.primitive].get("material") for s in drawn}
    images = sorted(measures.image_sizes(asset), key=lambda image: -image[1] * image[2])
    memory = _bytes(measures.texture_memory(asset))
    clips, skins = animation_names(asset), asset.document.get("skins", ())
    bones = {joint for skin in skins for joint in skin["joints"]}
    return {
        "Shape and place": [*_shape(drawn, gaps), *_place(stage)],
        counted(len(used - {None}), "material"): [
            *(["Some parts have none, and are plain white"] * (None in used)),
            *(_material(asset, index) for index in sorted(used - {None})),
        ],
        counted(len(images), "texture") + f", {memory} decoded" * bool(images): [
            f"{width} x {height}  {name.removeprefix('image ').rpartition('/')[2]}"
            for name, width, height in images
        ],
        f"{counted(len(clips), 'clip')}, {counted(len(bones), 'bone')}": _clips(clips),
    }


def _shape(drawn: Sequence[Surface], gaps: Mapping[str, Any]) -> Iterator[str]:
    vertices = sum(len(surface.positions) for surface in drawn)
    yield f"{counted(len({surface.node for surface in drawn}), 'part')}, {vertices:,} vertices"
    nouns = {"open_edges": "open edge", "floating_parts": "floating part"}
    if counts := [counted(gaps[key], noun) for key, noun in nouns.items() if key in gaps]:
        yield ", ".join(counts)


def _place(stage: Stage) -> Iterator[str]:
    low, high = (corner + stage.origin for corner in stage.bounds)
    close = _CLOSE * float(stage.size.max())
    if abs(low[1]) <= close:
        yield "Stands on y = 0"
    else:
        yield f"Its base is {metres(abs(low[1]))} {'above' if low[1] > 0 else 'below'} y = 0"
    if abs(stage.origin[1]) > close:
        yield "Put on the ground in the 3D views"
    x, _, z = np.maximum(np.maximum(low, -high), 0).tolist()
    if (outside := (x * x + z * z) ** 0.5) > close:
        yield f"Its origin is {metres(outside)} to one side of it"


def _material(asset: Asset, index: int) -> str:
    name = asset.item("materials", index).get("name") or f"material {index}"
    return f"{name}: {', '.join(_traits(in_godot.material(asset, index)))}"


def _traits(material: Material) -> Iterator[str]:
    if material.unlit:
        yield "unlit"
    elif material.metal_rough_texture:
        yield "metal and roughness map"
    else:
        yield from [f"metal {material.metallic:.2g}"] * bool(material.metallic)
        yield f"roughness {material.roughness:.2g}"
    traits = {
        "normal map": material.normal_texture,
        "glows": any(material.emissive),
        "blended": material.alpha_mode == "BLEND",
        "cut out": material.alpha_mode == "MASK",
        "two-sided": material.double_sided,
    }
    yield from (trait for trait, has in traits.items() if has)


def _clips(names: Sequence[str]) -> list[str]:
    letters = np.cumsum([len(name) + 2 for name in names])
    return [listing(names, max(int((letters < _CLIP_LETTERS).sum()), 1))] if names else []


def _bytes(count: int) -> str:
    unit, size = next((pair for pair in _UNITS if count >= pair[1]), ("bytes", 1))
    return f"{count / size:.4g} {unit}"
