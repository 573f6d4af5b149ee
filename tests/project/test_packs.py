import pytest
from support.world import DESCRIPTION, World

from stepseal.errors import UsageError
from stepseal.storage.patterns import matching_files


def with_packs(root, files, *packs):
    world = World(root)
    for path in files:
        world.write(path, b"")
    world.policy["packs"] = [DESCRIPTION | pack for pack in packs]
    return world.save()


def test_each_matching_model_is_named_by_its_stem(tmp_path):
    files = ["art/a/wall.glb", "art/a/deep/DOOR.GLB", "art/a/v1.2.glb", "art/a/._wall.glb"]
    world = with_packs(tmp_path, files, {"match": "art/a/**/*.glb", "prefix": "a_"})
    assert sorted(world.project.models) == ["a_DOOR", "a_v1.2", "a_wall"]


@pytest.mark.parametrize("second", ["art/b/wall.glb", "art/b/Wall.glb"])
def test_a_clash_of_names_gives_both_files_and_the_fix(tmp_path, second):
    world = with_packs(tmp_path, ["art/a/wall.glb", second], {"match": "art/**/*.glb"})
    ran = world.cli("build")
    assert ran.code == 2 and ran.err.count("\n") == 1
    assert all(words in ran.err for words in ("art/a/wall.glb", second, "prefix"))


def test_two_packs_never_share_a_folder(tmp_path):
    files = ["one/Models/a.glb", "two/Models/b.glb"]
    world = with_packs(tmp_path, files, {"match": "one/Models/*"}, {"match": "two/Models/*"})
    assert [model.folder for model in world.project.models.values()] == ["Models", "two_Models"]


def test_what_stepseal_wrote_is_no_member(tmp_path):
    files = ["art/a.glb", "art/b.glb", "models/a/a.glb", "game/models/pack/art/a.glb"]
    world = with_packs(tmp_path, files, {"match": "**/*.glb", "exclude": ["art/b.*"]})
    assert list(world.project.models) == ["a"]


def test_a_pattern_that_matches_nothing_is_an_error(tmp_path):
    world = with_packs(tmp_path, ["art/a.png"], {"match": "art/*"})
    with pytest.raises(UsageError, match="matches no model file"):
        world.project  # noqa: B018


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("a/*.gd", ["a/x.gd"]),
        ("a/**/*.gd", ["a/b/y.gd", "a/x.gd"]),
        ("a/b", ["a/b/y.gd", "a/b/z.txt"]),
        ("a\\b\\*.{gd,txt}", ["a/b/y.gd", "a/b/z.txt"]),
        ("a/.hidden/*", ["a/.hidden/h.gd"]),
        ("pack [free]/*.gd", ["pack [free]/p.gd"]),
        ("b/*", []),
    ],
)
def test_patterns(tmp_path, pattern, found):
    world = World(tmp_path)
    for path in ("a/x.gd", "a/b/y.gd", "a/b/z.txt", "a/.hidden/h.gd", "pack [free]/p.gd"):
        world.write(path, b"")
    assert matching_files(tmp_path, pattern) == found
