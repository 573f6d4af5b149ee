"""The compiled density of a tile: terrain, then stamps. Arrays in, arrays out, no allocation.

Lengths are metres and z is up. Density is negative in rock, and is rounded to float32 after the
terrain and after each stamp. Callers validate (see world.py).

All of it, constants included, is in one file because numba's cache notices edits to one file only.
A tile is worked a level at a time, as 324 samples in a row, so that the loops vectorise.
"""

import math
from typing import Any

import numpy as np
from numba import njit

Array = np.ndarray
Point = tuple[float, float, float]
u32: Any = np.uint32
_helper = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
_inlined = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)

VOXEL, VOXEL_UM = 0.5, 500_000
CELLS = 16  # along a tile's edge
SIDE = CELLS + 2  # samples along it: one more on each side, shared with the neighbours
LEVEL = SIDE * SIDE
LIMIT = 1.0  # density is clamped to this, which is what gives a stamp a finite reach
AIR, SOLID, MIXED = range(3)

GROUND, HALL_FLOOR, HALL_ROOF, BLUFF = 10.0, -16.0, -5.0, 14.0
RAMP_START, RAMP_LENGTH = -28.0, 56.0
ROUNDING = 0.5  # of a shape's own edges

ELLIPSOID, ARCH, PILLAR, DAIS = range(4)
# A row of the stamp table, after its kind, quarter turns and seed.
X, Y, Z, HALF_U, HALF_V, HALF_Z, SMOOTHING, AMPLITUDE, WAVELENGTH = range(3, 12)
# A row of the tree, after its box in micrometres: the row after its subtree, and its stamp or -1.
SKIP, STAMP = 6, 7
# The scratch array holds rows of a value for each column of the tile. It is flat and these offsets
# are constants, so the compiler can see that rows don't overlap.
SURFACE, STEEPNESS, FLOOR, ROOF, ROAD, ASIDE = range(0, 6 * LEVEL, LEVEL)
RADIAL, ALONG, SHAPE, LATTICE, NOISE = range(6 * LEVEL, 11 * LEVEL, LEVEL)
SCRATCH_SIZE = NOISE + 11 * LEVEL  # a tile spans at most 11 lattice layers, at 1 m a wavelength


@_helper
def _min(a: float, b: float) -> float:
    return a if a < b else b  # one instruction, unlike `min`, which looks after NaN


@_helper
def _max(a: float, b: float) -> float:
    return a if a > b else b


@_helper
def _clamp(value: float, low: float, high: float) -> float:
    return _min(_max(value, low), high)


@_helper
def _smooth_max(a: float, b: float, width: float, quarter_inverse: float) -> float:
    overlap = _max(width - abs(a - b), 0.0)
    return _max(a, b) + overlap * overlap * quarter_inverse


@_helper
def _rounded(a: float, b: float) -> float:
    return _smooth_max(a, b, ROUNDING, 0.25 / ROUNDING)


@_helper
def _fade(t: float) -> float:
    return t * t * (3.0 - 2.0 * t)


@_helper
def _lattice(seed: int, i: int, j: int, k: int) -> float:
    h = u32((seed ^ seed >> 32) + i * 0x1B873593 + j * 0x19660D01 + k * 0x3C6EF35F)
    h = u32(u32(h ^ h >> u32(16)) * u32(0x7FEB352D))
    h = u32(u32(h ^ h >> u32(15)) * u32(0x846CA68B))
    return np.int32(h >> u32(8)) / 2.0**23 - 1.0


@_helper
def _noise_layer(
    scratch: Array, row: int, seed: int, x0: float, y0: float, layer: int, wavelength: float
) -> None:
    """Value noise for each column, in one layer of the lattice: along x first, then along y."""
    out, lines = scratch[NOISE + row * LEVEL :], scratch[LATTICE:]
    first = math.floor(y0 / wavelength)
    count = math.floor((y0 + (SIDE - 1) * VOXEL) / wavelength) - first + 2
    for i in range(SIDE):
        x = (x0 + i * VOXEL) / wavelength
        cell = math.floor(x)
        t = _fade(x - cell)
        for line in range(count):
            low = _lattice(seed, cell, first + line, layer)
            high = _lattice(seed, cell + 1, first + line, layer)
            lines[line * SIDE + i] = low + (high - low) * t
    for j in range(SIDE):
        y = (y0 + j * VOXEL) / wavelength
        cell = math.floor(y)
        t, near = _fade(y - cell), lines[(cell - first) * SIDE :]
        for i in range(SIDE):
            out[j * SIDE + i] = near[i] + (near[SIDE + i] - near[i]) * t


@_helper
def _survey_columns(scratch: Array, seed: int, x0: float, y0: float) -> None:
    for layer, wavelength in enumerate((16.0, 4.0, 16.0, 8.0)):
        _noise_layer(scratch, layer, seed, x0, y0, layer, wavelength)
    for j in range(SIDE):
        y = y0 + j * VOXEL
        hills = 0.25 + 2.0 * _fade(_clamp((abs(y) - 16.0) / 16.0, 0.0, 1.0))
        climb = _clamp((y - 12.0) / 5.0, 0.0, 1.0)
        base, slope = GROUND + BLUFF * _fade(climb), BLUFF * 1.2 * climb * (1.0 - climb)
        steepness, bumps = 1.0 / math.sqrt(1.0 + slope * slope), 0.125 + 0.5 * slope
        for i in range(SIDE):
            n = j * SIDE + i
            scratch[SURFACE + n] = (
                base + hills * scratch[NOISE + n] + bumps * scratch[NOISE + LEVEL + n]
            )
            scratch[STEEPNESS + n] = steepness
            scratch[FLOOR + n] = HALL_FLOOR + hills * scratch[NOISE + 2 * LEVEL + n]
            scratch[ROOF + n] = HALL_ROOF + scratch[NOISE + 3 * LEVEL + n]
            descent = _clamp(x0 + i * VOXEL - RAMP_START, 0.0, RAMP_LENGTH)
            scratch[ROAD + n] = GROUND + descent * ((HALL_FLOOR - GROUND) / RAMP_LENGTH)
            scratch[ASIDE + n] = abs(y)


@_inlined
def _terrain(scratch: Array, n: int, rising: float, falling: float) -> float:
    """Density at one height, given twice: for the terms that rise with it, and those that fall.

    Given the two ends of a span instead, this is a bound on the density all along it.
    """
    sky = (rising - scratch[SURFACE + n]) * scratch[STEEPNESS + n]
    hall = _min(rising - scratch[FLOOR + n], scratch[ROOF + n] - falling)
    road, aside = scratch[ROAD + n], scratch[ASIDE + n]
    bank = _max(rising - road, aside - 3.25)
    vault = _min(road + 4.5 - 0.25 * aside * aside - falling, 2.25 - aside)
    return _clamp(_max(_min(_max(sky, hall), bank), _min(rising - road, vault)), -LIMIT, LIMIT)


@_helper
def _classify(scratch: Array, bottom: float, top: float) -> int:
    air = solid = 0
    for n in range(LEVEL):
        air += _terrain(scratch, n, bottom, top) >= LIMIT
        solid += _terrain(scratch, n, top, bottom) <= -LIMIT
    return AIR if air == LEVEL else SOLID if solid == LEVEL else MIXED


@_helper
def _candidates(tree: Array, key: Array, found: Array) -> int:
    """Lists the leaves that meet the tile's samples, in the order in which their stamps apply."""
    count = node = 0
    while node < len(tree):
        meets = True
        for axis in range(3):
            low = (key[axis] * CELLS - 1) * VOXEL_UM
            meets &= tree[node, axis] <= low + (SIDE - 1) * VOXEL_UM and low <= tree[node, axis + 3]
        if meets and tree[node, STAMP] >= 0:
            place = count
            while place and tree[found[place - 1], STAMP] > tree[node, STAMP]:
                found[place] = found[place - 1]
                place -= 1
            found[place] = node
            count += 1
        node = node + 1 if meets else tree[node, SKIP]
    return count


@_helper
def _shape_columns(scratch: Array, stamp: Array, x0: float, y0: float) -> None:
    """The part of the shape's distance that is the same at every height."""
    kind, turned = stamp[0], int(stamp[1]) & 1  # each shape is the same after a half turn
    cx, cy, half_u, half_v = stamp[X], stamp[Y], stamp[HALF_U], stamp[HALF_V]
    per_u, per_v = 1.0 / half_u, 0.0 if kind == ARCH else 1.0 / half_v
    for j in range(SIDE):
        for i in range(SIDE):
            x, y = x0 + i * VOXEL - cx, y0 + j * VOXEL - cy
            u, v = (y if turned else x), (x if turned else y)
            scratch[RADIAL + j * SIDE + i] = (u * per_u) * (u * per_u) + (v * per_v) * (v * per_v)
            scratch[ALONG + j * SIDE + i] = abs(v) - half_v
    if kind >= PILLAR:
        for n in range(LEVEL):
            scratch[RADIAL + n] = math.sqrt(scratch[RADIAL + n])


@_helper
def _shape_level(scratch: Array, stamp: Array, z: float) -> None:
    """The shape's distance at height `z` above its centre."""
    kind, half_u, half_v, half_z = stamp[0], stamp[HALF_U], stamp[HALF_V], stamp[HALF_Z]
    w = z / half_z
    if kind == ELLIPSOID:
        scale = _min(_min(half_u, half_v), half_z)
        for n in range(LEVEL):
            scratch[SHAPE + n] = (math.sqrt(scratch[RADIAL + n] + w * w) - 1.0) * scale
    elif kind == ARCH:
        rise = _min(half_u, half_z)
        w = _max(z - (half_z - rise), 0.0) / rise
        for n in range(LEVEL):
            profile = (math.sqrt(scratch[RADIAL + n] + w * w) - 1.0) * rise
            scratch[SHAPE + n] = _rounded(_rounded(profile, scratch[ALONG + n]), -half_z - z)
    else:
        w = _clamp(w, -1.0, 1.0)
        radius = 0.625 + 0.375 * w * w if kind == PILLAR else 0.875 - 0.125 * w
        for n in range(LEVEL):
            side = (scratch[RADIAL + n] - radius) * _min(half_u, half_v)
            scratch[SHAPE + n] = _rounded(side, abs(z) - half_z)


@_helper
def _apply(
    tile: Array, levels: tuple[int, int], scratch: Array, stamp: Array, origin: Point
) -> None:
    (lowest, highest), (x0, y0, z0) = levels, origin
    wavelength, amplitude, width = stamp[WAVELENGTH], stamp[AMPLITUDE], stamp[SMOOTHING]
    quarter_inverse = 0.25 / width if width else 0.0
    sign = 1.0 if stamp[0] <= ARCH else -1.0  # a fill is a carve of the negated density
    first = math.floor((z0 + lowest * VOXEL) / wavelength)
    for layer in range(first, math.floor((z0 + highest * VOXEL) / wavelength) + 2):
        _noise_layer(scratch, layer - first, int(stamp[2]), x0, y0, layer, wavelength)
    _shape_columns(scratch, stamp, x0, y0)
    for k in range(lowest, highest + 1):
        z = z0 + k * VOXEL
        _shape_level(scratch, stamp, z - stamp[Z])
        layer = math.floor(z / wavelength)
        t = _fade(z / wavelength - layer)
        level, noise = tile[k], scratch[NOISE + (layer - first) * LEVEL :]
        for n in range(LEVEL):
            distance = scratch[SHAPE + n] + amplitude * (
                noise[n] + (noise[LEVEL + n] - noise[n]) * t
            )
            blended = _smooth_max(sign * level[n], -distance, width, quarter_inverse)
            level[n] = sign * _min(blended, LIMIT) + 0.0  # adding 0 turns -0 into 0


@njit(nogil=True, cache=True, error_model="numpy")
def sample_tiles(
    seed: int,
    stamps: Array,
    tree: Array,
    keys: Array,
    scratch: Array,
    found: Array,
    density: Array,
    facts: Array,
) -> None:
    """Each tile's facts are its class, its candidates and its stamp evaluations.

    Only a MIXED tile's density is written.
    """
    for index in range(len(keys)):
        key, tile = keys[index], density[index]
        x0, y0 = (key[0] * CELLS - 1) * VOXEL, (key[1] * CELLS - 1) * VOXEL
        z0 = (key[2] * CELLS - 1) * VOXEL
        _survey_columns(scratch, seed, x0, y0)
        count, evaluations = _candidates(tree, key, found), 0
        kind = MIXED if count else _classify(scratch, z0, z0 + (SIDE - 1) * VOXEL)
        if kind == MIXED:
            for k in range(SIDE):
                level, z = tile[k], z0 + k * VOXEL
                for n in range(LEVEL):
                    level[n] = _terrain(scratch, n, z, z) + 0.0
        for place in range(count):
            leaf, bottom = tree[found[place]], key[2] * CELLS - 1
            lowest = max(leaf[2] // VOXEL_UM - bottom, 0)
            highest = min(leaf[5] // VOXEL_UM - bottom, SIDE - 1)
            _apply(tile, (lowest, highest), scratch, stamps[leaf[STAMP]], (x0, y0, z0))
            evaluations += (highest - lowest + 1) * LEVEL
        facts[index, 0], facts[index, 1], facts[index, 2] = kind, count, evaluations
