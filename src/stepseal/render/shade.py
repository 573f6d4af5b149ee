"""Colours for the samples that the rasteriser found.

Shading is linear in the light. So a pixel first gathers how much of each of a light's rows it
reflects (`gains`), and then any number of lights cost one sum each.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stepseal.render.backdrop import Setting, backdrop
from stepseal.render.exact import LINEAR_LEVELS, TO_SRGB
from stepseal.render.lights import BOUNCE, FILL, GROUND, HORIZON, SKY, SUN, ZENITH
from stepseal.render.raster import (
    Array,
    Triple,
    blend,
    clamp,
    edge,
    helper,
    kernel,
    opacity,
    sample,
)
from stepseal.render.shadows import Shadows
from stepseal.render.stage import (
    COLOUR,
    GLOW,
    GLOW_MAP,
    MAP,
    METAL,
    NORMAL,
    ROUGH,
    TINT,
    UNLIT,
    UV,
    Mesh,
)

OWN = 4  # the row of `gains` for light that a surface gives by itself
SAMPLES = 4  # in a pixel
X = 0  # the first column of positions
_BARE_BACKDROP = 0.18
_KNEE = 0.7


class Samples(NamedTuple):
    """As `raster.rasterise` leaves them."""

    offsets: Array
    seen: Array
    depths: Array


def scratch_for(lights: int, layers: int, width: int) -> tuple[Array, ...]:
    """What `paint` works in: a pixel's gains and faces, and a row's ground, colours and gaps."""
    shapes = (OWN + 1, 3), (layers * SAMPLES, 4), (2, width), (lights, 3, width), (width,)
    return tuple(np.zeros(shape) for shape in shapes)


@helper
def _dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _add(a: Triple, b: Triple, times: float) -> Triple:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@helper
def _scaled(a: Triple, times: float) -> Triple:
    return a[0] * times, a[1] * times, a[2] * times


@helper
def _unit(a: Triple) -> Triple:
    return _scaled(a, 1 / math.sqrt(_dot(a, a) + 1e-300))


@helper
def _blend3(table: Array, corners: Any, weights: Triple, column: int) -> Triple:
    return (
        blend(table, corners, weights, column),
        blend(table, corners, weights, column + 1),
        blend(table, corners, weights, column + 2),
    )


@helper
def _weights(edges: Any, x: float, y: float) -> Triple:
    """Barycentric weights, held inside the triangle so that no foreign texel is read."""
    at = x, y, 1.0
    raw = _dot(edges[0], at), _dot(edges[1], at), _dot(edges[2], at)
    raw = _scaled(raw, 1 / (raw[0] + raw[1] + raw[2]))
    if raw[0] >= 0 and raw[1] >= 0 and raw[2] >= 0:
        return raw
    held = clamp(raw[0]), clamp(raw[1]), clamp(raw[2])
    return _scaled(held, 1 / (held[0] + held[1] + held[2] + 1e-300))


@helper
def _texture_place(mesh: Mesh, corners: Any, edges: Any, x: float, y: float) -> tuple[float, float]:
    weights = _weights(edges, x, y)
    table = mesh.vertices
    return blend(table, corners, weights, UV), blend(table, corners, weights, UV + 1)


@helper
def _filtered(mesh: Mesh, texture: int, corners: Any, edges: Any, x: float, y: float) -> Triple:
    """A texture averaged over a pixel: one tap, or four where its texels are smaller."""
    u, v = _texture_place(mesh, corners, edges, x - 0.125, y - 0.375)
    u2, v2 = _texture_place(mesh, corners, edges, x + 0.375, y - 0.125)
    u3, v3 = _texture_place(mesh, corners, edges, x + 0.125, y + 0.375)
    spread = (abs(u - u2) + abs(u2 - u3)) * mesh.textures[texture, 1]
    spread += (abs(v - v2) + abs(v2 - v3)) * mesh.textures[texture, 2]
    taps = 1 if spread < 1.5 and not mesh.textures[texture, 5] else 4
    total = 0.0, 0.0, 0.0
    for tap in range(taps):
        if taps == 1:
            u, v = (u + u3) / 2, (v + v3) / 2
        elif tap == 3:
            u, v = _texture_place(mesh, corners, edges, x - 0.375, y + 0.125)
        elif tap:
            u, v = (u2, v2) if tap == 1 else (u3, v3)
        r, g, b, _ = sample(mesh, texture, u, v)
        total = _add(total, (r, g, b), 1.0 if taps == 1 else 0.25)
    return total


@helper
def _sunlit(shadows: Shadows, sun: Triple, point: Triple, normal: Triple) -> float:
    """The share of the sun that reaches a point, from a 4 x 4 tent of shadow map cells."""
    cells = shadows.drops.shape[1]
    lit = 1.0
    for caster in range(len(shadows.places)):
        cell = shadows.places[caster, 2] / cells
        x, y, z = _add(point, normal, 2.6 * cell)  # clear of its own face's cells
        u = (x - y * sun[0] / sun[1] - shadows.places[caster, 0]) / cell - 0.5
        v = (z - y * sun[2] / sun[1] - shadows.places[caster, 1]) / cell - 0.5
        if not (1 <= u < cells - 2 and 1 <= v < cells - 2):
            continue
        drop = shadows.places[caster, 3] - y - cell
        lost = 0.0
        for row in range(int(v) - 1, int(v) + 3):
            for column in range(int(u) - 1, int(u) + 3):
                if 0 < shadows.drops[caster, row, column] < drop:
                    lost += (2 - abs(row - v)) * (2 - abs(column - u))
        lit *= 1 - lost / 16
    return lit


@helper
def _normals(
    mesh: Mesh, positions: Array, corners: Any, weights: Triple, view: Triple
) -> tuple[Triple, Triple]:
    """The face's normal and the shading normal, both on the side that is seen."""
    p = _blend3(positions, corners, (-1.0, 1.0, 0.0), X)
    q = _blend3(positions, corners, (-1.0, 0.0, 1.0), X)
    flat = _unit((p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]))
    smooth = _blend3(mesh.vertices, corners, weights, NORMAL)
    smooth = _unit(smooth) if 1e-12 < _dot(smooth, smooth) < 1e30 else flat
    side = 1.0 if _dot(flat, view) >= 0 else -1.0
    return _scaled(flat, side), _scaled(smooth, side)


@helper
def _highlight(normal: Triple, view: Triple, sun: Triple, roughness: float) -> float:
    """GGX with Kelemen's visibility term."""
    half = _unit(_add(view, sun, 1.0))
    width = 0.04 + 0.96 * roughness * roughness
    peak, slant = clamp(_dot(normal, half)), _dot(sun, half)
    spread = peak * peak * (width * width - 1) + 1
    return width * width / (spread * spread * (4 * slant * slant + 0.1))


@helper
def _gather(
    mesh: Mesh,
    positions: Array,
    projected: Array,
    setting: Setting,
    shadows: Shadows,
    face: int,
    x: float,
    y: float,
    share: float,
    gains: Array,
) -> None:
    """Add what a face reflects at (x, y), where it fills `share` of the pixel."""
    a, b, c = corners = mesh.faces[face, 0], mesh.faces[face, 1], mesh.faces[face, 2]
    rules, material = mesh.materials, mesh.faces[face, 3]
    edges = edge(projected, b, c), edge(projected, c, a), edge(projected, a, b)
    weights = _weights(edges, x, y)
    paint = glow = 1.0, 1.0, 1.0
    for column in range(MAP, GLOW_MAP + 1):
        if rules[material, column] >= 0:
            texel = _filtered(mesh, int(rules[material, column]), corners, edges, x, y)
            paint, glow = (texel, glow) if column == MAP else (paint, texel)
    tint = _blend3(mesh.vertices, corners, weights, TINT)
    point = _blend3(positions, corners, weights, X)
    view = _unit(_add(setting.eye, point, -1.0))
    flat, normal = _normals(mesh, positions, corners, weights, view)
    sun = clamp(_dot(normal, setting.sun))
    if sun > 0:
        sun *= _sunlit(shadows, setting.sun, point, flat)
    metal, rough = clamp(rules[material, METAL]), clamp(rules[material, ROUGH])
    shine = sun * _highlight(normal, view, setting.sun, rough)
    fill = clamp(_dot(normal, setting.fill))
    up = 0.5 + 0.5 * normal[1]
    mirrored_up = clamp(0.5 + (2 * _dot(normal, view) * normal[1] - view[1]) * (2 - 1.5 * rough))
    for k in range(3):
        base = clamp(rules[material, COLOUR + k] * paint[k] * tint[k]) * share
        if rules[material, UNLIT]:
            gains[OWN, k] += base
            continue
        # Metal keeps some diffuse light: there is little here for it to mirror.
        matte = base * (1 - 0.55 * metal)
        gloss = 0.03 * share * (1 - metal) * (1 - 0.7 * rough) + 0.7 * base * metal
        gains[SUN, k] += matte * sun + gloss * shine
        gains[SKY, k] += matte * up + gloss * mirrored_up
        gains[BOUNCE, k] += matte * (1 - up) + gloss * (1 - mirrored_up)
        gains[FILL, k] += base * fill
        gains[OWN, k] += clamp(rules[material, GLOW + k] * glow[k]) * share


@helper
def _find_faces(
    mesh: Mesh, projected: Array, samples: Samples, x: int, y: int, shares: Array
) -> int:
    """List a pixel's faces in `shares`: face, share, and the share times its x and its y."""
    offsets, seen, depths = samples
    layers, found = len(seen), 0
    for s in range(SAMPLES):
        sx, sy, clear = x + offsets[s, 0], y + offsets[s, 1], 1 / SAMPLES
        for step in range(layers):
            layer = step + 1 if step + 1 < layers else 0  # front to back, so the solid one is last
            face, share = seen[layer, s, y, x] - 1, clear
            if face < 0:
                continue
            if layer:
                if seen[0, s, y, x] and depths[layer, s, y, x] > depths[0, s, y, x] * 1.000002:
                    continue
                a, b, c = mesh.faces[face, 0], mesh.faces[face, 1], mesh.faces[face, 2]
                edges = edge(projected, b, c), edge(projected, c, a), edge(projected, a, b)
                weights = _weights(edges, sx, sy)
                share *= clamp(opacity(mesh, (a, b, c), mesh.faces[face, 3], weights))
            clear -= share
            n = 0
            while n < found and shares[n, 0] != face:
                n += 1
            if n == found:
                found, shares[n, 0] = found + 1, face
                shares[n, 1] = shares[n, 2] = shares[n, 3] = 0.0
            shares[n, 1] += share
            shares[n, 2] += share * sx
            shares[n, 3] += share * sy
    return found


@helper
def _rolled_off(value: float) -> float:
    """Bright values bend toward white, so that a white model keeps its form."""
    over = value - _KNEE
    return value if over <= 0 else _KNEE + over * (1 - _KNEE) / (over + 1 - _KNEE)


@kernel
def paint(
    mesh: Mesh,
    positions: Array,
    projected: Array,
    setting: Setting,
    shadows: Shadows,
    lights: Array,
    samples: Samples,
    scratch: Any,
    pictures: Array,
    cover: Array,
) -> None:
    """Fill `pictures` [light, y, x, rgb] and `cover`, how much of each pixel the mesh fills."""
    gains, shares, ground, own, rests = scratch
    seen, width = samples.seen, cover.shape[1]
    for y in range(cover.shape[0]):
        for x in range(width):
            # Most pixels show no face, and this loop is quick to say so.
            rests[x], cover[y, x] = 1.0, 0
            faces = 0
            for layer in range(min(len(seen), 2)):
                for s in range(SAMPLES):
                    faces |= seen[layer, s, y, x]
            if not faces:
                continue
            for row in range(OWN + 1):
                gains[row, 0] = gains[row, 1] = gains[row, 2] = 0.0
            # Each face is shaded once a pixel, amid the samples that see it.
            for n in range(_find_faces(mesh, projected, samples, x, y, shares)):
                face, share = int(shares[n, 0]), shares[n, 1]
                if len(lights):
                    u, v = shares[n, 2] / share, shares[n, 3] / share
                    _gather(mesh, positions, projected, setting, shadows, face, u, v, share, gains)
                rests[x] -= share
            cover[y, x] = math.ceil(255 * clamp(1 - rests[x]))
            for n in range(len(lights)):
                for k in range(3):
                    lit = 0.0
                    for row in range(OWN):
                        lit += gains[row, k] * lights[n, row, k]
                    own[n, k, x] = _rolled_off(lit) + gains[OWN, k]
        zenith, horizon = backdrop(setting, shadows, y + 0.5, ground)
        for n in range(len(lights)):
            for k in range(3):
                sun = lights[n, SUN, k] * lights[n, GROUND, k]
                sky = lights[n, SKY, k] * lights[n, GROUND, k]
                far = zenith * lights[n, ZENITH, k] + horizon * lights[n, HORIZON, k]
                far = far if setting.grid > 0 else _BARE_BACKDROP
                for x in range(width):
                    value = rests[x] * (ground[0, x] * sun + ground[1, x] * sky + far)
                    own[n, k, x] = clamp(value + own[n, k, x]) * LINEAR_LEVELS + 0.5
                for x in range(width):
                    pictures[n, y, x, k] = TO_SRGB[np.uint32(np.int32(own[n, k, x]))]
                    own[n, k, x] = 0.0
