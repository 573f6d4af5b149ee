import shutil
import socket
import subprocess
from subprocess import PIPE

import psutil
import pytest
from support.cluster import Farm, hanging
from support.tiers import command_line, declare, pids_in, python, write
from support.world import World

from stepseal.graph.cluster import connection, opened
from stepseal.graph.cluster.calls import Call

pytestmark = pytest.mark.slow


def listening():
    sockets = psutil.Process().net_connections("inet")
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def test_local_listens_on_loopback_alone_and_leaves_nothing():
    before, children = listening(), psutil.Process().children()
    with opened("local", 2) as cluster:
        assert cluster.slots() == 2
        assert cluster.call(Call("builtins:callable", ()), bytes)[0] is False
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
    assert listening() == before
    left = [child.cmdline() for child in set(psutil.Process().children()) - set(children)]
    assert not [words for words in left if "serve.py" in " ".join(words)]


def test_an_unreachable_scheduler_is_one_line_and_changes_no_record(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    world = World(tmp_path).add("barrel")
    with socket.socket() as ours:  # bound, so that the port is nobody else's, and not listening
        ours.bind(("127.0.0.1", 0))
        ran = world.cli("build", "--cluster", f"127.0.0.1:{ours.getsockname()[1]}")
    assert ran.code == 1 and ran.err.count("\n") == 1 and "no Dask scheduler answers" in ran.err
    assert not world.record_path("barrel").exists()


def certificate(folder, name):
    """One self-signed certificate serves as the authority and for every role."""
    key, cert = folder / f"{name}.key", folder / f"{name}.pem"
    words = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    words += ["-subj", "/CN=stepseal", "-keyout", key, "-out", cert]
    subprocess.run([shutil.which("openssl"), *words], check=True, capture_output=True)
    return str(key), str(cert)


def test_tls_admits_only_its_own_and_a_worker_with_other_versions_is_named(tmp_path, monkeypatch):
    import dask

    (key, cert), stranger = certificate(tmp_path, "ours"), certificate(tmp_path, "stranger")
    options = ["--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key, "--protocol", "tls"]
    write(tmp_path, {"old/numpy-1.0.dist-info/METADATA": "Name: numpy\nVersion: 1.0\n"})
    world = World(tmp_path / "game")
    check = python("import os; print(os.environ['WORKER'])", inputs=["dodo.py"], expect="good")
    declare(world.root, fast={"a": check, "b": check}, guard=[])

    def run_as(client_key, client_cert):
        tls = {"ca-file": cert, "client": {"key": client_key, "cert": client_cert}}
        with dask.config.set(
            {"distributed.comm.tls": dask.config.get("distributed.comm.tls") | tls}
        ):
            return world.cli("run", "fast", "--cluster", farm.address)

    with Farm(tmp_path / "farm", options=options) as farm:
        farm.start().add("old", PYTHONPATH=str(tmp_path / "old"))
        ran = world.cli("run", "fast", "--cluster", farm.address)
        assert ran.code == 2 and "CA_FILE" in ran.err
        ran = run_as(key, cert)
        assert ran.code == 1 and "every worker was refused: old (" in ran.err
        farm.add("good")
        ran = run_as(key, cert)
        assert ran.code == 0 and "refused the worker old (" in ran.err, ran
        assert "it has numpy 1.0, not" in ran.err
        monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)
        ran = run_as(*stranger)
        assert ran.code == 1 and ran.err.count("\n") == 1 and "certificates" in ran.err, ran


def test_a_lost_scheduler_is_a_fault_with_no_traceback(tmp_path):
    pid = tmp_path / "pid"
    declare(tmp_path, fast={"a": python(hanging(pid), inputs=["pipeline.yaml"])}, guard=[])
    with Farm(tmp_path / ".stepseal") as farm:
        words = command_line("stepseal", "run", "fast", "--cluster", farm.start("east").address)
        with subprocess.Popen(words, cwd=tmp_path, stdout=PIPE, stderr=PIPE, text=True) as parent:
            pids_in(pid)
            farm.kill("scheduler")
            out, err = parent.communicate()
    assert (parent.returncode, err) == (1, "") and "FAILED a: the scheduler at" in out
