import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support.tiers import eventually, is_running, pids_in, write

import stepseal
from stepseal.errors import UsageError
from stepseal.gltf.container import GltfError
from stepseal.process import Worker, WorkerDied, WorkerFailed, WorkerPool, WorkerTimedOut


def evaluate(worker, expression, **options):
    return worker.call("builtins:eval", expression, {}, **options)


@pytest.fixture(scope="module")
def worker():
    with Worker() as warm:
        yield warm


def test_stays_warm_and_carries_large_values(worker):
    assert worker.call("os:getpid") == worker.call("os:getpid") != os.getpid()
    assert worker.call("builtins:bytes", b"\r\n\x1a" * 2**20) == b"\r\n\x1a" * 2**20


def test_printing_and_reading_leave_the_channel_alone(worker):
    assert worker.call("builtins:print", "noise \ud800" * 50_000) is None
    assert worker.call("os:write", 1, b"from C") == 6
    assert worker.call("os:read", 0, 10) == b""


def test_our_errors_come_back_as_themselves(worker):
    with pytest.raises(GltfError) as there:
        worker.call("stepseal.gltf.container:parse", b"")
    with pytest.raises(GltfError) as here:
        stepseal.gltf.container.parse(b"")
    assert (str(there.value), there.value.code) == (str(here.value), here.value.code)
    code = "from stepseal.errors import UsageError\nclass Own(UsageError): pass\nraise Own('why')"
    with pytest.raises(UsageError, match=r"^why$"):
        worker.call("builtins:exec", code, {})


@pytest.mark.parametrize(
    ("expression", "named"),
    [("1 / 0", "ZeroDivisionError"), ("exit(0)", "SystemExit"), ("lambda: 0", "pickle")],
)
def test_other_errors_are_one_line_and_spare_the_worker(worker, expression, named):
    pid = worker.call("os:getpid")
    with pytest.raises(WorkerFailed, match=named) as caught:
        evaluate(worker, expression)
    assert "\n" not in str(caught.value) and "Traceback" in caught.value.trace
    assert worker.call("os:getpid") == pid


def test_restarts_after_a_death_a_time_out_or_a_kill_while_idle(worker):
    with pytest.raises(WorkerDied, match=r"code 5.*last words"):
        evaluate(worker, "print('last words') or __import__('os')._exit(5)")
    pid = worker.call("os:getpid")
    with pytest.raises(WorkerTimedOut):
        worker.call("time:sleep", 600, timeout=0.05)
    assert not is_running(pid)
    pid = worker.call("os:getpid")
    psutil.Process(pid).kill()
    assert eventually(lambda: not is_running(pid))
    assert worker.call("os:getpid") != pid


def test_imports_little_and_nothing_from_its_folder(tmp_path, monkeypatch):
    write(tmp_path, {"stepseal/__init__.py": "1 / 0", "pickle.py": "1 / 0", "mine.py": ""})
    monkeypatch.syspath_prepend(tmp_path)
    with Worker(cwd=tmp_path, env={"SHADE": "blue"}) as worker:
        assert evaluate(worker, "__import__('stepseal').__file__") == stepseal.__file__
        assert worker.call("os:getenv", "SHADE") == "blue"
        assert not {"numpy", "psutil"} & evaluate(worker, "set(__import__('sys').modules)")
        with pytest.raises(WorkerFailed, match="ModuleNotFoundError"):
            worker.call("mine:anything")


def test_a_pool_starts_only_the_workers_that_it_needs(tmp_path):
    meet = (
        "import os, time\nos.mkdir(str(os.getpid()))\n"
        "while len(os.listdir()) < 2: time.sleep(0.005)"
    )
    with WorkerPool(2, cwd=tmp_path) as pool, ThreadPoolExecutor(6) as threads:
        assert len({pool.call("os:getpid") for _ in range(3)}) == 1
        list(threads.map(lambda _: pool.call("builtins:exec", meet, {}, timeout=30), range(2)))
        assert list(threads.map(lambda n: pool.call("builtins:abs", -n), range(30))) == [*range(30)]
    pids = [int(name) for name in os.listdir(tmp_path)]
    assert len(pids) == 2 and not any(map(is_running, pids))


def test_a_worker_stuck_in_c_and_its_own_worker_die_with_a_killed_parent(tmp_path):
    stuck = (
        "import os\nfrom stepseal.process import Worker\ninner = Worker()\n"
        "with open('pids', 'w') as file: print(os.getpid(), inner.call('os:getpid'), file=file)\n"
        "sum(range(10**13))"
    )
    code = f"from stepseal.process import Worker; Worker().call('builtins:exec', {stuck!r}, {{}})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        try:
            pids = pids_in(tmp_path / "pids")
        finally:
            parent.kill()
    assert eventually(lambda: not any(map(is_running, pids)))
