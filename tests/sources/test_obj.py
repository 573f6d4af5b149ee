import io
import json

import numpy as np
import pytest
from PIL import Image
from support.world import DESCRIPTION, World

from stepseal.convert import convert
from stepseal.errors import StepsealError
from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.scene import surfaces
from stepseal.gltf.validate import validate
from stepseal.policy.sections.engine import Engine

CORNERS = "v 0 0 0\nv 0 0 1\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 0 0.75\n"
FACES = "f 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 1/1 4/2 3/3\nf 2/1 3/2 4/3\n"
OBJ = f"mtllib My Tent.mtl\no Tent\n{CORNERS}usemtl cloth\n{FACES}"
MTL = "newmtl cloth\nKd 0.5 0.5 0.5\nNs 250\nmap_Kd -s 1 1 1 C:\\Users\\art\\Cloth.PNG\n"


def picture(colour, kind="PNG"):
    Image.new("RGB", (4, 4), colour).save(data := io.BytesIO(), kind)
    return data.getvalue()


def converted(text, **others):
    files = {"tent.obj": text.encode() if isinstance(text, str) else text, **others}
    bundle = Bundle("a.glb", {"a.glb": convert(Bundle("tent.obj", files), Engine()).glb})
    assert validate(bundle).errors == []
    return load(bundle)


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.write("art/tent.obj", OBJ)
    world.write("art/My Tent.mtl", MTL)
    world.write("art/Textures/cloth.png", picture("red"))
    world.policy["models"] = {"shelter": {"source": "art/tent.obj", **DESCRIPTION}}
    return world.save()


def test_an_obj_is_installed_as_a_glb_and_bound_to_all_its_files(world):
    assert world.installed().cli("audit").code == 0
    build = world.record("shelter")["steps"][1]
    assert set(build["inputs"]) == {"art/tent.obj", "art/My Tent.mtl", "art/Textures/cloth.png"}
    glb = (world.root / "game/models/shelter/shelter.glb").read_bytes()
    assert picture("red") in glb and build["tool"]["outside"]["trimesh"].encode() not in glb
    for path, data in {"Textures/cloth.png": picture("blue"), "My Tent.mtl": MTL + "d 0.5"}.items():
        original = (world.root / "art" / path).read_bytes()
        world.write(f"art/{path}", data)
        assert f"art/{path} has changed" in world.refusals("shelter")[0].reason
        world.write(f"art/{path}", original)


def test_a_missing_texture_is_named_and_taken_once_it_is_there(world):
    texture = world.root / "art/Textures/cloth.png"
    texture.rename(world.root / "away.png")
    assert "Cloth.PNG" in json.dumps(world.build().warnings)
    world.build()
    (world.root / "away.png").rename(texture)
    assert ("shelter", 2) in world.build().ran


def test_a_pack_takes_one_format_of_each_and_a_damaged_file_fails_alone(world):
    world.write("art/broken.obj", "v 0 0 0\nf 1 2 9\n")
    world.write("art/tent.dae", "")
    del world.policy["models"]
    world.policy["packs"] = [{"match": "art/*", **DESCRIPTION}]
    ((model, step, reason),) = world.save().build().failed
    assert (model, step) == ("broken", 2) and "art/broken.obj: its faces" in reason
    world.cli("read", "tent", "--by", "reviewer")
    assert world.cli("install", "tent").code == 0


def test_positions_normals_and_uvs_arrive():
    (tent,) = surfaces(converted(OBJ))
    assert tent.part == "Tent" and tent.positions.max(axis=0).tolist() == [1, 2, 1]
    assert sorted(set(tent.uvs[:, 1].tolist())) == [0.25, 1]
    floor = tent.triangles[0]
    assert tent.normals[floor].tolist() == [[0, -1, 0]] * 3


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_negative_indices_count_back_from_their_own_line(saved):
    part = "g {0}\nv {0} 0 0\nv {0} 1 0\nv {0} 1 1\nv\t{0} 0 1 # last\nf -4 -3 -2 -1\n"
    parts = surfaces(converted(saved(part.format(1) + part.format(5))))
    assert [(len(p.triangles), np.unique(p.positions[:, 0]).tolist()) for p in parts] == [
        (2, [1]),
        (2, [5]),
    ]


def test_materials_are_not_metal_and_a_tga_becomes_a_png():
    files = {"My Tent.mtl": MTL.replace("PNG", "tga").encode(), "cloth.tga": picture("red", "TGA")}
    document = converted(OBJ, **files).document
    surface = document["materials"][0]["pbrMetallicRoughness"]
    assert (surface["metallicFactor"], surface["roughnessFactor"]) == (0, 0.5)
    assert document["images"][0]["mimeType"] == "image/png"


@pytest.mark.parametrize(
    "data", [b"", b"\x00\xff" * 99, "v 0 0 0\n", OBJ[:-9], OBJ.replace("v 0 2", "v nan 2")]
)
def test_a_damaged_file_gets_one_line(data):
    with pytest.raises(StepsealError, match=r"^tent.obj: [^\n]*; export it again"):
        converted(data)
