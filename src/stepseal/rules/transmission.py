"""Glass made with transmission, which Godot doesn't read."""

from collections.abc import Iterator

from stepseal.rules.subject import Paint, Subject, names


def find(subject: Subject) -> Iterator[str]:
    paints = [
        paint
        for paint in subject.paints
        if (paint.extension("transmission") or {}).get("transmissionFactor", 0) > 0.05
        and not (paint.entry.get("alphaMode") == "BLEND" and _has_alpha(paint))
    ]
    if paints:
        yield (
            f"{names(paints)}: see-through by transmission, which Godot draws opaque; "
            "in Blender, set Transmission to 0 and lower Alpha"
        )


def _has_alpha(paint: Paint) -> bool:
    return paint.pbr.get("baseColorFactor", (1, 1, 1, 1))[3] < 1 or "colour" in paint.slots()
