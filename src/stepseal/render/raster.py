"""Which triangle each sample sees, and what a texture holds there.

Edge functions are homogeneous (Olano and Greer, 1997), so interpolation is perspective-correct and
a triangle that passes behind the eye needs no splitting. A projected vertex is (x * w, y * w, w,
depth), with x and y in pixels.
"""

import math
from typing import Any

import numba

from stepseal.geometry.surface import CLAMP, MIRROR
from stepseal.render.exact import TO_LINEAR
from stepseal.render.stage import (
    BLEND,
    COLOUR,
    CUTOFF,
    MAP,
    MASK,
    MODE,
    OPAQUE,
    TINT,
    TWO_SIDED,
    UV,
    Mesh,
)

Array = Any
Triple = tuple[float, float, float]
Rgba = tuple[float, float, float, float]

# Kernels allocate nothing, and counting references to their arrays would triple their time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
kernel = numba.njit(cache=True, **_OPTIONS)
helper = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)

_SAME_DEPTH = 1e-6


@kernel
def project(positions: Array, matrix: Array, out: Array) -> None:
    for n in range(len(positions)):
        x, y, z = positions[n, 0], positions[n, 1], positions[n, 2]
        for k in range(4):
            out[n, k] = matrix[k, 0] * x + matrix[k, 1] * y + matrix[k, 2] * z + matrix[k, 3]


@helper
def clamp(value: float) -> float:
    """Into 0..1, with NaN as 0."""
    return (value if value < 1 else 1.0) if value > 0 else 0.0


@helper
def edge(projected: Array, a: int, b: int) -> Triple:
    """Exactly negated when a and b swap, so neighbouring triangles leave no cracks."""
    ax, ay, aw = projected[a, 0], projected[a, 1], projected[a, 2]
    bx, by, bw = projected[b, 0], projected[b, 1], projected[b, 2]
    return by * aw - ay * bw, bw * ax - aw * bx, bx * ay - ax * by


@helper
def blend(table: Array, corners: Any, weights: Triple, column: int) -> float:
    return (
        table[corners[0], column] * weights[0]
        + table[corners[1], column] * weights[1]
        + table[corners[2], column] * weights[2]
    )


@helper
def _wrap(index: int, size: int, mode: int) -> int:
    if 0 <= index < size:
        return index
    if mode == CLAMP:
        return 0 if index < 0 else size - 1
    if mode == MIRROR:
        index %= 2 * size
        return index if index < size else 2 * size - 1 - index
    return index % size


@helper
def sample(mesh: Mesh, texture: int, u: float, v: float) -> Rgba:
    """Linear RGBA. There are no mipmaps, which would bleed one palette swatch into the next."""
    table, texels = mesh.textures, mesh.texels
    width, height = table[texture, 1], table[texture, 2]
    if not abs(u) + abs(v) < 1e9:
        u = v = 0.0
    centre = 0.0 if table[texture, 5] else 0.5
    x, y = u * width - centre, v * height - centre
    left, top = math.floor(x), math.floor(y)
    across, down = (x - left) * 2 * centre, (y - top) * 2 * centre
    r = g = b = a = 0.0
    for j in range(2):
        row = table[texture, 0] + _wrap(top + j, height, table[texture, 4]) * width
        for i in range(2):
            at = row + _wrap(left + i, width, table[texture, 3])
            weight = (across if i else 1 - across) * (down if j else 1 - down)
            r += weight * TO_LINEAR[texels[at, 0]]
            g += weight * TO_LINEAR[texels[at, 1]]
            b += weight * TO_LINEAR[texels[at, 2]]
            a += weight * texels[at, 3]
    return r, g, b, a / 255


@helper
def opacity(mesh: Mesh, corners: Any, material: int, weights: Triple) -> float:
    rules = mesh.materials
    alpha = rules[material, COLOUR + 3] * blend(mesh.vertices, corners, weights, TINT + 3)
    if rules[material, MAP] >= 0:
        u = blend(mesh.vertices, corners, weights, UV)
        v = blend(mesh.vertices, corners, weights, UV + 1)
        alpha *= sample(mesh, int(rules[material, MAP]), u, v)[3]
    if rules[material, MODE] == MASK:
        return 1.0 if alpha + 1e-9 >= rules[material, CUTOFF] else 0.0
    return alpha


@helper
def _screen_box(projected: Array, corners: Any, near: float) -> Rgba:
    """Left, top, right and bottom of the part of a triangle beyond the near plane."""
    left = top = 1e9
    right = bottom = -1e9
    for k in range(3):
        a, b = corners[k], corners[k - 1]
        for crossing in range(2):
            aw, bw = projected[a, 2], projected[b, 2]
            if ((aw < near) == (bw < near)) if crossing else (aw < near):
                continue
            t = (near - aw) / (bw - aw) if crossing else 0.0
            scale = 1 / (near if crossing else aw)
            x = (projected[a, 0] + t * (projected[b, 0] - projected[a, 0])) * scale
            y = (projected[a, 1] + t * (projected[b, 1] - projected[a, 1])) * scale
            left, right = x if x < left else left, x if x > right else right
            top, bottom = y if y < top else top, y if y > bottom else bottom
    return left, top, right, bottom


@helper
def _between(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of whole numbers from low to high, within 0 and count."""
    low = low if low > 0 else 0.0
    high = high if high < count - 1 else count - 1.0
    if low > high:
        return 0, 0
    return math.ceil(low), math.floor(high) + 1


@helper
def _narrow(low: float, high: float, slope: float, offset: float) -> tuple[float, float]:
    """Cut a span, generously, to where slope * x + offset is positive."""
    root = -offset / slope
    if slope > 0 and root - 0.01 > low:
        return root - 0.01, high
    if slope < 0 and root + 0.01 < high:
        return low, root + 0.01
    return low, high


@helper
def _insert(seen: Array, depths: Array, s: int, y: int, x: int, face: int, depth: float) -> None:
    """Keep a sample's nearest see-through faces in order, in layers 1 and up."""
    for layer in range(1, len(seen)):
        other, other_depth = seen[layer, s, y, x], depths[layer, s, y, x]
        if other and abs(depth - other_depth) <= _SAME_DEPTH * depth:
            return  # on an edge that two triangles share
        if other == 0 or depth < other_depth:
            seen[layer, s, y, x], depths[layer, s, y, x] = face, depth
            if other == 0:
                return
            face, depth = other, other_depth


@kernel
def rasterise(
    mesh: Mesh,
    projected: Array,
    near: float,
    cull: bool,
    offsets: Array,
    seen: Array,
    depths: Array,
) -> None:
    """Fill `seen` (face + 1, or 0) and `depths`, both [layer, sample, y, x].

    Layer 0 is the nearest solid face. With no other layer, half opaque counts as solid.
    """
    layers, _, height, width = seen.shape
    solid = 0.5 if layers == 1 else 0.995
    for face in range(len(mesh.faces)):
        a, b, c = corners = mesh.faces[face, 0], mesh.faces[face, 1], mesh.faces[face, 2]
        material = mesh.faces[face, 3]
        e0, e1, e2 = edge(projected, b, c), edge(projected, c, a), edge(projected, a, b)
        facing = e0[0] * projected[a, 0] + e0[1] * projected[a, 1] + e0[2] * projected[a, 2]
        if facing == 0 or (facing < 0 and cull and not mesh.materials[material, TWO_SIDED]):
            continue
        sign = 1.0 if facing > 0 else -1.0
        mode = mesh.materials[material, MODE]
        left, top, right, bottom = _screen_box(projected, corners, near)
        for s in range(len(offsets)):
            dx, dy = offsets[s, 0], offsets[s, 1]
            first_row, end_row = _between(top - dy, bottom - dy, height)
            for y in range(first_row, end_row):
                r0 = sign * (e0[1] * (y + dy) + e0[2])
                r1 = sign * (e1[1] * (y + dy) + e1[2])
                r2 = sign * (e2[1] * (y + dy) + e2[2])
                low, high = left, right
                if right - left > 6:
                    low, high = _narrow(low, high, sign * e0[0], r0)
                    low, high = _narrow(low, high, sign * e1[0], r1)
                    low, high = _narrow(low, high, sign * e2[0], r2)
                first, end = _between(low - dx, high - dx, width)
                for x in range(first, end):
                    at = sign * (x + dx)
                    w0, w1, w2 = e0[0] * at + r0, e1[0] * at + r1, e2[0] * at + r2
                    if w0 < 0 or w1 < 0 or w2 < 0:
                        continue
                    scale = 1 / (w0 + w1 + w2)
                    weights = w0 * scale, w1 * scale, w2 * scale
                    depth = blend(projected, corners, weights, 3)
                    # The margin lets the later of two coplanar faces win everywhere.
                    hidden = seen[0, s, y, x] and depth > depths[0, s, y, x] * (1 + _SAME_DEPTH)
                    if hidden or not depth >= near:
                        continue
                    alpha = 1.0 if mode == OPAQUE else opacity(mesh, corners, material, weights)
                    if alpha >= solid:
                        seen[0, s, y, x], depths[0, s, y, x] = face + 1, depth
                    elif mode == BLEND and alpha > 0.004:
                        _insert(seen, depths, s, y, x, face + 1, depth)
