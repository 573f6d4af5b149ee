"""Import settings at the gate, with no engine. test_real_editor.py holds these against Godot."""

import hashlib
import io
import shutil
import struct

import pytest
from PIL import Image, ImageStat
from support.gltf_files import glb, model, picture, write_model
from support.godot import PROJECT
from support.import_jobs import sidecar
from support.repository import commit_all
from support.world import World

from stepseal.pipeline.engine import GODOT_IMPORT
from stepseal.records.entry import stamped

HERO = "game/models/hero/hero.glb.import"
EXTRACTED = "game/models/hero/hero_0.png"
PAINT = """[gd_resource type="StandardMaterial3D" format=3 uid="uid://bpaint"]
[ext_resource type="Texture2D" path="res://art/moss.png" id="1_a"]
[resource]
albedo_texture = ExtResource("1_a")
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("settings"))
    world.add("hero", skinned=True, texture="embedded").add_pack("kit", ["wall"])
    world.write("game/project.godot", PROJECT)
    return world.installed()


@pytest.fixture
def world(first, tmp_path):
    world = World(shutil.copytree(first.root, tmp_path / "p"))
    world.policy = first.project.settings
    return world.save()


def refusal(world, name="hero"):
    """Step 15's reason, which the audit must give too."""
    reasons = [reason for step, reason in world.refusals(name) if step == 15]
    audit = world.cli("audit")
    assert audit.code == len(reasons), audit
    return "".join(reasons)


def seal(world):
    assert world.build().failed == []
    world.cli("read", "--all", "--by", "Ada")
    world.cli("compare", "--all", "--by", "Ada", "--accept-losses")
    assert world.cli("install").code == 0
    assert refusal(world) == ""


def extracted_sidecar(data):
    pixels = hashlib.md5(Image.open(io.BytesIO(data)).tobytes()).hexdigest()
    return f'[remap]\nimporter="texture"\ngenerator_parameters={{"md5": "{pixels}"}}\n'


@pytest.mark.parametrize(
    ("path", "text", "name", "words"),
    [
        (HERO, sidecar("nodes/root_scale=100"), "hero", f"from the default to 100.0 in {HERO}"),
        (HERO, sidecar(importer="keep"), "hero", 'importer changed from the default to "keep"'),
        (HERO, sidecar('import_script/path="res://a.gd"'), "hero", "needs res://a.gd, which is"),
        (HERO, sidecar("x={"), "hero", f"{HERO} can't be read: expected a value in line"),
        (HERO, sidecar("<<<<<<< HEAD\na=1\n=======\n"), "hero", "holds a merge conflict"),
        (HERO, sidecar('nodes/root_scale="big"'), "hero", 'nodes/root_scale is "big"'),
        (HERO, sidecar("_subresources=[1]"), "hero", "_subresources is malformed"),
        (HERO, sidecar().encode("utf-16"), "hero", "is not UTF-8"),
        (HERO, "", "hero", "names no importer"),
        (HERO.replace(".glb", ".lod1.glb"), sidecar("animation/fps=5"), "hero", "hero.lod1.glb"),
        (EXTRACTED, picture((0, 0, 0)), "hero", f"{EXTRACTED} is not the picture in the model"),
        (
            "game/models/kit/Textures/atlas.png.import",
            sidecar("process/size_limit=4", importer="texture"),
            "wall",
            "process/size_limit changed",
        ),
        (
            "game/project.godot",
            '[importer_defaults]\ntexture={&"process/size_limit": 2}',
            "hero",
            "to 2 in [importer_defaults] in game/project.godot, which applies while there is no "
            f"{EXTRACTED}.import",
        ),
    ],
)
def test_a_change_after_the_seal_is_named(world, path, text, name, words):
    world.write(path, text)
    assert words in refusal(world, name)


def test_what_the_editor_does_by_itself_stales_nothing(world):
    lines = ['nodes/root_type="Node3D"', "nodes/root_scale=1", "gltf/naming_version=2", "a/new=1"]
    world.write(HERO, sidecar(*lines, "_subresources={}").replace("\n", "\r\n"))
    again = io.BytesIO()
    Image.open(io.BytesIO(picture())).convert("RGBA").save(again, "PNG")
    world.write(EXTRACTED, again.getvalue())
    in_3d = ("compress/mode=2", "mipmaps/generate=true", "detect_3d/compress_to=0")
    world.write(f"{EXTRACTED}.import", sidecar(*in_3d, "roughness/mode=7", importer="texture"))
    assert refusal(world) == "" and world.build().ran == []


def test_a_lossy_texture_counts_only_if_the_editor_will_leave_it_so(world):
    def write(*lines):
        world.write(f"{EXTRACTED}.import", sidecar(*lines, importer="texture"))

    write("compress/mode=1", "detect_3d/compress_to=1")
    assert refusal(world) == ""
    write("compress/mode=1", "detect_3d/compress_to=0")
    assert "compress/mode changed from the default to 1" in refusal(world)


@pytest.mark.parametrize(
    ("script", "call"),
    [
        ("lib/setup.gd", "plugin.add_scene_post_import_plugin(Fixer.new())"),
        ("plugin.gd", 'add_scene_format_importer_plugin(x); load("res://broken.tres")'),
        ("Setup.cs", "GltfDocument.RegisterGltfDocumentExtension(new Fixer());"),
    ],
)
def test_an_add_on_is_sealed_wherever_it_hooks_into_the_import(world, script, call):
    enabled = '[editor_plugins]\nenabled=PackedStringArray("res://addons/fix/plugin.cfg")\n'
    world.write("game/project.godot", f"{PROJECT}\n{enabled}")
    world.write("game/addons/fix/plugin.cfg", '[plugin]\nscript="plugin.gd"\n')
    world.write("game/addons/fix/plugin.gd", "extends EditorPlugin\n")
    world.write("game/broken.tres", "[gd_resource")
    assert refusal(world) == ""
    world.write(f"game/addons/fix/{script}", call)
    assert f"its import now uses game/addons/fix/{script}" in refusal(world)


def test_a_key_that_we_do_not_know_is_watched_from_the_build_that_saw_it(world):
    world.write(HERO, sidecar("a/new=1"))
    assert "a/new" in world.cli("godot", "hero").out
    seal(world)
    world.write(HERO, sidecar("a/new=2"))
    assert "a/new changed from 1 to 2" in refusal(world)


def test_a_setting_is_measured_against_the_class_and_can_be_sealed(world):
    rules = world.policy["classes"]["prop"]
    rules |= {"size": {"max": [5, 5, 5]}, "animations": ["Wave"]}
    world.save().write(HERO, sidecar("nodes/root_scale=100.0", "animation/import=false"))
    ((_, step, reason),) = world.build("hero").failed
    assert step == 15 and "100 m high" in reason and "needs the clip Wave" in reason
    del rules["animations"]
    world.save().write(HERO, sidecar("nodes/root_scale=2.0"))
    seal(world)
    (world.root / HERO).unlink()
    assert "from 2.0 to the default" in refusal(world)
    # The project's defaults give the same, and count only while there is no sidecar.
    world.write("game/project.godot", '[importer_defaults]\nscene={"nodes/root_scale": 2.0}')
    assert not any("hero.glb.import" in reason for _, reason in world.refusals("hero"))


def test_all_that_a_script_or_material_leads_to_is_sealed(world):
    files = {
        "post.gd": 'extends "lib/base.gd"\nvar a = load("res://looks/%s.tres" % Helper.NAME)\n',
        "post.gd.uid": "uid://bpost\n",
        "lib/base.gd": "extends EditorScenePostImport\n",
        "lib/helper.gd": "class_name Helper\n",
        "looks/a.tres": '[gd_resource type="Resource" format=3]\n[resource]\n',
        "paint.tres": PAINT,
        "art/moss.png": picture(),
    }
    external = '"use_external/enabled": true, "use_external/path": "uid://bpaint"'
    lines = f'_subresources={{"materials": {{"Paint": {{{external}}}}}}}'
    world.write(HERO, sidecar('import_script/path="res://post.gd"', lines))
    for path, data in files.items():
        world.write(f"game/{path}", data)
    seal(world)
    for path in files.keys() - {"post.gd.uid"}:
        data = (world.root / "game" / path).read_bytes()
        world.write(f"game/{path}", data + b"more=1\n")
        assert f"game/{path}, which its import uses, has changed" in world.refusals("hero")[0][1]
        world.write(f"game/{path}", data if path.endswith(".png") else data.replace(b"\n", b"\r\n"))
    world.write(HERO, sidecar('import_script/path="uid://bpost"', lines))
    world.write("game/paint.tres", PAINT.replace("1_a", "2_b").replace("format=3", "format=4"))
    world.write("game/player.gd", "class_name Player\n")
    assert refusal(world) == ""


def test_an_override_can_be_sealed_and_an_old_extraction_is_none(world):
    old = picture((9, 9, 9))
    world.write(EXTRACTED, old)
    world.write(f"{EXTRACTED}.import", extracted_sidecar(old))
    assert refusal(world) == ""
    world.write(EXTRACTED, picture((1, 2, 3)))
    assert EXTRACTED in refusal(world)
    seal(world)


def test_the_comparison_shows_the_paint_of_both_versions(world):
    def shades():
        """The mean colours of the old view and the new one."""
        world.build()
        [path] = world.root.glob(".stepseal/sheets/hero/*.compare.png")
        views = (Image.open(path).convert("RGB").crop((x, 60, x + 600, 660)) for x in (4, 610))
        return [ImageStat.Stat(view).mean for view in views]

    world.write(EXTRACTED, picture((0, 0, 255)))
    own, blue = shades()
    assert blue[2] > own[2] + 2 and blue[0] < own[0] - 2
    assert "hero_0.png is painted over" in world.refusals("hero")[0].reason
    seal(world)
    world.write(EXTRACTED, picture((0, 255, 0)))
    old, green = shades()
    assert "not what Ada compared; open .stepseal/" in world.refusals("hero")[0].reason
    assert old == pytest.approx(blue, abs=0.5) and green[1] > old[1] + 2


SCENE = '[gd_scene format=3]\n[node name="Caf\xe9" type="Node3D"]\nscale = Vector3(0, 1e-05, 2)\n'


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.tscn", SCENE[:-4].encode(), "expected a value in line 3"),
        ("a.tscn", f"{SCENE}<<<<<<< HEAD\n".encode(), "merge conflict"),
        ("a.tres", b"", "not a Godot scene or resource"),
        ("a.scn", b"RSRC\0\0", "not a whole Godot resource"),
        ("a.scn", bytes(range(256)), "a.scn"),
    ],
)
def test_a_scene_that_cant_be_read_is_one_line_and_no_pass(world, name, data, cause):
    world.write("game/models/whole.tscn", SCENE.encode("latin-1"))
    world.write("game/models/icon.res", bytes(range(256)))
    world.write("game/models/huge.res", b"RSCC" + struct.pack("<III", 2, 4096, 1 << 30))
    world.write(f"game/{name}", data)
    outside = world.cli("audit")
    assert outside.code == 0 and outside.out.count(f"note: game/{name} ") == 1
    world.policy["game_dir"] = "game"
    ran = world.save().cli("audit")
    [line] = (line for line in ran.out.splitlines() if line.startswith("REFUSED"))
    assert ran.code == 1 and f"game/{name}" in line and cause in line
    assert world.cli("run", "fast").code == 1


@pytest.mark.parametrize("referenced", [False, True])
def test_two_pictures_for_one_extracted_file_refuse_the_install(tmp_path, referenced):
    world = World(tmp_path).add_pack("kit", [])
    model(texture="embedded").write(tmp_path / "art/kit/Rock.001.glb")
    other = "lid.glb" if referenced else "Rock.002.glb"
    where = "Rock_0.png" if referenced else "embedded"
    write_model(tmp_path / "art/kit" / other, 24, texture=where, colour=(0, 0, 9))
    ran = world.sealed().cli("install")
    assert ran.code == 1 and "Rock.001.glb" in ran.out and other in ran.out
    world.write("game/models/kit/Rock.001.glb.import", sidecar("gltf/embedded_image_handling=3"))
    assert world.sealed().cli("install").code == 0


def test_the_audit_sees_a_clashing_neighbour_that_was_copied_in(world):
    world.write("game/models/hero/hero.old.glb", glb(texture="embedded", colour=(0, 0, 9)))
    assert f"different pictures for {EXTRACTED}" in world.cli("audit").out


def test_a_source_in_the_game_is_sealed_only_with_the_same_settings(tmp_path):
    world = World(tmp_path).add("rock", source="game/props/rock.glb")
    world.policy["game_dir"] = "game"
    assert world.save().installed().cli("audit").code == 0
    world.write("game/props/rock.glb.import", sidecar("nodes/root_scale=100.0"))
    assert "game/props/rock.glb" in world.cli("audit").out


def test_a_record_from_before_settings_were_sealed_passes_and_is_told(tmp_path, request):
    frozen = request.config.rootpath / "tests/records/format1"
    world = World(tmp_path)
    shutil.copytree(frozen, tmp_path, dirs_exist_ok=True)
    for command in ("gate", "status"):
        ran = world.cli(command)
        assert ran.code == 0 and "`stepseal build` will seal" in ran.out


def test_going_back_to_a_record_without_settings_is_a_loosening(world):
    commit_all(world.root)
    assert world.cli("audit", "--against", "HEAD").code == 0
    with world.edited_record("hero") as record:
        (entry,) = (step for step in record["steps"] if step["number"] == 15)
        entry |= stamped(entry | {"tool": GODOT_IMPORT.earlier[0].tool({})})
    ran = world.cli("audit", "--against", "HEAD")
    assert ran.code == 1 and "the revision of step 15" in ran.out
