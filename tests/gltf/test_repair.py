import json
import os
import stat

import numpy as np
import pytest
from support import gltf_files, repairable
from support.godot import Game
from support.khronos import codes, khronos_answers
from support.repairable import SAFE, UNSAFE, damaged
from support.solids import drawn
from support.world import World

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.gltf.repair import repair
from stepseal.gltf.scene import bounds
from stepseal.gltf.validate import validate
from stepseal.render import draw_view, prepare

POSES = ({}, {"animation": 0, "time": 0.6})


def visibly_changed(before, after, pose):
    """Pixels that differ by over two steps of 255, from two sides."""
    models = drawn(before, **pose), drawn(after, **pose)
    frame = bounds(models[0])
    one, other = (
        np.array([draw_view(stage, yaw=yaw, size=96, frame=frame, bare=True) for yaw in (20, 200)])
        for stage in (prepare(surfaces, frame[0]) for surfaces in models)
    )
    return int((np.abs(one.astype(int) - other) > 2).any(axis=-1).sum())


def test_a_valid_model_comes_back_as_it_is():
    bundle = repairable.healthy().bundle()
    assert repair(bundle) == (bundle, validate(bundle), [], [])
    assert validate(bundle).valid


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_fix_makes_it_valid_and_looks_the_same_at_rest_and_posed(name):
    before = damaged(name).bundle()
    result = repair(before)
    assert (SAFE[name][1] in result.fixed, result.report.errors) == (True, [])
    for pose in POSES:
        # A byte can't hold the exact share, which may move an edge across a pixel's centre.
        assert visibly_changed(before, result.bundle, pose) <= 20 * (name == "byte weights")


def test_the_renders_would_show_a_wrong_fix():
    wrong = repairable.healthy()
    repairable.change(wrong, "WEIGHTS_0", np.s_[:], [1, 0, 0, 0])
    assert visibly_changed(repairable.healthy().bundle(), wrong.bundle(), POSES[1]) > 200


@pytest.mark.parametrize("name", UNSAFE)
def test_a_fault_with_no_safe_fix_is_left_alone(name):
    before = damaged(name).bundle()
    result = repair(before)
    assert (result.bundle, result.done) == (before, [])
    assert UNSAFE[name][1] in codes(result.report.errors)


@pytest.mark.parametrize("name", ["colour", "long normals", "repeated joint", "bind matrix"])
def test_only_the_wrong_numbers_change(name):
    healthy, repaired = repairable.healthy().glb(), repair(damaged(name).bundle()).bundle.data
    assert parse(repaired).document == parse(healthy).document
    numbers = (np.frombuffer(parse(data).binary, "<i4") for data in (healthy, repaired))
    assert np.abs(np.subtract(*numbers)).max() <= 8  # steps of a float32


def test_a_gltf_keeps_its_layout_and_its_other_files():
    healthy, broken = (each.files("a.gltf") for each in (repairable.healthy(), damaged("skeleton")))
    for files in (healthy, broken):
        files["a.gltf"] = files["a.gltf"].replace(b"\n", b"\r\n") + b"\r\n"
    broken["a.gltf"] = b"\xef\xbb\xbf" + broken["a.gltf"]
    assert repair(Bundle("a.gltf", broken)).bundle.files == healthy


def test_an_embedded_buffer_is_repaired():
    draft = damaged("colour", "light weights", "stale bounds")
    draft.document["buffers"][0]["uri"] = gltf_files.data_uri(draft.binary)
    assert repair(Bundle("a.gltf", {"a.gltf": json.dumps(draft.document).encode()})).report.valid


def test_more_errors_than_the_validator_lists_are_all_fixed():
    draft = repairable.healthy()
    draft.document["nodes"] += [{"rotation": [0, 0, 0, 0.5]} for _ in range(2100)]
    assert repair(draft.bundle()).report.valid


def test_the_command_repairs_in_place_and_keeps_a_copy(tmp_path):
    world = World(tmp_path)
    path = damaged("skeleton", "colour").write(tmp_path / "art" / "a.gltf")
    path.chmod(0o640)
    mode, before = path.stat().st_mode, world.snapshot("art")
    ran = world.cli("repair", "art/a.gltf", "--json")
    (entry,) = ran.json
    assert (ran.code, entry["path"], entry["valid"]) == (0, "art/a.gltf", True)
    assert set(entry["fixed"]) == {SAFE["skeleton"][1], SAFE["colour"][1]}
    assert {(tmp_path / copy).read_bytes() for copy in entry["copies"]} == set(before.values())
    assert (path.stat().st_mode, world.cli("inspect", path).code) == (mode, 0)
    assert "nothing to repair" in world.cli("repair", path).out


def test_the_command_fails_if_a_file_is_still_invalid(tmp_path):
    world = World(tmp_path)
    damaged("skeleton", "no weight").write(tmp_path / "a.glb")
    ran = world.cli("repair", "a.glb", "gone.glb", "pipeline.yaml")
    assert ran.code == 1
    for words in ("partly repaired", "`skeleton` hint", UNSAFE["no weight"][1], "no such file"):
        assert words in ran.out


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = damaged("skeleton").write(tmp_path / "a.glb")
    path.chmod(stat.S_IREAD)
    if os.access(path, os.W_OK):
        pytest.skip("this user can write to any file")
    (entry,) = World(tmp_path).cli("repair", "a.glb", "--json").json
    assert (entry["valid"], entry["errors"][0]["code"]) == (False, "IO_ERROR")
    assert path.read_bytes() == damaged("skeleton").glb()


def next_of(world):
    return world.cli("status", "--json").json["models"][0]["next"]


def test_next_is_the_repair_and_then_the_model_passes(tmp_path):
    world = World(tmp_path).add("fox", "art/red fox.glb")
    damaged("colour").write(tmp_path / "art/red fox.glb")
    ((_, step, reason),) = world.build().failed
    assert (step, "1.0000001" in reason, "`stepseal repair`" in reason) == (8, True, True)
    assert next_of(world) == 'stepseal repair "art/red fox.glb"'
    assert next_of(world) in world.cli("status").out
    assert world.cli("repair", "art/red fox.glb").code == 0
    assert next_of(world) == "stepseal build fox"
    assert world.sealed().refused_steps("fox") == []


def test_next_is_no_repair_that_would_not_work(tmp_path):
    world = World(tmp_path).add("fox")
    damaged("colour", "no weight").write(tmp_path / "art/fox.glb")
    assert "repair" not in world.build().failed[0][2] + next_of(world)


def test_rewrite_repairs_the_built_copy_and_keep_does_not(tmp_path):
    world = World(tmp_path).add("fox")
    source = damaged("skeleton").write(tmp_path / "art/fox.glb")
    assert world.build().failed
    world.policy["classes"]["prop"]["geometry"] = "rewrite"
    assert world.save().sealed().refused_steps("fox") == []
    assert world.record("fox")["steps"][1]["numbers"]["repaired"] == ["SKIN_SKELETON_INVALID"]
    assert source.read_bytes() == damaged("skeleton").glb()
    world.policy["classes"]["prop"]["geometry"] = "keep"
    assert 2 in world.save().refused_steps("fox")
    assert [step for _, step, _ in world.build().failed] == [8]


@pytest.mark.npm
def test_the_khronos_validator_agrees():
    before = [damaged(name).bundle() for name in SAFE]
    bundles = [*before, *(repair(bundle).bundle for bundle in before)]
    answers = khronos_answers([(bundle.entry, bundle.files) for bundle in bundles])
    for (_, code), old, new in zip(SAFE.values(), answers, answers[len(SAFE) :], strict=False):
        assert (code in old.codes, new.codes) == (True, set())


@pytest.mark.corpus
def test_no_file_of_the_corpus_gets_worse(corpus):
    for row in json.loads((corpus / "expected.json").read_bytes()):
        keys = Bundle(row["path"], {})
        paths = [row["path"], *map(keys.path_of, row["references"])]
        files = {path: (corpus / path).read_bytes() for path in paths if (corpus / path).exists()}
        result = repair(bundle := Bundle(row["path"], files))
        assert codes(result.report.errors) <= codes(validate(bundle).errors), row["path"]
        assert result.bundle == bundle or not row["valid"]


# Where Godot puts each vertex, through its own skeleton, at rest and in the clip.
POSED_IN_GODOT = """
var found = {}
for file in DirAccess.get_files_at("res://"):
    if not file.ends_with(".glb"):
        continue
    var state = GLTFState.new()
    var reader = GLTFDocument.new()
    reader.append_from_file("res://" + file, state)
    var scene = reader.generate_scene(state)
    var bones = scene.find_children("*", "Skeleton3D")[0]
    var body = scene.find_children("*", "MeshInstance3D")[0]
    var clip = scene.find_children("*", "AnimationPlayer")[0].get_animation("Wave")
    var arrays = body.mesh.surface_get_arrays(0)
    found[file] = []
    for posed in [false, true]:
        if posed:
            var track = clip.find_track(bones.name + ":Top", Animation.TYPE_ROTATION_3D)
            var turn = clip.rotation_track_interpolate(track, 0.6)
            bones.set_bone_pose_rotation(bones.find_bone("Top"), turn)
        for vertex in arrays[Mesh.ARRAY_VERTEX].size():
            var at = Vector3()
            for slot in range(4 * vertex, 4 * vertex + 4):
                var weight = arrays[Mesh.ARRAY_WEIGHTS][slot]
                if weight > 0:
                    var bind = arrays[Mesh.ARRAY_BONES][slot]
                    var pose = bones.get_bone_pose(body.skin.get_bind_bone(bind))
                    pose *= body.skin.get_bind_pose(bind)
                    at += pose * arrays[Mesh.ARRAY_VERTEX][vertex] * weight
            var normal = arrays[Mesh.ARRAY_NORMAL][vertex]
            found[file].append([at.x, at.y, at.z, normal.x, normal.y, normal.z])
    scene.free()
return found
"""


@pytest.mark.godot
def test_godot_poses_a_repaired_model_as_it_did_before(tmp_path):
    names = "skeleton", "long normals", "light weights", "repeated joint", "node rotation"
    game = Game(tmp_path / "game")
    for name in (*names, "clip rotation"):
        before = damaged(name).bundle()
        game.write({f"{name}.glb": before.data, f"{name} fixed.glb": repair(before).bundle.data})
    found = {name: np.array(rows) for name, rows in game.value(POSED_IN_GODOT).items()}
    for name in (*names, "clip rotation"):
        assert np.abs(found[f"{name}.glb"] - found[f"{name} fixed.glb"]).max() < 1e-3, name
    rest, posed = np.split(found["skeleton.glb"], 2)
    assert np.abs(rest - posed).max() > 0.1
