"""Bone weights beyond the two sets of four that Godot reads."""

from collections.abc import Iterator

from stepseal.gltf.scene import influences
from stepseal.rules.subject import Subject, names

_KEPT = 8


def find(subject: Subject) -> Iterator[str]:
    parts, most = [], 0
    for part in subject.parts:
        if "WEIGHTS_2" in part.entry["attributes"] and (found := influences(subject.data(part))):
            used = found[1] > 0
            if used[:, _KEPT:].any():
                parts.append(part)
                most = max(most, int(used.nonzero()[1].max()) + 1)
    if parts:
        yield (
            f"{names(parts)}: up to {most} bone weights a vertex, and Godot keeps {_KEPT}; in "
            f"Blender's Weight Paint mode, use Weights > Limit Total with {_KEPT} or fewer"
        )
