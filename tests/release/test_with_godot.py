"""Releases with the real Godot 4 and its templates. Each export holds many cases."""

import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from support.gltf_files import write_model
from support.godot import Game
from support.packs import PROJECT, baked_scene, game_world, preset, scene
from support.world import World

from stepseal.engines.godot.game import md5
from stepseal.engines.godot.pack import open_pack

pytestmark = pytest.mark.godot

RECORD = "evidence/Linux.release.json"
MODELS = {
    "barrel": {},
    "crate": {"size": 2},  # as many triangles as the barrel
    "lid": {"texture": "embedded"},
    "pot": {"texture": "embedded", "colour": (0, 0, 250)},
    "hero": {"skinned": True, "texture": "skin.png"},
}
MARKER = """@tool
extends Node
func _init():
    if OS.has_environment("MARKER"):
        FileAccess.open(OS.get_environment("MARKER"), FileAccess.WRITE)
"""
PLUGIN = """@tool
extends EditorPlugin
class Doubler extends EditorExportPlugin:
    func _get_name(): return "doubler"
    func _get_customization_configuration_hash(): return 1
    func _begin_customize_scenes(_platform, _features): return true
    func _customize_scene(scene, path):
        if not "crate" in path: return null
        scene.scale *= 2
        return scene
var doubler = Doubler.new()
func _enter_tree(): add_export_plugin(doubler)
func _exit_tree(): remove_export_plugin(doubler)
"""


def installed(name):
    return f"game/models/{name}/{name}.glb"


def swap_in_cache(game, victim, other):
    """As a careful forger would, with Godot's note of the imported file's MD5."""
    ours, theirs = (next((game / ".godot/imported").glob(each)) for each in (victim, other))
    note = ours.with_suffix(".md5")
    note.write_text(note.read_text().replace(md5(ours.read_bytes()), md5(theirs.read_bytes())))
    shutil.copyfile(theirs, ours)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A game with a doctored .godot/, its release, and what a bare export makes of it."""
    top = tmp_path_factory.mktemp("release")
    world = game_world(top / "project")
    world.policy["classes"]["prop"] |= {"lods": [], "collision": "none"}
    for name, shape in MODELS.items():
        world.add(name, **shape)
    write_model(world.root / "game/old.glb", 24)
    write_model(world.root / "game/drafts/draft.glb")
    subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", top / "key"], check=True)
    world.write("allowed_signers", f"owner {(top / 'key.pub').read_text()}")
    game = Game(world.root / "game", top / "home").write(
        {
            "project.godot": PROJECT + '[autoload]\nMarker="*res://marker.gd"\n',
            "marker.gd": MARKER,
            "main.tscn": scene("models/barrel/barrel.glb", "old.glb"),
            "coin.tscn": baked_scene(),
            "drafts/.gdignore": "",
            "export_presets.cfg": preset(include="*.json,*.glb")
            + preset("Bare", 1, exclude="*.json"),
        }
    )
    world.policy["release"] = {"baked_meshes": "fail", "start_timeout": 300}
    assert world.save().installed().cli("adopt").code == 0
    game.import_all()
    swap_in_cache(game.folder, "barrel.glb-*.scn", "crate.glb-*.scn")
    swap_in_cache(game.folder, "lid_0.png-*.ctex", "pot_0.png-*.ctex")
    assert game.run("--export-pack", "Bare", top / "bare.zip").code == 0
    before = world.snapshot()
    ran = world.cli("release", "Linux", "--to", top / "out/game.x86_64", "--key", top / "key")
    assert ran.code == 0, ran
    return SimpleNamespace(world=world, top=top, before=before, ran=ran)


@pytest.fixture
def world(released, tmp_path):
    shutil.copytree(released.world.root, tmp_path / "project")
    world = World(tmp_path / "project")
    world.policy = json.loads(json.dumps(released.world.policy))
    return world.save()


def test_a_release_adds_only_its_record_and_ships_no_reviewer(released):
    after = released.world.snapshot()
    record = json.loads(after.pop(RECORD))
    assert after == released.before
    assert (sorted(record["files"]), record["started"]) == (["game.pck", "game.x86_64"], True)
    models = {each["path"]: each for each in record["models"]}
    assert models[installed("barrel")]["reviewers"][0]["by"] == "reviewer"
    assert (models["game/old.glb"]["status"], models["game/old.glb"]["triangles"]) == ("legacy", 24)
    assert record["baked_meshes"] == {"game/coin.tscn": 1}
    assert b"reviewer" not in (released.top / "out/game.pck").read_bytes()
    assert "named by no scene, resource or script: crate, hero, lid, pot" in released.ran.out


def test_a_doctored_cache_does_not_reach_a_release(released):
    with open_pack(released.top / "out/game.pck", "game.pck") as pack:
        lid, pot = (
            pack.read(next(path for path in pack.sizes if f"imported/{name}_0.png" in path))
            for name in ("lid", "pot")
        )
    assert lid != pot


def test_a_pack_from_a_doctored_cache_is_refused_and_not_run(released, tmp_path, monkeypatch):
    monkeypatch.setenv("MARKER", str(tmp_path / "ran"))
    ran = released.world.cli("audit", "--pack", released.top / "bare.zip", "--json")
    refused = {f["path"]: f["reason"] for f in ran.json["files"] if f["status"] == "refused"}
    assert (ran.code, sorted(refused)) == (1, [installed("barrel"), installed("lid")])
    assert "vertices" in refused[installed("barrel")] and "lid_0.png" in refused[installed("lid")]
    assert {f["status"] for f in ran.json["files"]} == {"sealed", "legacy", "refused"}
    assert not (tmp_path / "ran").exists()


def test_only_a_whole_record_stands_for_a_pack(released, world, monkeypatch):
    monkeypatch.setenv("STEPSEAL_GODOT", "no-such-godot")
    audit = ("audit", "--pack", released.top / "out/game.pck", "--json")
    ran = world.cli(*audit)
    assert (ran.code, ran.json["record"]) == (0, RECORD)
    (path,) = (each["path"] for each in world.cli("export", "Linux", "--json").json["statements"])
    assert len(json.loads((world.root / path).read_bytes())["subject"]) == 2
    assert (
        "reviewer"
        in (world.root / world.cli("report", "--json").json["path"])
        .read_text()
        .partition('id="releases"')[2]
    )

    signers = (world.root / "allowed_signers").read_text()
    world.write("allowed_signers", "")
    assert "needs Godot 4" in world.cli(*audit).err
    world.write("allowed_signers", signers)
    world.write(RECORD, (world.root / RECORD).read_text().replace('"install"', '"approved"'))
    assert "needs Godot 4" in world.cli(*audit).err
    assert world.cli("export", "Linux").code == 1


def refusals(released, world):
    out = released.top / "out"
    before = world.snapshot(), {file.name: file.stat().st_mtime_ns for file in out.iterdir()}
    ran = world.cli("release", "Linux", "--to", out / "game.x86_64", "--json")
    assert ran.code == 1, ran
    assert before == (world.snapshot(), {f.name: f.stat().st_mtime_ns for f in out.iterdir()})
    return {each["path"]: each["reason"] for each in ran.json["refusals"]}


def test_what_the_export_lets_in_or_changes_is_refused(released, world):
    write_model(world.root / "game/addons/tool/gizmo.glb")
    enabled = '[editor_plugins]\nenabled=PackedStringArray("res://addons/tool/plugin.cfg")\n'
    about = "".join(f'{key}="a"\n' for key in ("name", "description", "author", "version"))
    Game(world.root / "game").write(
        {
            "project.godot": PROJECT + enabled,
            "addons/tool/plugin.cfg": f'[plugin]\n{about}script="plugin.gd"\n',
            "addons/tool/plugin.gd": PLUGIN,
            "export_presets.cfg": preset(exclude="models/barrel/*"),
        }
    )
    found = refusals(released, world)
    assert sorted(found) == ["game/addons/tool/gizmo.glb", installed("barrel"), installed("crate")]
    assert "main.tscn needs it" in found[installed("barrel")]
    assert "differs from a fresh import" in found[installed("crate")]


def test_a_game_that_fails_on_start_is_refused(released, world):
    """A release build would pass over this error in silence."""
    world.write("game/marker.gd", "extends Node\nfunc _ready():\n    var a = {}\n    print(a.b)\n")
    found = refusals(released, world)
    assert list(found) == ["game/marker.gd"] and "line 4" in found["game/marker.gd"]
