"""A worker-count bug that lies away from the fixed cameras: only newly drawn ones can find it."""

import random
import re
import runpy
from pathlib import Path

import pytest
from support import tiers

from kernels.stamps import landmarks
from kernels.stamps.placement import resolve
from kernels.stamps.records import MAX_SEED
from kernels.stamps.tiles import Batch, hashes
from kernels.stamps.world import World, view
from stepseal.policy.load import load_project
from stepseal.receipts.qualify import qualify
from tasks.stamps.views import CAMERAS, CROSSING

# Far south, in the hall's roof, a tile's first vertex keeps its worker's previous material.
PLANTED = """
    from kernels.stamps.tiles import Batch
    from tasks.stamps.__main__ import main

    healthy = Batch.mesh

    def mesh(batch):
        healthy(batch)
        for key, first, end in zip(batch.keys, batch.starts[:, 0], batch.starts[1:, 0]):
            if key[1] < -5 and key[2] == -1 and 0 < first < end:
                batch.payload[first, 3] = batch.payload[first - 1, 3]

    if __name__ == "__main__":
        Batch.mesh = mesh
        main()
"""
WORKLOAD = {
    "run": ["python", "planted.py"],
    "inputs": ["planted.py"],
    "env": {"PYTHONPATH": str(Path(__file__).parents[2])},
    # One fixed camera, the nearest to the bug, as each cell is a process. The first test has all.
    "cases": {"CAMERA": ["stones"]},
    "vary": {"WORKERS": [1, 12]},
    "draw": {
        "count": 1,
        "ranges": {
            "CAMERA_X": {"min": -64, "max": 64, "decimals": 3},
            "CAMERA_Y": {"min": -64, "max": 64, "decimals": 3},
            "CAMERA_Z": {"min": -24, "max": 32, "decimals": 3},
        },
    },
    "parallel": True,
}


def workers_agree(seed, camera):
    world = World(resolve(seed, landmarks.demo()))
    return hashes(world.build(view(camera), 1)) == hashes(world.build(view(camera), 12))


def test_no_fixed_cell_sees_the_bug(tmp_path, monkeypatch):
    tiers.write(tmp_path, {"planted.py": PLANTED})
    monkeypatch.setattr(Batch, "mesh", runpy.run_path(str(tmp_path / "planted.py"))["mesh"])
    for seed in (0, 1, MAX_SEED):
        for x, y, z in CAMERAS.values():
            assert workers_agree(seed, (x, y, z)) and workers_agree(seed, (x + CROSSING, y, z))
    assert not workers_agree(0, (0, -40, 0))


@pytest.mark.slow
def test_the_full_tier_finds_it(tmp_path, monkeypatch):
    tiers.write(tmp_path, {"planted.py": PLANTED})
    tiers.declare(tmp_path, workloads={"stamps": WORKLOAD}, guard=[])
    assert qualify(load_project(tmp_path), "stamps").written

    # This seed draws a camera in the south, as about one draw in three does.
    monkeypatch.setattr(random, "SystemRandom", lambda: random.Random(2))
    result = tiers.run(tmp_path, "full")

    assert tiers.statuses(result) == {"verify": "passed", "workload:stamps": "failed"}
    reason = tiers.check_named(result, "workload:stamps").reason
    assert re.search(r"payload is \S+ under WORKERS=1 but \S+ under WORKERS=12", reason)
    camera = [float(re.search(rf"--case CAMERA_{axis}=([-.\d]+)", reason)[1]) for axis in "XYZ"]
    assert camera[1] < -16
    assert workers_agree(0, camera)  # without the bug
