"""What a task costs on a cluster, beside the same task in a local worker, and what follows from it.

python -m benchmarks.cluster_cost [MODELS]

A scheduler and two workers run as processes on loopback. Models are about 200 kB each.
"""

import json
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import psutil

from benchmarks.crowd import lump, write_project
from stepseal import process
from stepseal.build.executor import Executor, LocalExecutor, Ref, Request, Result, project_store
from stepseal.build.plan import Plan
from stepseal.cli.progress import BuildDisplay
from stepseal.graph.cluster.cluster import Cluster
from stepseal.graph.cluster.steps import ClusterExecutor
from stepseal.graph.models import build
from stepseal.policy.load import load_project
from stepseal.policy.project import Model, Project

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WARM_UP = 4  # models
MODELS, WORKERS = 100_000, 100  # of the estimate


class Counted:
    """Leaves the executor open, so that its workers stay warm."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.steps: list[int] = []

    def run(self, request: Request) -> Result:
        self.steps.append(request.step)
        return self.executor.run(request)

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


def round_trips(project: Project, executors: dict[str, Executor]) -> dict[str, float]:
    """Step 9 on a tiny model is all overhead. The executors take turns."""
    bundle = {"model": Ref("a.glb", {"a.glb": project_store(project).put(lump(100))})}
    request = Request(9, "tiny", {"target": 1000, "cap": 1000}, bundle)
    seconds: dict[str, list[float]] = {name: [] for name in executors}
    for _ in range(100):
        for name, executor in executors.items():
            began = time.perf_counter()
            assert not executor.run(request).failures
            seconds[name].append(time.perf_counter() - began)
    return {name: median(samples) for name, samples in seconds.items()}


def build_all(project: Project, models: list[Model], executor: Executor) -> int:
    """Gives the number of tasks."""
    plan, counted = Plan(project, models), Counted(executor)
    plan.decide()
    assert not build(plan, counted, BuildDisplay(len(models), quiet=True), 4).failed
    return len(counted.steps)


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, data = Path(name), lump(8400)
        # Each differs in the low bits of its last normal, so that each has to be sent.
        sources = {f"m{n}": data[:-4] + bytes([n]) + data[-3:] for n in range(WARM_UP + count)}
        write_project(folder / "game", sources)
        project = load_project(folder / "game")
        address, parties = start_dask(stack, folder)
        cluster = stack.enter_context(closing(Cluster(address)))
        while cluster.slots() < 2:
            time.sleep(0.1)
        remote = ClusterExecutor(project, cluster)
        local = stack.enter_context(closing(LocalExecutor(project, 1)))
        trips = round_trips(project, {"local": local, "cluster": remote})
        models = list(project.models.values())
        build_all(project, models[:WARM_UP], remote)
        before, sent = cpu_seconds(parties), cluster.bytes_sent
        tasks = build_all(project, models[WARM_UP:], remote) / count
        used = {party: (now - before[party]) / count for party, now in cpu_seconds(parties).items()}
        report(trips, tasks, used, (cluster.bytes_sent - sent) / count / len(data))


def report(trips: dict[str, float], tasks: float, used: dict[str, float], sent: float) -> None:
    local, cluster = trips["local"], trips["cluster"]
    print(f"an empty task: {cluster * 1e3:.1f} ms on the cluster, {local * 1e3:.1f} ms locally")
    print(f"a model: {tasks:g} tasks; {sent:.2f} times its source's bytes are sent")
    for party, seconds in used.items():
        print(f"CPU of the {party}: {seconds * 1e3:.0f} ms a model")
    bounds = {party: MODELS * seconds / 60 for party, seconds in used.items()}
    bounds["workers"] /= WORKERS
    print(f"{MODELS:,} models on {WORKERS} one-core workers take the most of, in minutes:")
    print("  " + ", ".join(f"{party} {minutes:.0f}" for party, minutes in bounds.items()))


if __name__ == "__main__":
    main(min(250, int(sys.argv[1])) if len(sys.argv) > 1 else 40)
