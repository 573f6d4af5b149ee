"""Layers of a material that Godot doesn't read."""

from collections.abc import Iterator

import numpy as np

from stepseal.rules.subject import Subject, names

_STRENGTHS = {
    "clearcoat": "clearcoatFactor",
    "sheen": "sheenColorFactor",
    "iridescence": "iridescenceFactor",
    "anisotropy": "anisotropyStrength",
}
_VISIBLE = 0.25


def find(subject: Subject) -> Iterator[str]:
    lost = [
        f"the {layer} of {paint.name}"
        for paint in subject.paints
        for layer, key in _STRENGTHS.items()
        if (found := paint.extension(layer)) and np.max(found.get(key, 0)) >= _VISIBLE
    ]
    if lost:
        yield f"Godot drops {names(lost)}; remove it, or give the part a material made in Godot"
