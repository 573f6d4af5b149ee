import json
import shutil
import threading

import pytest
from support.world import InlineExecutor, World

from stepseal.build.cache import places
from stepseal.graph import executors
from stepseal.storage.digests import digest_bytes


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """The steps that `build` has had done, which it does in this process."""
    steps = []

    def inline(project, jobs, cluster):
        return InlineExecutor(project, lambda request: steps.append(request.step))

    monkeypatch.setattr(executors, "project_executor", inline)
    monkeypatch.delenv("STEPSEAL_CACHE", raising=False)
    monkeypatch.delenv("STEPSEAL_CACHE_READ_ONLY", raising=False)
    return steps


def project(root, cache="../cache"):
    world = World(root).add("barrel", triangles=120).add_pack("dungeon", ["wall"])
    world.policy["classes"]["prop"]["geometry"] = "rewrite"
    world.policy["cache"] = cache
    return world.save()


def built(world):
    ran = world.cli("build", "--json", "-j", "1")
    assert ran.code == 0, ran
    return ran


@pytest.fixture
def world(tmp_path):
    world = project(tmp_path / "game")
    built(world)
    assert world.cli("read", "--all", "--by", "reviewer").code == 0
    return world


def clone(world):
    """What git would give: the sources and the records."""
    copy = World(world.root.with_name("clone"))
    copy.policy = json.loads(json.dumps(world.policy))
    for path, data in world.snapshot().items():
        if not path.startswith("models/") or path.endswith(".json"):
            copy.write(path, data)
    return copy


def cached(world, kind="objects"):
    return sorted(path for path in (world.root / "../cache" / kind).rglob("*") if path.is_file())


def test_a_fresh_clone_builds_nothing(world, asked):
    other = clone(world)
    assert other.cli("gate").code == 1
    asked.clear()
    assert built(other).json["ran"] == [] and asked == []
    assert other.snapshot() == world.snapshot() and other.cli("gate").code == 0


def test_without_the_cache_it_builds(world, monkeypatch):
    monkeypatch.setenv("STEPSEAL_CACHE", "off")
    assert built(clone(world)).json["ran"]


def test_doit_takes_from_it_too(world):
    other = clone(world)
    done = other.process("doit", "build")
    assert done.code == 0 and "nothing to run" in done.out, done
    assert other.snapshot() == world.snapshot()


def test_a_url_in_the_variable_overrides_the_project(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPSEAL_CACHE", f"memory://{tmp_path.name}")
    world = project(tmp_path / "game")
    built(world)
    assert built(clone(world)).json["ran"] == [] and not cached(world)


def test_a_stale_check_gets_the_files_of_earlier_steps(world, asked):
    other = clone(world)
    other.policy["classes"]["prop"]["gaps"] = {"floating_parts": 99}
    asked.clear()
    built(other.save())
    assert set(asked) == {3}


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"", bytes.swapcase])
def test_a_damaged_entry_is_a_miss_and_is_fixed(world, damage):
    whole = {path: path.read_bytes() for path in cached(world) + cached(world, "steps")}
    for path, data in whole.items():
        path.write_bytes(damage(data))
    other = clone(world)
    ran = built(other)
    assert ran.json["ran"] and "nondeterminism" not in ran.err
    assert other.snapshot() == world.snapshot()
    assert {path: path.read_bytes() for path in whole} == whole


def test_step_12_and_the_checks_never_use_it(world, asked):
    other = clone(world)
    asked.clear()
    assert other.cli("twice", "barrel").code == 0 and asked == [12]
    for folder in ("models", "evidence"):  # a read would spare it the sheet
        shutil.rmtree(other.root / folder)
    asked.clear()
    built(other)
    assert set(asked) >= {2, 3, 5, 7, 8, 9, 10, 11, 12, 13, 15}


def plant(world, data):
    """Under every key, a well-formed result that names other bytes."""
    digest = digest_bytes(data)
    world.write(f"../cache/objects/{digest[:2]}/{digest[2:]}", data)
    result = json.dumps({"barrel.glb": digest}, separators=(",", ":")).encode()
    for path in cached(world, "steps"):
        path.rename(path.with_name(f"{digest_bytes(result)}.json")).write_bytes(result)


def test_a_second_result_under_a_key_is_reported_and_never_taken(world):
    plant(world, b"poison")
    other = clone(world)
    ran = built(other)
    assert "warning barrel: step 2 build: nondeterminism" in ran.err
    reported = [each for each in ran.json["warnings"] if "nondeterminism" in each["warning"]]
    assert {each["step"] for each in reported} == {2, 5, 7, 11}
    assert other.snapshot() == world.snapshot()
    assert other.cli("cache", "push").code == 1


def test_a_result_from_another_machine_meets_ours_under_one_key(tmp_path, monkeypatch):
    def on_a_machine_that_adds(name, padding):
        def run(self, request):
            result = plain(self, request)
            if request.step == 11:
                files = result.made.files | {"notes.txt": self.store.put(padding)}
                result = result._replace(made=result.made._replace(files=files))
            return result

        monkeypatch.setattr(InlineExecutor, "run", run)
        return project(tmp_path / name).cli("build", "barrel").err

    plain = InlineExecutor.run
    assert "nondeterminism" not in on_a_machine_that_adds("first", b"a")
    assert "nondeterminism" not in on_a_machine_that_adds("same", b"a")
    assert "step 11 lod_collision: nondeterminism" in on_a_machine_that_adds("other", b"b")


def test_it_never_overwrites_a_file_or_writes_through_a_link(world, tmp_path):
    other = clone(world)
    other.write("models/barrel/barrel.glb", b"somebody's edit")
    (tmp_path / "outside").mkdir()
    (other.root / "models/wall/Textures").symlink_to(tmp_path / "outside")
    other.cli("build")
    kept = [path.read_bytes() for path in other.root.glob(".stepseal/replaced/*/*")]
    assert b"somebody's edit" in kept and not any((tmp_path / "outside").iterdir())


def refuse(self, *arguments):
    raise PermissionError(13, "Permission denied")


def hang(self, *arguments):
    threading.Event().wait(5)


@pytest.mark.parametrize(
    ("at", "broken", "words"),
    [
        ("dodo.py", {}, "can't be written"),
        ("nonesuch://owner:hunter2@place/x?token=hunter2", {}, "can't be read"),
        ("../cache", {"write": refuse}, "can't be written (Permission denied)"),
        ("../cache", {"has": hang}, "no answer in 0.2 s"),
    ],
)
def test_a_cache_out_of_reach_is_one_warning(tmp_path, monkeypatch, at, broken, words):
    for name, method in broken.items():
        monkeypatch.setattr(places.Folder, name, method)
    world = project(tmp_path / "game", {"at": at, "timeout": 0.2 if "has" in broken else 60})
    ran = built(world)
    assert ran.err.count("\n") == 1 and words in ran.err and "hunter2" not in ran.err
    assert world.cli("cache", "push").code == 1


def test_read_only_adds_nothing_and_push_adds_what_was_built_before(tmp_path, monkeypatch):
    world = project(tmp_path / "game", {"at": "../cache", "read_only": True})
    assert built(world).err == "" and not cached(world)
    monkeypatch.setenv("STEPSEAL_CACHE_READ_ONLY", "0")
    assert world.cli("cache", "push", "--json").json["sent"] == len(cached(world)) > 0
    assert world.cli("cache", "push", "--json").json["sent"] == 0
    assert built(clone(world)).json["ran"] == []
