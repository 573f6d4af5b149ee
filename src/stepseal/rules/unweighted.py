"""Vertices that follow no bone. Blender's exporter ties them to a bone that it makes up."""

from collections.abc import Iterator

from stepseal.gltf.scene import influences
from stepseal.rules.subject import Subject, names

_MADE_UP = "neutral_bone"


def find(subject: Subject) -> Iterator[str]:
    made_up = {index for index, node in subject.nodes.items() if node.get("name") == _MADE_UP}
    parts, count = [], 0
    for part in subject.parts if made_up else ():
        skin = subject.nodes[part.node].get("skin")
        if skin is None or not (found := influences(subject.data(part))):
            continue
        joints, weights = found
        for slot, joint in enumerate(subject.asset.item("skins", skin)["joints"]):
            if joint in made_up and (left := ((joints == slot) & (weights > 0)).sum()):
                parts.append(part)
                count += int(left)
    if parts:
        yield (
            f"{names(parts)}: {count:,} of the vertices follow no bone (only {_MADE_UP}), so they "
            "stay behind when it moves; in Blender, find them with Select All by Trait > "
            "Ungrouped Vertices, and weight them"
        )
