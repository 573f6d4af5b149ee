import errno
import itertools
import os
import shutil
import sys

import pytest
from support.receipts import World, passing

from stepseal.qualify.receipts.checks import verify_problems

_WRITES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
FINISHED, KILLED, REFUSED, CRASHED = 0, 9, 1, 70


def giving(generation):
    return lambda request: passing({"generation": generation})


def qualify_with_fault(world, nth, fault):
    """In a child, so that the kill is a real one. A full disk stays full."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    seen = []

    def hook(event, arguments):
        writes = event in _WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and not seen.append(event) and len(seen) > nth:
            if fault == "kill":
                os._exit(KILLED)
            if event not in ("os.remove", "os.rmdir"):
                raise OSError(errno.ENOSPC, "No space left on device")

    code = CRASHED
    try:
        sys.addaudithook(hook)
        world.qualify(giving("new"))
        code = FINISHED if len(seen) <= nth else REFUSED
    except OSError:
        code = REFUSED
    finally:
        os._exit(code)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_fault_at_any_write_leaves_a_whole_old_or_new_pair(tmp_path, fault):
    world = World(tmp_path)
    survivors = []
    for nth in itertools.count():
        world.qualify(giving("old"))
        assert sorted(world.evidence()) == ["sim.receipt.json", "sim.trace.tar.xz"]
        code = qualify_with_fault(world, nth, fault)
        assert code != CRASHED
        shutil.rmtree(tmp_path / ".stepseal")  # always safe to delete, even now
        assert verify_problems(world.project) == []
        found = world.reproduce(giving("new"), from_trace=True).outcome
        survivors.append({"reproduced": "new", "diverged": "old"}[found])
        if code == FINISHED:
            break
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
