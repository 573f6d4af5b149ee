"""A whole build: against gltf-transform, on two workers against one, and on a very large model.

STEPSEAL_CORPUS=... STEPSEAL_NODE_MODULES=... python -m benchmarks.build_speed
"""

import json
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.commands import Cost, Table, cost_of, in_turn, script
from benchmarks.crowd import PIPELINE, lump, write_project
from benchmarks.native import verdict

PACK = """\
  - {{match: art/{0}/**/*.gl*, prefix: {0}_, class: prop, brief: A model., author: Its author,
     licence: Its licence, replaces: {{nothing: It is a benchmark.}}}}
"""


def game_models(corpus: Path, root: Path) -> list[Path]:
    entries = json.loads((corpus / "expected.json").read_bytes())
    paths = [entry["path"] for entry in entries if entry["kind"] == "game"]
    packs = sorted({path.split("/")[0] for path in paths})
    for pack in packs:
        shutil.copytree(corpus / pack, root / "art" / pack)
    policy = PIPELINE[: PIPELINE.index("  - ")] + "".join(map(PACK.format, packs))
    (root / "pipeline.yaml").write_text(policy, encoding="utf-8")
    return [root / "art" / path for path in paths]


def build_afresh(root: Path, jobs: int) -> Cost:
    for folder in ("models", ".stepseal"):
        shutil.rmtree(root / folder, ignore_errors=True)
    return cost_of([script("stepseal"), "build", f"-j{jobs}"], root)


def optimize_each(models: list[Path], scratch: Path, jobs: int) -> Cost:
    program = Path(os.environ["STEPSEAL_NODE_MODULES"], ".bin", "gltf-transform")
    calls = [[str(program), "optimize", str(path), f"{n}.glb"] for n, path in enumerate(models)]
    started = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        costs = list(pool.map(partial(cost_of, folder=scratch), calls))
    return Cost(time.perf_counter() - started, max(cost.megabytes for cost in costs))


def main() -> int:
    table = Table()
    with tempfile.TemporaryDirectory() as name:
        scratch, games = Path(name), Path(name, "games")
        models = game_models(Path(os.environ["STEPSEAL_CORPUS"]), games)
        rivals = [partial(build_afresh, games, jobs) for jobs in (2, 1)]
        two, one, peer = in_turn([*rivals, partial(optimize_each, models, scratch, 2)], 3)
        work = f"`build -j 2`, {len(models)} game models"
        table.row(work, "`gltf-transform optimize`, 2 at once", two.seconds, peer.seconds, 1)
        table.row(work, "`-j 1`", two.seconds, one.seconds, round(1 / 1.7, 3))

        sizes = (2_000_000, 200_000)
        for size in sizes:
            write_project(scratch / str(size), {"lump": lump(size)})
        large, small = in_turn([partial(build_afresh, scratch / str(n), 1) for n in sizes], 1, 0)
        table.row("`build`, 2,000,000 triangles", "200,000", large.seconds, small.seconds, 13)
        table.row("Its largest process", "200,000", large.megabytes, small.megabytes, 13, "MB")
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main())
