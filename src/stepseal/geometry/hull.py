"""A convex shape with few vertices that encloses a cloud of points."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Triangles = NDArray[np.int64]

MAX_VERTICES = 64  # well inside the limits of physics engines, and cheap to collide with
FLAT = 1e-6  # a volume under this many cubic diagonals is no volume
THICKNESS = 1e-3  # given to a flat shape, in diagonals
POINT_SIZE = 1e-3  # given to a shape with no size at all, in metres
MOST_EXACT = 50_000  # a larger cloud is thinned first
COLUMNS = 24  # thinning keeps both ends of this many columns squared, along each axis
TOLERANCE = 1e-9  # in diagonals

_CUBE = np.array([(x, y, z) for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0)])


def enclosing_hull(points: Points) -> tuple[NDArray[np.float32], Triangles]:
    """A closed solid, wound outward, that holds every point to float32's precision."""
    low, high = points.min(axis=0), points.max(axis=0)
    centre = (low + high) / 2
    diagonal = float(np.sqrt(((high - low) ** 2).sum())) or POINT_SIZE / THICKNESS
    cloud = (points - centre) / diagonal
    outline = cloud if len(cloud) <= MOST_EXACT else _thinned(cloud)
    vertices, triangles = _hull(outline)
    pad = 0.0
    grain = float(np.abs(points).max()) / diagonal / 2**20  # some steps of float32, this far out
    if _volume(vertices, triangles) < max(FLAT, grain):
        pad = max(THICKNESS / 2, grain)
        vertices, triangles = _hull((outline[:, None] + pad * _CUBE).reshape(-1, 3))
    if len(vertices) > 6 * COLUMNS**2:
        vertices, triangles = _hull(_thinned(vertices))
    if len(vertices) > MAX_VERTICES or len(outline) < len(cloud):
        vertices = _cut_from_box(cloud, pad, vertices, triangles)
    rounded = (vertices * diagonal + centre).astype(np.float32).astype(np.float64)
    vertices, triangles = _hull(rounded)
    return vertices.astype(np.float32), triangles


def _hull(points: Points) -> tuple[Points, Triangles]:
    """The exact hull, in an order that doesn't depend on the library's."""
    from manifold3d import Manifold

    mesh = Manifold.hull_points(np.unique(points, axis=0)).to_mesh64()
    found = np.asarray(mesh.vert_properties).reshape(-1, 3)
    vertices, renamed = np.unique(found, axis=0, return_inverse=True)
    triangles = renamed.reshape(-1)[np.asarray(mesh.tri_verts, np.int64).reshape(-1, 3)]
    turns = (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3
    return vertices, np.unique(np.take_along_axis(triangles, turns, axis=1), axis=0)


def _volume(vertices: Points, triangles: Triangles) -> float:
    a, b, c = (vertices[triangles[:, slot]] for slot in range(3))
    return float((a * np.cross(b, c)).sum()) / 6


def _thinned(cloud: Points) -> Points:
    low, size = cloud.min(axis=0), np.ptp(cloud, axis=0)
    cells = ((cloud - low) * ((COLUMNS - 0.5) / np.maximum(size, TOLERANCE))).astype(np.int64)
    kept = np.zeros(len(cloud), bool)
    for axis in range(3):
        column = cells[:, axis - 1] * COLUMNS + cells[:, axis - 2]
        for depth in (cloud[:, axis], -cloud[:, axis]):
            farthest = np.full(COLUMNS**2, -np.inf)
            np.maximum.at(farthest, column, depth)
            ends = np.flatnonzero(depth == farthest[column])
            kept[ends[np.unique(column[ends], return_index=True)[1]]] = True
    return cloud[kept]


def _heights(points: Points, normals: Points) -> Points:
    """(points, normals) dot products, without BLAS."""
    x, y, z = (points[:, axis, None] * normals[:, axis] for axis in range(3))
    return x + y + z


def _cut_from_box(cloud: Points, pad: float, vertices: Points, triangles: Triangles) -> Points:
    """Starts from the bounding box, and keeps cutting off the corner that sticks out most.

    Each cut is parallel to a face of the hull and touches the cloud, so nothing is left outside.
    """
    a, b, c = (vertices[triangles[:, slot]] for slot in range(3))
    choices = np.cross(b - a, c - a)
    lengths = np.linalg.norm(choices, axis=1)
    choices, a = choices[lengths > 0] / lengths[lengths > 0, None], a[lengths > 0]
    reach = (choices * a).sum(axis=1)
    low, high = cloud.min(axis=0) - pad, cloud.max(axis=0) + pad
    normals, offsets = np.vstack([np.eye(3), -np.eye(3)]), np.concatenate([high, -low])
    corners = np.where(_CUBE > 0, high, low)
    for _ in range(2 * MAX_VERTICES):
        excess = (_heights(corners, choices) - reach).max(axis=0)
        worst = int(excess.argmax())
        if excess[worst] < 1000 * TOLERANCE:
            break
        normal = choices[worst : worst + 1]
        reach[worst] = offset = _heights(cloud, normal).max() + pad * np.abs(normal).sum()
        cut = _cut(corners, normals, offsets, normal, offset)
        if len(cut) > MAX_VERTICES:
            break
        corners, normals, offsets = cut, np.vstack([normals, normal]), np.append(offsets, offset)
    return corners


def _cut(corners: Points, normals: Points, offsets: Points, new: Points, offset: float) -> Points:
    """The corners of a polytope after one more plane. Its edges join corners on two planes."""
    above = _heights(corners, new)[:, 0] - offset
    lies_on = np.abs(_heights(corners, normals) - offsets) < 10 * TOLERANCE
    joined = (lies_on[:, None] & lies_on).sum(axis=2) >= 2
    lost, kept = np.nonzero(joined & (above > TOLERANCE)[:, None] & (above < -TOLERANCE))
    share = above[lost] / (above[lost] - above[kept])
    crossings = corners[lost] + (corners[kept] - corners[lost]) * share[:, None]
    return np.vstack([corners[above <= TOLERANCE], crossings])
