"""The plain answer: one sample at a time, every stamp at every sample, no bounds and no tree.

It reads a layout's parsed JSON, and shares no code with the kernel.
"""

import itertools
import math
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

Record = dict[str, Any]
Index = tuple[int, ...]
CORNERS = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]


def single(value: float) -> float:
    return struct.unpack("f", struct.pack("f", value + 0.0))[0]


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def fade(t: float) -> float:
    return t * t * (3 - 2 * t)


def smooth_max(a: float, b: float, width: float) -> float:
    overlap = width - abs(a - b)
    return max(a, b) + (overlap * overlap * (0.25 / width) if overlap > 0 else 0)


def smooth_min(a: float, b: float, width: float) -> float:
    return -smooth_max(-a, -b, width)


def noise(seed: int, x: float, y: float, z: float) -> float:
    """From -1 to 1."""
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    values = []
    for a, b, c in CORNERS:
        h = (seed ^ seed >> 32) + (i + a) * 0x1B873593 + (j + b) * 0x19660D01 + (k + c) * 0x3C6EF35F
        h %= 2**32
        h = (h ^ h >> 16) * 0x7FEB352D % 2**32
        h = (h ^ h >> 15) * 0x846CA68B % 2**32
        values.append((h >> 8) / 2**23 - 1)
    for t in (fade(x - i), fade(y - j), fade(z - k)):
        values = [a + (b - a) * t for a, b in zip(values[::2], values[1::2], strict=True)]
    return values[0]


def road(x: float) -> float:
    return 10 + clamp(x + 28, 0, 56) * (-26 / 56)


@lru_cache(maxsize=4096)
def layers(seed: int, x: float, y: float) -> tuple[float, float, float, float]:
    """The surface's height and slope, and the heights of the hall's floor and roof."""
    hills = 0.25 + 2 * fade(clamp((abs(y) - 16) / 16, 0, 1))
    climb = clamp((y - 12) / 5, 0, 1)
    slope = 14 * 1.2 * climb * (1 - climb)
    surface = 10 + 14 * fade(climb) + hills * noise(seed, x / 16, y / 16, 0)
    surface += (0.125 + 0.5 * slope) * noise(seed, x / 4, y / 4, 1)
    floor = -16 + hills * noise(seed, x / 16, y / 16, 2)
    return surface, slope, floor, -5 + noise(seed, x / 8, y / 8, 3)


def terrain(seed: int, x: float, y: float, z: float) -> float:
    surface, slope, floor, roof = layers(seed, x, y)
    sky = (z - surface) * (1 / math.sqrt(1 + slope * slope))
    hall = min(z - floor, roof - z)
    bank = max(z - road(x), abs(y) - 3.25)
    passage = min(z - road(x), road(x) + 4.5 - 0.25 * y * y - z, 2.25 - abs(y))
    return single(clamp(max(min(max(sky, hall), bank), passage), -1, 1))


def distance(stamp: Record, x: float, y: float, z: float) -> float:
    """Negative inside the stamp's roughened shape."""
    u, v, up = (p - centre / 1e6 for p, centre in zip((x, y, z), stamp["position"], strict=True))
    for _ in range(stamp["yaw"]):
        u, v = v, -u
    half_u, half_v, half_z = (half / 1e6 for half in stamp["half_extents"])
    a, b, c = u * (1 / half_u), v * (1 / half_v), up / half_z
    if stamp["kind"] == "carveEllipsoid":
        shape = (math.sqrt(a * a + b * b + c * c) - 1) * min(half_u, half_v, half_z)
    elif stamp["kind"] == "carveArch":
        rise = min(half_u, half_z)
        c = max(up - (half_z - rise), 0) / rise
        shape = smooth_max((math.sqrt(a * a + c * c) - 1) * rise, abs(v) - half_v, 0.5)
        shape = smooth_max(shape, -half_z - up, 0.5)
    else:
        c = clamp(c, -1, 1)
        radius = {"fillPillar": 0.625 + 0.375 * c * c, "fillDais": 0.875 - 0.125 * c}[stamp["kind"]]
        side = (math.sqrt(a * a + b * b) - radius) * min(half_u, half_v)
        shape = smooth_max(side, abs(up) - half_z, 0.5)
    wave = stamp["wavelength"] / 1e6
    return shape + stamp["amplitude"] / 1e6 * noise(stamp["seed"], x / wave, y / wave, z / wave)


def density(layout: Record, x: float, y: float, z: float) -> float:
    value = terrain(layout["seed"], x, y, z)
    for verb in ("carve", "fill"):
        for stamp in layout.get("stamps", ()):
            if stamp["kind"].startswith(verb):
                away, width = distance(stamp, x, y, z), stamp["smoothing"] / 1e6
                if verb == "carve":
                    value = smooth_max(value, -away, width)
                else:
                    value = smooth_min(value, away, width)
                value = single(clamp(value, -1, 1))
    return value


def indices(count: int) -> Iterator[Index]:
    return ((i, j, k) for k, j, i in itertools.product(range(count), repeat=3))


def position(key: Index, index: Index) -> list[float]:
    return [(16 * tile + n - 1) / 2 for tile, n in zip(key, index, strict=True)]


def samples(layout: Record, key: Index) -> list[float]:
    return [density(layout, *position(key, index)) for index in indices(18)]


def moved(index: Index, axis: int, step: int) -> Index:
    return tuple(n + step * (each == axis % 3) for each, n in enumerate(index))


def mesh(key: Index, values: Sequence[float]) -> tuple[bytes, bytes, bytes]:
    """A tile's vertices, payload and quads, from its samples."""
    at = dict(zip(indices(18), values, strict=True))
    vertices, payload, quads = b"", b"", b""
    numbers: dict[Index, int] = {}
    for i, j, k in indices(17):
        corners: dict[Index, float] = {(x, y, z): at[i + x, j + y, k + z] for x, y, z in CORNERS}
        rock = [corner for corner, value in corners.items() if value < 0]
        if len(rock) in (0, 8):
            continue
        total, count = [0.0, 0.0, 0.0], 0
        for axis, low in itertools.product(range(3), CORNERS):
            high = moved(low, axis, 1)
            if high in corners and (low in rock) != (high in rock):
                t = corners[low] / (corners[low] - corners[high])
                total = [total[n] + (t if n == axis else low[n]) for n in range(3)]
                count += 1
        cell, mean = (i, j, k), [part / count for part in total]
        numbers[cell] = len(numbers)
        world = ((16 * key[n] + cell[n] - 1 + mean[n]) / 2 for n in range(3))
        vertices += struct.pack("3f", *world)
        lean = sum(-1 if corner[2] else 1 for corner in rock)
        packed = (int((cell[n] + mean[n]) * 2048) for n in range(3))
        payload += struct.pack("4H", *packed, 1 if lean > 0 else 2 if lean < 0 else 0)
    for here, axis in itertools.product(numbers, range(3)):
        if min(here) > 0 and (at[here] < 0) != (at[moved(here, axis, 1)] < 0):
            left, right = moved(here, axis + 1, -1), moved(here, axis + 2, -1)
            around = [left, moved(left, axis + 2, -1), right][:: 1 if at[here] < 0 else -1]
            quads += struct.pack("4H", *(numbers[each] for each in (here, *around)))
    return vertices, payload, quads


def overlaps(stamp: Record, low: Sequence[float], high: Sequence[float]) -> bool:
    start, end = stamp["bounds"]
    return all(start[n] <= round(high[n] * 1e6) and end[n] >= round(low[n] * 1e6) for n in range(3))


def candidates(layout: Record, key: Index) -> int:
    low, high = position(key, (0, 0, 0)), position(key, (17, 17, 17))
    return sum(overlaps(stamp, low, high) for stamp in layout.get("stamps", ()))


def is_safe(stamp: Record) -> bool:
    """Whether its bounds are clear of the faces, the bands, the mouths and the corridor."""
    (x0, y0, z0), (x1, y1, z1) = ([n / 1e6 for n in corner] for corner in stamp["bounds"])
    lowest, highest = [(3, 29), (-21, -3)][stamp["strate"]]
    if not (min(x0, y0) > -64 and max(x1, y1) < 64 and lowest < z0 and z1 < highest):
        return False
    boxes = [((x - 5, -5.0, road(x) - 3), (x + 5, 5.0, road(x) + 7)) for x in (-18, 10)]
    boxes += [((x, -3.5, road(x + 4) - 1), (x + 4, 3.5, road(x) + 5)) for x in range(-64, 64, 4)]
    return not any(overlaps(stamp, *box) for box in boxes)
