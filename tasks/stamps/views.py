"""The tiles round a camera: their hashes with stamps on and off, held against the oracle."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from kernels.stamps import document, oracle
from kernels.stamps.density import MIXED
from kernels.stamps.placement import resolve
from kernels.stamps.tiles import Tile, hashes
from kernels.stamps.world import World, view
from stepseal.workload import require

CAMERAS = {
    "spawn": (-56.0, 0.0, 11.7),
    "shrine": (-44.0, 26.0, 12.0),
    "passage": (-4.0, 0.0, 0.5),
    "arrival": (28.0, 0.0, -14.3),
    "stones": (12.0, -12.0, 11.7),
}
CROSSING = 24.0  # metres along x, to a case's second view
PROBES = 40  # in each view, of each sort


def campaign(world: World, camera: Sequence[float], workers: int) -> dict[str, Any]:
    x, y, z = camera
    return {
        "camera": check_view(world, camera, workers),
        "crossing": check_view(world, (x + CROSSING, y, z), workers),
    }


def check_view(world: World, camera: Sequence[float], workers: int) -> dict[str, Any]:
    keys, bare = view(camera), World(resolve(world.layout.seed))
    on, off = list(world.build(keys, workers)), list(bare.build(keys, workers))
    require([tile.key for tile in on] == keys, "the tiles are not those asked for")
    record = json.loads(document.to_json(world.layout))
    _check_culling(record, on, off)
    _probe(record, on, off)
    _probe({"seed": world.layout.seed}, off, off)
    _check_mesh(max(on, key=lambda tile: (tile.evaluations, len(tile.quads))))
    kinds = Counter(("air", "solid", "mixed")[tile.kind] for tile in on)
    return {
        "stamps_on": hashes(on),
        "stamps_off": hashes(off),
        "tiles": {**kinds, "stamped": sum(tile.candidates > 0 for tile in on)},
        "stamp_evaluations": sum(tile.evaluations for tile in on),
        "quads": sum(len(tile.quads) for tile in on),
    }


def _check_culling(record: oracle.Record, on: list[Tile], off: list[Tile]) -> None:
    outside = []
    for tile, plain in zip(on, off, strict=True):
        expected = oracle.candidates(record, tile.key)
        require(expected or not tile.evaluations, f"{tile.key}: a needless stamp evaluation")
        require(tile.candidates == expected, f"{tile.key}: candidates differ from the oracle's")
        require(not expected or tile.kind == MIXED, f"{tile.key}: a stamped tile was skipped")
        if not expected:
            outside.append((tile, plain))
    with_stamps, without = (hashes(pair[side] for pair in outside) for side in (0, 1))
    require(with_stamps == without, "stamps changed the hashes of tiles that they don't meet")


def _probe(record: oracle.Record, tiles: list[Tile], plain: list[Tile]) -> None:
    """Exact queries: anywhere, near the surface, and where a stamp has changed the density."""
    chance = random.Random(record["seed"])
    for sort in ("anywhere", "surface", "changed"):
        pairs = [
            (tile, bare)
            for tile, bare in zip(tiles, plain, strict=True)
            if {"anywhere": True, "surface": len(tile.quads), "changed": tile.candidates}[sort]
        ]
        for tile, bare in chance.choices(pairs, k=PROBES) if pairs else ():
            wanted = tile.density != bare.density if sort == "changed" else abs(tile.density) < 1
            places = np.flatnonzero(wanted) if sort != "anywhere" and wanted.any() else range(18**3)
            place = int(places[chance.randrange(len(places))])
            point = oracle.position(tile.key, (place % 18, place // 18 % 18, place // 18**2))
            same = tile.density.flat[place] == oracle.density(record, *point)
            require(same, f"the density at {point} differs from the oracle's")


def _check_mesh(tile: Tile) -> None:
    built = tile.vertices.tobytes(), tile.payload.tobytes(), tile.quads.tobytes()
    expected = oracle.mesh(tile.key, tile.density.ravel().tolist())
    require(built == expected, f"{tile.key}: the mesh differs from the oracle's")
