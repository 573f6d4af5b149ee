"""An image in the normal slot that holds no tangent-space normals."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from stepseal.rules.subject import Paint, Subject, names

_SAMPLES = 128  # a side


def find(subject: Subject) -> Iterator[str]:
    faults: dict[str, list[Paint]] = defaultdict(list)
    for paint, pixels in normal_maps(subject):
        if fault := fault_of(pixels):
            faults[fault].append(paint)
    for fault, paints in faults.items():
        yield f"{names(paints)}: the normal map {fault}"


def normal_maps(subject: Subject) -> Iterator[tuple[Paint, NDArray[np.uint8]]]:
    for paint in subject.paints:
        slot = paint.slots().get("normal")
        if slot and slot.get("scale", 1) and (pixels := subject.pixels(slot)) is not None:
            yield paint, pixels


def fault_of(pixels: NDArray[np.uint8]) -> str | None:
    down, across = (side // _SAMPLES | 1 for side in pixels.shape[:2])
    colours = pixels[::down, ::across, :3].reshape(-1, 3).astype(np.int64)
    # Bakers leave the space between islands black.
    if (painted := colours.max(axis=1) > 8).any():
        colours = colours[painted]
    if np.mean(np.ptp(colours, axis=1) <= 12) > 0.95:
        return "is grey, like a height map, so the light is bent wrongly; bake it to a normal map"
    x, y, z = (2 * colours - 255).T
    if np.mean(np.abs(colours - (188, 188, 255)).max(axis=1) <= 12) > 0.5:
        return "was saved through sRGB, so flat areas lean; bake it again as Non-Color"
    leans = max(abs(np.median(x)), abs(np.median(y))) > 0.3 * 255
    # Godot works out blue from red and green, so a map that leaves it constant is fine.
    squares = (x * x + y * y + z * z) / 255**2
    is_odd = np.mean((z < -25) | (squares < 0.4) | (squares > 1.7)) > 0.25
    if leans or (is_odd and (np.ptp(z) > 32 or 32 < colours[0, 2] < 223)):
        return (
            "holds colours or object-space normals, so the light is bent wrongly; plug in the "
            "right image, or bake it with Space set to Tangent"
        )
    return None
