"""Mapping that Godot can't follow. It has one offset and scale a material: the colour texture's."""

from collections.abc import Iterator

from stepseal.gltf.faults import extension
from stepseal.rules.subject import Json, Subject, names


def find(subject: Subject) -> Iterator[str]:
    lost = []
    for paint in subject.paints:
        slots = paint.slots()
        drawn = (*_transform(slots.get("colour", {}))[:4], 0)
        lost += [
            f"the {role} texture of {paint.name}"
            for role, slot in slots.items()
            if any(abs(a - b) > 1e-3 for a, b in zip(_transform(slot), drawn, strict=True))
        ]
    if lost:
        yield (
            f"{names(lost)}: Godot turns no texture, and moves and scales them all as the colour "
            "texture; remove the Mapping node, and change the UVs instead"
        )


def _transform(slot: Json) -> tuple[float, ...]:
    given = extension(slot, "KHR_texture_transform") or {}
    return (*given.get("offset", (0, 0)), *given.get("scale", (1, 1)), given.get("rotation", 0))
