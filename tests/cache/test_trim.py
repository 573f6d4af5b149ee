import threading

from support.world import World

from stepseal.build.cache.trimming import in_use, trim
from stepseal.build.executor import project_store


def stored(world):
    files = project_store(world.project).folder.glob("*/*")
    return {path.parent.name + path.name: path.stat().st_size for path in files}


def test_trim_keeps_what_the_records_name_and_loses_nothing(tmp_path):
    world = World(tmp_path).add("barrel").add("gone").sealed()
    old = set(world.record("barrel")["files"].values())
    del world.policy["models"]["gone"]
    world.add("barrel", triangles=24).sealed()
    edit = world.write(".stepseal/replaced/abc/barrel.glb", b"somebody's edit")
    before, files = stored(world), world.snapshot()

    done = world.cli("cache", "trim", "--json").json
    assert stored(world).keys() == set(world.record("barrel")["files"].values())
    assert old <= before.keys() and done["kept_bytes"] == sum(stored(world).values())
    assert [path.name for path in world.root.glob(".stepseal/sheets/*")] == ["barrel"]

    limit = done["kept_bytes"] - 1
    assert 0 <= world.cli("cache", "trim", "--to", limit, "--json").json["kept_bytes"] <= limit
    assert world.cli("cache", "trim", "--to", "0MB").code == 0 and not stored(world)
    assert world.snapshot() == files and edit.exists()
    assert world.build().ran == [] and world.refusals("barrel") == []


def test_a_wrong_size_or_no_shared_cache_is_a_wrong_call(tmp_path, monkeypatch):
    monkeypatch.delenv("STEPSEAL_CACHE", raising=False)
    world = World(tmp_path)
    assert world.cli("cache", "trim").code == 0
    assert world.cli("cache", "trim", "--to", "lots").code == world.cli("cache", "push").code == 2


def test_trim_waits_for_a_build(tmp_path):
    project = World(tmp_path).project
    trimmer = threading.Thread(target=trim, args=[project])
    with in_use(project):
        digest = project_store(project).put(b"not in any record yet")
        trimmer.start()
        trimmer.join(0.3)
        assert trimmer.is_alive() and project_store(project).get(digest)
    trimmer.join()
    assert project_store(project).get(digest) is None
