"""What is refused before, or without, any connection."""

import pytest
from support.world import World

from stepseal.build.executor import Ref, Request, Result, project_store
from stepseal.errors import UsageError
from stepseal.graph.cluster import commands, connection, steps, workers
from stepseal.graph.cluster.address import scheduler_address
from stepseal.graph.cluster.versions import software
from stepseal.storage.digests import digest_bytes


@pytest.mark.parametrize(
    "typed",
    ["local", "tcp://127.0.0.1:1", "tcp://localhost:1", "tcp://[::1]:1", "tls://a.invalid:1"],
)
def test_loopback_and_tls_are_addresses(typed):
    assert scheduler_address(typed) == typed
    assert scheduler_address("127.0.0.1:8786") == "tcp://127.0.0.1:8786"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("a.invalid:8786", "TLS"),
        ("tcp://192.0.2.1:8786", "TLS"),
        ("tcp://127.0.0.1.invalid:8786", "TLS"),
        ("tcp://a.invalid@127.0.0.1:1", "no address"),
        ("ws://127.0.0.1:1", "no address"),
        ("tcp://127.0.0.1", "no address"),
        ("tcp://[::1", "no address"),
        ("", "no address"),
    ],
)
def test_anything_else_is_a_wrong_call(typed, words):
    with pytest.raises(UsageError, match=words):
        scheduler_address(typed)


def test_a_missing_extra_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    ran = World(tmp_path).add("barrel").cli("build", "--cluster", "local")
    assert ran.code == 2 and ran.err.count("\n") == 1 and "stepseal[cluster]" in ran.err


@pytest.mark.parametrize(
    ("address", "answer", "refusal"),
    [
        ("tcp://127.0.0.1:1", {"name": "east", "software": software()}, None),
        ("tcp://127.0.0.1:1", ModuleNotFoundError("stepseal"), "can't load stepseal"),
        ("tcp://192.0.2.1:1", None, "no TLS"),
    ],
)
def test_a_worker_is_examined(address, answer, refusal):
    found = workers._examined(address, 1, answer).refusal
    assert refusal in found if refusal else found is None


DATA = b"made"
MADE = Ref("a.glb", {"a.glb": digest_bytes(DATA)})
GOOD = Result({}, [], [], MADE, {}, {})
SENT = {digest_bytes(DATA): DATA}


class Answers:
    def __init__(self, result, files):
        self.result, self.files = result, files

    def call(self, call, files):
        return ([(call.arguments[0].links[0].request, self.result)], self.files), "east"


@pytest.mark.parametrize(
    ("result", "files", "fault"),
    [
        (GOOD, {digest_bytes(DATA): b"other"}, "does not match its digest"),
        (GOOD, {}, "did not send"),
        (GOOD._replace(made=None), {}, "another step"),
        (GOOD._replace(made=Ref("../a", {"../a": digest_bytes(DATA)})), SENT, "outside"),
        (GOOD._replace(pictures={"../a.png": digest_bytes(DATA)}), SENT, "outside"),
        (GOOD._replace(numbers={"size": float("nan")}), SENT, "can't be recorded"),
    ],
)
def test_the_parent_verifies_what_comes_back(tmp_path, result, files, fault):
    project, request = World(tmp_path).project, Request(2, "a", {}, {})
    with pytest.raises(ConnectionError, match=f"the worker east .*{fault}"):
        steps.ClusterExecutor(project, Answers(result, files)).run(request)
    assert not project_store(project).folder.exists()
    assert steps.ClusterExecutor(project, Answers(GOOD, SENT)).run(request) == GOOD
    assert project_store(project).get(digest_bytes(DATA)) == DATA


def test_a_worker_may_send_back_only_declared_outputs():
    output = commands.Output(DATA, digest_bytes(DATA), False)
    assert commands._are_sound({"out/a.bin": output}, ["out"])
    assert not commands._are_sound({"pipeline.yaml": output}, ["out"])
    assert not commands._are_sound({"../out/a.bin": output}, ["../out"])
    assert not commands._are_sound({"out/a.bin": output._replace(data=b"other")}, ["out"])
