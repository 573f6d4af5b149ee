"""Lit parts with no normals. glTF says to shade them flat, but Godot makes none."""

from collections.abc import Iterator

from stepseal.rules.subject import Subject, names


def find(subject: Subject) -> Iterator[str]:
    unlit = {
        (part.mesh, part.primitive)
        for paint in subject.paints
        if paint.extension("unlit") is not None
        for part in paint.parts
    }
    bare = [
        part
        for part in subject.parts
        if "NORMAL" not in part.entry["attributes"] and (part.mesh, part.primitive) not in unlit
    ]
    if bare:
        yield (
            f"{names(bare)}: no normals, so Godot draws it in one flat tone; "
            "in Blender's exporter, tick Data > Mesh > Normals"
        )
