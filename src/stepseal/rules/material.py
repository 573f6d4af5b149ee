"""Parts with no material. One with vertex colours needs none: Godot draws those."""

from collections.abc import Iterator

from stepseal.rules.subject import Subject, names


def find(subject: Subject) -> Iterator[str]:
    bare = [
        part
        for part in subject.parts
        if "material" not in part.entry and "COLOR_0" not in part.entry["attributes"]
    ]
    if bare:
        yield (
            f"{names(bare)}: no material, so Godot draws it plain white; give it one, and in "
            "Blender's exporter set Materials to Export"
        )
