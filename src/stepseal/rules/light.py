"""Lights that were exported with the model. Godot takes candela as energy, where 1 is usual."""

from collections.abc import Iterator

from stepseal.gltf.faults import extension
from stepseal.rules.subject import Subject, names

_LIGHTS = "KHR_lights_punctual"


def find(subject: Subject) -> Iterator[str]:
    found = []
    for index, node in subject.nodes.items():
        if held := extension(node, _LIGHTS):
            light = extension(subject.document, _LIGHTS)["lights"][int(held["light"])]
            name = node.get("name") or light.get("name") or f"node {index}"
            found.append(f"{name} ({light['type']}, intensity {light.get('intensity', 1):,g})")
    if found:
        yield (
            f"the model brings a light into every scene that it is in: {names(found)}; Godot "
            "uses that number as energy, where 1 is usual; in Blender's exporter, untick "
            "Include > Punctual Lights"
        )
