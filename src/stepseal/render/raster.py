"""The compiled loops that find which faces each pixel shows, and what their surfaces hold there.

Edge functions are homogeneous (Olano and Greer, 1997), so interpolation is perspective-correct and
a triangle that passes behind the eye needs no splitting. A projected vertex is (x * w, y * w, w,
depth), with x and y in pixels.

Every user waits for this file to compile, so it holds only what numpy can't do quickly.
"""

from typing import Any

import numba
import numpy as np

from stepseal.geometry.compiling import kernel
from stepseal.geometry.surface import CLAMP, MIRROR
from stepseal.render.exact import TO_LINEAR
from stepseal.render.stage import (
    ALPHA,
    BLEND,
    CUTOFF,
    FINEST,
    MAPS,
    MASK,
    MODE,
    OPAQUE,
    SLOTS,
    TINT,
    TWO_SIDED,
    UV,
)

Array = Any

# Rows of what `gather` fills. The first are the columns of Mesh.materials, as far as ALPHA.
VERTEX = ALPHA  # then those of Mesh.vertices, but for alpha
POINT = VERTEX + TINT + 3
FLAT = POINT + 3  # the face's own normal
ROWS = FLAT + 3

# Unsigned indices spare each array access a test for a negative one.
_index = np.uint32
_inlined = numba.njit(
    forceinline=True,
    error_model="numpy",
    _nrt=False,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)
_SAME_DEPTH = 1e-6
_FINE = 1.5  # texels across a pixel
_DECODE = np.array([TO_LINEAR, np.arange(256) / 255])  # for colours, and for other maps
_TAPS = np.array([(0, 0), (-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125)])


@kernel
def project(positions: Array, matrix: Array, out: Array) -> None:
    for n in range(len(positions)):
        for k in range(4):
            total = matrix[k, 3]
            for axis in range(3):
                total += matrix[k, axis] * positions[n, axis]
            out[n, k] = total


@_inlined
def _edge(projected: Array, a: Any, b: Any) -> tuple[float, float, float]:
    """Exactly negated when a and b swap, so neighbouring triangles leave no cracks."""
    ax, ay, aw = projected[a, 0], projected[a, 1], projected[a, 2]
    bx, by, bw = projected[b, 0], projected[b, 1], projected[b, 2]
    return by * aw - ay * bw, bw * ax - aw * bx, bx * ay - ax * by


@_inlined
def _narrow(first: float, last: float, slope: float, root: float) -> tuple[float, float]:
    """Cut a span, generously, to the inner side of an edge that crosses it at `root`."""
    first = root - 0.01 if (slope > 0) & (root - 0.01 > first) else first
    return first, root + 0.01 if (slope < 0) & (root + 0.01 < last) else last


@_inlined
def _wrap(index: int, size: int, mode: int) -> int:
    if 0 <= index < size:
        return index
    if mode == CLAMP:
        return 0 if index < 0 else size - 1
    index %= 2 * size if mode == MIRROR else size
    return index if index < size else 2 * size - 1 - index


@_inlined
def _texel(textures: Array, texture: Any, u: float, v: float, corner: int) -> tuple[Any, float]:
    """One of the four texels round a place, and its weight. Corner -1 is the nearest alone."""
    width, height = textures[texture, 1], textures[texture, 2]
    x, y = (u * width, v * height) if abs(u) + abs(v) < 1e9 else (0.0, 0.0)
    weight = 0.25
    if corner >= 0 and not textures[texture, 5]:
        x, y = x + (corner & 1) - 0.5, y + (corner >> 1) - 0.5
        weight = abs(1 - (corner & 1) - x + np.floor(x)) * abs(1 - (corner >> 1) - y + np.floor(y))
    row = _wrap(int(np.floor(y)), height, textures[texture, 4])
    column = _wrap(int(np.floor(x)), width, textures[texture, 3])
    return np.uint64(textures[texture, 0] + row * width + column), weight


@kernel
def rasterise(
    vertices: Array,
    faces: Array,
    materials: Array,
    textures: Array,
    texels: Array,
    projected: Array,
    near: float,
    cull: bool,
    offsets: Array,
    left: int,
    top: int,
    seen: Array,
    depths: Array,
    alphas: Array,
) -> None:
    """Fill `seen` (face + 1, or 0), `depths` and `alphas`, all [layer, sample, y - top, x - left].

    Layer 0 is the nearest solid face, and the others are the nearest see-through ones, in order.
    With no other layer, half opaque counts as solid.
    """
    layers, _, height, width = seen.shape
    solid = 0.5 if layers == 1 else 0.995
    for face in range(len(faces)):
        a, b, c = _index(faces[face, 0]), _index(faces[face, 1]), _index(faces[face, 2])
        material = _index(faces[face, 3])
        x0, y0, k0 = _edge(projected, b, c)
        x1, y1, k1 = _edge(projected, c, a)
        x2, y2, k2 = _edge(projected, a, b)
        facing = x0 * projected[a, 0] + y0 * projected[a, 1] + k0 * projected[a, 2]
        if facing == 0 or (facing < 0 and cull and not materials[material, TWO_SIDED]):
            continue
        sign = 1.0 if facing > 0 else -1.0
        x0, x1, x2 = sign * x0, sign * x1, sign * x2
        high, low, behind = 1e9, -1e9, 0
        for k in range(3):
            w = projected[faces[face, k], 2]
            row = projected[faces[face, k], 1] / w
            high, low = row if row < high else high, row if row > low else low
            behind += w < near
        if behind == 3:
            continue
        high = high - top if high > top and not behind else 0.0
        low = low - top if low < top + height and not behind else height - 0.001
        mode, texture = materials[material, MODE], int(materials[material, MAPS])
        per0, per1, per2 = -1 / x0, -1 / x1, -1 / x2
        da, db, dc = projected[a, 3], projected[b, 3], projected[c, 3]
        for s in range(len(offsets) if high <= low else 0):
            dx, dy = offsets[s, 0] + left, offsets[s, 1]
            for y in range(_index(np.ceil(high - dy)), _index(low - dy + 1)):
                at = y + top + dy
                r0, r1, r2 = sign * (y0 * at + k0), sign * (y1 * at + k1), sign * (y2 * at + k2)
                first, last = 0.0, width - 1.0
                first, last = _narrow(first, last, x0, r0 * per0 - dx)
                first, last = _narrow(first, last, x1, r1 * per1 - dx)
                first, last = _narrow(first, last, x2, r2 * per2 - dx)
                if not first <= last:
                    continue
                for x in range(_index(np.ceil(first)), _index(last + 1)):
                    w0, w1, w2 = x0 * (x + dx) + r0, x1 * (x + dx) + r1, x2 * (x + dx) + r2
                    if w0 < 0 or w1 < 0 or w2 < 0:
                        continue
                    scale = 1 / (w0 + w1 + w2)
                    depth = (da * w0 + db * w1 + dc * w2) * scale
                    # The margin lets the later of two coplanar faces win everywhere.
                    front = depths[0, s, y, x]
                    if not depth >= near or 0 < front * (1 + _SAME_DEPTH) < depth:
                        continue
                    alpha = 1.0
                    if mode != OPAQUE:
                        u = v = tint = 0.0
                        for corner, share in ((a, w0), (b, w1), (c, w2)):
                            u += vertices[corner, UV] * share * scale
                            v += vertices[corner, UV + 1] * share * scale
                            tint += vertices[corner, TINT + 3] * share * scale
                        alpha = 1.0 if texture < 0 else 0.0
                        for k in range(0 if texture < 0 else 4):
                            texel, weight = _texel(textures, _index(texture), u, v, k)
                            alpha += weight * texels[texel, 3] / 255
                        alpha *= tint * materials[material, ALPHA]
                        if mode == MASK:
                            alpha = 1.0 if alpha + 1e-9 >= materials[material, CUTOFF] else 0.0
                    if alpha >= solid:
                        seen[0, s, y, x], depths[0, s, y, x] = face + 1, depth
                        continue
                    held = face + 1
                    for layer in range(1, layers if mode == BLEND and alpha > 0.004 else 1):
                        cell = layer, s, y, x
                        other = depths[cell]
                        if not held or abs(depth - other) <= _SAME_DEPTH * depth:
                            break  # placed, or on an edge that two triangles share
                        if other == 0 or depth < other:
                            seen[cell], held = held, seen[cell]
                            alphas[cell], alpha = alpha, alphas[cell]
                            depths[cell], depth = depth, other


@kernel
def resolve(
    offsets: Array, left: int, top: int, seen: Array, depths: Array, alphas: Array, out: Array
) -> int:
    """List each pixel's faces in `out`, row by row, so that each is shaded once. Gives the count.

    A fragment is a face, its share of the pixel, and the middle (x, y) of the samples that see it.
    """
    layers, samples, height, width = seen.shape
    count = 0
    for y in range(height):
        for x in range(width):
            start, face = count, seen[0, 0, y, x]
            second, third, fourth = seen[0, 1, y, x], seen[0, 2, y, x], seen[0, 3, y, x]
            if (face == second) & (face == third) & (face == fourth) & (layers == 1):
                if face:  # most pixels show one face, or none
                    out[count, 0], out[count, 1] = face - 1, 1
                    out[count, 2], out[count, 3] = x + left + 0.5, y + top + 0.5
                    count += 1
                continue
            for s in range(samples):
                clear = 1 / samples
                for step in range(1, layers + 1):
                    layer = step if step < layers else 0  # front to back, so the solid one is last
                    face, share = seen[layer, s, y, x] - 1, clear
                    if face < 0:
                        continue
                    if layer:
                        if 0 < depths[0, s, y, x] * 1.000002 < depths[layer, s, y, x]:
                            continue
                        share *= alphas[layer, s, y, x]
                    clear -= share
                    n = start
                    while n < count and out[n, 0] != face:
                        n += 1
                    if n == count:
                        count += 1
                    out[n, 0] = face
                    out[n, 1] += share
                    out[n, 2] += share * (x + left + offsets[s, 0])
                    out[n, 3] += share * (y + top + offsets[s, 1])
            for n in range(start, count):
                out[n, 2] /= out[n, 1]
                out[n, 3] /= out[n, 1]
    return count


@kernel
def gather(
    vertices: Array,
    faces: Array,
    materials: Array,
    textures: Array,
    texels: Array,
    positions: Array,
    projected: Array,
    fragments: Array,
    area_scale: float,
    taps: Array,
    out: Array,
) -> None:
    """Fill `out` [row, fragment]. `taps` is scratch, for the texture coordinates at _TAPS.

    A texture is blended where its texels are large, and read at four places where they are small.
    There are no mipmaps, which would bleed one palette swatch into the next.
    """
    for n in range(len(fragments)):
        face = _index(fragments[n, 0])
        a, b, c = _index(faces[face, 0]), _index(faces[face, 1]), _index(faces[face, 2])
        material = _index(faces[face, 3])
        x0, y0, k0 = _edge(projected, b, c)
        x1, y1, k1 = _edge(projected, c, a)
        x2, y2, k2 = _edge(projected, a, b)
        for k in range(VERTEX):
            out[k, n] = materials[material, k]
        finest, spread = materials[material, FINEST], 0.0
        for tap in range(5 if finest else 1):
            x, y = fragments[n, 2] + _TAPS[tap, 0], fragments[n, 3] + _TAPS[tap, 1]
            w0, w1, w2 = x0 * x + y0 * y + k0, x1 * x + y1 * y + k1, x2 * x + y2 * y + k2
            total = w0 + w1 + w2
            # Held inside the triangle, so that no foreign texel is read.
            w0, w1, w2 = w0 * (w0 * total > 0), w1 * (w1 * total > 0), w2 * (w2 * total > 0)
            scale = 1 / (w0 + w1 + w2)
            w0, w1, w2 = w0 * scale, w1 * scale, w2 * scale
            u = vertices[a, UV] * w0 + vertices[b, UV] * w1 + vertices[c, UV] * w2
            v = vertices[a, UV + 1] * w0 + vertices[b, UV + 1] * w1 + vertices[c, UV + 1] * w2
            taps[tap, 0], taps[tap, 1] = u, v
            spread += (abs(u - taps[0, 0]) + abs(v - taps[0, 1])) * (tap < 3)
            if tap == 2 and spread * finest <= _FINE:
                break
            if tap:
                continue
            for k in range(TINT + 3):
                out[VERTEX + k, n] = vertices[a, k] * w0 + vertices[b, k] * w1 + vertices[c, k] * w2
            for k in range(3):
                i, j = (k + 1) % 3, (k + 2) % 3
                ai, aj, ak = positions[a, i], positions[a, j], positions[a, k]
                out[POINT + k, n] = ak * w0 + positions[b, k] * w1 + positions[c, k] * w2
                area = (positions[b, i] - ai) * (positions[c, j] - aj)
                area -= (positions[b, j] - aj) * (positions[c, i] - ai)
                out[FLAT + k, n] = area * area_scale  # to fit a float32
        for slot in range(SLOTS if finest else 0):
            if materials[material, MAPS + slot] < 0:
                continue
            texture = _index(materials[material, MAPS + slot])
            is_fine = spread * textures[texture, 6] > _FINE
            red = green = blue = 0.0
            for k in range(4):
                tap, corner = (k + 1, -1) if is_fine else (0, k)
                texel, weight = _texel(textures, texture, taps[tap, 0], taps[tap, 1], corner)
                curve = 0 if slot < 2 else 1
                red += weight * _DECODE[curve, texels[texel, 0]]
                green += weight * _DECODE[curve, texels[texel, 1]]
                blue += weight * _DECODE[curve, texels[texel, 2]]
            out[3 * slot, n] *= red
            out[3 * slot + 1, n] *= green
            out[3 * slot + 2, n] *= blue
