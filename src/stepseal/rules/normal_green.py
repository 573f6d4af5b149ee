"""A normal map whose green points down, as DirectX has it. glTF's points up.

Red and green are the slopes of one surface, so red's change down the image and green's change
across it are the same twist. With green up they have opposite signs.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from stepseal.rules.normal_map import fault_of, normal_maps
from stepseal.rules.subject import Subject, names

_ROWS = 256
_SEAM = 48  # a larger step between pixels is the edge of an island
_SURE = 0.25  # the correlation: -1 is surely up, and 1 surely down


def find(subject: Subject) -> Iterator[str]:
    paints = [
        paint
        for paint, pixels in normal_maps(subject)
        if _correlation(pixels) > _SURE and not fault_of(pixels)
    ]
    if paints:
        yield (
            f"{names(paints)}: the normal map's green points down (DirectX), so bumps look like "
            "dents from above; export it as OpenGL, or invert its green channel"
        )


def _correlation(pixels: NDArray[np.uint8]) -> float:
    step = len(pixels) // _ROWS | 1
    upper, lower = (rows[::step, :, :2].astype(np.int64) for rows in (pixels[:-1], pixels[1:]))
    red, green = lower[..., 0] - upper[..., 0], lower[..., 1] + upper[..., 1]
    down, across = red[:, 1:] + red[:, :-1], green[:, 1:] - green[:, :-1]
    smooth = (np.abs(down) <= 2 * _SEAM) & (np.abs(across) <= 2 * _SEAM)
    down, across = down[smooth], across[smooth]
    if np.count_nonzero(down * across) < 64:
        return 0.0
    spread = float((down * down).sum()) * float((across * across).sum())
    return float((down * across).sum() / np.sqrt(spread))
