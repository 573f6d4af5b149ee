import json
import threading

import pytest
from support.world import World

from stepseal.build.executor import Ref, Request, project_store
from stepseal.graph.cluster import opened
from stepseal.graph.executors import project_executor
from stepseal.storage.digests import digest_bytes

pytestmark = pytest.mark.slow

# It stalls on the worker called `doomed`, which is then surely killed in the middle of a step.
KIT = """
import os, time
from stepseal.kit import Model, box, num

SCHEMA = [num("size", 0.5, 2, default=1, help="In metres.")]

def build(values):
    if os.environ.get("WORKER") == "doomed":
        open(os.environ["STALLED"], "w").close()
        time.sleep(600)
    model = Model()
    model.part("body", box(values["size"], 1, 1).moved(y=0.5))
    return model
"""


def crates(root, names=("one", "two", "three")):
    world = World(root).add_pack("dungeon", ["wall"])
    world.write("kernels/kits/crate.py", KIT)
    for size, name in enumerate(names, 2):
        spec = {"format": 1, "generator": "crate", "schema": 1, "values": {"size": size / 4}}
        world.write(f"specs/{name}.json", json.dumps(spec))
        entry = {"class": "prop", "brief": "A crate.", "replaces": {"nothing": "The first."}}
        world.policy.setdefault("models", {})[name] = entry | {"spec": f"specs/{name}.json"}
    return world.save()


def test_records_equal_a_local_runs_though_a_worker_is_killed(farm, tmp_path):
    here, there, stalled = crates(tmp_path / "here"), crates(tmp_path / "there"), tmp_path / "stall"
    assert here.build().failed == []
    farm.add("doomed", STALLED=str(stalled))

    def kill_in_mid_step():
        while not (stalled.exists() or ended.wait(0.05)):
            pass
        farm.kill("doomed")

    ended, killer = threading.Event(), threading.Thread(target=kill_in_mid_step, daemon=True)
    killer.start()
    ran = there.cli("build", "one", "two", "three", "--cluster", farm.address, "--json")
    ended.set()
    killer.join()
    assert (ran.code, ran.err) == (0, "") and stalled.exists()
    assert len(ran.json["ran"]) == 3 * 15
    done = there.process("doit", f"cluster={farm.address}", "build")
    assert done.code == 0 and "ran 15 steps" in done.out, done
    assert there.snapshot() == here.snapshot()
    assert there.snapshot(".stepseal/sheets").keys() == here.snapshot(".stepseal/sheets").keys()
    assert digest_bytes((there.root / "art/dungeon/wall.glb").read_bytes()) in (
        farm.stored("east") | farm.stored("west")
    )
    assert farm.stored("east") and farm.stored("west")


def test_workers_with_another_kit_tool_are_refused_and_nothing_is_recorded(
    farm, tmp_path, monkeypatch
):
    world, version = crates(tmp_path, ["one"]), "import os; print(os.environ['TOOL_VERSION'])"
    commands = f"COMMAND = ['python', '{{glb}}']\nCOMMAND_VERSION = {['python', '-c', version]}\n"
    world.write("kernels/kits/crate.py", KIT.partition("def build")[0] + commands)
    monkeypatch.setenv("TOOL_VERSION", "2.0")
    ran = world.cli("build", "one", "--cluster", farm.address)
    assert ran.code == 1 and not world.record_path("one").exists()
    assert "refused the worker east" in ran.err and "it has python 1.0, not 2.0" in ran.out


def test_a_file_travels_once(farm, tmp_path):
    world = World(tmp_path).add("barrel", triangles=36)
    data = (world.root / "art/barrel.glb").read_bytes()
    bundle = {"model": Ref("barrel.glb", {"barrel.glb": project_store(world.project).put(data)})}
    requests = [Request(9, "barrel", {"target": 5, "cap": cap}, bundle) for cap in (99, 98, 5)]
    with opened(farm.address) as cluster:
        results = list(map(project_executor(world.project, 1, cluster).run, requests))
        assert [bool(result.failures) for result in results] == [False, False, True]
        assert cluster.bytes_sent == len(data)
    with opened(farm.address) as cluster:
        assert project_executor(world.project, 1, cluster).run(requests[0]) == results[0]
        assert cluster.bytes_sent == 0
