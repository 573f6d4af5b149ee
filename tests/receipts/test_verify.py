import json
import os
import shutil
import subprocess
import sys

import pytest
from support.receipts import World, passing, steady

from stepseal.commands import inputs
from stepseal.policy.load import load_project
from stepseal.receipts.verify import verify_problems
from stepseal.storage.line_ends import portable_digest

RECEIPT, TRACE = "evidence/sim.receipt.json", "evidence/sim.trace.tar.xz"
BINARY = b"\x89PNG\r\n\x1a\n\0\r\n"


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path / "game", inputs=["sim.py", "data/*"], cases={"SEED": [1, 2]})
    world.write("data/map.txt", "ab\ncd\n")
    world.write("data/tile.png", BINARY)
    world.declare("other", inputs=["other.txt"])
    world.write("other.txt", "x")
    world.qualify(steady)
    world.qualify(steady, "other")
    return world


def copied(world, *suffixes):
    for suffix in suffixes:
        shutil.copy(world.root / f"evidence/other{suffix}", world.root / f"evidence/sim{suffix}")


def edit_keeping_size_and_time(world):
    before = (world.root / "data/map.txt").stat()
    world.write("data/map.txt", "ab\nce\n")
    os.utime(world.root / "data/map.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


def older_trace(world):
    old = world.trace_path.read_bytes()
    world.qualify(lambda request: passing({"new": 1}))
    world.trace_path.write_bytes(old)


def flip_a_bit_of_the_trace(world):
    data = bytearray(world.trace_path.read_bytes())
    data[len(data) // 2] ^= 1
    world.trace_path.write_bytes(data)


def rewritten(change):
    return lambda world: world.write(RECEIPT, change(world.receipt_path.read_bytes()))


def edited(change, reseal=False):
    return lambda world: world.edit_receipt(change, reseal)


DAMAGE = {
    "input edited": (edit_keeping_size_and_time, "data/map.txt changed"),
    "input added": (lambda w: w.write("data/new.txt", ""), "data/new.txt was added"),
    "input removed": (lambda w: (w.root / "sim.py").unlink(), "sim.py was removed"),
    "binary input's line ends": (
        lambda w: w.write("data/tile.png", BINARY.replace(b"\r\n", b"\n")),
        "data/tile.png changed",
    ),
    "case dropped": (
        lambda w: w.declare(cases={"SEED": [1]}),
        "pipeline.yaml changed cases.SEED[1]",
    ),
    "command changed": (lambda w: w.declare(run=["true"]), "pipeline.yaml changed run[0]"),
    "setting added": (lambda w: w.declare(vary={"W": [1, 2]}), "pipeline.yaml changed vary"),
    "tool pinned": (lambda w: w.declare(tools={"cc": {"run": ["cc"]}}), "changed tools"),
    "no receipt": (lambda w: w.receipt_path.unlink(), f"{RECEIPT} is missing"),
    "no trace": (lambda w: w.trace_path.unlink(), f"{TRACE} is missing"),
    "result edited": (
        edited(lambda r: r["results"]["cases"][0]["values"].update(seed="9")),
        f"{RECEIPT} was edited",
    ),
    "date edited": (edited(lambda r: r["context"].update(date="2030-01-01")), "was edited"),
    "section dropped": (
        edited(lambda r: r.pop("results"), True),
        "missing required field `results`",
    ),
    "case dropped and resealed": (
        edited(lambda r: r["results"]["cases"].pop(), True),
        "not those of its cases",
    ),
    "input dropped and resealed": (
        edited(lambda r: r["inputs"]["files"].pop("sim.py"), True),
        "sim.py was added",
    ),
    "null for a result": (
        edited(lambda r: r["results"]["cases"][0].update(values=None), True),
        "holds null",
    ),
    "null for a setting": (
        edited(lambda r: r["inputs"]["parameters"].update(expect=None), True),
        "holds null",
    ),
    "newer format": (edited(lambda r: r.update(format=2), True), "needs a newer stepseal"),
    "receipt cut short": (rewritten(lambda data: data[:200]), f"{RECEIPT} is not valid JSON"),
    "receipt emptied": (rewritten(lambda data: b"{}"), "is not a whole receipt"),
    "key given twice": (rewritten(lambda data: b'{"trace": 1,' + data[1:]), "appears twice"),
    "merge conflict": (rewritten(lambda data: b"{\n<<<<<<< HEAD" + data[1:]), "merge conflict"),
    "huge receipt": (rewritten(lambda data: data + b" " * (9 << 20)), "over the limit"),
    "trace bit flipped": (flip_a_bit_of_the_trace, f"{TRACE} is not the trace"),
    "older trace": (older_trace, f"{TRACE} is not the trace"),
    "another's trace": (lambda w: copied(w, ".trace.tar.xz"), f"{TRACE} is not the trace"),
    "another's pair": (
        lambda w: copied(w, ".trace.tar.xz", ".receipt.json"),
        f"{RECEIPT} is the receipt of other",
    ),
    "LFS pointer": (
        lambda w: w.write(TRACE, "version https://git-lfs.github.com/spec/v1\n"),
        "git lfs pull",
    ),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_with_the_command_that_fixes_it(world, kind):
    damage, words = DAMAGE[kind]
    assert verify_problems(world.project) == []
    damage(world)
    problem, *others = verify_problems(world.project)
    assert len(others) == (kind == "input removed")  # the other workload's command names it
    assert words in problem and problem.endswith("; run `stepseal qualify sim`")
    assert world.reproduce(steady, from_trace=TRACE in problem).outcome != "reproduced"
    if kind != "input removed":
        world.qualify(lambda request: passing(output="cc 1.0"))
        assert verify_problems(world.project) == []


def test_evidence_without_a_workload_and_a_workload_without_evidence(world):
    world.settings["workloads"]["new one"] = world.settings["workloads"].pop("other")
    world.save()
    missing, receipt, trace = verify_problems(world.project)
    assert missing.startswith("MISSING new one: ") and "stepseal qualify" in missing
    assert "evidence/other.receipt.json has no workload" in receipt
    assert "evidence/other.trace.tar.xz has no workload" in trace


def test_what_is_not_an_input_stales_nothing(world):
    world.write("README.md", "hello")
    world.write("evidence/README.md", "hello")
    world.write("evidence/._sim.receipt.json", "from a Mac")
    world.write("data/__pycache__/x.pyc", "")
    world.write(RECEIPT, json.dumps(json.loads(world.receipt_path.read_bytes()), sort_keys=True))
    world.settings["workloads"]["sim"] = dict(reversed(world.settings["workloads"]["sim"].items()))
    world.declare(draw={"ranges": {"SEED": {"min": 1, "max": 9}}})
    shutil.rmtree(world.root / ".stepseal")
    assert verify_problems(world.project) == []


def test_a_clone_with_autocrlf_passes_and_a_real_edit_in_it_does_not(world, tmp_path):
    samples = {
        "lone_cr": b"a\rb\n",
        "crlf": b"a\r\nb\r\n",
        "controls": b"\x01\n",
        "utf16": b"a\0\n\0",
    }
    for name, data in samples.items():
        world.write(f"data/{name}", data)
    world.qualify(steady)
    world.commit()
    clone = tmp_path / "clone"
    world.git("clone", "-q", "-c", "core.autocrlf=true", ".", clone)
    assert (clone / "data/map.txt").read_bytes() == b"ab\r\ncd\r\n"
    assert b"\r\n" in (clone / RECEIPT).read_bytes()
    assert verify_problems(load_project(clone)) == []
    for name, data in (("map.txt", b"ab\r\n\r\ncd\r\n"), ("controls", b"\x01\r\n")):
        (clone / "data" / name).write_bytes(data)
        assert f"data/{name} changed" in verify_problems(load_project(clone))[0]


def test_a_line_end_across_two_reads_is_still_one(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"abc\r\nde\r\n\r\n")
    for size in range(1, 8):
        monkeypatch.setattr("stepseal.storage.line_ends._CHUNK", size)
        assert inputs.portable_file_digest(tmp_path, "a") == portable_digest([b"abc\nde\n\n"])


def test_verify_needs_no_tool_and_loads_nothing_heavy(world):
    script = (
        "import sys; from stepseal.cli import main\n"
        "try: main(['verify'])\n"
        "finally: print(*sys.modules)"
    )
    env = os.environ | {"PATH": ""}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=world.root, env=env, capture_output=True
    )
    assert done.returncode == 0, done
    heavy = {"doit", "numpy", "jsonschema", "PIL", "tarfile", "stepseal.process", "rich"}
    assert heavy.isdisjoint(done.stdout.decode().split())
