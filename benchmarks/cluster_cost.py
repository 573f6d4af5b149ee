"""The CPU that a model costs a cluster's parent and scheduler, against what it costs a worker.

python -m benchmarks.cluster_cost [MODELS]

A scheduler and two workers run as processes on loopback. Models are about 200 kB each.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmarks.commands import Table
from benchmarks.crowd import variants, write_project
from benchmarks.native import verdict
from stepseal import process
from stepseal.build.executor import Chain, Done, Executor, Request, Result
from stepseal.build.plan import Plan
from stepseal.cli.progress import BuildDisplay
from stepseal.graph.cluster.cluster import Cluster
from stepseal.graph.cluster.steps import ClusterExecutor
from stepseal.graph.models import build
from stepseal.policy.load import load_project
from stepseal.policy.project import Model, Project

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
MOST = 0.015
WARM_UP = 4  # models
MODELS, WORKERS = 100_000, 100  # of the estimate


class Counted(ClusterExecutor):
    """Leaves the cluster open, so that its workers stay warm."""

    jobs = 0

    def run(self, request: Request) -> Result:
        self.jobs += 1
        return super().run(request)

    def run_chain(self, chain: Chain) -> Done:
        self.jobs += 1
        return super().run_chain(chain)

    def close(self) -> None:
        pass


def start_dask(stack: ExitStack, folder: Path) -> tuple[str, dict[str, list[int]]]:
    def start(module: str, *words: str | Path) -> int:
        argv = [sys.executable, "-m", f"distributed.cli.{module}", *words, *LOOPBACK]
        with open(folder / "dask.log", "ab") as log:
            return stack.enter_context(process.start(argv, cwd=folder, stdout=log)).pid

    file = folder / "scheduler.json"
    scheduler = start("dask_scheduler", "--port", "0", "--scheduler-file", file)
    while not (file.exists() and file.read_bytes().endswith(b"}")):
        time.sleep(0.1)
    address = json.loads(file.read_bytes())["address"]
    options = ["--no-nanny", "--nthreads", "1", "--local-directory"]
    workers = [start("dask_worker", address, *options, folder / name) for name in "ab"]
    return address, {"scheduler": [scheduler], "workers": workers}


def cpu_seconds(parties: dict[str, list[int]]) -> dict[str, float]:
    def of_tree(pid: int) -> float:
        top = psutil.Process(pid)
        return sum(sum(each.cpu_times()[:2]) for each in (top, *top.children(recursive=True)))

    used = {party: sum(map(of_tree, pids)) for party, pids in parties.items()}
    return used | {"parent": time.process_time()}


def used_by(parties: dict[str, list[int]], work: Callable[[], object]) -> dict[str, float]:
    """CPU seconds, and with them the clock's."""
    before, began = cpu_seconds(parties), time.perf_counter()
    work()
    used = {party: now - before[party] for party, now in cpu_seconds(parties).items()}
    return used | {"clock": time.perf_counter() - began}


def build_all(project: Project, models: list[Model], executor: Executor) -> None:
    plan = Plan(project, models)
    plan.decide()
    assert not build(plan, executor, BuildDisplay(len(models), quiet=True), 4).failed


def main(count: int) -> int:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, sources = Path(name), variants(WARM_UP + count)
        write_project(folder / "game", sources)
        project = load_project(folder / "game")
        address, parties = start_dask(stack, folder)
        cluster = stack.enter_context(closing(Cluster(address)))
        while cluster.slots() < 2:
            time.sleep(0.1)
        remote, models = Counted(project, cluster), list(project.models.values())
        build_all(project, models[:WARM_UP], remote)
        idle = used_by(parties, lambda: time.sleep(5))
        remote.jobs = cluster.bytes_sent = 0
        used = used_by(parties, lambda: build_all(project, models[WARM_UP:], remote))
        sent = cluster.bytes_sent / count / len(sources["m00000"])
    print(f"a model: {remote.jobs / count:g} jobs; {sent:.2f} times its source's bytes are sent")
    # Dask's clocks tick whether or not there is work, so that part doesn't grow with the models.
    rates = {party: idle[party] / idle["clock"] for party in ("workers", "scheduler", "parent")}
    each = {party: (used[party] - rate * used["clock"]) / count for party, rate in rates.items()}
    print("idle, as a share of a core: " + ", ".join(f"{p} {r:.3f}" for p, r in rates.items()))
    minutes = {party: MODELS * seconds / 60 for party, seconds in each.items()}
    minutes["workers"] /= WORKERS
    print(f"{MODELS:,} models on {WORKERS} one-core workers take the most of, in minutes:")
    print("  " + ", ".join(f"{party} {value:.0f}" for party, value in minutes.items()))
    table = Table()
    for party in ("parent", "scheduler"):
        ours, theirs = each[party] * 1e3, each["workers"] * 1e3
        table.row(f"The {party}'s CPU a model, less idling", "A worker's", ours, theirs, MOST, "ms")
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 60))
