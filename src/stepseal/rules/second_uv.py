"""Textures on another UV set than the first, which is the one that Godot draws them with."""

from collections.abc import Iterator

import numpy as np

from stepseal.gltf.materials import uv_set
from stepseal.rules.subject import Part, Subject, names

_FIRST = "TEXCOORD_0"


def find(subject: Subject) -> Iterator[str]:
    def differs(part: Part, name: str) -> bool:
        data = subject.data(part)
        return not np.array_equal(data.attributes.get(name, ()), data.attributes.get(_FIRST, ()))

    moved = [
        f"the {role} texture of {paint.name}"
        for paint in subject.paints
        for role, slot in paint.slots().items()
        if uv_set(slot) != _FIRST and any(differs(part, uv_set(slot)) for part in paint.parts)
    ]
    if moved:
        yield (
            f"{names(moved)}: on a second UV map, but Godot draws it with the first; "
            "make that map the first, or bake the texture to it"
        )
