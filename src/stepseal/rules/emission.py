"""An emission texture with no strength. glTF draws no glow, and Godot a full one."""

from collections.abc import Iterator

from stepseal.rules.subject import Subject, names


def find(subject: Subject) -> Iterator[str]:
    paints = [
        paint
        for paint in subject.paints
        if "emissiveFactor" not in paint.entry and (slot := paint.slots().get("emission"))
        if (pixels := subject.pixels(slot)) is not None and pixels[..., :3].max() > 16
    ]
    if paints:
        yield (
            f"{names(paints)}: an emission texture with a strength of 0, which Godot draws at "
            "full strength; unplug the texture, or set Emission Strength to 1"
        )
