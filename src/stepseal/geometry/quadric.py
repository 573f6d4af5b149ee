"""Error quadrics (Garland and Heckbert, 1997): weighted sums of squared distances to planes.

A row holds xx, yy, zz, xy, xz, yz, x, y, z and the constant, then the area that it stands for.
"""

import math

import numpy as np

from stepseal.geometry.collapse_tables import PAINT, Ints, Reals, Tables, after, before
from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.contact import Point, cross, dot, minus
from stepseal.geometry.contact import point as row

CONSTANT, AREA, WIDTH = 9, 10, 11
BORDER_WEIGHT = 2.0
SEAM_WEIGHT = 0.3
FULL_SEAM = 0.001  # a jump in paint of this size or more counts as a whole seam
FOLD = -0.5  # the cosine past which two faces are a blade's edge, whose planes say too little


@routine
def quadric_error(quadrics: Reals, point: int, at: Point) -> float:
    x, y, z = at
    xs = quadrics[point, 0] * x + 2 * (quadrics[point, 3] * y + quadrics[point, 6])
    ys = quadrics[point, 1] * y + 2 * (quadrics[point, 5] * z + quadrics[point, 7])
    zs = quadrics[point, 2] * z + 2 * (quadrics[point, 4] * x + quadrics[point, 8])
    return abs(xs * x + ys * y + zs * z + quadrics[point, CONSTANT])


@routine
def _add_plane(quadrics: Reals, point: int, normal: Point, on: Point, weight: float) -> None:
    size = dot(normal, normal)
    if size > 0:
        x, y, z = normal
        d = -dot(normal, on)
        terms = (x * x, y * y, z * z, x * y, x * z, y * z, x * d, y * d, z * d, d * d)
        for column in range(AREA):
            quadrics[point, column] += terms[column] * (weight / size)


@routine
def seam_strength(mesh: Tables, corner: int, other: int) -> float:
    """From 0 to 1: how unlike two corners on one point are painted."""
    if mesh.patches[corner // 3] != mesh.patches[other // 3]:
        return 1.0
    a, b = mesh.sources[corner, PAINT], mesh.sources[other, PAINT]
    jump = 0.0
    for column in range(len(mesh.channels) if a != b else 0):
        if mesh.channels[column] == PAINT:
            jump += abs(np.float64(mesh.traits[a, column]) - mesh.traits[b, column])
    return min(1.0, jump / FULL_SEAM)


@routine
def _edge_weight(mesh: Tables, corner: int, twin: int) -> float:
    """How firmly the edge that starts at `corner` must hold its line."""
    if twin < 0 or mesh.patches[corner // 3] != mesh.patches[twin // 3]:
        return BORDER_WEIGHT
    cosine = 0.0
    for axis in range(3):
        cosine += np.float64(mesh.facing[corner // 3, axis]) * mesh.facing[twin // 3, axis]
    if cosine < FOLD:
        return BORDER_WEIGHT / 4
    near, far = seam_strength(mesh, corner, after(twin)), seam_strength(mesh, after(corner), twin)
    return SEAM_WEIGHT * max(near, far)


@kernel
def fill_quadrics(mesh: Tables, twins: Ints) -> None:
    """Each face's plane, and an upright plane along each border and seam."""
    for index in range(len(mesh.corners)):
        point, other = mesh.corners[index], mesh.corners[after(index)]
        here = row(mesh.points, point)
        edge = minus(row(mesh.points, other), here)
        normal = cross(edge, minus(row(mesh.points, mesh.corners[before(index)]), here))
        area = math.sqrt(dot(normal, normal)) / 2
        _add_plane(mesh.quadrics, point, normal, here, area)
        mesh.quadrics[point, AREA] += area
        weight = _edge_weight(mesh, index, np.int64(twins[index])) * dot(edge, edge)
        if weight > 0:
            _add_plane(mesh.quadrics, point, cross(edge, normal), here, weight)
            _add_plane(mesh.quadrics, other, cross(edge, normal), here, weight)
