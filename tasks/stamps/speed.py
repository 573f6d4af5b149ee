"""One arm of the `stamps-speed` workload: `python -m tasks.stamps.speed`.

Every arm reports digests of what it built, so a claim stands only on equal bytes.
"""

import json
import os
import struct
import time
from collections.abc import Callable
from typing import Any

from kernels.stamps import document, landmarks, oracle
from kernels.stamps.placement import resolve
from kernels.stamps.tiles import hashes
from kernels.stamps.world import World, view
from stepseal import workload

AT_LEAST = 0.15  # seconds; one build is shorter than some CPU clocks' tick
SHRINE_TILE = (-6, 3, 1)  # it meets all four of the shrine's stamps, so culling is no help
CAMERAS = {"outside": (-36, -36, 10), "shrine": (-44, 26, 12)}


def cpu_timed(work: Callable[[], Any]) -> Any:
    """Records the mean CPU time of a call, on all threads: a busy machine disturbs that least."""
    started, calls = time.process_time(), 0
    while True:
        made, calls = work(), calls + 1
        if (spent := time.process_time() - started) >= AT_LEAST:
            workload.measure(seconds=spent / calls)
            return made


def one_tile(arm: str) -> dict[str, Any]:
    layout = resolve(0, landmarks.shrine())
    if arm == "oracle":
        record = json.loads(document.to_json(layout))

        def plainly() -> tuple[bytes, ...]:
            oracle.layers.cache_clear()
            values = oracle.samples(record, SHRINE_TILE)
            return struct.pack(f"{len(values)}f", *values), *oracle.mesh(SHRINE_TILE, values)

        return {"tile": workload.digest(*cpu_timed(plainly))}
    world = World(layout)
    world.build([SHRINE_TILE])  # loads the compiled code
    (tile,) = cpu_timed(lambda: world.build([SHRINE_TILE]))
    return {"tile": workload.digest(tile.density, tile.vertices, tile.payload, tile.quads)}


def whole_view(stamps: bool, camera: str, workers: int) -> dict[str, Any]:
    world, keys = World(resolve(0, landmarks.demo() if stamps else ())), view(CAMERAS[camera])
    world.build(keys, workers)
    tiles = cpu_timed(lambda: world.build(keys, workers))
    return {**hashes(tiles), "stamp_evaluations": sum(tile.evaluations for tile in tiles)}


def main() -> None:
    if "ARM" in os.environ:
        workload.write_results(one_tile(workload.choice("ARM", "kernel", "oracle")))
    else:
        stamps = workload.choice("STAMPS", "with", "without") == "with"
        camera = workload.choice("CAMERA", "shrine", "outside")
        workload.write_results(whole_view(stamps, camera, int(os.environ.get("WORKERS", "1"))))


if __name__ == "__main__":
    main()
