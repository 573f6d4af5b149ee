"""Mirrored repeat, which Godot imports as no repeat at all."""

from collections.abc import Iterator

from stepseal.geometry.surface import MIRROR
from stepseal.gltf.materials import transformed_uvs, uv_set
from stepseal.rules.subject import Paint, Subject, names

_OUTSIDE = 0.52  # from the middle of the image


def find(subject: Subject) -> Iterator[str]:
    if paints := [paint for paint in subject.paints if _is_mirrored(subject, paint)]:
        yield (
            f"{names(paints)}: the texture repeats mirrored, which Godot draws as streaks; "
            "in Blender, set the image's Extension to Repeat"
        )


def _is_mirrored(subject: Subject, paint: Paint) -> bool:
    slot = paint.slots().get("colour")
    texture = subject.asset.item("textures", slot["index"]) if slot else {}
    sampler = subject.asset.item("samplers", texture["sampler"]) if "sampler" in texture else {}
    if (sampler.get("wrapS"), sampler.get("wrapT")) != (MIRROR, MIRROR):
        return False
    all_uvs = (subject.data(part).floats(uv_set(slot)) for part in paint.parts)
    return any(abs(transformed_uvs(uvs, slot) - 0.5).max() > _OUTSIDE for uvs in all_uvs)
