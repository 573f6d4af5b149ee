"""Cameras that were exported with the model."""

from collections.abc import Iterator

from stepseal.rules.subject import Subject, names


def find(subject: Subject) -> Iterator[str]:
    nodes = subject.nodes.items()
    if found := [node.get("name") or f"node {index}" for index, node in nodes if "camera" in node]:
        yield (
            f"the model holds a camera, which can take over the game's view: {names(found)}; "
            "in Blender's exporter, untick Include > Cameras"
        )
