"""Alpha blending on a material that is opaque all over."""

from collections.abc import Iterator

from stepseal.gltf.materials import material
from stepseal.rules.subject import Paint, Subject, names

_OPAQUE = 0.98  # compression and baking leave alpha a little under 1


def find(subject: Subject) -> Iterator[str]:
    if "KHR_animation_pointer" in subject.document.get("extensionsUsed", ()):
        return  # a clip may fade it
    blended = (paint for paint in subject.paints if paint.entry.get("alphaMode") == "BLEND")
    if paints := [paint for paint in blended if _is_opaque(subject, paint)]:
        yield (
            f"{names(paints)}: alpha-blended, but opaque all over, so it is slower and can sort "
            "wrongly; in Blender, unplug Alpha (before 4.2, set Blend Mode to Opaque)"
        )


def _is_opaque(subject: Subject, paint: Paint) -> bool:
    factors = material(subject.asset, paint.parts[0].entry["material"], textures=False)
    if factors.colour[3] < _OPAQUE or paint.extension("transmission"):
        return False
    for data in map(subject.data, paint.parts):
        if "COLOR_0" in data.attributes and (data.floats("COLOR_0")[:, 3:] < _OPAQUE).any():
            return False
    if (slot := paint.slots().get("colour")) is None:
        return True
    pixels = subject.pixels(slot)
    return pixels is not None and bool(pixels[..., 3].min() >= 255 * _OPAQUE)
