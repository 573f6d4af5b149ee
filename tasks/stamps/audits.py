"""What a player would find in the built world: a way through, no holes, landmarks within reach."""

import itertools
import json
from typing import Any

import numpy as np

from kernels.stamps import document, oracle
from kernels.stamps.density import VOXEL
from kernels.stamps.records import METRE
from kernels.stamps.site_plan import BAND, HALF_WIDTH, MOUTHS, road_height
from stepseal.workload import require
from tasks.stamps.volume import HEIGHT, HIGH, LOW, Array, Volume, index

ROUTE = [(x / 2, 0.0, road_height(x / 2)) for x in range(2 - 2 * HALF_WIDTH, 2 * HALF_WIDTH - 2)]
LANES = (-1.0, -0.5, 0.0, 0.5, 1.0)  # metres across the route
# In samples from a walker's feet: the ground under them, and whatever is at arm's length.
WITHIN_TOUCH = [(0, 0, -1), (2, 0, 2), (-2, 0, 2), (0, 2, 2), (0, -2, 2)]
CHEST = [(0, 0, 2)]


def campaign(volume: Volume) -> dict[str, Any]:
    walked = walk_route(volume)
    return {
        "stations": len(ROUTE) * len(LANES),
        "places_walked": int(np.count_nonzero(walked)),
        "mouth_probes": probe_mouths(volume),
        "interface_columns": audit_interface(volume),
        "closed_edges": audit_seams(volume),
        "landmarks_reached": reach_landmarks(volume, walked),
    }


def walk_route(volume: Volume) -> Array:
    """Every station can be stood on, and walked to from the first."""
    stations: dict[tuple[float, float], Any] = {}
    for (x, _, z), y in itertools.product(ROUTE, LANES):
        footing = volume.footing((x, y, z))
        require(footing, f"the route is not walkable at x = {x}, y = {y}")
        stations[x, y] = footing
    walked = volume.walk_from(next(iter(stations.values())))
    for (x, y), footing in stations.items():
        require(walked[footing], f"the route is cut off before x = {x}, y = {y}")
    return walked


def probe_mouths(volume: Volume) -> int:
    """27 samples in the middle of each mouth are air."""
    for mouth in MOUTHS:
        x, y, z = index(np.mean(mouth, axis=0) / METRE)
        blocked = volume.rock[x - 1 : x + 2, y - 1 : y + 2, z - 1 : z + 2].any()
        require(not blocked, "a mouth of the passage is blocked")
    return 27 * len(MOUTHS)


def audit_interface(volume: Volume) -> int:
    """The two bands between the strates are rock throughout, but for the passage."""
    xs, ys, zs = (np.arange(a, b, VOXEL) for a, b in zip(LOW, HIGH, strict=True))
    between = abs(zs) <= BAND / METRE
    above_road = zs[between] - np.array([road_height(x) for x in xs])[:, None, None]
    passage = (abs(ys) < 2.5)[:, None] & (above_road > -VOXEL) & (above_road < 5)
    air = ~volume.rock[:, :, between] & ~passage
    counts = f"hole_columns={air.all(axis=2).sum()}, air_samples={air.sum()}"
    require(not air.any(), f"the strates' interface has holes: {counts}")
    return len(xs) * len(ys)


def audit_seams(volume: Volume) -> int:
    """Welded by their exact bytes, the tiles close: each edge is run as often back as forth."""
    vertices, quads = volume.mesh
    bits = vertices.view(np.uint32).astype(np.uint64)
    # A 64-bit digest of each position sorts many times faster than its three parts do.
    names = (bits[:, 0] << np.uint64(32) | bits[:, 1]) + bits[:, 2] * np.uint64(0x9E3779B97F4A7C15)
    starts, ends = quads.ravel(), np.roll(quads, -1, axis=1).ravel()
    inside = ((vertices > LOW) & (vertices < HIGH - VOXEL)).all(axis=1)
    kept = inside[starts] & inside[ends]  # the world's own rim is open
    welded = np.unique(names, return_inverse=True)[1]
    a, b = welded[starts[kept]], welded[ends[kept]]
    closed = np.array_equal(np.sort(a << 32 | b), np.sort(b << 32 | a))
    require(closed, "the mesh has open edges")
    return len(a) // 2


def reach_landmarks(volume: Volume, walked: Array) -> int:
    records = json.loads(document.to_json(volume.layout)).get("stamps", [])
    lost = [record["id"] for record in records if not _is_reached(volume, walked, record)]
    require(not lost, f"cannot be reached from the walk route: {', '.join(lost)}")
    return len(records)


def _is_reached(volume: Volume, walked: Array, stamp: oracle.Record) -> bool:
    """A walker stands in air that a carve made, or touches rock of a fill.

    Being near is not enough: the ground over a buried chamber is near it.
    """
    low, high = index(np.array(stamp["bounds"]) / METRE)
    low = np.maximum(low - (0, 0, HEIGHT), 0)
    feet = np.argwhere(walked[tuple(map(slice, low, high + 1))]) + low
    carves = stamp["kind"].startswith("carve")
    touched = (feet[:, None] + (CHEST if carves else WITHIN_TOUCH)).reshape(-1, 3)
    touched = np.clip(touched, 0, np.array(volume.rock.shape) - 1)
    points = touched[volume.rock[tuple(touched.T)] != carves] * VOXEL + LOW
    return any(
        oracle.distance(stamp, *point) < 0
        and (not carves or oracle.terrain(volume.layout.seed, *point) < 0)
        for point in points.tolist()
    )
