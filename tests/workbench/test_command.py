import contextlib
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
from support.tiers import eventually, is_running
from support.workbench import Client, add_kit, builds
from support.world import World

from stepseal import process

# As from a terminal, even if the tests were started in the background with Ctrl-C ignored.
MAIN = (
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from stepseal.cli import main; main()"
)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send these signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_prints_its_address_and_a_signal_ends_it_with_its_workers(tmp_path, number):
    world = World(tmp_path)
    add_kit(world)
    argv = [sys.executable, "-c", MAIN, "workbench", "--port", "0", "--no-browser"]
    with (
        ThreadPoolExecutor() as pool,
        process.start(argv, cwd=world.root / "kernels", stderr=subprocess.PIPE) as server,
    ):
        url = urlsplit(server.stdout.readline().decode().strip())
        with Client(url.port, url.query.removeprefix("token=")) as client:
            assert client.tell("presets", minor=4).status_code == 200
            pool.submit(client.draft, fault="hang")
            assert eventually(lambda: builds(world))
            spec = {"generator": "crates", "values": {"fault": "hang"}}
            pool.submit(client.tell, "variants", spec=spec, count=9, percent=5)
            assert eventually(lambda: len(builds(world)) > 1)
            workers = psutil.Process(server.pid).children(recursive=True)
            psutil.Process(server.pid).send_signal(number)
            assert server.wait(60) == 0
        assert eventually(lambda: not any(is_running(worker.pid) for worker in workers))
        assert int(builds(world)[0][0]) in [worker.pid for worker in workers]
        assert b"Traceback" not in server.stderr.read()


def test_a_busy_port_a_missing_key_and_a_broken_project_are_one_line_each(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "end_all_on_signals", lambda: None)
    world = World(tmp_path)
    with contextlib.closing(socket.create_server(("127.0.0.1", 0))) as taken:
        busy = world.cli("workbench", "--no-browser", "--port", taken.getsockname()[1])
    keyless = world.cli("workbench", "--no-browser", "--key", "gone")
    world.write("pipeline.yaml", "format: [")
    broken = world.cli("workbench", "--no-browser")
    assert [(ran.code, ran.err.count("\n")) for ran in (busy, keyless, broken)] == [
        (1, 1),
        (2, 1),
        (2, 1),
    ]
    assert "port" in busy.err and "gone" in keyless.err and "pipeline.yaml" in broken.err
