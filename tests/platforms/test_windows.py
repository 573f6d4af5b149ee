"""Where Windows differs. Those with real open files run only there; the rest imitate it."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import receipts, tiers
from support.gltf_files import write_model
from support.world import World

from stepseal.cli import paths
from stepseal.receipts.campaign import WorkloadFailed
from stepseal.storage import atomic
from stepseal.storage.objects import ObjectStore

windows = pytest.mark.skipif(sys.platform != "win32", reason="open files hinder only Windows")


def test_a_write_waits_for_a_file_that_is_open_but_not_for_ever(tmp_path, monkeypatch):
    refusals, replace = [], os.replace

    def busy(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", busy)
    monkeypatch.setattr(atomic, "PATIENCE", 60)
    refusals += [PermissionError()] * 3
    atomic.write_bytes(tmp_path / "a", b"new")
    monkeypatch.setattr(atomic, "PATIENCE", 0.01)
    refusals += [PermissionError()] * 1000
    with pytest.raises(PermissionError) as refused:
        atomic.write_bytes(tmp_path / "a", b"newer")
    assert refused.value.filename == str(tmp_path / "a")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_many_workers_store_and_read_one_texture(tmp_path):
    store = ObjectStore(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        for number in range(3):
            texture = bytes([number]) * (3 << 20)
            found = pool.map(lambda data: store.get(store.put(data)), [texture] * 9)
            assert all(data == texture for data in found)


def test_stars_are_expanded_in_file_names(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "_SHELL_EXPANDS", False)
    world = World(tmp_path)
    for name in "ab":
        write_model(tmp_path / f"art [2]/{name}.glb")
    assert len(world.cli("inspect", "art [2]/*.glb", "--json").json) == 2
    assert world.cli("repair", "art [2]/?.glb").code == 0
    assert world.cli("inspect", "none/*.glb").code == 1
    added = world.cli("add", "**/*.glb", "--author", "*", "--licence", "CC0-1.0")
    assert added.code == 0 and [each.author for each in world.project.models.values()] == ["*"] * 2


def test_a_check_may_print_any_sign(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    tiers.declare(tmp_path, guard=[], fast={"unit": tiers.python("print('\\u2713')")})
    assert tiers.statuses(tiers.run(tmp_path)) == {"unit": "passed"}


def test_a_control_may_abort_but_not_crash(tmp_path):
    harness = (
        "if env.get('STEPSEAL_CONTROL'):\n"
        "    print('wrong sum', flush=True); {}\n"
        "write({{'sum': 3}})"
    )
    controls = {"off": {"expect": "wrong sum"}}
    receipts.World(tmp_path, harness.format("os.abort()"), controls=controls).qualify()
    crash = "os._exit(-0x3FFFFFFB if os.name == 'nt' else 139)"  # an access violation
    with pytest.raises(WorkloadFailed, match="crashed"):
        receipts.World(tmp_path, harness.format(crash), controls=controls).qualify()


@windows
def test_a_review_waits_for_a_program_that_has_the_record_open(tmp_path, monkeypatch):
    world = World(tmp_path).add("barrel").sealed()
    monkeypatch.setattr(atomic, "PATIENCE", 0.01)
    with world.record_path("barrel").open("rb") as held:
        assert world.cli("approve", "barrel", "--by", "owner", "--words", "Yes.").code == 1
        monkeypatch.setattr(atomic, "PATIENCE", 120)
        threading.Timer(1, held.close).start()
        assert world.cli("approve", "barrel", "--by", "owner", "--words", "Yes.").code == 0


@windows
def test_an_install_round_files_that_are_really_open(tmp_path, monkeypatch):
    world = World(tmp_path).add("barrel", texture="oak.png").installed()
    folder, old = tmp_path / "game/models/barrel", world.snapshot("game")
    world.add("barrel", triangles=24, texture="oak.png").sealed()
    with (folder / "oak.png").open("rb"):
        with (folder / "barrel.pipeline.json").open("rb"):
            ran = world.cli("install")
        assert ran.code == 1 and "barrel.pipeline.json" in ran.out and "step 15" not in ran.out
        assert world.snapshot("game") == old
        assert world.cli("install").code == 0 and world.cli("audit").code == 0
    assert world.snapshot("game") != old
