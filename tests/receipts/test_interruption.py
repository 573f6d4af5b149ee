import shutil

import pytest
from support.faults import at_every_write, each_fault
from support.receipts import World, passing

from stepseal.receipts.verify import verify_problems


def giving(generation):
    return lambda request: passing({"generation": generation})


@pytest.mark.slow
@each_fault
def test_a_fault_at_any_write_leaves_a_whole_old_or_new_pair(tmp_path, fault):
    world, survivors = World(tmp_path), []

    def qualify_old():
        world.qualify(giving("old"))
        assert sorted(world.evidence()) == ["sim.receipt.json", "sim.trace.tar.xz"]

    for _ in at_every_write(fault, qualify_old, lambda: world.qualify(giving("new"))):
        shutil.rmtree(tmp_path / ".stepseal")  # always safe to delete, even now
        assert verify_problems(world.project) == []
        found = world.reproduce(giving("new"), from_trace=True).outcome
        survivors.append({"reproduced": "new", "diverged": "old"}[found])
    assert survivors == sorted(survivors, reverse=True)
    assert survivors.count("old") > 5 and survivors.count("new") > 1


def test_an_interrupted_run_is_kept_apart(tmp_path):
    def interrupted(request):
        world.write(request.log, "half a log")
        raise KeyboardInterrupt

    world = World(tmp_path)
    world.qualify(giving("old"))
    good = world.evidence()
    with pytest.raises(KeyboardInterrupt):
        world.qualify(interrupted)
    world.write(".stepseal/workloads/sim/kept/logs/001.log", "left by a kill")
    assert not world.qualify(giving("old")).written
    logs = (tmp_path / ".stepseal/failed/sim").glob("*-interrupted-*/logs/*")
    assert {path.read_bytes() for path in logs} == {b"half a log", b"left by a kill"}
    assert world.evidence() == good
