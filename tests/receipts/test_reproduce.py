import json
import lzma
import shutil
import tarfile
import tracemalloc

import pytest
from support.receipts import PRELUDE, World, archive, passing, steady, stepseal

from stepseal.graph.receipts import receipt_tasks
from stepseal.graph.runner import run_tasks
from stepseal.receipts import trace
from stepseal.receipts.receipt import DamagedEvidence, parse_receipt


@pytest.mark.slow
def test_the_four_outcomes_from_the_command_line(tmp_path):
    harness = "write({'n': open('hidden.txt').read()})"
    tools = {"cc": {"run": ["python", "-Sc", "print(open('version.txt').read())"], "version": "12"}}
    world = World(tmp_path, harness, tools=tools)
    world.write("hidden.txt", "1")
    world.write("version.txt", "cc 12.1")
    done = stepseal(tmp_path, "qualify", "sim")
    qualified, warning = done.stdout.splitlines()
    assert qualified == "QUALIFIED sim: 1 case; wrote evidence/sim.receipt.json"
    assert done.returncode == 0 and "add hidden.txt to `inputs`" in warning
    evidence = world.evidence()
    for path, text, outcome, words in [
        ("version.txt", "cc 12.2", "reproduced", 'tools.cc was "12.1" and is now "12.2"'),
        ("hidden.txt", "2", "diverged", 'the only case: n was "1" and is now "2"'),
        ("version.txt", "cc 13.0", "not comparable", "cc is 13.0, outside its pin of 12"),
        ("sim.py", "", "stale", "sim.py changed"),
    ]:
        world.write(path, text)
        done = stepseal(tmp_path / "evidence", "reproduce", "sim.receipt.json", "--json")
        found = json.loads(done.stdout)
        assert (found["outcome"], done.returncode) == (outcome, int(outcome != "reproduced"))
        assert words in (found["differences"] + found["context"])[0]
    assert world.evidence() == evidence
    assert stepseal(tmp_path, "reproduce", "nothing").returncode == 2


def test_a_missing_program_is_not_comparable_and_a_failing_one_diverges(tmp_path):
    world = World(tmp_path, run=["no-such-program"])
    world.qualify(steady)
    assert world.reproduce().outcome == "not comparable"
    assert world.reproduce(lambda request: passing(failure="exited", code=3)).outcome == "diverged"


def test_results_too_large_for_the_receipt_are_compared_by_way_of_the_trace(tmp_path):
    world = World(tmp_path)
    rows = list(range(9000))
    world.qualify(lambda request: passing({"rows": rows}))
    assert world.receipt_path.stat().st_size < 2000
    rows[8000] = -1
    found = world.reproduce(lambda request: passing({"rows": rows}))
    assert found.differences == ["the only case: rows[8000] was 8000 and is now -1"]


def test_the_trace_runs_as_it_was_when_the_project_has_moved_on(tmp_path):
    name = "données/" + "洞" * 40 + " 1.txt"
    harness = f"write({{'map': open({name!r}).read(), 'at': os.getcwd()}})"
    world = World(tmp_path / "game", harness, inputs=["sim.py", "données"])
    world.write(name, "old")
    world.qualify()
    shutil.copytree(world.root / "evidence", tmp_path / "posted")
    world.write(name, "new")
    world.write("sim.py", PRELUDE + "sys.exit(1)")
    assert world.reproduce().outcome == "stale"
    world.settings["workloads"].clear()
    world.save()
    assert world.reproduce().outcome == "stale"
    assert world.reproduce(from_trace=True).outcome == "reproduced"
    done = stepseal(tmp_path / "posted", "reproduce", "sim.receipt.json", "--from-trace")
    assert (done.returncode, done.stdout) == (0, "sim: reproduced\n")


def test_a_large_input_comes_from_the_project_if_it_is_the_recorded_one(tmp_path):
    world = World(tmp_path, "write({'n': os.path.getsize('big')})", inputs=["sim.py", "big"])
    world.write("big", bytes(2 << 20))
    world.qualify()
    assert world.reproduce(from_trace=True).outcome == "reproduced"
    world.write("big", bytes(2 << 20)[1:] + b"x")
    assert world.reproduce(from_trace=True).outcome == "stale"


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ([("inputs/../../escaped", b"x")], "leads outside"),
        ([("/escaped", b"x")], "leads outside"),
        ([("C:/escaped", b"x")], "leads outside"),
        ([("inputs\\..\\escaped", b"x")], "leads outside"),
        ([("inputs/" + "a/" * 99 + "../escaped", b"x")], "leads outside"),
        ([("inputs/.git/config", b"x")], "leads outside"),
        ([("inputs/sim.py", b"", {"type": tarfile.SYMTYPE, "linkname": "../x"})], "a link"),
        ([("inputs/sim.py", b"", {"type": tarfile.LNKTYPE, "linkname": "../x"})], "a link"),
        ([("inputs/sim.py", b"", {"type": tarfile.FIFOTYPE})], "not a plain file"),
        ([("inputs/sim.py", b"", {"type": tarfile.GNUTYPE_SPARSE})], "not a plain file"),
        ([("logs/a", b"1"), ("logs/a", b"2")], "twice"),
        ([("inputs/sim.py", b"other code")], "is not the recorded one"),
    ],
)
def test_a_bad_entry_is_refused_before_anything_runs(tmp_path, members, words):
    world = World(tmp_path)
    world.qualify(steady)
    world.forge_trace(archive(*members))
    found = world.reproduce(lambda request: pytest.fail("it ran"), from_trace=True)
    assert found.outcome == "not comparable" and words in found.differences[0]
    assert not list(tmp_path.rglob("escaped"))


def test_a_receipt_can_not_place_an_input_outside(tmp_path):
    world = World(tmp_path)
    world.qualify(steady)
    world.edit_receipt(lambda r: r["inputs"]["files"].update({"../escaped": "0" * 64}), True)
    assert "leads outside" in world.reproduce(steady, from_trace=True).differences[0]


def test_a_decompression_bomb_is_refused_in_bounded_memory():
    header = tarfile.TarInfo("inputs/zeros")
    header.size = 1 << 30
    packer = lzma.LZMACompressor(preset=0)
    pieces = [packer.compress(piece) for piece in [header.tobuf(), *[bytes(1 << 20)] * 70]]
    tracemalloc.start()
    try:
        with pytest.raises(DamagedEvidence, match="unpacks to more than 64 MB"):
            trace.unpack(b"".join(pieces) + packer.flush())
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()


def test_every_truncation_of_a_receipt_or_a_trace_is_refused(tmp_path):
    world = World(tmp_path)
    world.qualify(steady)
    receipt, packed = world.receipt_path.read_bytes().rstrip(), world.trace_path.read_bytes()
    for read, data in ((parse_receipt, receipt), (trace.unpack, packed)):
        assert read(data)
        for length in range(len(data)):
            with pytest.raises(DamagedEvidence):
                read(data[:length])


def test_doit_has_a_task_to_qualify_and_one_to_reproduce(tmp_path, capfd):
    world = World(tmp_path)
    tasks = receipt_tasks(world.project)
    assert "stale" in str(tasks[-1].work())
    run_tasks(tasks, ["qualify:sim", "reproduce:sim"], 1)
    assert "sim: reproduced" in capfd.readouterr().out


@pytest.mark.slow
def test_a_receipt_is_run_in_its_own_project_and_a_damaged_trace_is_named(tmp_path):
    world, other = World(tmp_path / "game", "write({'n': 1})"), World(tmp_path / "other", "pass")
    world.qualify()
    world.write("evidence/sim.trace.tar.xz", "cut short")
    for folder in (tmp_path, other.root):
        done = stepseal(folder, "reproduce", str(world.receipt_path))
        assert done.returncode == 0 and "not judged: sim.trace.tar.xz is not the" in done.stdout
