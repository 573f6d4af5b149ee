"""Shape keys that are on by default. Godot starts them all at 0."""

from collections.abc import Iterator

from stepseal.gltf.scene import default_weights
from stepseal.rules.subject import Subject, names

_VISIBLE = 0.01


def find(subject: Subject) -> Iterator[str]:
    parts = [
        part
        for part in subject.parts
        if any(abs(weight) > _VISIBLE for weight in default_weights(subject.asset, part.node))
    ]
    if parts:
        yield (
            f"{names(parts)}: a shape key's value isn't 0, but Godot starts it at 0 and so shows "
            "another shape; in Blender, make that shape the basis, or set the value in the game"
        )
