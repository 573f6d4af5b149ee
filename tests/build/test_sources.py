"""Sources as people have them."""

import os
import stat

import pytest
from support.gltf_files import LFS_POINTER, glb, model
from support.world import World


def only_failure(world):
    [(_, step, reason)] = world.build().failed
    assert "\n" not in reason and world.cli("install").code == 1
    return step, reason


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.glb", LFS_POINTER, "git lfs pull"),
        ("a.glb", b"", "empty"),
        ("a.glb", glb()[:-9], "art/a.glb"),
        ("a.gltf", b"{not json", "art/a.gltf"),
        ("a.dae", b"<COLLADA>", "glTF"),
    ],
    ids=range(5),
)
def test_a_broken_source_gets_one_line_and_leaves_the_last_install(tmp_path, name, data, words):
    world = World(tmp_path).add("a").installed()
    game = world.snapshot("game")
    world.policy["models"]["a"]["source"] = f"art/{name}"
    world.save().write(f"art/{name}", data)
    assert words in only_failure(world)[1]
    assert world.snapshot("game") == game


def test_fixing_a_broken_source_brings_the_read_back(tmp_path):
    world = World(tmp_path).add("a").sealed()
    good = (world.root / "art/a.glb").read_bytes()
    world.write("art/a.glb", LFS_POINTER)
    only_failure(world)
    world.write("art/a.glb", good)
    assert world.build().failed == [] and world.refusals("a") == []


def test_an_invalid_model_fails_step_8_with_its_code(tmp_path):
    world, draft = World(tmp_path).add("a"), model()
    draft.document["nodes"][0]["mesh"] = 7
    draft.write(world.root / "art/a.glb")
    step, reason = only_failure(world)
    assert step == 8 and "UNRESOLVED_REFERENCE" in reason


@pytest.mark.parametrize(
    ("uri", "words"),
    [
        ("wood.PNG", ["wood.PNG", "wood.png"]),
        ("gone.png", ["art/gone.png is missing"]),
        ("../../wood.png", ["outside the project"]),
        ("https://example.invalid/wood.png", ["never fetched"]),
    ],
)
def test_a_reference_that_wont_travel_is_refused(tmp_path, uri, words):
    world = World(tmp_path / "project").add("a", texture="wood.png")
    (tmp_path / "wood.png").write_bytes((world.root / "art/wood.png").read_bytes())
    draft = model(texture="wood.png")
    draft.document["images"][0]["uri"] = uri
    world.write("art/a.glb", draft.glb())
    reason = only_failure(world)[1]
    assert all(part in reason for part in words)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_a_link_is_followed_only_inside_the_project(tmp_path):
    world = World(tmp_path / "project").add("a")
    source = world.root / "art/a.glb"
    source.symlink_to(source.rename(world.root / "real.glb"))
    assert world.build().failed == [] and world.build().ran == []
    source.unlink()
    source.symlink_to((world.root / "real.glb").rename(tmp_path / "real.glb"))
    assert "link that leaves the project" in only_failure(world)[1]


@pytest.mark.parametrize("name", ["old barrel", "v1.2", "樽", "007", "a=b%c", "it's [x]"])
def test_any_fair_name_installs(tmp_path, name):
    world = World(tmp_path).add(name, f"my art/{name}.GLB", texture="../tex tures/é.png")
    for path in (world.root / f"my art/{name}.GLB", world.root / "tex tures/é.png"):
        path.chmod(stat.S_IREAD)
    installed = world.installed().snapshot(f"game/models/{name}")
    for path in (f"my art/{name}.GLB", "tex tures/é.png"):
        assert installed[path] == (world.root / path).read_bytes()


def test_an_imported_model_needs_its_licence(tmp_path):
    world = World(tmp_path).add("a")
    del world.policy["models"]["a"]["licence"]
    step, reason = only_failure(world.save())
    assert step == 1 and "licence" in reason


def test_step_9_counts_what_is_drawn_and_warns_over_the_target(tmp_path):
    world = World(tmp_path).add("few", triangles=120, copies=20).add("many", instances=900)
    summary = world.build()
    assert [failure[:2] for failure in summary.failed] == [("many", 9)]
    assert "10800 triangles" in summary.failed[0][2]
    assert any(warning[:2] == ("few", 9) and "2400" in warning[2] for warning in summary.warnings)
