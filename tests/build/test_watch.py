"""`build --watch`."""

import queue
import threading
import time

import pytest
from support.gltf_files import glb
from support.world import InlineExecutor, World

from stepseal.build import saves
from stepseal.cli.watch import News, rebuild
from stepseal.graph.watch import Rebuilder


@pytest.fixture
def watched(tmp_path, capsys):
    """A world, and a function that saves a file and gives the lines that follow."""
    world = World(tmp_path).add_pack("dungeon", ["door", "wall"])
    executor, news = InlineExecutor(world.project), News()
    rebuilder = Rebuilder(world.root, (), executor, 1)
    rebuild(rebuilder, set(), news, is_first=True)
    assert "2 models: ran 30 steps, 0 failed" in capsys.readouterr().out

    def save(path, content):
        world.write(path, content) if content is not None else (world.root / path).unlink()
        rebuild(rebuilder, {path}, news, is_first=False)
        return capsys.readouterr().out.splitlines()

    return world, save


def test_it_says_only_what_changed(watched):
    world, save = watched
    built, to_read = save("art/dungeon/wall.glb", glb(48))[-2:]
    assert built.startswith("built wall (14 steps") and to_read.startswith("to read wall")
    assert (world.root / to_read.rpartition(" ")[2]).is_file()
    assert save("notes.txt", "nothing to do with models") == []
    assert any(line.startswith("built gate") for line in save("art/dungeon/gate.glb", glb(60)))
    assert save("art/dungeon/gate.glb", None) == ["gate is gone"]


def test_a_broken_model_is_named_once_and_holds_up_no_other(watched, monkeypatch):
    _, save = watched
    [failure] = save("art/dungeon/wall.glb", glb(48)[:200])
    assert failure.startswith("FAILED wall")
    assert save("notes.txt", "this has it tried again") == []
    asked, plain = [], InlineExecutor.run
    monkeypatch.setattr(InlineExecutor, "run", lambda s, r: asked.append(r.model) or plain(s, r))
    assert not any("wall" in line for line in save("art/dungeon/door.glb", glb(60)))
    assert set(asked) == {"door"}
    assert any(line.startswith("built wall") for line in save("art/dungeon/wall.glb", glb(48)))


def test_what_is_saved_while_pipeline_yaml_is_broken_is_built_afterwards(watched):
    world, save = watched
    good = (world.root / "pipeline.yaml").read_bytes()
    [failure] = save("pipeline.yaml", b"classes: [")
    assert failure.startswith("FAILED pipeline.yaml")
    assert save("art/dungeon/wall.glb", glb(48)) == []
    assert any(line.startswith("built wall") for line in save("pipeline.yaml", good))


@pytest.mark.parametrize(
    ("name", "data", "wait"),
    [
        ("a.glb", glb(12), saves.WHOLE),
        ("a.glb", glb(12)[:-1], saves.CUT_SHORT),
        ("a.glb", b"", saves.CUT_SHORT),
        ("a.gltf", b'{"asset": {}}\r\n', saves.UNSURE),
        ("a.gltf", b'{"asset": ', saves.CUT_SHORT),
        ("a.PNG", b"\x89PNG\r\n", saves.CUT_SHORT),
        ("a.fbx", b"Kaydara", saves.UNSURE),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_how_long_a_file_must_rest(tmp_path, name, data, wait):
    (tmp_path / name).write_bytes(data)
    assert saves.seconds_to_wait(tmp_path / name) == wait


def test_a_half_written_file_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(saves, "CUT_SHORT", 600)
    batches, stop, data, file = queue.Queue(), threading.Event(), glb(48), tmp_path / "a.glb"
    (tmp_path / ".stepseal").mkdir()

    def watch():
        for changed in saves.saves(tmp_path, stop):
            batches.put((changed, file.exists() and file.read_bytes()))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        assert batches.get(timeout=60) == (set(), False)
        (tmp_path / ".stepseal/own.json").write_bytes(b"{}")
        with open(file, "wb", buffering=0) as writing:
            writing.write(data[:100])
            time.sleep(2 * saves.UNSURE)
            writing.write(data[100:])
        assert batches.get(timeout=60) == ({"a.glb"}, data)
    finally:
        stop.set()
        thread.join()


def test_it_has_no_json(tmp_path):
    assert World(tmp_path).add("barrel").cli("build", "--watch", "--json").code == 2
