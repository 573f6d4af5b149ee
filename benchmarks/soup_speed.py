"""Step 11 on a soup of overlapping triangles, against one of a tenth of the size. Times are CPU.

python -m benchmarks.soup_speed [TRIANGLES]
"""

import sys
import time
from functools import partial

import numpy as np
import trimesh

from benchmarks.commands import Cost, Table, in_turn
from benchmarks.native import verdict
from stepseal.gltf.bundle import Bundle
from stepseal.steps import lod_collision
from stepseal.steps.job import Job


def soup(triangles: int) -> Bundle:
    """Each corner is anywhere in one cube."""
    corners = np.random.default_rng(1).random((3 * triangles, 3))
    mesh = trimesh.Trimesh(corners, np.arange(3 * triangles).reshape(-1, 3), process=False)
    return Bundle("soup.glb", {"soup.glb": mesh.export(file_type="glb")})


def cost(bundle: Bundle) -> Cost:
    started = time.process_time()
    job = Job("soup", {"name": "soup", "lods": [0.5, 0.25]}, {"model": bundle})
    assert not lod_collision.run(job).failures
    return Cost(time.process_time() - started, 0)


def main(small: int) -> int:
    many, few = in_turn([partial(cost, soup(size)) for size in (10 * small, small)], 3)
    table = Table()
    table.row(f"Step 11, a soup of {10 * small:,}", f"{small:,}", many.seconds, few.seconds, 13)
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000))
