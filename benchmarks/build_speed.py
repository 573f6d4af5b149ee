"""A whole build: against gltf-transform, on two workers against one, and on a very large model.

STEPSEAL_CORPUS=... STEPSEAL_NODE_MODULES=... python -m benchmarks.build_speed [PART...]

The parts are jobs, peer, longer and large; all of them by default.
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

MOST_ON_TWO = round(1 / 1.7, 3)
PACK = """\
  - {{match: art/{0}/**/*.gl*, prefix: {0}_, class: prop, brief: A model., author: Its author,
     licence: Its licence, replaces: {{nothing: It is a benchmark.}}}}
"""


def game_models(root: Path, copies: int = 1) -> list[Path]:
    corpus = Path(os.environ["STEPSEAL_CORPUS"])
    entries = json.loads((corpus / "expected.json").read_bytes())
    paths = [entry["path"] for entry in entries if entry["kind"] == "game"]
    originals = sorted({path.split("/")[0] for path in paths})
    packs = {f"c{copy}{pack}": pack for copy in range(copies) for pack in originals}
    for pack, original in packs.items():
        shutil.copytree(corpus / original, root / "art" / pack)
    policy = PIPELINE[: PIPELINE.index("  - ")] + "".join(map(PACK.format, packs))
    (root / "pipeline.yaml").write_text(policy, encoding="utf-8")
    return [root / "art" / f"c{copy}{path}" for copy in range(copies) for path in paths]


def build_afresh(root: Path, jobs: int, program: str = "", **variables: str) -> Cost:
    for folder in ("models", ".stepseal"):
        shutil.rmtree(root / folder, ignore_errors=True)
    return cost_of([program or script("stepseal"), "build", f"-j{jobs}"], root, **variables)


def build_side_by_side(roots: list[Path]) -> Cost:
    """Builds that share nothing show the most that this machine's cores can give."""
    with ThreadPoolExecutor(len(roots)) as pool:
        slowest = max(pool.map(partial(build_afresh, jobs=1), roots))
    return slowest._replace(seconds=slowest.seconds / len(roots))


def optimize_each(models: list[Path], scratch: Path, jobs: int) -> Cost:
    program = Path(os.environ["STEPSEAL_NODE_MODULES"], ".bin", "gltf-transform")
    calls = [[str(program), "optimize", str(path), f"{n}.glb"] for n, path in enumerate(models)]
    started = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        costs = list(pool.map(partial(cost_of, folder=scratch), calls))
    return Cost(time.perf_counter() - started, max(cost.megabytes for cost in costs))


def against_peer(table: Table, scratch: Path) -> None:
    models = game_models(scratch / "peer")
    rivals = [
        partial(build_afresh, scratch / "peer", 2),
        partial(optimize_each, models, scratch, 2),
    ]
    ours, peer = in_turn(rivals, 3)
    work = f"`build -j 2`, {len(models)} game models"
    table.row(work, "`gltf-transform optimize`, 2 at once", ours.seconds, peer.seconds, 1)


def two_workers(table: Table, scratch: Path) -> None:
    games = scratch / "games"
    models = game_models(games)
    twins = [games, shutil.copytree(games, scratch / "twin")]
    rivals = [partial(build_afresh, games, jobs) for jobs in (2, 1)]
    rivals += [partial(build_side_by_side, twins)]
    build_afresh(games, 2)  # it may have to compile
    two, one, half = in_turn(rivals, 3, 0)
    work = f"`build -j 2`, {len(models)} game models"
    table.row(work, "`-j 1`", two.seconds, one.seconds, MOST_ON_TWO)
    table.row("Half of two separate `-j 1` at once", "`-j 1`", half.seconds, one.seconds, None)


def longer_build(table: Table, scratch: Path) -> None:
    """Here the workers' start weighs less."""
    root = scratch / "longer"
    models = game_models(root, copies=3)
    two, one = in_turn([partial(build_afresh, root, jobs) for jobs in (2, 1)], 3, 0)
    work = f"`build -j 2`, {len(models)} game models"
    table.row(work, "`-j 1`", two.seconds, one.seconds, MOST_ON_TWO)


def large_model(table: Table, scratch: Path) -> None:
    sizes = (2_000_000, 200_000)
    for size in sizes:
        write_project(scratch / str(size), {"lump": lump(size)})
    large, small = in_turn([partial(build_afresh, scratch / str(n), 1) for n in sizes], 1, 0)
    table.row("`build`, 2,000,000 triangles", "200,000", large.seconds, small.seconds, 13)
    table.row("Its largest process", "200,000", large.megabytes, small.megabytes, 13, "MB")


def main() -> int:
    parts = {
        "jobs": two_workers,
        "peer": against_peer,
        "longer": longer_build,
        "large": large_model,
    }
    table = Table()
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](table, Path(scratch))
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main())
