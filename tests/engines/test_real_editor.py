"""One game, which step 15 and the real editor each import once."""

import pytest
from support.gltf_files import picture
from support.godot import GODOT, Game
from support.import_jobs import sidecar
from support.world import World

from stepseal.engines.godot.extracted import is_untouched
from stepseal.engines.godot.variant import parse_config

pytestmark = pytest.mark.godot

SWAP = """@tool
extends "res://tools/base.gd"
func _post_import(scene):
\tscene.get_node("Body").mesh = Shapes.ball()
\treturn scene
"""
PAINT = """[gd_resource type="StandardMaterial3D" format=3]
[ext_resource type="Texture2D" path="res://moss.png" id="1"]
[resource]
resource_name = "Moss"
albedo_texture = ExtResource("1")
"""
FILES = {
    "project.godot": 'config_version=5\n[importer_defaults]\ntexture={"process/size_limit": 2}\n',
    "tools/swap.gd": SWAP,
    "tools/base.gd": "@tool\nextends EditorScenePostImport\n",
    "tools/shapes.gd": "@tool\nclass_name Shapes\nstatic func ball():\n\treturn SphereMesh.new()\n",
    "tools/broken.gd": "@tool\nextends EditorScenePostImport\nfunc (\n",
    "paint.tres": PAINT,
    "moss.png": picture((0, 99, 0)),
    "meshes/keep.txt": "",
    "models/painted/painted_0.png": picture((1, 2, 3), (8, 4)),
}


def part(kind, name, group, path):
    settings = f'"{group}/enabled": true, "{group}/path": "{path}"'
    return f'_subresources={{"{kind}": {{"{name}": {{{settings}}}}}}}'


SETTINGS = {
    "plain": None,
    "painted": None,
    "scaled": "nodes/root_scale=100.0\nanimation/import=false",
    "swapped": 'import_script/path="res://tools/swap.gd"',
    "heavy": 'import_script/path="res://tools/swap.gd"',
    "broken": 'import_script/path="res://tools/broken.gd"',
    "mossy": part("materials", "Paint", "use_external", "res://paint.tres"),
    "saved": part("meshes", "saved_Body", "save_to_file", "res://meshes/saved.res"),
    "solid": '_subresources={"nodes": {"PATH:Body": {"generate/physics": true}}}',
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("editor"))
    world.policy["engine"] = {"kind": "godot", "command": GODOT}
    classes = world.policy["classes"]
    classes["light"] = classes["prop"] | {"triangles": {"target": 50, "cap": 100}}
    game = Game(world.root / "game").write(FILES)
    for number, (name, lines) in enumerate(SETTINGS.items()):
        entry = {"class": "light"} if name == "heavy" else {}
        shape = {"texture": "embedded", "skinned": name in ("plain", "scaled")}
        world.add(name, entry=entry, triangles=12 + 2 * number, **shape)
        if lines:
            game.write({f"models/{name}/{name}.glb.import": sidecar(lines)})
    world.failed = {name: reason for name, _, reason in world.build().failed}
    world.good = sorted(SETTINGS.keys() - world.failed.keys())
    assert world.cli("read", *world.good, "--by", "Ada").code == 0
    assert world.cli("install", *world.good).code == 0
    game.import_all()
    return world


def imported(world, name):
    return next(step for step in world.record(name)["steps"] if step["number"] == 15)


def test_a_scripts_triangles_count_and_a_broken_script_fails_alone(world):
    assert sorted(world.failed) == ["broken", "heavy"]
    assert "4224 triangles as imported, over the cap of 100" in world.failed["heavy"]
    assert "res://tools/broken.gd, line 3, failed" in world.failed["broken"]
    assert "Godot draws 4,224 triangles" in imported(world, "swapped")["warnings"][0]


def test_the_record_has_what_the_game_gets(world):
    numbers = {name: imported(world, name)["numbers"] for name in world.good}
    assert numbers["scaled"]["scene"]["bounds"]["max"][1] == pytest.approx(100, rel=1e-3)
    assert [numbers[name]["scene"]["clips"] for name in ("plain", "scaled")] == [["Wave"], []]
    assert numbers["mossy"]["scene"]["materials"] == ["Moss"]
    sizes = [numbers[name]["texture_sizes"] for name in ("plain", "painted", "mossy")]
    assert sizes == [{"0": [2, 2]}, {"0": [2, 1]}, {"moss.png": [2, 2]}]
    for name in ("plain", "scaled", "saved", "solid"):
        assert "warnings" not in imported(world, name)
    in_game = Game(world.root / "game").value("""
        var top = load("res://models/solid/solid.glb").instantiate()
        return top.find_children("*").map(func(node): return str(top.get_path_to(node)))
        """)
    assert numbers["solid"]["scene"]["nodes"] == sorted(in_game)


def test_the_editors_first_import_stales_nothing_and_nor_does_crlf(world):
    assert (world.root / "game/models/plain/plain_0.png.import").exists()
    for _ in range(2):
        assert world.cli("gate", *world.good).code == 0, world.cli("gate", *world.good).out
        assert world.cli("audit").code == 0
        for file in (world.root / "game").rglob("*"):
            if file.suffix in (".import", ".gd", ".tres", ".uid") or file.name == "project.godot":
                file.write_bytes(file.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n"))


def test_a_saved_mesh_that_is_replaced_is_refused(world):
    saved = world.root / "game/meshes/saved.res"
    before = saved.read_bytes()
    Game(world.root / "game").value("""
        var mesh = load("res://models/solid/solid.glb").instantiate().get_node("Body").mesh
        return ResourceSaver.save(mesh, "res://meshes/saved.res", ResourceSaver.FLAG_COMPRESS)
        """)
    refusals = world.refusals("saved")
    saved.write_bytes(before)
    assert "saved.res is not a mesh of the model: it has 28 triangles" in refusals[0].reason


def test_an_extraction_stays_for_a_new_picture_but_not_when_it_is_painted(world):
    file = world.root / "game/models/plain/plain_0.png"
    before = file.read_bytes()
    file.write_bytes(picture((7, 7, 7)))
    assert "plain_0.png is not the picture in the model" in world.cli("audit").out
    file.write_bytes(before)
    remap = parse_config(file.with_suffix(".png.import").read_bytes(), "")["remap"]
    assert is_untouched(before, remap) and not is_untouched(picture((7, 7, 7)), remap)
