"""A model's names in the engine: step 15's `numbers.scene`."""

from collections.abc import Mapping
from typing import Any

from stepseal.engines.godot import godot4
from stepseal.engines.godot.forecast import Forecast, forecast
from stepseal.engines.godot.images import image_names, is_embedded, used_images
from stepseal.engines.godot.tree import Document

Scene = dict[str, Any]
Bounds = dict[str, list[float]]  # "min" and "max", in metres


def forecast_scene(
    document: Document, params: Mapping[str, Any] | None = None, stem: str = ""
) -> Scene:
    """From the JSON alone, so without bounds. `params` are those of the model's sidecar."""
    return scene_of(document, forecast(document, godot4.ADAPTER.dialect, params, stem), params)


def scene_of(
    document: Document,
    expected: Forecast,
    params: Mapping[str, Any] | None,
    bounds: Bounds | None = None,
) -> Scene:
    names = image_names(document)
    return {
        "nodes": expected.nodes,
        "bones": expected.bones,
        "clips": expected.clips,
        "morphs": expected.morphs,
        "materials": sorted(set(expected.materials.values())),
        "textures": sorted({names[index] for index in kept_images(document, expected, params)}),
        "bounds": bounds,
    }


def kept_images(
    document: Document, expected: Forecast, params: Mapping[str, Any] | None
) -> list[int]:
    discards = (params or {}).get("gltf/embedded_image_handling") == 0
    used = sorted(used_images(document, expected.materials))
    return [index for index in used if not (discards and is_embedded(document["images"][index]))]
