"""A new version against the one in the game. No order of commands may hide a loss."""

import shutil

import numpy as np
import pytest
from PIL import Image
from support.gltf_files import model
from support.import_jobs import sidecar
from support.repository import commit_all, git
from support.world import World

from stepseal.build.entries import save_record
from stepseal.pipeline.compare import COMPARE
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.records.entry import stamped

ELSEWHERE, IN_PLACE = "art/hero.glb", "game/models/hero/hero.glb"
LOSS = "it loses the clip Wave"


def hero(clip="Wave", size=1.0, sockets=("grip",)):
    draft = model(skinned=True, sockets=sockets, size=size)
    draft.document["animations"][0]["name"] = clip
    draft.document["meshes"][0]["extras"] = {"targetNames": ["smile"]}
    primitive = draft.document["meshes"][0]["primitives"][0]
    count = draft.document["accessors"][primitive["attributes"]["POSITION"]]["count"]
    primitive["targets"] = [{"POSITION": draft.accessor(np.zeros((count, 3)), bounds=True)}]
    return draft


def listed(folder, source=ELSEWHERE, **entry):
    world = World(folder).add("hero", source, entry)
    world.write(source, hero().glb())
    world.write(".gitignore", ".stepseal/\n/models/*/*.glb\n")
    return world


def export(world, draft):
    world.write(world.policy["models"]["hero"]["source"], draft.glb())
    return world.sealed()


def refused(world, name="hero"):
    return " | ".join(reason for step, reason in world.refusals(name) if step == 14)


def accept(world, name="hero"):
    ran = world.cli("compare", name, "--by", "Ada", "--accept-losses")
    assert ran.code == 0, ran
    return world


def clone(world, folder):
    commit_all(world.root)
    git(world.root, "clone", "-q", "--template=", ".", folder)
    other = World(folder)
    other.policy = world.policy
    return other.save()


def sheet_height(world):
    (path,) = (world.root / ".stepseal/sheets/hero").glob("*.sheet.png")
    with Image.open(path) as picture:
        return picture.height


@pytest.fixture(scope="module", params=[ELSEWHERE, IN_PLACE])
def first(request, tmp_path_factory):
    return listed(tmp_path_factory.mktemp("first"), request.param).installed()


@pytest.fixture
def world(first, tmp_path):
    world = World(shutil.copytree(first.root, tmp_path / "project"))
    world.policy = first.project.settings
    return world.save()


def test_a_loss_is_refused_until_it_is_accepted_and_then_stays_quiet(world):
    world.write("game/a_door.gd", 'func _ready():\n\tplay("Wave")\n\tprint("Wave goodbye")\n')
    world.write("game/player.gd", '# "Wave"\nvar a = load("res://models/hero/hero.glb")\n&"Wave"')
    export(world, hero("Hello"))
    assert f"{LOSS}, " in refused(world)
    assert "(mentioned in game/player.gd:3, game/a_door.gd:2)" in refused(world)
    assert world.cli("install").code == 1
    assert world.cli("status", "--json").out.count("--accept-losses") == 1
    plain = world.cli("compare", "hero", "--by", "Ada")
    assert (plain.code, LOSS in plain.out + plain.err) == (1, True)
    assert accept(world).cli("install").code == 0
    files = world.snapshot()
    shutil.rmtree(world.root / ".stepseal")
    assert world.build().ran == []
    assert [world.cli(command).code for command in ("gate", "audit", "install")] == [0, 0, 0]
    assert world.snapshot() == files
    assert "it loses the clip Hello" in refused(export(world, hero()))


def test_each_kind_of_name_is_refused(tmp_path):
    world = listed(tmp_path)
    world.policy["classes"]["prop"]["sockets"] = {"hand": {"aliases": ["grip"], "or_origin": True}}
    world.save().installed()
    draft = hero(sockets=())
    draft.document["materials"][0]["name"] = "Varnish"
    draft.document["meshes"][0]["extras"] = {"targetNames": ["frown"]}
    next(node for node in draft.document["nodes"] if node["name"] == "Top")["name"] = "Head"
    accept(export(world, draft))
    assert world.record("hero")["steps"][13]["numbers"]["accepted_losses"] == [
        "the node grip",
        "the bone Top",
        "the socket hand",
        "the morph target smile",
        "the material Paint",
    ]


def test_with_nothing_lost_one_read_covers_old_beside_new(world):
    alone = sheet_height(world)
    world.write(
        world.policy["models"]["hero"]["source"], hero(size=2, sockets=("grip", "hat")).glb()
    )
    (notice,) = [row[2] for row in world.build().warnings if row[3] == "new_version"]
    assert "added: node hat" in notice and "resized: from" in notice
    assert sheet_height(world) > alone
    assert world.refused_steps("hero") == [13]
    assert world.installed().cli("audit").code == 0
    assert world.build().ran == []


def delete_the_work(world):
    for folder in (".stepseal", "models"):
        shutil.rmtree(world.root / folder)


def change_the_brief(world):
    accept(world).policy["models"]["hero"]["brief"] = "Another."
    world.save()


def export_again(world):
    export(accept(world), hero("Hello", size=1.1))


def delete_the_installed_record(world):
    delete_the_work(world)
    (world.root / "game/models/hero/hero.pipeline.json").unlink()


def copy_it_in_by_hand(world):
    shutil.copytree(world.root / "models/hero", world.root / "game/models/hero", dirs_exist_ok=True)
    assert world.cli("audit").code == 1
    delete_the_work(world)


def say_that_it_replaces_its_own_file(world):
    world.policy["models"]["hero"]["replaces"] = {"file": IN_PLACE}
    world.save()


def rename_the_model(world):
    entry = world.policy["models"].pop("hero")
    world.policy["models"]["knight"] = entry | {"install_as": "hero/hero.glb"}
    world.save()


@pytest.mark.parametrize(
    "act",
    [
        delete_the_work,
        change_the_brief,
        export_again,
        delete_the_installed_record,
        copy_it_in_by_hand,
        say_that_it_replaces_its_own_file,
        rename_the_model,
    ],
)
def test_the_loss_is_still_refused_after(world, act):
    commit_all(world.root)
    act(export(world, hero("Hello")))
    (name,) = world.sealed().policy["models"]
    assert LOSS in refused(world, name)


def test_a_fresh_clone_finds_the_old_version(world, tmp_path):
    other = export(clone(world, tmp_path / "clone"), hero("Hello"))
    assert LOSS in refused(other)
    assert other.record("hero")["drawn"][1]["numbers"]["replaced"]["triangles"] == 12


def test_a_clone_that_ignores_the_games_models_remembers_the_loss(tmp_path):
    world = export(listed(tmp_path / "project").installed(), hero("Hello"))
    world.write(".gitignore", ".stepseal/\n/game/\n")
    other = clone(world, tmp_path / "clone").sealed()
    assert LOSS in refused(other)
    assert accept(other).cli("install").code == 0


def test_a_version_that_was_read_first_is_held_against_one_installed_later(tmp_path):
    world = export(listed(tmp_path / "project"), hero("Hello"))
    assert world.build().ran == world.refusals("hero") == []
    shutil.copytree(listed(tmp_path / "branch").installed().root / "game", world.root / "game")
    assert LOSS in refused(world)
    assert world.build().ran == [("hero", 14)]
    assert accept(world).refusals("hero") == []


def test_going_back_needs_no_comparison(world):
    assert export(export(world, hero("Hello")), hero()).refusals("hero") == []


@pytest.mark.parametrize("source", [ELSEWHERE, IN_PLACE])
def test_a_legacy_model_is_compared(tmp_path, source):
    world = World(tmp_path)
    world.write(IN_PLACE, hero().glb())
    assert world.cli("adopt").code == 0
    assert LOSS in refused(export(listed(tmp_path, source), hero("Hello")))
    assert accept(world).cli("install").code == world.cli("audit").code == 0


@pytest.mark.parametrize(
    ("adopted", "today", "words"),
    [
        ((), ("nodes/root_scale=100.0",), "nodes/root_scale changed from the default to 100.0"),
        ((), ("animation/import=false",), LOSS),
        (("animation/import=false",), ("animation/import=false", "nodes/root_scale=2.0"), "2.0"),
        (("nodes/root_scale=100.0",), ("nodes/root_scale=100.0",), ""),
    ],
)
def test_a_legacy_model_is_compared_with_its_adopted_settings(tmp_path, adopted, today, words):
    world = World(tmp_path)
    world.write(IN_PLACE, hero().glb())
    world.write(f"{IN_PLACE}.import", sidecar(*adopted))
    assert world.cli("adopt").code == 0
    world.write(f"{IN_PLACE}.import", sidecar(*today))
    world = listed(tmp_path, IN_PLACE).sealed()
    said = refused(world)
    assert words in said and bool(said) == bool(words) and (LOSS in said) == (words == LOSS)
    assert accept(world).cli("install").code == world.cli("audit").code == 0
    assert world.build().ran == []


def test_a_node_named_like_its_file_is_no_loss_after_adoption(tmp_path):
    world, draft = World(tmp_path), model()
    draft.document["nodes"][0]["name"] = "hero"
    world.write(IN_PLACE, draft.glb())
    world.write(f"{IN_PLACE}.import", sidecar("gltf/naming_version=0"))
    assert world.cli("adopt").code == 0
    world.write(f"{IN_PLACE}.import", sidecar("gltf/naming_version=0", "nodes/root_scale=2.0"))
    said = refused(export(listed(tmp_path, IN_PLACE), draft))
    assert "root_scale" in said and "loses" not in said


def test_a_setting_that_is_put_back_after_adoption_needs_no_comparison(tmp_path):
    world = World(tmp_path)
    world.write(IN_PLACE, hero().glb())
    assert world.cli("adopt").code == 0
    setting = world.write(f"{IN_PLACE}.import", sidecar("nodes/root_scale=100.0"))
    world = listed(tmp_path, IN_PLACE).sealed()
    assert refused(world)
    setting.unlink()
    assert world.build().failed == [] and world.refusals("hero") == []


def test_a_first_sheet_shows_the_size_and_clips_that_the_game_gets(tmp_path):
    world = listed(tmp_path)
    world.build()
    [plain] = world.record("hero")["drawn"]
    world.write(f"{IN_PLACE}.import", sidecar("nodes/root_scale=100.0", "animation/import=false"))
    assert not [row for row in world.build().warnings if row[3] == "new_version"]
    [drawn] = world.record("hero")["drawn"]
    assert drawn["numbers"]["as_imported"] == {"scale": 100, "dropped_clips": 1}
    assert drawn["numbers"]["pixels"] != plain["numbers"]["pixels"]
    world.sealed().write(f"{IN_PLACE}.import", sidecar("nodes/root_scale=3.0"))
    (notice,) = [row[2] for row in world.build().warnings if row[3] == "new_version"]
    assert "at 3 times the file's size, which the sheet that was read doesn't show" in notice


def test_the_reader_is_told_when_nothing_can_be_learnt(tmp_path):
    world = World(tmp_path)
    world.write(IN_PLACE, b"not a model")
    assert world.cli("adopt").code == 0
    (notice,) = [row[2] for row in listed(tmp_path).build().warnings if row[3] == "new_version"]
    assert "nothing could be learnt" in notice
    assert world.installed().cli("audit").code == 0


def test_the_reader_is_told_when_the_record_and_the_old_bytes_are_gone(tmp_path):
    world = listed(tmp_path, IN_PLACE).installed()
    world.write("game/models/hero/hero.pipeline.json", "<<<<<<< ours")
    world.write(IN_PLACE, hero("Hello").glb())
    (notice,) = [row[2] for row in world.build().warnings if row[3] == "new_version"]
    assert "nothing could be learnt" in notice


@pytest.mark.parametrize("replaces", [{"model": "squire"}, {"file": "art/squire.glb"}])
def test_what_it_replaces_is_compared_until_it_is_installed(tmp_path, replaces):
    world = World(tmp_path).add("squire", skinned=True)
    world.add("hero", entry={"replaces": replaces}).sealed()
    assert LOSS in refused(world)
    assert accept(world).cli("install", "hero").code == 0
    export(world, model(24))
    assert world.cli("compare", "hero", "--by", "Ada").code == 0
    assert world.refusals("hero") == []


@pytest.mark.parametrize("replaces", [{"model": "squire"}, {"file": "art/squire.glb"}])
def test_a_replacement_that_is_not_built_yet_holds_up_no_other_model(tmp_path, replaces):
    world = World(tmp_path).add("squire").sealed().add("hero", entry={"replaces": replaces})
    result = world.cli("install")
    assert "installed squire" in result.out and "run `stepseal build hero`" in result.out


def test_a_comparison_from_release_1_stands(tmp_path):
    world = World(tmp_path).add("squire", skinned=True)
    accept(world.add("hero", entry={"replaces": {"model": "squire"}}).sealed())
    record = Facts(Snapshot(world.project), world.project.models["hero"]).record
    old = {"numbers": {}, "inputs": {"the manifest": record.manifest}}
    record.steps[14] = stamped(record.steps[14] | old)
    save_record(world.project, record)
    assert LOSS in refused(world)
    record.steps[14] = stamped(record.steps[14] | {"tool": COMPARE.earlier[0].tool({})})
    save_record(world.project, record)
    assert world.build().ran == world.refusals("hero") == []
