"""The light that each fragment sends to the eye, after Godot's standard material.

Arrays are float32, with a row for each of x, y and z, or of red, green and blue.
"""

from typing import Any

import numpy as np

from stepseal.render.camera import Camera
from stepseal.render.lights import BOUNCE, FILL, HORIZON, SKY, SUN, fill_for, sun_for
from stepseal.render.raster import FLAT, POINT, VERTEX
from stepseal.render.shadows import Shadows, sunlit
from stepseal.render.stage import (
    BUMP,
    BUMP_SCALE,
    COLOUR,
    GLOW,
    METAL,
    NORMAL,
    OCCLUSION,
    ROUGH,
    TINT,
    UNLIT,
    Stage,
)

Rows = Any
_KNEE = 0.7


def shade(
    stage: Stage, camera: Camera, shadows: Shadows, lights: Rows, faces: Rows, surface: Rows
) -> list[Rows]:
    """Linear colours for each light. `surface` is as `raster.gather` fills it."""

    def three(row: int) -> Rows:
        return surface[row : row + 3]

    view = _unit(_column(camera.eye) - three(POINT))
    flat, normal = _normals(stage, faces, surface, view)
    base = _clamp(three(COLOUR) * three(VERTEX + TINT))
    metal, rough = _clamp(surface[METAL]), _clamp(surface[ROUGH])
    facing = _clamp(_dot(normal, view))
    matte = base * (1 - metal)
    mirror = base * metal + 0.04 * (1 - metal)

    sun_way, fill_way = sun_for(camera.yaw), fill_for(camera.yaw, camera.pitch)
    sun, fill = (_clamp(_dot(normal, _column(way))) for way in (sun_way, fill_way))
    shine = _highlight(normal, view, _column(sun_way), sun, facing, rough)
    sunlit(shadows, sun_way, three(POINT), flat, sun)
    from_sun, from_fill = (matte + mirror * shine) * sun, (matte + mirror * 0.3) * fill

    up = 0.5 + 0.5 * normal[1]
    open_to_sky = surface[OCCLUSION]
    reflected = _reflectance(mirror, facing, rough) * open_to_sky
    rise = 2 * facing * normal[1] - view[1]  # of the mirrored ray
    smooth = (1 - rough) * (1 - rough)
    above = _clamp(0.5 + rise * (0.5 + 8 * smooth * smooth))
    horizon = above * _clamp(1 - 1.6 * rise) * (1 - rough)
    matte *= open_to_sky
    from_sky = matte * up + reflected * (above - horizon)
    from_bounce = matte * (1 - up) + reflected * (1 - above)
    reflected *= horizon

    glow, unlit, colours = _clamp(three(GLOW)), surface[UNLIT] > 0, []
    for light in lights.astype(np.float32)[..., None]:
        lit = from_sun * light[SUN] + from_fill * light[FILL] + from_sky * light[SKY]
        lit += from_bounce * light[BOUNCE] + reflected * light[HORIZON]
        lit = _rolled_off(lit) + glow
        colours.append(np.where(unlit, base, lit) if unlit.any() else lit)
    return colours


def _normals(stage: Stage, faces: Rows, surface: Rows, view: Rows) -> tuple[Rows, Rows]:
    """The face's normal and the shading normal, both on the side that is seen."""
    flat = _unit(surface[FLAT : FLAT + 3])
    normal = surface[VERTEX + NORMAL : VERTEX + NORMAL + 3]
    length = np.sqrt(_dot(normal, normal))
    is_given = (length > 1e-6) & (length < 1e15)
    normal = normal / length if is_given.all() else np.where(is_given, normal / length, flat)
    if (strength := surface[BUMP_SCALE]).any():
        right, up = stage.tangents.take(faces.astype(np.intp), axis=2)
        right = _unit(right - normal * _dot(normal, right))
        across = np.cross(normal, right, axis=0)
        across *= np.sign(_dot(across, up))
        # Like Godot, ignore blue: that is why a grey height map dents a model.
        x, y = 2 * surface[BUMP : BUMP + 2] - 1
        bent = right * x + across * y + normal * np.sqrt(_clamp(1 - x * x - y * y))
        normal = np.where(strength != 0, _unit(normal + (bent - normal) * strength), normal)
    side = 1 - 2 * (_dot(flat, view) < 0).astype(np.float32)
    return flat * side, normal * side


def _highlight(normal: Rows, view: Rows, light: Rows, lit: Rows, facing: Rows, rough: Rows) -> Rows:
    """GGX, with Hammon's visibility term."""
    width = np.maximum(rough * rough, 0.02)
    peak = _dot(normal, view + light)
    spread = _clamp(peak * peak / (2.0001 + 2 * _dot(view, light))) * (width * width - 1) + 1
    hidden = 2 * lit * facing * (1 - width) + (lit + facing) * width + 0.01
    return 0.5 * width * width / (spread * spread * hidden)


def _reflectance(mirror: Rows, facing: Rows, rough: Rows) -> Rows:
    """How much of the surroundings a surface mirrors: Karis's fit, with a power for its exp2."""
    smooth, grazing = 1 - rough, (1 - facing) * (1 - facing)
    edge = np.minimum(smooth * smooth, grazing * grazing * grazing) * smooth + 0.0425
    edge = 1.04 * (edge - 0.0275 * rough)
    return mirror * (1.04 - 0.572 * rough - edge) + (edge + 0.022 * rough - 0.04)


def _rolled_off(value: Rows) -> Rows:
    """Bright values bend toward white, so that a white model keeps its form."""
    over = np.maximum(value - _KNEE, 0)
    return value - over * over / (over + (1 - _KNEE))


def _column(vector: Any) -> Rows:
    return np.array(vector, np.float32)[:, None]


def _dot(a: Rows, b: Rows) -> Rows:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _unit(vectors: Rows) -> Rows:
    return vectors * (1 / np.sqrt(_dot(vectors, vectors) + 1e-36))


def _clamp(values: Rows) -> Rows:
    return values.clip(0, 1)
